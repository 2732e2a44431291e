/* The host's view of one word row: its planes, and the rows of neighbours around it. */
#ifndef DROVE_AUTOMATON_ROWS_HOST_H
#define DROVE_AUTOMATON_ROWS_HOST_H

#include "automaton/driver.h"
#include "automaton/logic.h"

struct drove_row {
    uint32_t *plane[STATES]; /* column 0 of each stored state */
    drove_word cells;        /* the bits that are cells */
};

DROVE_INLINE uint32_t *drove_row_start(const struct drove_lattice *lattice, uint32_t plane, uint32_t row)
{
    return lattice->words + drove_lattice_row_start(lattice->shape, plane, row);
}

DROVE_INLINE struct drove_row drove_row_of(const struct drove_lattice *lattice, uint32_t side, uint32_t index)
{
    struct drove_row row = {.cells = drove_word_all(drove_lattice_row_cells(lattice->shape, index))};
    UNROLL
    for (int state = 0; state < STATES; state++)
        row.plane[state] = drove_row_start(lattice, drove_state_plane((uint32_t)state, side), index);
    return row;
}

/* The lanes of the vector at column x that are inside the grid. The others may hold anything. */
DROVE_INLINE drove_word drove_row_lanes_inside(struct drove_lattice_shape shape, uint32_t x)
{
    return (drove_word)(drove_word_counting_from(x) < drove_word_all(shape.width));
}

DROVE_INLINE void drove_row_load(const struct drove_row *row, size_t x, drove_word in[STATES])
{
    UNROLL
    for (int state = 1; state < STATES; state++)
        in[state] = drove_word_load(row->plane[state] + x);
    drove_states_complete(in, row->cells);
}

DROVE_INLINE void drove_row_store(const struct drove_row *row, size_t x, const drove_word out[STATES])
{
    UNROLL
    for (int state = 0; state < STATES; state++)
        if (drove_state_is_stored(state))
            drove_word_store(row->plane[state] + x, out[state]);
}

/* Set the word just outside each end of a counted row. */
DROVE_INLINE void drove_row_close(struct drove_lattice_shape shape, uint32_t *row)
{
    row[-1] = BOUNDARY == TORUS ? drove_word_just_stored(row, shape.width - 1) : 0;
    row[shape.width] = BOUNDARY == TORUS ? row[0] : 0;
}

/* Whoever writes the counted planes does this last. */
DROVE_INLINE void drove_rows_close(const struct drove_lattice *lattice)
{
    struct drove_lattice_shape shape = lattice->shape;
    UNROLL
    for (uint32_t which = 0; which < DROVE_COUNTED_STATES; which++) {
        uint32_t *row = drove_row_start(lattice, drove_count_plane(which, lattice->front), lattice->first_row);
        for (uint32_t index = lattice->first_row, end = lattice->end_row; index < end; index++, row += shape.stride)
            drove_row_close(shape, row);
    }
}

/* One count's rows above, level with and below a row. They last until the next call for that count. */
DROVE_INLINE void drove_row_surroundings(const struct drove_lattice *lattice, uint32_t which, uint32_t index,
                                         const uint32_t *around[3])
{
    struct drove_lattice_shape shape = lattice->shape;
    uint32_t plane = drove_count_plane(which, lattice->front);
    uint32_t *scratch = lattice->scratch + (size_t)which * DROVE_LATTICE_SCRATCH_ROWS * shape.stride;
    const uint32_t *first = drove_row_start(lattice, plane, 0);
    around[0] = drove_row_start(lattice, plane, (index ? index : shape.rows) - 1);
    around[1] = drove_row_start(lattice, plane, index);
    around[2] = drove_row_start(lattice, plane, index + 1 == shape.rows ? 0 : index + 1);
    if (index == 0) {
        const uint32_t *last = drove_row_start(lattice, plane, shape.last_row);
        uint32_t *above = scratch + (size_t)DROVE_SCRATCH_ABOVE_FIRST * shape.stride;
        for (size_t x = 0; x < shape.width; x += DROVE_LANES)
            drove_word_store(above + x,
                             drove_word_above_first(shape, drove_word_load(around[0] + x), drove_word_load(last + x)));
        drove_row_close(shape, above);
        around[0] = above;
    }
    if (index + 1 == shape.rows || (BOUNDARY == TORUS && index == shape.last_row)) {
        size_t scratch_row = index + 1 == shape.rows ? DROVE_SCRATCH_BELOW_FINAL : DROVE_SCRATCH_BELOW_LAST_ROW;
        uint32_t *below = scratch + scratch_row * shape.stride;
        for (size_t x = 0; x < shape.width; x += DROVE_LANES)
            drove_word_store(
                below + x, drove_word_below(shape, index, drove_word_load(around[2] + x), drove_word_load(first + x)));
        drove_row_close(shape, below);
        around[2] = below;
    }
}

#endif
