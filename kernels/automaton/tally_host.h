/* Counting cells on the host, into the tally that lattice.h lays out. */
#ifndef AUTOMATON_TALLY_HOST_H
#define AUTOMATON_TALLY_HOST_H

#include "automaton/counter_host.h"

INLINE uint32_t tally_plane(const struct lattice *lattice, uint32_t plane)
{
    struct lattice_shape shape = lattice->shape;
    size_t last_x = (size_t)(shape.width - 1) / LANES * LANES;
    Word total = word_all(0), inside = row_lanes_inside(shape, (uint32_t)last_x);
    const uint32_t *row = row_start(lattice, plane, lattice->first_row);
    for (uint32_t index = lattice->first_row; index < lattice->end_row; index++, row += shape.stride) {
        size_t x = 0;
        /* Adding three vectors bit by bit leaves two to count. */
        for (; x + (size_t)3 * LANES <= last_x; x += (size_t)3 * LANES) {
            const uint32_t *middle = row + x + LANES;
            struct subtotal sum = subtotal_of_three(word_load(row + x), word_load(middle), word_load(middle + LANES));
            Word twos = word_byte_sums(sum.twos);
            total += word_fold_bytes(word_byte_sums(sum.ones) + twos + twos);
        }
        Word bytes = word_byte_sums(word_load(row + last_x) & inside);
        for (; x < last_x; x += LANES)
            bytes += word_byte_sums(word_load(row + x));
        total += word_fold_bytes(bytes);
    }
    return word_sum(total);
}

INLINE void tally_by_neighbours(const struct lattice *lattice, uint32_t which, uint32_t *tally)
{
    enum { CLASSES = STATES * (NEIGHBOURS + 1) };
    struct lattice_shape shape = lattice->shape;
    Word totals[CLASSES] = {0};
    for (uint32_t index = lattice->first_row; index < lattice->end_row; index++) {
        struct row_counter counter = {0};
        row_surroundings(lattice, which, index, counter.around);
        counter_seek(&counter, 0);
        struct row row = row_of(lattice, lattice->front, index);
        for (uint32_t x = 0; x < shape.width;) {
            Word bytes[CLASSES] = {0};
            for (int added = 0; added < BYTE_SUMS_LIMIT && x < shape.width; added++, x += LANES) {
                Word in[STATES], inside = row_lanes_inside(shape, x);
                struct count count = counter_next(&counter, x, shape.width);
                row_load(&row, x, in);
                UNROLL
                for (int k = 0; k <= NEIGHBOURS; k++) {
                    Word cells = count_equals(count, k) & inside;
                    for (int state = 0; state < STATES; state++)
                        bytes[state * (NEIGHBOURS + 1) + k] += word_byte_sums(cells & in[state]);
                }
            }
            for (int slot = 0; slot < CLASSES; slot++)
                totals[slot] += word_fold_bytes(bytes[slot]);
        }
    }
    for (int slot = 0; slot < CLASSES; slot++)
        tally[slot] = word_sum(totals[slot]);
}

/* The cells of a state in one column. */
INLINE uint32_t tally_column(const struct lattice *lattice, uint32_t plane, uint32_t x)
{
    uint32_t total = 0;
    for (uint32_t index = lattice->first_row; index < lattice->end_row; index++)
        total += (uint32_t)__builtin_popcount(row_start(lattice, plane, index)[x]);
    return total;
}

/* The cells of a state in one row of the grid, which is one bit of a word row. */
INLINE uint32_t tally_line(const struct lattice *lattice, uint32_t plane, uint32_t index, uint32_t bit)
{
    const uint32_t *row = row_start(lattice, plane, index);
    uint32_t total = 0;
    if (index < lattice->first_row || index >= lattice->end_row)
        return 0;
    for (uint32_t x = 0; x < lattice->shape.width; x++)
        total += row[x] >> bit & 1U;
    return total;
}

/* `edges` is this plane's entry for the first edge. */
INLINE void tally_edges(const struct lattice *lattice, uint32_t plane, uint32_t *edges)
{
    struct lattice_shape shape = lattice->shape;
    edges[(size_t)LEFT_EDGE * STATES] = tally_column(lattice, plane, 0);
    edges[(size_t)RIGHT_EDGE * STATES] = tally_column(lattice, plane, shape.width - 1);
    edges[(size_t)TOP_EDGE * STATES] = tally_line(lattice, plane, 0, 0);
    edges[(size_t)BOTTOM_EDGE * STATES] = tally_line(lattice, plane, shape.last_row, shape.last_bit);
}

INLINE void lattice_tally(const struct lattice *lattice, uint32_t *tally)
{
    for (int state = 1; state < STATES; state++) {
        uint32_t plane = state_plane((uint32_t)state, lattice->front);
        tally[state] = tally_plane(lattice, plane);
        if ((CENSUS)&BY_EDGE)
            tally_edges(lattice, plane, tally + tally_edges_start(STATES, COUNTED_SET, NEIGHBOURS, CENSUS) + state);
    }
    if ((CENSUS)&BY_NEIGHBOURS)
        for (uint32_t which = 0; which < COUNTED_STATES; which++)
            tally_by_neighbours(lattice, which, tally + tally_count_start(STATES, NEIGHBOURS, which));
}

#endif
