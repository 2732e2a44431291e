/* Counting neighbours along a row, a vector at a time: seek to a column, then ask for its count and the next ones'. */
#ifndef AUTOMATON_COUNTER_HOST_H
#define AUTOMATON_COUNTER_HOST_H

#include "automaton/rows_host.h"

#include <stddef.h>

struct row_counter {
    const uint32_t *around[3]; /* as row_surroundings() gives them */
    struct subtotal before, here, ends;
};

#ifdef ISA_AVX512
/* Every load at x - 1 or x + 1 would straddle two cache lines, so each column is summed once and moved a lane each way.
 * Narrower vectors straddle less often and are dearer to move, and are faster the plain way. */

INLINE void counter_take(struct row_counter *counter, Word above, Word level, Word below)
{
    counter->before = counter->here;
    counter->here = subtotal_beside(above, level, below);
    counter->ends = subtotal_of_two(above, below);
}

INLINE void counter_take_vector(struct row_counter *counter, size_t x)
{
    const uint32_t *const *around = counter->around;
    counter_take(counter, word_load(around[0] + x), word_load(around[1] + x), word_load(around[2] + x));
}

INLINE void counter_take_word(struct row_counter *counter, ptrdiff_t x)
{
    const uint32_t *const *around = counter->around;
    counter_take(counter, word_all(around[0][x]), word_all(around[1][x]), word_all(around[2][x]));
}

INLINE void counter_seek(struct row_counter *counter, size_t x)
{
    counter_take_word(counter, (ptrdiff_t)x - 1);
    counter_take_vector(counter, x);
}

/* The vector that starts `lanes` into `first`, and goes on into `second`. */
INLINE Word word_spanning(Word first, Word second, uint32_t lanes)
{
    return (Word)_mm512_permutex2var_epi32((__m512i)first, (__m512i)word_counting_from(lanes), (__m512i)second);
}

INLINE struct count counter_next(struct row_counter *counter, size_t x, size_t width)
{
    struct subtotal before = counter->before, here = counter->here, ends = counter->ends;
    if (x + LANES < width)
        counter_take_vector(counter, x + LANES);
    else
        counter_take_word(counter, (ptrdiff_t)width);
    struct subtotal left = {word_spanning(before.ones, here.ones, LANES - 1), word_all(0)};
    struct subtotal right = {word_spanning(here.ones, counter->here.ones, 1), word_all(0)};
    if (NEIGHBOURS > 4) {
        left.twos = word_spanning(before.twos, here.twos, LANES - 1);
        right.twos = word_spanning(here.twos, counter->here.twos, 1);
    }
    return count_neighbours(left, ends, right);
}
#else
INLINE void counter_seek(struct row_counter *counter, size_t x)
{
    (void)counter, (void)x;
}

INLINE struct count counter_next(struct row_counter *counter, size_t x, size_t width)
{
    (void)width;
    const uint32_t *above = counter->around[0] + x, *level = counter->around[1] + x, *below = counter->around[2] + x;
    return count_neighbours(subtotal_beside(word_load(above - 1), word_load(level - 1), word_load(below - 1)),
                            subtotal_of_two(word_load(above), word_load(below)),
                            subtotal_beside(word_load(above + 1), word_load(level + 1), word_load(below + 1)));
}
#endif

#endif
