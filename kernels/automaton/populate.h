/* Drawing the initial cells of one Word, on host and device alike. Expects the model's rules.
 * Cells with equal chances are drawn together, so a rule that ignores y costs about as much as one step. */
#ifndef DROVE_AUTOMATON_POPULATE_H
#define DROVE_AUTOMATON_POPULATE_H

#include "automaton/chances.h"
#include "automaton/logic.h"

DROVE_INLINE Chances drove_initial_chances(const Params *params, uint32_t x, uint32_t y)
{
    Chances first = {{0}};
    initial(params, (int)x, (int)y, &first);
    return first;
}

/* Compares bits, which the compiler can settle when it sees the same expression twice. */
DROVE_INLINE bool drove_chances_equal(const Chances *a, const Chances *b)
{
    uint64_t difference = 0;
    UNROLL
    for (int to = 0; to < STATES; to++) {
        union drove_maths_bits of_a = {.real = a->to[to]}, of_b = {.real = b->to[to]};
        difference |= of_a.bits ^ of_b.bits;
    }
    return difference == 0;
}

static drove_word drove_cells_below(drove_word cells, uint64_t bound, const struct drove_rng *rng, uint32_t entity)
{
    drove_word below = drove_word_all(0);
    for (uint32_t index = 0; index < DROVE_BLOCKS_PER_DRAW && drove_word_any(cells); index++)
        below |= drove_nibbles_compare(drove_nibbles_of(bound, index), rng, entity, index, &cells);
    return below;
}

/* Add some cells that share their chances to `out`. */
DROVE_INLINE void drove_cells_draw(drove_word cells, const double *chances, const struct drove_rng *rng,
                                   uint32_t entity, drove_word out[STATES])
{
    int certain = drove_chances_certain_move(chances, STATES, 0);
    UNROLL
    for (int to = 1; to < STATES; to++) {
        drove_word moved = to == certain ? cells : drove_word_all(0);
        if (certain < 0 && chances[to] > 0)
            moved = drove_cells_below(cells, drove_chances_bound(chances, 0, to), rng, entity);
        out[to] |= moved;
        cells ^= moved;
    }
    out[0] |= cells;
}

/* How many bits of the word at (x, row), from `bit` on and before `end`, have these chances. */
DROVE_INLINE uint32_t drove_bits_with_chances(const Params *params, const Chances *chances, uint32_t x, uint32_t row,
                                              uint32_t rows, uint32_t bit, uint32_t end)
{
    for (uint32_t next = bit + 1; next < end; next++) {
        Chances other = drove_initial_chances(params, x, next * rows + row);
        if (!drove_chances_equal(chances, &other))
            return next - bit;
    }
    return end - bit;
}

#endif
