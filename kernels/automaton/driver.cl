/* The automaton's kernels. A work-item takes one word, and consecutive work-items take consecutive words.
 * The host tabulates the rule, so a device needs no floating point and never sees the model's own code. It defines
 * STATES, COUNTED, NEIGHBOURS, BOUNDARY, UPDATE and CENSUS when it builds the program. */

/* One word of one lattice. */
struct site {
    GLOBAL uint32_t *words;
    struct lattice_shape shape;
    uint32_t front, row, x;
};

INLINE struct site site_of(GLOBAL uint32_t *words, uint32_t width, uint32_t height, uint32_t front, uint32_t entity)
{
    struct site site = {0, lattice_shape_of(width, height), front, entity / width, entity % width};
    site.words = words;
    return site;
}

INLINE GLOBAL uint32_t *site_word(const struct site *site, uint32_t plane, uint32_t row, uint32_t x)
{
    return site->words + lattice_row_start(site->shape, plane, row) + x;
}

INLINE void site_load(const struct site *site, Word in[STATES])
{
    UNROLL
    for (int state = 1; state < STATES; state++)
        in[state] = *site_word(site, lattice_plane_of((uint32_t)state, COUNTED, site->front), site->row, site->x);
    states_complete(in, lattice_row_cells(site->shape, site->row));
}

INLINE void site_store(const struct site *site, uint32_t counted_plane, const Word out[STATES])
{
    UNROLL
    for (int state = 0; state < STATES; state++)
        if (state_is_stored(state))
            *site_word(site, lattice_plane_of((uint32_t)state, COUNTED, counted_plane), site->row, site->x) =
                out[state];
}

/* The counted cells above, level with and below the site's row, in column x. */
INLINE void site_column(const struct site *site, uint32_t x, Word *above, Word *level, Word *below)
{
    struct lattice_shape shape = site->shape;
    uint32_t row = site->row, front = site->front;
    *above = *site_word(site, front, (row ? row : shape.rows) - 1, x);
    if (row == 0)
        *above = word_above_first(shape, *above, *site_word(site, front, shape.last_row, x));
    *level = *site_word(site, front, row, x);
    *below = word_below(shape, row, *site_word(site, front, row + 1 == shape.rows ? 0 : row + 1, x),
                        row == shape.last_row ? *site_word(site, front, 0, x) : 0);
}

INLINE struct count site_count(const struct site *site)
{
    Word near[3][3] = {{0}};
    uint32_t x = site->x, last = site->shape.width - 1;
    if (BOUNDARY == TORUS || x > 0)
        site_column(site, x > 0 ? x - 1 : last, &near[0][0], &near[1][0], &near[2][0]);
    site_column(site, x, &near[0][1], &near[1][1], &near[2][1]);
    if (BOUNDARY == TORUS || x < last)
        site_column(site, x < last ? x + 1 : 0, &near[0][2], &near[1][2], &near[2][2]);
    return count_neighbours(near);
}

/* The cells of `undecided` whose draw falls below the bound of their move in this turn. */
INLINE Word site_draw(const struct site *site, GLOBAL const struct chance_move moves[STATES], const Word in[STATES],
                      struct count count, const struct dice *dice, Word undecided)
{
    Word moved = 0;
    for (uint32_t index = 0; undecided && index < BLOCKS_PER_DRAW; index++) {
        struct nibbles bounds = {{0}};
        UNROLL
        for (int from = 0; from < STATES; from++) {
            GLOBAL const struct chance_move *move = &moves[from];
            if (move->uniform) {
                nibbles_give(&bounds, in[from], nibbles_of(move->below[0], index));
            } else if (in[from] & undecided) {
                UNROLL
                for (int k = 0; k <= NEIGHBOURS; k++)
                    if (move->counts >> k & 1U)
                        nibbles_give(&bounds, in[from] & count_equals(count, k), nibbles_of(move->below[k], index));
            }
        }
        moved |= nibbles_compare(bounds, dice, site->row * site->shape.width + site->x, index, &undecided);
    }
    return moved;
}

INLINE void site_advance(const struct site *site, GLOBAL const struct move_table *table, Word movable,
                         struct count count, struct dice dice, uint32_t counted_plane)
{
    struct move_outline outline;
    Word in[STATES], out[STATES];
    outline_from_table(&outline, table);
    site_load(site, in);
    Word waiting = states_move_certain(&outline, in, movable, count, out);
    for (uint32_t turn = 0; waiting && turn < table->turns; turn++) {
        GLOBAL const struct chance_move *moves = table->chance[turn];
        Word moved = site_draw(site, moves, in, count, &dice, waiting & states_in_turn(moves, in, count));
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
    site_store(site, counted_plane, out);
}

/* One step, or one half of a two-colour step. */
__kernel void automaton_step(GLOBAL uint32_t *words, uint32_t width, uint32_t height, uint32_t front,
                             GLOBAL const struct move_table *tables, uint64_t seed, uint32_t tick, uint32_t back,
                             uint32_t colour)
{
    struct site site = site_of(words, width, height, front, (uint32_t)get_global_id(0));
    if (site.row >= site.shape.rows)
        return;
    Word movable = UPDATE == TWO_COLOUR ? lattice_colour_bits(site.shape, site.row, site.x, colour) : 0xFFFFFFFFU;
    struct dice dice = {seed, tick, STREAM_STEP};
    site_advance(&site, tables, movable, site_count(&site), dice, back);
}

__kernel void automaton_act(GLOBAL uint32_t *words, uint32_t width, uint32_t height, uint32_t front,
                            GLOBAL const struct move_table *tables, uint64_t seed, uint32_t tick, uint32_t table,
                            uint32_t stream)
{
    struct site site = site_of(words, width, height, front, (uint32_t)get_global_id(0));
    if (site.row >= site.shape.rows)
        return;
    struct dice dice = {seed, tick, stream};
    site_advance(&site, tables + table, 0xFFFFFFFFU, count_none(), dice, front);
}

INLINE void site_tally(const struct site *site, uint32_t *tally)
{
    struct lattice_shape shape = site->shape;
    Word in[STATES];
    site_load(site, in);
    UNROLL
    for (int state = 1; state < STATES; state++) {
        tally[state] += popcount(in[state]);
        if (CENSUS & BY_EDGE) {
            uint32_t *edges = tally + tally_edges_start(STATES, NEIGHBOURS, CENSUS) + state;
            edges[(size_t)LEFT_EDGE * STATES] += site->x == 0 ? popcount(in[state]) : 0;
            edges[(size_t)RIGHT_EDGE * STATES] += site->x == shape.width - 1 ? popcount(in[state]) : 0;
            edges[(size_t)TOP_EDGE * STATES] += site->row == 0 ? in[state] & 1U : 0;
            edges[(size_t)BOTTOM_EDGE * STATES] += site->row == shape.last_row ? in[state] >> shape.last_bit & 1U : 0;
        }
    }
    if (CENSUS & BY_NEIGHBOURS) {
        struct count count = site_count(site);
        UNROLL
        for (int state = 0; state < STATES; state++) {
            UNROLL
            for (int k = 0; k <= NEIGHBOURS; k++)
                tally[STATES + state * (NEIGHBOURS + 1) + k] += popcount(in[state] & count_equals(count, k));
        }
    }
}

/* Add the lattice's tally to the zeroed entry `sample` of `tallies`. Each work-item sums several words and each group
 * its work-items, so that few atomics reach global memory. Integer sums are the same in any order. */
__kernel void automaton_tally(GLOBAL uint32_t *words, uint32_t width, uint32_t height, uint32_t front,
                              GLOBAL uint32_t *tallies, uint32_t sample)
{
    __local uint32_t group_sums[MAX_TALLY];
    uint32_t own[STATES * (1 + NEIGHBOURS + 1 + EDGES)] = {0};
    uint32_t length = tally_length(STATES, NEIGHBOURS, CENSUS), entities = lattice_shape_of(width, height).rows * width;
    uint32_t member = (uint32_t)get_local_id(0), members = (uint32_t)get_local_size(0);
    for (uint32_t slot = member; slot < length; slot += members)
        group_sums[slot] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint32_t entity = (uint32_t)get_global_id(0); entity < entities; entity += (uint32_t)get_global_size(0)) {
        struct site site = site_of(words, width, height, front, entity);
        site_tally(&site, own);
    }
    for (uint32_t slot = 0; slot < length; slot++)
        if (own[slot])
            atomic_add(&group_sums[slot], own[slot]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint32_t slot = member; slot < length; slot += members)
        if (group_sums[slot])
            atomic_add(&tallies[sample * length + slot], group_sums[slot]);
}
