/* Drawing the initial cells of one Word, on host and device alike. Expects the model's rules.
 * Cells with equal chances are drawn together, so a rule that ignores y costs about as much as one step. */
#ifndef DROVE_AUTOMATON_POPULATE_H
#define DROVE_AUTOMATON_POPULATE_H

#include "automaton/chances.h"
#include "automaton/logic.h"

INLINE Chances initial_chances(const Params *params, uint32_t x, uint32_t y)
{
    Chances first = {{0}};
    initial(params, (int)x, (int)y, &first);
    return first;
}

/* Compares bits, which the compiler can settle when it sees the same expression twice. */
INLINE bool chances_equal(const Chances *a, const Chances *b)
{
    uint64_t difference = 0;
    UNROLL
    for (int to = 0; to < STATES; to++) {
        union maths_bits of_a = {.real = a->to[to]}, of_b = {.real = b->to[to]};
        difference |= of_a.bits ^ of_b.bits;
    }
    return difference == 0;
}

static Word cells_below(Word cells, uint64_t bound, const struct dice *dice, uint32_t entity)
{
    Word below = word_all(0);
    for (uint32_t index = 0; index < BLOCKS_PER_DRAW && word_any(cells); index++)
        below |= nibbles_compare(nibbles_of(bound, index), dice, entity, index, &cells);
    return below;
}

/* Add some cells that share their chances to `out`. */
INLINE void drove_cells_draw(Word cells, const double *chances, const struct dice *dice, uint32_t entity,
                             Word out[STATES])
{
    int certain = chances_certain_move(chances, STATES, 0);
    UNROLL
    for (int to = 1; to < STATES; to++) {
        Word moved = to == certain ? cells : word_all(0);
        if (certain < 0 && chances[to] > 0)
            moved = cells_below(cells, chances_bound(chances, 0, to), dice, entity);
        out[to] |= moved;
        cells ^= moved;
    }
    out[0] |= cells;
}

/* How many bits of the word at (x, row), from `bit` on and before `end`, have these chances. */
INLINE uint32_t bits_alike(const Params *params, const Chances *chances, uint32_t x, uint32_t row, uint32_t rows,
                           uint32_t bit, uint32_t end)
{
    for (uint32_t next = bit + 1; next < end; next++) {
        Chances other = initial_chances(params, x, next * rows + row);
        if (!chances_equal(chances, &other))
            return next - bit;
    }
    return end - bit;
}

#endif
