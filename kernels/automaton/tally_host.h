/* Counting cells on the host, into the tally that lattice.h lays out. */
#ifndef DROVE_AUTOMATON_TALLY_HOST_H
#define DROVE_AUTOMATON_TALLY_HOST_H

#include "automaton/counter_host.h"

DROVE_INLINE uint32_t drove_tally_plane(const struct drove_lattice *lattice, uint32_t plane)
{
    struct drove_lattice_shape shape = lattice->shape;
    size_t last_x = (size_t)(shape.width - 1) / DROVE_LANES * DROVE_LANES;
    drove_word total = drove_word_all(0), inside = drove_row_lanes_inside(shape, (uint32_t)last_x);
    drove_word fours = drove_word_all(0);
    struct drove_subtotal rest = {drove_word_all(0), drove_word_all(0)};
    const uint32_t *row = drove_row_start(lattice, plane, lattice->first_row);
    for (uint32_t index = lattice->first_row; index < lattice->end_row; index++, row += shape.stride) {
        size_t x = 0;
        /* Adding the vectors bit by bit leaves only the carry out of every four to count (Harley and Seal). */
        for (; x + (size_t)4 * DROVE_LANES <= last_x; x += (size_t)4 * DROVE_LANES) {
            const uint32_t *half = row + x + (size_t)2 * DROVE_LANES;
            struct drove_subtotal first =
                drove_subtotal_of_three(drove_word_load(row + x), drove_word_load(row + x + DROVE_LANES), rest.ones);
            struct drove_subtotal second =
                drove_subtotal_of_three(drove_word_load(half), drove_word_load(half + DROVE_LANES), first.ones);
            struct drove_subtotal carries = drove_subtotal_of_three(first.twos, second.twos, rest.twos);
            rest = (struct drove_subtotal){second.ones, carries.ones};
            fours += drove_word_fold_bytes(drove_word_byte_sums(carries.twos));
        }
        drove_word bytes = drove_word_byte_sums(drove_word_load(row + last_x) & inside);
        for (; x < last_x; x += DROVE_LANES)
            bytes += drove_word_byte_sums(drove_word_load(row + x));
        total += drove_word_fold_bytes(bytes);
    }
    if (last_x >= (size_t)4 * DROVE_LANES)
        total +=
            4 * fours + drove_word_fold_bytes(drove_word_byte_sums(rest.ones) + 2 * drove_word_byte_sums(rest.twos));
    return drove_word_sum(total);
}

DROVE_INLINE void drove_tally_by_neighbours(const struct drove_lattice *lattice, uint32_t which, uint32_t *tally)
{
    enum { DROVE_CLASSES = STATES * (NEIGHBOURS + 1) };
    struct drove_lattice_shape shape = lattice->shape;
    drove_word totals[DROVE_CLASSES] = {0};
    for (uint32_t index = lattice->first_row; index < lattice->end_row; index++) {
        struct drove_row_counter counter = {0};
        drove_row_surroundings(lattice, which, index, counter.around);
        drove_counter_seek(&counter, 0);
        struct drove_row row = drove_row_of(lattice, lattice->front, index);
        for (uint32_t x = 0; x < shape.width;) {
            drove_word bytes[DROVE_CLASSES] = {0};
            for (int added = 0; added < DROVE_BYTE_SUMS_LIMIT && x < shape.width; added++, x += DROVE_LANES) {
                drove_word in[STATES], inside = drove_row_lanes_inside(shape, x);
                struct drove_count count = drove_counter_next(&counter, x, shape.width);
                drove_row_load(&row, x, in);
                UNROLL
                for (int k = 0; k <= NEIGHBOURS; k++) {
                    drove_word cells = drove_count_equals(count, k) & inside;
                    for (int state = 0; state < STATES; state++)
                        bytes[state * (NEIGHBOURS + 1) + k] += drove_word_byte_sums(cells & in[state]);
                }
            }
            for (int slot = 0; slot < DROVE_CLASSES; slot++)
                totals[slot] += drove_word_fold_bytes(bytes[slot]);
        }
    }
    for (int slot = 0; slot < DROVE_CLASSES; slot++)
        tally[slot] = drove_word_sum(totals[slot]);
}

/* The cells of a state in one column. */
DROVE_INLINE uint32_t drove_tally_column(const struct drove_lattice *lattice, uint32_t plane, uint32_t x)
{
    uint32_t total = 0;
    for (uint32_t index = lattice->first_row; index < lattice->end_row; index++)
        total += (uint32_t)__builtin_popcount(drove_row_start(lattice, plane, index)[x]);
    return total;
}

/* The cells of a state in one row of the grid, which is one bit of a word row. */
DROVE_INLINE uint32_t drove_tally_line(const struct drove_lattice *lattice, uint32_t plane, uint32_t index,
                                       uint32_t bit)
{
    const uint32_t *row = drove_row_start(lattice, plane, index);
    uint32_t total = 0;
    if (index < lattice->first_row || index >= lattice->end_row)
        return 0;
    for (uint32_t x = 0; x < lattice->shape.width; x++)
        total += row[x] >> bit & 1U;
    return total;
}

/* `edges` is this plane's entry for the first edge. */
DROVE_INLINE void drove_tally_edges(const struct drove_lattice *lattice, uint32_t plane, uint32_t *edges)
{
    struct drove_lattice_shape shape = lattice->shape;
    edges[(size_t)LEFT_EDGE * STATES] = drove_tally_column(lattice, plane, 0);
    edges[(size_t)RIGHT_EDGE * STATES] = drove_tally_column(lattice, plane, shape.width - 1);
    edges[(size_t)TOP_EDGE * STATES] = drove_tally_line(lattice, plane, 0, 0);
    edges[(size_t)BOTTOM_EDGE * STATES] = drove_tally_line(lattice, plane, shape.last_row, shape.last_bit);
}

#ifdef CLUSTERED_STATE
/* Of a whole lattice. */
DROVE_INLINE void drove_tally_clusters(const struct drove_lattice *lattice, uint32_t *found)
{
    struct drove_lattice_shape shape = lattice->shape;
    struct drove_forest forest = drove_forest_of(lattice->trees, shape.width * shape.height);
    for (uint32_t index = 0; index < shape.rows; index++)
        for (uint32_t x = 0; x < shape.width; x++) {
            uint32_t members = (CLUSTERED_STATE) == 0 ? ~0U : 0;
            for (uint32_t state = 1; state < STATES; state++)
                if ((CLUSTERED_STATE) == 0 || state == (CLUSTERED_STATE))
                    members ^= drove_row_start(lattice, drove_state_plane(state, lattice->front), index)[x];
            drove_clusters_plant(&forest, shape, index, x, members);
        }
    drove_clusters_find(&forest, shape, found);
}
#endif

DROVE_INLINE void drove_lattice_tally(const struct drove_lattice *lattice, uint32_t *tally)
{
#ifdef CLUSTERED_STATE
    drove_tally_clusters(lattice, tally + DROVE_CLUSTERS_START);
#endif
    for (int state = 1; state < STATES; state++) {
        uint32_t plane = drove_state_plane((uint32_t)state, lattice->front);
        tally[state] = drove_tally_plane(lattice, plane);
        if ((CENSUS)&BY_EDGE)
            drove_tally_edges(lattice, plane,
                              tally + drove_tally_edges_start(STATES, DROVE_COUNTED_SET, NEIGHBOURS, CENSUS) + state);
    }
    if ((CENSUS)&BY_NEIGHBOURS)
        for (uint32_t which = 0; which < DROVE_COUNTED_STATES; which++)
            drove_tally_by_neighbours(lattice, which, tally + drove_tally_count_start(STATES, NEIGHBOURS, which));
}

#endif
