/* The initial cells. Expects the model's rules.
 * Cells with equal chances are drawn together, so a rule that ignores y costs about as much as one step. */
#ifndef AUTOMATON_POPULATE_HOST_H
#define AUTOMATON_POPULATE_HOST_H

#include "automaton/chances.h"
#include "automaton/rows_host.h"

/* Cells of one vector that share their chances and have not been drawn yet. */
struct alike {
    Chances chances;
    uint32_t cells[LANES];
};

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
    for (int to = 0; to < STATES; to++)
        difference |= (union maths_bits){.real = a->to[to]}.bits ^ (union maths_bits) { .real = b->to[to] }.bits;
    return difference == 0;
}

static Word cells_below(Word cells, uint64_t bound, const struct dice *dice, uint32_t entity)
{
    Word below = word_all(0);
    for (uint32_t index = 0; index < BLOCKS_PER_DRAW && word_any(cells); index++)
        below |= nibbles_compare(nibbles_of(bound, index), dice, entity, index, &cells);
    return below;
}

/* Draw the waiting cells into `out`, and empty the group. */
static void alike_draw(struct alike *alike, const struct dice *dice, uint32_t entity, Word out[STATES])
{
    const double *chances = alike->chances.to;
    Word left = word_load(alike->cells);
    int certain = chances_certain_move(chances, STATES, 0);
    for (int to = 1; to < STATES && certain < 0; to++) {
        Word moved = chances[to] > 0 ? cells_below(left, chances_bound(chances, 0, to), dice, entity) : word_all(0);
        out[to] |= moved;
        left ^= moved;
    }
    out[certain < 0 ? 0 : certain] |= left;
    word_store(alike->cells, word_all(0));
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

INLINE bool populate_vector(struct lattice_shape shape, const Params *params, const struct dice *dice, uint32_t row,
                            uint32_t first_x, Word out[STATES], uint32_t bad[2])
{
    struct alike alike = {{{0}}, {0}};
    uint32_t entity = row * shape.width + first_x, end = shape.last_bit + (row <= shape.last_row);
    for (uint32_t x = first_x; x < first_x + LANES && x < shape.width; x++) {
        for (uint32_t bit = 0, length; bit < end; bit += length) {
            Chances chances = initial_chances(params, x, bit * shape.rows + row);
            length = bits_alike(params, &chances, x, row, shape.rows, bit, end);
            if (!chances_equal(&chances, &alike.chances)) {
                bad[0] = x;
                bad[1] = bit * shape.rows + row;
                if (!chances_are_valid(chances.to, STATES))
                    return false;
                alike_draw(&alike, dice, entity, out);
                alike.chances = chances;
            }
            alike.cells[x - first_x] |= 0xFFFFFFFFU >> (32 - length) << bit;
        }
    }
    alike_draw(&alike, dice, entity, out);
    return true;
}

static bool host_populate(struct lattice *lattice, const double *values, uint32_t bad[2])
{
    Params params = params_from(values);
    struct lattice_shape shape = lattice->shape;
    struct dice dice;
    dice_init(&dice, lattice->seed, 0, STREAM_INITIAL);
    for (uint32_t index = lattice->first_row; index < lattice->end_row; index++) {
        struct row row = row_of(lattice, lattice->front, index);
        for (uint32_t x = 0; x < shape.width; x += LANES) {
            Word out[STATES] = {0};
            if (!populate_vector(shape, &params, &dice, index, x, out, bad))
                return false;
            row_store(&row, x, out);
        }
    }
    rows_close(lattice);
    return true;
}

#endif
