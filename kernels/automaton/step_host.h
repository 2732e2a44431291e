/* Steps and actions on the host. Expects the model's rules. */
#ifndef AUTOMATON_STEP_HOST_H
#define AUTOMATON_STEP_HOST_H

#include "automaton/chances.h"
#include "automaton/counter_host.h"
#include "automaton/draws_host.h"

#if COUNTED_STATES == 1
/* Work the outline out from the rule itself, and keep each part that the compiler can reduce to a constant: those
 * that no parameter affects. They fold count_among() down to the logic one would write by hand for that rule. The
 * rest is read from the table, which holds the same values, so the choice never changes a result. */
INLINE void outline_from_rule(struct move_outline *outline, const Params *params, const struct move_table *table)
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
                bool is_certain = to != from && chance_is_certain(next.to[to]);
                certain[to] |= (uint32_t)(is_certain & !settled) << k;
                settled |= is_certain;
                possible |= to != from && next.to[to] > 0;
            }
            by_chance |= (uint32_t)(possible & !settled) << k;
        }
        UNROLL
        for (int to = 0; to < STATES; to++)
            outline->certain[from][to] = __builtin_constant_p(certain[to]) ? certain[to] : table->certain[from][to];
        outline->by_chance[from] = __builtin_constant_p(by_chance) ? by_chance : table->by_chance[from];
    }
}
#endif

INLINE bool outline_draws(const struct move_outline *outline)
{
    uint32_t counts = 0;
    UNROLL
    for (int from = 0; from < STATES; from++)
        counts |= outline->by_chance[from];
    return counts != 0;
}

INLINE Word colour_cells(struct lattice_shape shape, uint32_t row, uint32_t colour)
{
    if (UPDATE == SYNCHRONOUS)
        return word_all(0xFFFFFFFFU);
    Word odd_lanes = word_all(0) - (word_counting_from(0) & 1U);
    return word_all(lattice_colour_bits(shape, row, 0, colour)) ^ odd_lanes;
}

/* One row on its way through a step or an action. */
struct passage {
    struct row now, next;
    Word movable;
    const struct move_table *table;
    uint32_t entity, offset; /* of column 0: in the lattice, and in a plane */
};

INLINE struct passage passage_of(const struct lattice *lattice, const struct move_table *table, uint32_t index,
                                 uint32_t next_side, Word movable)
{
    return (struct passage){.now = row_of(lattice, lattice->front, index),
                            .next = row_of(lattice, next_side, index),
                            .movable = movable,
                            .table = table,
                            .entity = index * lattice->shape.width,
                            .offset = index * lattice->shape.stride};
}

INLINE void passage_advance(const struct passage *passage, const struct move_outline *outline, size_t x,
                            const Word in[STATES], const struct count counts[COUNTED_STATES], struct draws *draws)
{
    Word out[STATES];
    Word by_chance = states_move_certain(outline, in, passage->movable, counts[0], out);
    if (STEPS_BY_TERMS)
        by_chance &= joint_move_certain(passage->table, in, passage->movable, counts, out);
    row_store(&passage->next, x, out);
    if (outline_draws(outline) && word_any(by_chance))
        draws_add(draws, in, counts, by_chance, passage->entity + (uint32_t)x, passage->offset + (uint32_t)x);
}

/* Whether any cell here is in a state that cares about its neighbours. */
INLINE bool states_need_count(const Word in[STATES], uint32_t counting)
{
    Word cells = word_all(0);
    UNROLL
    for (int state = 0; state < STATES; state++)
        cells |= in[state] & (0U - (counting >> state & 1U));
    return word_any(cells);
}

INLINE void outline_of_step(struct move_outline *outline, const Params *params, const struct move_table *table)
{
#if COUNTED_STATES == 1
    outline_from_rule(outline, params, table);
#else
    joint_outline(outline, table);
#endif
}

/* Make the step that reaches `tick`, or one colour's half of it. */
INLINE void lattice_step(struct lattice *lattice, const struct move_outline *outline, const struct move_table *table,
                         uint32_t tick, uint32_t colour)
{
    struct lattice_shape shape = lattice->shape;
    struct draws draws;
    uint32_t counting = table->counting;
    const bool has_draws = outline_draws(outline);
    /* A cell moves in only one half of a two-colour tick, so both halves can read the same draws. */
    if (has_draws)
        draws_begin(&draws, lattice, lattice->back, table, tick, STREAM_STEP);
    for (uint32_t index = lattice->first_row, end = lattice->end_row; index < end; index++) {
        struct row_counter counters[COUNTED_STATES] = {0};
        UNROLL
        for (uint32_t which = 0; which < COUNTED_STATES; which++) {
            row_surroundings(lattice, which, index, counters[which].around);
            counter_seek(&counters[which], 0);
        }
        struct passage passage = passage_of(lattice, table, index, lattice->back, colour_cells(shape, index, colour));
        bool has_skipped = false;
        for (size_t x = 0; x < shape.width; x += LANES) {
            Word in[STATES];
            struct count counts[COUNTED_STATES];
            row_load(&passage.now, x, in);
            /* Without draws the whole step is so short that asking would cost more than it saves. */
            if (!has_draws || states_need_count(in, counting)) {
                UNROLL
                for (int which = 0; which < COUNTED_STATES; which++) {
                    if (has_skipped)
                        counter_seek(&counters[which], x);
                    counts[which] = counter_next(&counters[which], x, shape.width);
                }
                has_skipped = false;
                passage_advance(&passage, outline, x, in, counts, &draws);
            } else {
                has_skipped = true;
                counts_clear(counts);
                passage_advance(&passage, outline, x, in, counts, &draws);
            }
        }
    }
    if (has_draws)
        draws_end(&draws);
    lattice_turn_over(lattice);
    rows_close(lattice);
}

/* An action reads no neighbours, so it works in place. */
static void host_act(struct lattice *lattice, const struct move_table *table, uint32_t tick, uint32_t stream)
{
    struct move_outline outline;
    struct draws draws;
    struct count none[COUNTED_STATES];
    counts_clear(none);
    outline_from_table(&outline, table);
    draws_begin(&draws, lattice, lattice->front, table, tick, stream);
    for (uint32_t index = lattice->first_row; index < lattice->end_row; index++) {
        struct passage passage = passage_of(lattice, table, index, lattice->front, word_all(0xFFFFFFFFU));
        for (size_t x = 0; x < lattice->shape.width; x += LANES) {
            Word in[STATES];
            row_load(&passage.now, x, in);
            passage_advance(&passage, &outline, x, in, none, &draws);
        }
    }
    draws_end(&draws);
    rows_close(lattice);
}

#endif
