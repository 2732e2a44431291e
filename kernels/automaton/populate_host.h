/* The initial cells on the host. Expects the model's rules. */
#ifndef DROVE_AUTOMATON_POPULATE_HOST_H
#define DROVE_AUTOMATON_POPULATE_HOST_H

#include "automaton/populate.h"
#include "automaton/rows_host.h"

/* Cells of one vector that share their chances and have not been drawn yet. */
struct drove_cell_group {
    Chances chances;
    uint32_t cells[DROVE_LANES];
};

/* Draw the waiting cells into `out`, and empty the group. */
static void drove_cell_group_draw(struct drove_cell_group *cell_group, const struct drove_rng *rng, uint32_t entity,
                                  drove_word out[STATES])
{
    drove_cells_draw(drove_word_load(cell_group->cells), cell_group->chances.to, rng, entity, out);
    drove_word_store(cell_group->cells, drove_word_all(0));
}

DROVE_INLINE bool drove_populate_vector(struct drove_lattice_shape shape, const Params *params,
                                        const struct drove_rng *rng, uint32_t row, uint32_t first_x,
                                        drove_word out[STATES], uint32_t bad[2])
{
    struct drove_cell_group cell_group = {{{0}}, {0}};
    uint32_t entity = row * shape.width + first_x, end = shape.last_bit + (row <= shape.last_row);
    for (uint32_t x = first_x; x < first_x + DROVE_LANES && x < shape.width; x++) {
        for (uint32_t bit = 0, length; bit < end; bit += length) {
            Chances chances = drove_initial_chances(params, x, bit * shape.rows + row);
            length = drove_bits_with_chances(params, &chances, x, row, shape.rows, bit, end);
            if (!drove_chances_equal(&chances, &cell_group.chances)) {
                bad[0] = x;
                bad[1] = bit * shape.rows + row;
                if (!drove_chances_are_valid(chances.to, STATES))
                    return false;
                drove_cell_group_draw(&cell_group, rng, entity, out);
                cell_group.chances = chances;
            }
            cell_group.cells[x - first_x] |= 0xFFFFFFFFU >> (32 - length) << bit;
        }
    }
    drove_cell_group_draw(&cell_group, rng, entity, out);
    return true;
}

static bool drove_host_populate(struct drove_lattice *lattice, const double *values, uint32_t bad[2])
{
    Params params = drove_params_from(values);
    struct drove_lattice_shape shape = lattice->shape;
    struct drove_rng rng;
    drove_rng_init(&rng, lattice->seed, 0, DROVE_STREAM_INITIAL);
    for (uint32_t index = lattice->first_row; index < lattice->end_row; index++) {
        struct drove_row row = drove_row_of(lattice, lattice->front, index);
        for (uint32_t x = 0; x < shape.width; x += DROVE_LANES) {
            drove_word out[STATES] = {0};
            if (!drove_populate_vector(shape, &params, &rng, index, x, out, bad))
                return false;
            drove_row_store(&row, x, out);
        }
    }
    drove_rows_close(lattice);
    return true;
}

#endif
