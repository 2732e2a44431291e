/* Joins one model file to the host's automaton driver. It is compiled once for each model and instruction set, with
 * MODEL_FILE (a path in quotes), MODEL_NAME (a string) and MODEL_SYMBOL (the struct model to export). */
#include MODEL_FILE /* NOLINT(bugprone-suspicious-include): its rules must be inlined here */

#include "automaton/census.h"
#include "automaton/populate_host.h"
#include "automaton/step_host.h"
#include "automaton/tally_host.h"

static void rule_transition(const double *values, int state, const int *neighbours, double *chances)
{
    Params params = params_from(values);
    Chances next = {{0}};
#if COUNTED_STATES > 1
    transition(&params, state, neighbours, &next);
#else
    transition(&params, state, neighbours[COUNTED], &next);
#endif
    memcpy(chances, next.to, sizeof next.to);
}

static void rule_action(const double *values, int action, int state, double *chances)
{
#define ACTION(id, help) id,
    static void (*const rules[])(const Params *, int, Chances *) = {ACTIONS NULL};
#undef ACTION
    Params params = params_from(values);
    Chances next = {{0}};
    if (rules[action])
        rules[action](&params, state, &next);
    memcpy(chances, next.to, sizeof next.to);
}

static void rule_stats(const double *values, uint32_t tick, const uint32_t *tally, double *results)
{
    Params params = params_from(values);
    Stats stats = {0};
    census_measure(&params, tick, tally, &stats);
    memcpy(results, &stats, sizeof stats);
}

static void host_tally(const struct lattice *lattice, uint32_t *tally)
{
    lattice_tally(lattice, tally);
}

static void host_tick_span(struct lattice *shared, const double *values, const struct move_table *table,
                           struct tick_span *span, uint32_t first_pass, uint32_t end_pass)
{
    /* A copy, since the compiler must take any store to a plane for one that may change the original. */
    struct lattice lattice = *shared;
    const Params params = params_from(values);
    struct move_outline outline;
    outline_of_step(&outline, &params, table);
    while (tick_span_goes_on(span)) {
        uint32_t tick = span->tick + 1, pass = UPDATE == SYNCHRONOUS ? 0 : first_pass;
        do
            lattice_step(&lattice, &outline, table, tick, pass);
        while (UPDATE != SYNCHRONOUS && ++pass < end_pass);
        span->tick = tick;
        if (tick == span->next_sample) {
            uint32_t tally[MAX_TALLY];
            double results[MAX_STATS];
            Stats stats = {0};
            lattice_tally(&lattice, tally);
            census_measure(&params, tick, tally, &stats);
            memcpy(results, &stats, sizeof stats);
            tick_span_give_sample(span, results);
        }
    }
    shared->front = lattice.front;
    shared->back = lattice.back;
}

static const struct automaton_driver automaton_driver = {
    .states = STATES,
    .counted = COUNTED_SET,
#ifdef STATE_NAMES
    .state_names = STATE_NAMES,
#endif
    .neighbours = NEIGHBOURS,
    .boundary = BOUNDARY,
    .update = UPDATE,
    .census = CENSUS,
    .transition = rule_transition,
    .action = rule_action,
    .stats = rule_stats,
    .populate = host_populate,
    .adopt = rows_close,
    .span = host_tick_span,
    .act = host_act,
    .tally = host_tally,
};

static const struct named automaton_inputs[] = {
    [AUTOMATON_INITIAL] = {"initial", "Starting cells: a text or CSV grid of states, or an RLE pattern"},
};

const struct model MODEL_SYMBOL = {
    .schema = {DECLARED_SCHEMA, .inputs = automaton_inputs, .input_count = 1},
    .kind = KIND_AUTOMATON,
    .driver = &automaton_driver,
};
