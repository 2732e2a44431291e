/* What one work-item does with one word of a lattice. Expects the macros that driver.cl lists. */
#include "automaton/bounds.cl"

/* A plane for each stored state, in the order of the states. OpenCL C 1.2 has no pointer that can be either local or
 * global, so here is one of each. Every kernel gives the flags as constants, and inlining then removes the rest. */
struct drove_cells {
    bool is_local;
    bool is_strip; /* of a few columns, with a copy of the one on each side; otherwise the whole width */
    __local uint32_t *local_words;
    DROVE_GLOBAL uint32_t *global_words;
    uint32_t origin; /* where column 0 of the first row would be */
    uint32_t stride, plane_words;
};

struct drove_site {
    struct drove_lattice_shape shape;
    uint32_t row, x;
};

DROVE_INLINE uint32_t drove_site_entity(const struct drove_site *site)
{
    return site->row * site->shape.width + site->x;
}

DROVE_INLINE uint32_t drove_cells_index(const struct drove_cells *cells, uint32_t state, uint32_t row, uint32_t x)
{
    return cells->origin + (state - !drove_state_is_stored(0)) * cells->plane_words + row * cells->stride + x;
}

DROVE_INLINE drove_word drove_site_read(const struct drove_cells *cells, uint32_t state, uint32_t row, uint32_t x)
{
    uint32_t at = drove_cells_index(cells, state, row, x);
    return cells->is_local ? cells->local_words[at] : cells->global_words[at];
}

DROVE_INLINE void drove_site_load(const struct drove_site *site, const struct drove_cells *cells, drove_word in[STATES])
{
    UNROLL
    for (int state = 1; state < STATES; state++)
        in[state] = drove_site_read(cells, (uint32_t)state, site->row, site->x);
    drove_states_complete(in, drove_lattice_row_cells(site->shape, site->row));
}

DROVE_INLINE void drove_site_store(const struct drove_site *site, const struct drove_cells *cells,
                                   const drove_word out[STATES])
{
    UNROLL
    for (int state = !drove_state_is_stored(0); state < STATES; state++) {
        uint32_t at = drove_cells_index(cells, (uint32_t)state, site->row, site->x);
        if (cells->is_local)
            cells->local_words[at] = out[state];
        else
            cells->global_words[at] = out[state];
    }
}

/* A state's cells above, level with and below the site's row, in column x. */
DROVE_INLINE void drove_site_column(const struct drove_site *site, const struct drove_cells *cells, uint32_t state,
                                    uint32_t x, drove_word column[3])
{
    struct drove_lattice_shape shape = site->shape;
    uint32_t row = site->row;
    column[0] = drove_site_read(cells, state, (row ? row : shape.rows) - 1, x);
    if (row == 0)
        column[0] = drove_word_above_first(shape, column[0], drove_site_read(cells, state, shape.last_row, x));
    column[1] = drove_site_read(cells, state, row, x);
    column[2] = drove_word_below(shape, row, drove_site_read(cells, state, row + 1 == shape.rows ? 0 : row + 1, x),
                                 row == shape.last_row ? drove_site_read(cells, state, 0, x) : 0);
}

DROVE_INLINE void drove_site_count(const struct drove_site *site, const struct drove_cells *cells,
                                   struct drove_count counts[DROVE_COUNTED_STATES])
{
    uint32_t x = site->x, last = site->shape.width - 1;
    UNROLL
    for (uint32_t which = 0; which < DROVE_COUNTED_STATES; which++) {
        drove_word left[3] = {0}, own[3], right[3] = {0};
        uint32_t state = drove_state_of_count(DROVE_COUNTED_SET, which);
        if (BOUNDARY == TORUS || x > 0)
            drove_site_column(site, cells, state, x > 0 || cells->is_strip ? x - 1 : last, left);
        drove_site_column(site, cells, state, x, own);
        if (BOUNDARY == TORUS || x < last)
            drove_site_column(site, cells, state, x < last || cells->is_strip ? x + 1 : 0, right);
        counts[which] = drove_count_neighbours(drove_subtotal_beside(left[0], left[1], left[2]),
                                               drove_subtotal_of_two(own[0], own[2]),
                                               drove_subtotal_beside(right[0], right[1], right[2]));
    }
}

/* The cells of `undecided` whose draw falls below the bound of their move in this attempt. */
DROVE_INLINE drove_word drove_site_draw(const struct drove_site *site,
                                        DROVE_GLOBAL const struct drove_move_table *table,
                                        __local const struct drove_spread *spread, bool is_step, uint32_t attempt,
                                        const drove_word in[STATES],
                                        const struct drove_count counts[DROVE_COUNTED_STATES], struct drove_rng rng,
                                        drove_word undecided)
{
    /* Or a compiler would keep all twenty of Philox's round keys in registers, through the whole kernel. */
    volatile uint64_t seed = rng.seed;
    drove_word moved = 0;
#pragma unroll 1
    for (uint32_t index = 0; undecided && index < DROVE_BLOCKS_PER_DRAW; index++) {
        struct drove_nibbles bounds = {{0}};
        if (is_step && DROVE_STEPS_BY_TERMS)
            drove_joint_give_bounds(table, attempt, in, counts, undecided, index, &bounds);
        else
            bounds = drove_bounds_of(table, spread, is_step, attempt, in, counts[0], undecided, index);
        rng.seed = seed;
        moved |= drove_nibbles_compare(bounds, &rng, drove_site_entity(site), index, &undecided);
    }
    return moved;
}

/* Move the `movable` cells of `out` by a table. `is_step` is a constant, so that each use holds only one way of reading
 * one, and `spread` serves only then. */
DROVE_INLINE void drove_site_advance(const struct drove_site *site, DROVE_GLOBAL const struct drove_move_table *table,
                                     __local const struct drove_spread *spread, bool is_step, drove_word movable,
                                     const struct drove_count counts[DROVE_COUNTED_STATES], struct drove_rng rng,
                                     drove_word out[STATES])
{
    bool by_terms = is_step && DROVE_STEPS_BY_TERMS;
    struct drove_move_summary summary;
    drove_word in[STATES];
    UNROLL
    for (int state = 0; state < STATES; state++)
        in[state] = out[state];
    /* Most of a grid is often at rest, in patches wide enough for neighbouring work-items to skip the rule together. */
    if (!(movable & drove_cells_active(table, in, counts)))
        return;
    if (by_terms)
        drove_joint_summary(&summary, table);
    else
        drove_summary_from_table(&summary, table);
    drove_word pending = drove_states_move_certain(&summary, in, movable, counts[0], out);
    if (by_terms)
        pending &= drove_joint_move_certain(table, in, movable, counts, out);
    for (uint32_t attempt = 0; pending && attempt < table->attempts; attempt++) {
        DROVE_GLOBAL const struct drove_chance_move *moves = table->chance[attempt];
        drove_word in_attempt =
            table->attempts == 1 ? pending : pending & drove_states_in_attempt(moves, in, counts[0]);
        drove_word moved = drove_site_draw(site, table, spread, is_step, attempt, in, counts, rng, in_attempt);
        pending ^= moved;
        UNROLL
        for (int from = 0; from < STATES; from++) {
            out[from] ^= moved & in[from];
            /* Indexing by the table's value would move `out` from registers to memory. */
            UNROLL
            for (int to = 0; to < STATES; to++)
                out[to] ^= moves[from].to == (uint32_t)to ? moved & in[from] : 0;
        }
    }
}

DROVE_INLINE void drove_site_tally(const struct drove_site *site, const struct drove_cells *cells, uint32_t *tally)
{
    struct drove_lattice_shape shape = site->shape;
    struct drove_count counts[DROVE_COUNTED_STATES];
    drove_word in[STATES];
    drove_site_load(site, cells, in);
    if ((CENSUS)&BY_NEIGHBOURS)
        drove_site_count(site, cells, counts);
    UNROLL
    for (int state = 1; state < STATES; state++) {
        tally[state] += popcount(in[state]);
        if (CENSUS & BY_EDGE) {
            uint32_t *edges = tally + drove_tally_edges_start(STATES, DROVE_COUNTED_SET, NEIGHBOURS, CENSUS) + state;
            edges[(size_t)LEFT_EDGE * STATES] += site->x == 0 ? popcount(in[state]) : 0;
            edges[(size_t)RIGHT_EDGE * STATES] += site->x == shape.width - 1 ? popcount(in[state]) : 0;
            edges[(size_t)TOP_EDGE * STATES] += site->row == 0 ? in[state] & 1U : 0;
            edges[(size_t)BOTTOM_EDGE * STATES] += site->row == shape.last_row ? in[state] >> shape.last_bit & 1U : 0;
        }
    }
    UNROLL
    for (uint32_t which = 0; which < (CENSUS & BY_NEIGHBOURS ? DROVE_COUNTED_STATES : 0); which++) {
        uint32_t *by_count = tally + drove_tally_count_start(STATES, NEIGHBOURS, which);
        UNROLL
        for (int state = 0; state < STATES; state++) {
            UNROLL
            for (int k = 0; k <= NEIGHBOURS; k++)
                by_count[state * (NEIGHBOURS + 1) + k] += popcount(in[state] & drove_count_equals(counts[which], k));
        }
    }
}

DROVE_INLINE uint64_t drove_site_digest(const struct drove_site *site, const struct drove_cells *cells)
{
    uint64_t digest = 0;
    UNROLL
    for (uint32_t state = 1; state < STATES; state++)
        digest += drove_lattice_word_digest(state, drove_site_entity(site),
                                            drove_site_read(cells, state, site->row, site->x));
    return digest;
}
