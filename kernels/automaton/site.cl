/* What one work-item does with one word of a lattice. Expects the macros that driver.cl lists. */
#include "automaton/joint_logic.h"

/* One run's planes. OpenCL C 1.2 has no pointer that can be either local or global, so here is one of each. Every
 * kernel gives `is_local` as a constant, and inlining then removes the other. */
struct cells {
    bool is_local;
    __local uint32_t *local_words;
    GLOBAL uint32_t *global_words;
    struct lattice_shape shape;
    uint32_t front; /* the side with the counted states */
};

struct site {
    struct cells cells;
    uint32_t row, x;
};

INLINE Word site_read(const struct site *site, uint32_t plane, uint32_t row, uint32_t x)
{
    uint32_t at = lattice_row_start(site->cells.shape, plane, row) + x;
    return site->cells.is_local ? site->cells.local_words[at] : site->cells.global_words[at];
}

INLINE void site_write(const struct site *site, uint32_t plane, Word word)
{
    uint32_t at = lattice_row_start(site->cells.shape, plane, site->row) + site->x;
    if (site->cells.is_local)
        site->cells.local_words[at] = word;
    else
        site->cells.global_words[at] = word;
}

INLINE void site_load(const struct site *site, Word in[STATES])
{
    UNROLL
    for (int state = 1; state < STATES; state++)
        in[state] = site_read(site, state_plane((uint32_t)state, site->cells.front), site->row, site->x);
    states_complete(in, lattice_row_cells(site->cells.shape, site->row));
}

INLINE void site_store(const struct site *site, uint32_t next_side, const Word out[STATES])
{
    UNROLL
    for (int state = 0; state < STATES; state++)
        if (state_is_stored(state))
            site_write(site, state_plane((uint32_t)state, next_side), out[state]);
}

/* A plane's cells above, level with and below the site's row, in column x. */
INLINE void site_column(const struct site *site, uint32_t plane, uint32_t x, Word *above, Word *level, Word *below)
{
    struct lattice_shape shape = site->cells.shape;
    uint32_t row = site->row;
    *above = site_read(site, plane, (row ? row : shape.rows) - 1, x);
    if (row == 0)
        *above = word_above_first(shape, *above, site_read(site, plane, shape.last_row, x));
    *level = site_read(site, plane, row, x);
    *below = word_below(shape, row, site_read(site, plane, row + 1 == shape.rows ? 0 : row + 1, x),
                        row == shape.last_row ? site_read(site, plane, 0, x) : 0);
}

INLINE struct count site_count(const struct site *site, uint32_t which)
{
    Word near[3][3] = {{0}};
    uint32_t x = site->x, last = site->cells.shape.width - 1, plane = count_plane(which, site->cells.front);
    if (BOUNDARY == TORUS || x > 0)
        site_column(site, plane, x > 0 ? x - 1 : last, &near[0][0], &near[1][0], &near[2][0]);
    site_column(site, plane, x, &near[0][1], &near[1][1], &near[2][1]);
    if (BOUNDARY == TORUS || x < last)
        site_column(site, plane, x < last ? x + 1 : 0, &near[0][2], &near[1][2], &near[2][2]);
    return count_neighbours(subtotal_beside(near[0][0], near[1][0], near[2][0]),
                            subtotal_of_two(near[0][1], near[2][1]),
                            subtotal_beside(near[0][2], near[1][2], near[2][2]));
}

/* The cells of `undecided` whose draw falls below the bound of their move in this turn. */
INLINE Word site_draw(const struct site *site, GLOBAL const struct move_table *table, bool by_terms, uint32_t turn,
                      const Word in[STATES], const struct count counts[COUNTED_STATES], const struct dice *dice,
                      Word undecided)
{
    Word moved = 0;
    for (uint32_t index = 0; undecided && index < BLOCKS_PER_DRAW; index++) {
        struct nibbles bounds = {{0}};
        UNROLL
        for (int from = 0; from < (by_terms ? 0 : STATES); from++) {
            GLOBAL const struct chance_move *move = &table->chance[turn][from];
            if (move->is_uniform) {
                nibbles_give(&bounds, in[from], nibbles_of(move->below[0], index));
            } else if (in[from] & undecided) {
                UNROLL
                for (int k = 0; k <= NEIGHBOURS; k++)
                    if (move->counts >> k & 1U)
                        nibbles_give(&bounds, in[from] & count_equals(counts[0], k), nibbles_of(move->below[k], index));
            }
        }
        if (by_terms)
            joint_give_bounds(table, turn, in, counts, undecided, index, &bounds);
        moved |= nibbles_compare(bounds, dice, site->row * site->cells.shape.width + site->x, index, &undecided);
    }
    return moved;
}

/* `by_terms` is a constant, so that a kernel holds only one way of reading a table. */
INLINE void site_advance(const struct site *site, GLOBAL const struct move_table *table, bool by_terms, Word movable,
                         const struct count counts[COUNTED_STATES], struct dice dice, uint32_t next_side)
{
    struct move_outline outline;
    Word in[STATES], out[STATES];
    site_load(site, in);
    /* Most of a grid is often at rest, in patches wide enough for neighbouring work-items to skip the rule together. */
    if (!(movable & cells_astir(table, in, counts))) {
        UNROLL
        for (uint32_t which = 0; which < COUNTED_STATES; which++)
            site_write(site, count_plane(which, next_side), in[state_of_count(COUNTED_SET, which)]);
        return;
    }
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
        Word moved = site_draw(site, table, by_terms, turn, in, counts, &dice, in_turn);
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
    site_store(site, next_side, out);
}

INLINE void site_tally(const struct site *site, uint32_t *tally)
{
    struct lattice_shape shape = site->cells.shape;
    Word in[STATES];
    site_load(site, in);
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
        struct count count = site_count(site, which);
        uint32_t *cells = tally + tally_count_start(STATES, NEIGHBOURS, which);
        UNROLL
        for (int state = 0; state < STATES; state++) {
            UNROLL
            for (int k = 0; k <= NEIGHBOURS; k++)
                cells[state * (NEIGHBOURS + 1) + k] += popcount(in[state] & count_equals(count, k));
        }
    }
}

INLINE uint64_t site_digest(const struct site *site)
{
    Word in[STATES];
    uint64_t digest = 0;
    site_load(site, in);
    UNROLL
    for (int state = 1; state < STATES; state++)
        digest += lattice_word_digest((uint32_t)state, site->row * site->cells.shape.width + site->x, in[state]);
    return digest;
}
