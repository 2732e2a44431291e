/* What one work-item does with one word of a lattice. Expects the macros that driver.cl lists. */
#include "automaton/bounds.cl"

/* A plane for each stored state, in the order of the states. OpenCL C 1.2 has no pointer that can be either local or
 * global, so here is one of each. Every kernel gives the flags as constants, and inlining then removes the rest. */
struct cells {
    bool is_local;
    bool is_strip; /* of a few columns, with a copy of the one on each side; otherwise the whole width */
    __local uint32_t *local_words;
    GLOBAL uint32_t *global_words;
    uint32_t origin; /* where column 0 of the first row would be */
    uint32_t stride, plane_words;
};

struct site {
    struct lattice_shape shape;
    uint32_t row, x;
};

INLINE uint32_t drove_site_entity(const struct site *site)
{
    return site->row * site->shape.width + site->x;
}

INLINE uint32_t drove_cells_index(const struct cells *cells, uint32_t state, uint32_t row, uint32_t x)
{
    return cells->origin + (state - !state_is_stored(0)) * cells->plane_words + row * cells->stride + x;
}

INLINE Word site_read(const struct cells *cells, uint32_t state, uint32_t row, uint32_t x)
{
    uint32_t at = drove_cells_index(cells, state, row, x);
    return cells->is_local ? cells->local_words[at] : cells->global_words[at];
}

INLINE void site_load(const struct site *site, const struct cells *cells, Word in[STATES])
{
    UNROLL
    for (int state = 1; state < STATES; state++)
        in[state] = site_read(cells, (uint32_t)state, site->row, site->x);
    states_complete(in, lattice_row_cells(site->shape, site->row));
}

INLINE void site_store(const struct site *site, const struct cells *cells, const Word out[STATES])
{
    UNROLL
    for (int state = !state_is_stored(0); state < STATES; state++) {
        uint32_t at = drove_cells_index(cells, (uint32_t)state, site->row, site->x);
        if (cells->is_local)
            cells->local_words[at] = out[state];
        else
            cells->global_words[at] = out[state];
    }
}

/* A state's cells above, level with and below the site's row, in column x. */
INLINE void site_column(const struct site *site, const struct cells *cells, uint32_t state, uint32_t x, Word column[3])
{
    struct lattice_shape shape = site->shape;
    uint32_t row = site->row;
    column[0] = site_read(cells, state, (row ? row : shape.rows) - 1, x);
    if (row == 0)
        column[0] = word_above_first(shape, column[0], site_read(cells, state, shape.last_row, x));
    column[1] = site_read(cells, state, row, x);
    column[2] = word_below(shape, row, site_read(cells, state, row + 1 == shape.rows ? 0 : row + 1, x),
                           row == shape.last_row ? site_read(cells, state, 0, x) : 0);
}

INLINE void site_count(const struct site *site, const struct cells *cells, struct count counts[COUNTED_STATES])
{
    uint32_t x = site->x, last = site->shape.width - 1;
    UNROLL
    for (uint32_t which = 0; which < COUNTED_STATES; which++) {
        Word left[3] = {0}, own[3], right[3] = {0};
        uint32_t state = state_of_count(COUNTED_SET, which);
        if (BOUNDARY == TORUS || x > 0)
            site_column(site, cells, state, x > 0 || cells->is_strip ? x - 1 : last, left);
        site_column(site, cells, state, x, own);
        if (BOUNDARY == TORUS || x < last)
            site_column(site, cells, state, x < last || cells->is_strip ? x + 1 : 0, right);
        counts[which] = count_neighbours(subtotal_beside(left[0], left[1], left[2]), subtotal_of_two(own[0], own[2]),
                                         subtotal_beside(right[0], right[1], right[2]));
    }
}

/* The cells of `undecided` whose draw falls below the bound of their move in this turn. */
INLINE Word site_draw(const struct site *site, GLOBAL const struct move_table *table,
                      __local const struct drove_spread *spread, bool is_step, uint32_t turn, const Word in[STATES],
                      const struct count counts[COUNTED_STATES], struct dice dice, Word undecided)
{
    /* Or a compiler would keep all twenty of Philox's round keys in registers, through the whole kernel. */
    volatile uint64_t seed = dice.seed;
    Word moved = 0;
#pragma unroll 1
    for (uint32_t index = 0; undecided && index < BLOCKS_PER_DRAW; index++) {
        struct nibbles bounds = {{0}};
        if (is_step && STEPS_BY_TERMS)
            joint_give_bounds(table, turn, in, counts, undecided, index, &bounds);
        else
            bounds = drove_bounds_of(table, spread, is_step, turn, in, counts[0], undecided, index);
        dice.seed = seed;
        moved |= nibbles_compare(bounds, &dice, drove_site_entity(site), index, &undecided);
    }
    return moved;
}

/* Move the `movable` cells of `out` by a table. `is_step` is a constant, so that each use holds only one way of reading
 * one, and `spread` serves only then. */
INLINE void site_advance(const struct site *site, GLOBAL const struct move_table *table,
                         __local const struct drove_spread *spread, bool is_step, Word movable,
                         const struct count counts[COUNTED_STATES], struct dice dice, Word out[STATES])
{
    bool by_terms = is_step && STEPS_BY_TERMS;
    struct move_outline outline;
    Word in[STATES];
    UNROLL
    for (int state = 0; state < STATES; state++)
        in[state] = out[state];
    /* Most of a grid is often at rest, in patches wide enough for neighbouring work-items to skip the rule together. */
    if (!(movable & cells_astir(table, in, counts)))
        return;
    if (by_terms)
        joint_outline(&outline, table);
    else
        outline_from_table(&outline, table);
    Word waiting = states_move_certain(&outline, in, movable, counts[0], out);
    if (by_terms)
        waiting &= joint_move_certain(table, in, movable, counts, out);
    for (uint32_t turn = 0; waiting && turn < table->turns; turn++) {
        GLOBAL const struct chance_move *moves = table->chance[turn];
        Word in_turn = table->turns == 1 ? waiting : waiting & states_in_turn(moves, in, counts[0]);
        Word moved = site_draw(site, table, spread, is_step, turn, in, counts, dice, in_turn);
        waiting ^= moved;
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

INLINE void site_tally(const struct site *site, const struct cells *cells, uint32_t *tally)
{
    struct lattice_shape shape = site->shape;
    struct count counts[COUNTED_STATES];
    Word in[STATES];
    site_load(site, cells, in);
    if ((CENSUS)&BY_NEIGHBOURS)
        site_count(site, cells, counts);
    UNROLL
    for (int state = 1; state < STATES; state++) {
        tally[state] += popcount(in[state]);
        if (CENSUS & BY_EDGE) {
            uint32_t *edges = tally + tally_edges_start(STATES, COUNTED_SET, NEIGHBOURS, CENSUS) + state;
            edges[(size_t)LEFT_EDGE * STATES] += site->x == 0 ? popcount(in[state]) : 0;
            edges[(size_t)RIGHT_EDGE * STATES] += site->x == shape.width - 1 ? popcount(in[state]) : 0;
            edges[(size_t)TOP_EDGE * STATES] += site->row == 0 ? in[state] & 1U : 0;
            edges[(size_t)BOTTOM_EDGE * STATES] += site->row == shape.last_row ? in[state] >> shape.last_bit & 1U : 0;
        }
    }
    UNROLL
    for (uint32_t which = 0; which < (CENSUS & BY_NEIGHBOURS ? COUNTED_STATES : 0); which++) {
        uint32_t *by_count = tally + tally_count_start(STATES, NEIGHBOURS, which);
        UNROLL
        for (int state = 0; state < STATES; state++) {
            UNROLL
            for (int k = 0; k <= NEIGHBOURS; k++)
                by_count[state * (NEIGHBOURS + 1) + k] += popcount(in[state] & count_equals(counts[which], k));
        }
    }
}

INLINE uint64_t site_digest(const struct site *site, const struct cells *cells)
{
    uint64_t digest = 0;
    UNROLL
    for (uint32_t state = 1; state < STATES; state++)
        digest += lattice_word_digest(state, drove_site_entity(site), site_read(cells, state, site->row, site->x));
    return digest;
}
