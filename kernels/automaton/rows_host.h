/* The host's view of one word row: its planes, and the rows of neighbours around it. */
#ifndef AUTOMATON_ROWS_HOST_H
#define AUTOMATON_ROWS_HOST_H

#include "automaton/driver.h"
#include "automaton/logic.h"

struct row {
    uint32_t *plane[STATES]; /* column 0 of each stored state */
    Word cells;              /* the bits that are cells */
};

INLINE uint32_t *row_start(const struct lattice *lattice, uint32_t plane, uint32_t row)
{
    return lattice->words + lattice_row_start(lattice->shape, plane, row);
}

INLINE struct row row_of(const struct lattice *lattice, uint32_t side, uint32_t index)
{
    struct row row = {.cells = word_all(lattice_row_cells(lattice->shape, index))};
    UNROLL
    for (int state = 0; state < STATES; state++)
        row.plane[state] = row_start(lattice, state_plane((uint32_t)state, side), index);
    return row;
}

/* The lanes of the vector at column x that are inside the grid. The others may hold anything. */
INLINE Word row_lanes_inside(struct lattice_shape shape, uint32_t x)
{
    return (Word)(word_counting_from(x) < word_all(shape.width));
}

INLINE void row_load(const struct row *row, size_t x, Word in[STATES])
{
    UNROLL
    for (int state = 1; state < STATES; state++)
        in[state] = word_load(row->plane[state] + x);
    states_complete(in, row->cells);
}

INLINE void row_store(const struct row *row, size_t x, const Word out[STATES])
{
    UNROLL
    for (int state = 0; state < STATES; state++)
        if (state_is_stored(state))
            word_store(row->plane[state] + x, out[state]);
}

/* Set the word just outside each end of a counted row. */
INLINE void row_close(struct lattice_shape shape, uint32_t *row)
{
    row[-1] = BOUNDARY == TORUS ? word_just_stored(row, shape.width - 1) : 0;
    row[shape.width] = BOUNDARY == TORUS ? row[0] : 0;
}

/* Whoever writes the counted planes does this last. */
INLINE void rows_close(const struct lattice *lattice)
{
    struct lattice_shape shape = lattice->shape;
    UNROLL
    for (uint32_t which = 0; which < COUNTED_STATES; which++) {
        uint32_t *row = row_start(lattice, count_plane(which, lattice->front), lattice->first_row);
        for (uint32_t index = lattice->first_row, end = lattice->end_row; index < end; index++, row += shape.stride)
            row_close(shape, row);
    }
}

/* One count's rows above, level with and below a row. They last until the next call for that count. */
INLINE void row_surroundings(const struct lattice *lattice, uint32_t which, uint32_t index, const uint32_t *around[3])
{
    struct lattice_shape shape = lattice->shape;
    uint32_t plane = count_plane(which, lattice->front);
    uint32_t *scratch = lattice->scratch + (size_t)which * LATTICE_SCRATCH_ROWS * shape.stride;
    const uint32_t *first = row_start(lattice, plane, 0);
    around[0] = row_start(lattice, plane, (index ? index : shape.rows) - 1);
    around[1] = row_start(lattice, plane, index);
    around[2] = row_start(lattice, plane, index + 1 == shape.rows ? 0 : index + 1);
    if (index == 0) {
        const uint32_t *last = row_start(lattice, plane, shape.last_row);
        uint32_t *above = scratch + (size_t)SCRATCH_ABOVE_FIRST * shape.stride;
        for (size_t x = 0; x < shape.width; x += LANES)
            word_store(above + x, word_above_first(shape, word_load(around[0] + x), word_load(last + x)));
        row_close(shape, above);
        around[0] = above;
    }
    if (index + 1 == shape.rows || (BOUNDARY == TORUS && index == shape.last_row)) {
        size_t scratch_row = index + 1 == shape.rows ? SCRATCH_BELOW_FINAL : SCRATCH_BELOW_LAST_ROW;
        uint32_t *below = scratch + scratch_row * shape.stride;
        for (size_t x = 0; x < shape.width; x += LANES)
            word_store(below + x, word_below(shape, index, word_load(around[2] + x), word_load(first + x)));
        row_close(shape, below);
        around[2] = below;
    }
}

#endif
