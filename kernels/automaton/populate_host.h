/* The initial cells on the host. Expects the model's rules. */
#ifndef AUTOMATON_POPULATE_HOST_H
#define AUTOMATON_POPULATE_HOST_H

#include "automaton/populate.h"
#include "automaton/rows_host.h"

/* Cells of one vector that share their chances and have not been drawn yet. */
struct alike {
    Chances chances;
    uint32_t cells[LANES];
};

/* Draw the waiting cells into `out`, and empty the group. */
static void alike_draw(struct alike *alike, const struct dice *dice, uint32_t entity, Word out[STATES])
{
    drove_cells_draw(word_load(alike->cells), alike->chances.to, dice, entity, out);
    word_store(alike->cells, word_all(0));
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
