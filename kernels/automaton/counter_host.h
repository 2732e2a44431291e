/* Counting neighbours along a row, a vector at a time: seek to a column, then ask for its count and the next ones'. */
#ifndef DROVE_AUTOMATON_COUNTER_HOST_H
#define DROVE_AUTOMATON_COUNTER_HOST_H

#include "automaton/rows_host.h"

#include <stddef.h>

struct drove_row_counter {
    const uint32_t *around[3]; /* as drove_row_surroundings() gives them */
    struct drove_subtotal before, here, ends;
};

/* The cells on each side of one, and those with the cell itself. */
struct drove_row_sums {
    struct drove_subtotal sides, all;
};

DROVE_INLINE struct drove_row_sums drove_row_sums_at(const uint32_t *row)
{
    drove_word left = drove_word_load(row - 1), right = drove_word_load(row + 1);
    return (struct drove_row_sums){drove_subtotal_of_two(left, right),
                                   drove_subtotal_of_three(left, right, drove_word_load(row))};
}

#ifdef DROVE_ISA_AVX512
/* Every load at x - 1 or x + 1 would straddle two cache lines, so each column is summed once and moved a lane each way.
 * Narrower vectors straddle less often and are dearer to move, and are faster the plain way. */

DROVE_INLINE void drove_counter_take(struct drove_row_counter *counter, drove_word above, drove_word level,
                                     drove_word below)
{
    counter->before = counter->here;
    counter->here = drove_subtotal_beside(above, level, below);
    counter->ends = drove_subtotal_of_two(above, below);
}

DROVE_INLINE void drove_counter_take_vector(struct drove_row_counter *counter, size_t x)
{
    const uint32_t *const *around = counter->around;
    drove_counter_take(counter, drove_word_load(around[0] + x), drove_word_load(around[1] + x),
                       drove_word_load(around[2] + x));
}

DROVE_INLINE void drove_counter_take_word(struct drove_row_counter *counter, ptrdiff_t x)
{
    const uint32_t *const *around = counter->around;
    drove_counter_take(counter, drove_word_all(around[0][x]), drove_word_all(around[1][x]),
                       drove_word_all(around[2][x]));
}

DROVE_INLINE void drove_counter_seek(struct drove_row_counter *counter, size_t x)
{
    drove_counter_take_word(counter, (ptrdiff_t)x - 1);
    drove_counter_take_vector(counter, x);
}

/* The vector that starts `lanes` into `first`, and goes on into `second`. */
DROVE_INLINE drove_word drove_word_spanning(drove_word first, drove_word second, uint32_t lanes)
{
    return (drove_word)_mm512_permutex2var_epi32((__m512i)first, (__m512i)drove_word_counting_from(lanes),
                                                 (__m512i)second);
}

DROVE_INLINE struct drove_count drove_counter_next(struct drove_row_counter *counter, size_t x, size_t width)
{
    struct drove_subtotal before = counter->before, here = counter->here, ends = counter->ends;
    if (x + DROVE_LANES < width)
        drove_counter_take_vector(counter, x + DROVE_LANES);
    else
        drove_counter_take_word(counter, (ptrdiff_t)width);
    struct drove_subtotal left = {drove_word_spanning(before.ones, here.ones, DROVE_LANES - 1), drove_word_all(0)};
    struct drove_subtotal right = {drove_word_spanning(here.ones, counter->here.ones, 1), drove_word_all(0)};
    if (NEIGHBOURS > 4) {
        left.twos = drove_word_spanning(before.twos, here.twos, DROVE_LANES - 1);
        right.twos = drove_word_spanning(here.twos, counter->here.twos, 1);
    }
    return drove_count_neighbours(left, ends, right);
}
#else
DROVE_INLINE void drove_counter_seek(struct drove_row_counter *counter, size_t x)
{
    (void)counter, (void)x;
}

DROVE_INLINE struct drove_count drove_counter_next(struct drove_row_counter *counter, size_t x, size_t width)
{
    (void)width;
    const uint32_t *above = counter->around[0] + x, *level = counter->around[1] + x, *below = counter->around[2] + x;
    return drove_count_neighbours(
        drove_subtotal_beside(drove_word_load(above - 1), drove_word_load(level - 1), drove_word_load(below - 1)),
        drove_subtotal_of_two(drove_word_load(above), drove_word_load(below)),
        drove_subtotal_beside(drove_word_load(above + 1), drove_word_load(level + 1), drove_word_load(below + 1)));
}
#endif

#endif
