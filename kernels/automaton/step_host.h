/* Steps and actions on the host. Expects the model's rules. */
#ifndef DROVE_AUTOMATON_STEP_HOST_H
#define DROVE_AUTOMATON_STEP_HOST_H

#include "automaton/chances.h"
#include "automaton/counter_host.h"
#include "automaton/draws_host.h"

#if DROVE_COUNTED_STATES == 1
/* Work the summary out from the rule itself, and keep each part that the compiler can reduce to a constant: those
 * that no parameter affects. They fold drove_count_among() down to the logic one would write by hand for that rule. The
 * rest is read from the table, which holds the same values, so the choice never changes a result. */
DROVE_INLINE void drove_summary_from_rule(struct drove_move_summary *summary, const Params *params,
                                          const struct drove_move_table *table)
{
    UNROLL
    for (int from = 0; from < STATES; from++) {
        uint32_t certain[STATES] = {0}, by_chance = 0;
        UNROLL
        for (int k = 0; k <= NEIGHBOURS; k++) {
            Chances next = {{0}};
            transition(params, from, k, &next);
            bool settled = false, possible = false;
            UNROLL
            for (int to = 0; to < STATES; to++) {
                bool is_certain = to != from && drove_chance_is_certain(next.to[to]);
                certain[to] |= (uint32_t)(is_certain & !settled) << k;
                settled |= is_certain;
                possible |= to != from && next.to[to] > 0;
            }
            by_chance |= (uint32_t)(possible & !settled) << k;
        }
        UNROLL
        for (int to = 0; to < STATES; to++)
            summary->certain[from][to] = __builtin_constant_p(certain[to]) ? certain[to] : table->certain[from][to];
        summary->by_chance[from] = __builtin_constant_p(by_chance) ? by_chance : table->by_chance[from];
    }
}
#endif

DROVE_INLINE bool drove_summary_draws(const struct drove_move_summary *summary)
{
    uint32_t counts = 0;
    UNROLL
    for (int from = 0; from < STATES; from++)
        counts |= summary->by_chance[from];
    return counts != 0;
}

DROVE_INLINE drove_word drove_colour_cells(struct drove_lattice_shape shape, uint32_t row, uint32_t colour)
{
    if (UPDATE == SYNCHRONOUS)
        return drove_word_all(0xFFFFFFFFU);
    drove_word odd_lanes = drove_word_all(0) - (drove_word_counting_from(0) & 1U);
    return drove_word_all(drove_lattice_colour_bits(shape, row, 0, colour)) ^ odd_lanes;
}

/* One row on its way through a step or an action. */
struct drove_row_pass {
    struct drove_row now, next;
    drove_word movable;
    const struct drove_move_table *table;
    uint32_t entity, offset; /* of column 0: in the lattice, and in a plane */
};

DROVE_INLINE struct drove_row_pass drove_row_pass_of(const struct drove_lattice *lattice,
                                                     const struct drove_move_table *table, uint32_t index,
                                                     uint32_t next_side, drove_word movable)
{
    return (struct drove_row_pass){.now = drove_row_of(lattice, lattice->front, index),
                                   .next = drove_row_of(lattice, next_side, index),
                                   .movable = movable,
                                   .table = table,
                                   .entity = index * lattice->shape.width,
                                   .offset = index * lattice->shape.stride};
}

DROVE_INLINE void drove_row_pass_advance(const struct drove_row_pass *row_pass,
                                         const struct drove_move_summary *summary, size_t x,
                                         const drove_word in[STATES],
                                         const struct drove_count counts[DROVE_COUNTED_STATES],
                                         struct drove_draws *draws)
{
    drove_word out[STATES];
    drove_word by_chance = drove_states_move_certain(summary, in, row_pass->movable, counts[0], out);
    if (DROVE_STEPS_BY_TERMS)
        by_chance &= drove_joint_move_certain(row_pass->table, in, row_pass->movable, counts, out);
    drove_row_store(&row_pass->next, x, out);
    if (drove_summary_draws(summary) && drove_word_any(by_chance))
        drove_draws_add(draws, in, counts, by_chance, row_pass->entity + (uint32_t)x, row_pass->offset + (uint32_t)x);
}

/* Whether any cell here is in a state that cares about its neighbours. */
DROVE_INLINE bool drove_states_need_count(const drove_word in[STATES], uint32_t counting)
{
    drove_word cells = drove_word_all(0);
    UNROLL
    for (int state = 0; state < STATES; state++)
        cells |= in[state] & (0U - (counting >> state & 1U));
    return drove_word_any(cells);
}

DROVE_INLINE void drove_summary_of_step(struct drove_move_summary *summary, const Params *params,
                                        const struct drove_move_table *table)
{
#if DROVE_COUNTED_STATES == 1
    drove_summary_from_rule(summary, params, table);
#else
    drove_joint_summary(summary, table);
#endif
}

/* The cells that a rule with no draws leaves in state `to`. The count chooses among the answers for each count, which
 * for a constant rule folds further than making the moves one by one: Life comes to three operations. */
DROVE_INLINE drove_word drove_cells_next_in(const struct drove_move_summary *summary, const drove_word in[STATES],
                                            struct drove_count count, int to)
{
    drove_word with[DROVE_MAX_NEIGHBOURS + 1];
    UNROLL
    for (int k = 0; k <= DROVE_MAX_NEIGHBOURS; k++) {
        with[k] = in[to];
        UNROLL
        for (int other = 0; other < STATES; other++) {
            with[k] = summary->certain[to][other] >> k & 1U ? with[k] & ~in[to] : with[k];
            with[k] = summary->certain[other][to] >> k & 1U ? with[k] | in[other] : with[k];
        }
    }
    drove_word low = drove_word_choose(count.twos, drove_word_choose(count.ones, with[3], with[2]),
                                       drove_word_choose(count.ones, with[1], with[0]));
    drove_word high = drove_word_choose(count.twos, drove_word_choose(count.ones, with[7], with[6]),
                                        drove_word_choose(count.ones, with[5], with[4]));
    return drove_word_choose(count.fours, high, low) ^ (count.eights & (with[8] ^ with[0]));
}

/* A step with no draws is short, so a few rows go together, and share the sums along the rows that lie
 * between them. AVX-512 shares the sums of columns instead. */
enum { DROVE_ROWS_TOGETHER = 4 };

#if DROVE_LANES < 16 && DROVE_COUNTED_STATES == 1 && NEIGHBOURS == 8 && UPDATE == SYNCHRONOUS
#define DROVE_STEPS_ROWS_TOGETHER true
#else
#define DROVE_STEPS_ROWS_TOGETHER false
#endif

/* They must have the same bits for cells, and none but the last may be the grid's bottom row. */
DROVE_INLINE bool drove_rows_go_together(const struct drove_lattice *lattice, uint32_t index)
{
    uint32_t last = index + DROVE_ROWS_TOGETHER - 1, bottom = lattice->shape.last_row;
    return last < lattice->end_row && (last <= bottom || index > bottom);
}

DROVE_INLINE void drove_rows_step_together(const struct drove_lattice *lattice,
                                           const struct drove_move_summary *summary, uint32_t index)
{
    struct drove_lattice_shape shape = lattice->shape;
    const uint32_t *top[3], *bottom[3];
    drove_row_surroundings(lattice, 0, index, top);
    drove_row_surroundings(lattice, 0, index + DROVE_ROWS_TOGETHER - 1, bottom);
    struct drove_row now = drove_row_of(lattice, lattice->front, index);
    struct drove_row next = drove_row_of(lattice, lattice->back, index);
    now.cells = drove_word_all(0xFFFFFFFFU); /* masked once, at the end */
    for (size_t x = 0; x < shape.width; x += DROVE_LANES) {
        struct drove_row_sums above = drove_row_sums_at(top[0] + x), level = drove_row_sums_at(top[1] + x);
        UNROLL
        for (size_t row = 0; row < DROVE_ROWS_TOGETHER; row++) {
            size_t at = row * shape.stride + x;
            struct drove_row_sums below =
                drove_row_sums_at(row + 1 < DROVE_ROWS_TOGETHER ? top[1] + at + shape.stride : bottom[2] + x);
            struct drove_count count = drove_count_neighbours(above.all, level.sides, below.all);
            drove_word in[STATES], out[STATES];
            drove_row_load(&now, at, in);
            UNROLL
            for (int to = 0; to < STATES; to++)
                out[to] = drove_cells_next_in(summary, in, count, to) & next.cells;
            drove_row_store(&next, at, out);
            above = level;
            level = below;
        }
    }
}

/* Make the step that reaches `tick`, or one colour's half of it. */
DROVE_INLINE void drove_lattice_step(struct drove_lattice *lattice, const struct drove_move_summary *summary,
                                     const struct drove_move_table *table, uint32_t tick, uint32_t colour)
{
    struct drove_lattice_shape shape = lattice->shape;
    struct drove_draws draws;
    uint32_t counting = table->counting;
    const bool has_draws = drove_summary_draws(summary);
    /* A cell moves in only one half of a two-colour tick, so both halves can read the same draws. */
    if (has_draws)
        drove_draws_begin(&draws, lattice, lattice->back, table, tick, DROVE_STREAM_STEP);
    for (uint32_t index = lattice->first_row, end = lattice->end_row; index < end; index++) {
        if (DROVE_STEPS_ROWS_TOGETHER && __builtin_constant_p(has_draws) && !has_draws &&
            drove_rows_go_together(lattice, index)) {
            drove_rows_step_together(lattice, summary, index);
            index += DROVE_ROWS_TOGETHER - 1;
            continue;
        }
        struct drove_row_counter counters[DROVE_COUNTED_STATES] = {0};
        UNROLL
        for (uint32_t which = 0; which < DROVE_COUNTED_STATES; which++) {
            drove_row_surroundings(lattice, which, index, counters[which].around);
            drove_counter_seek(&counters[which], 0);
        }
        struct drove_row_pass row_pass =
            drove_row_pass_of(lattice, table, index, lattice->back, drove_colour_cells(shape, index, colour));
        bool has_skipped = false;
        for (size_t x = 0; x < shape.width; x += DROVE_LANES) {
            drove_word in[STATES];
            struct drove_count counts[DROVE_COUNTED_STATES];
            drove_row_load(&row_pass.now, x, in);
            /* Without draws the whole step is so short that asking would cost more than it saves. */
            if (!has_draws || drove_states_need_count(in, counting)) {
                UNROLL
                for (int which = 0; which < DROVE_COUNTED_STATES; which++) {
                    if (has_skipped)
                        drove_counter_seek(&counters[which], x);
                    counts[which] = drove_counter_next(&counters[which], x, shape.width);
                }
                has_skipped = false;
                drove_row_pass_advance(&row_pass, summary, x, in, counts, &draws);
            } else {
                has_skipped = true;
                drove_counts_clear(counts);
                drove_row_pass_advance(&row_pass, summary, x, in, counts, &draws);
            }
        }
    }
    if (has_draws)
        drove_draws_end(&draws);
    drove_lattice_swap_sides(lattice);
    drove_rows_close(lattice);
}

/* An action reads no neighbours, so it works in place. */
static void drove_host_act(struct drove_lattice *lattice, const struct drove_move_table *table, uint32_t tick,
                           uint32_t stream)
{
    struct drove_move_summary summary;
    struct drove_draws draws;
    struct drove_count none[DROVE_COUNTED_STATES];
    drove_counts_clear(none);
    drove_summary_from_table(&summary, table);
    drove_draws_begin(&draws, lattice, lattice->front, table, tick, stream);
    for (uint32_t index = lattice->first_row; index < lattice->end_row; index++) {
        struct drove_row_pass row_pass =
            drove_row_pass_of(lattice, table, index, lattice->front, drove_word_all(0xFFFFFFFFU));
        for (size_t x = 0; x < lattice->shape.width; x += DROVE_LANES) {
            drove_word in[STATES];
            drove_row_load(&row_pass.now, x, in);
            drove_row_pass_advance(&row_pass, &summary, x, in, none, &draws);
        }
    }
    drove_draws_end(&draws);
    drove_rows_close(lattice);
}

#endif
