/* Joins one model file to the host's automaton driver. It is compiled once for each model and instruction set, with
 * DROVE_MODEL_FILE (a path in quotes), DROVE_MODEL_NAME (a string) and DROVE_MODEL_SYMBOL (the struct drove_model to
 * export). The model's file comes first and shares this unit, so every name here that the manual does not give begins
 * with drove_ or DROVE_. */
#include DROVE_MODEL_FILE /* NOLINT(bugprone-suspicious-include): its rules must be inlined here */

#include "automaton/census.h"
#include "automaton/populate_host.h"
#include "automaton/step_host.h"
#include "automaton/tally_host.h"

static void drove_rule_transition(const double *values, int state, const int *neighbours, double *chances)
{
    Params params = drove_params_from(values);
    Chances next = {{0}};
#if DROVE_COUNTED_STATES > 1
    transition(&params, state, neighbours, &next);
#else
    transition(&params, state, neighbours[drove_state_of_count(DROVE_COUNTED_SET, 0)], &next);
#endif
    __builtin_memcpy(chances, next.to, sizeof next.to);
}

#define ACTION(id, help) id,
static void (*const drove_actions[])(const Params *, int, Chances *) = {ACTIONS NULL};
#undef ACTION

static void drove_rule_action(const double *values, int action, int state, double *chances)
{
    Params params = drove_params_from(values);
    Chances next = {{0}};
    if (drove_actions[action])
        drove_actions[action](&params, state, &next);
    __builtin_memcpy(chances, next.to, sizeof next.to);
}

static void drove_rule_stats(const double *values, uint32_t tick, const uint32_t *tally, double *results)
{
    Params params = drove_params_from(values);
    Stats stats = {0};
    drove_census_measure(&params, tick, tally, &stats);
    __builtin_memcpy(results, &stats, sizeof stats);
}

static void drove_host_tally(const struct drove_lattice *lattice, uint32_t *tally)
{
    drove_lattice_tally(lattice, tally);
}

static void drove_host_tick_span(struct drove_lattice *shared, const double *values,
                                 const struct drove_move_table *table, struct drove_tick_span *span,
                                 uint32_t first_pass, uint32_t end_pass)
{
    /* A copy, since the compiler must take any store to a plane for one that may change the original. */
    struct drove_lattice lattice = *shared;
    const Params params = drove_params_from(values);
    struct drove_move_summary summary;
    drove_summary_of_step(&summary, &params, table);
    while (drove_tick_span_goes_on(span)) {
        uint32_t tick = span->tick + 1, pass = UPDATE == SYNCHRONOUS ? 0 : first_pass;
        do
            drove_lattice_step(&lattice, &summary, table, tick, pass);
        while (UPDATE != SYNCHRONOUS && ++pass < end_pass);
        span->tick = tick;
        if (tick == span->next_sample) {
            uint32_t tally[DROVE_MAX_TALLY];
            union drove_sample sample = {.each = {0}};
            drove_lattice_tally(&lattice, tally);
            drove_census_measure(&params, tick, tally, &sample.stats);
            drove_tick_span_give_sample(span, sample.each);
        }
    }
    shared->front = lattice.front;
    shared->back = lattice.back;
}

static const struct drove_automaton_driver drove_automaton_driver = {
    .states = STATES,
    .counted = DROVE_COUNTED_SET,
#ifdef STATE_NAMES
    .state_names = STATE_NAMES,
#endif
    .neighbours = NEIGHBOURS,
    .boundary = BOUNDARY,
    .update = UPDATE,
#ifdef CLUSTERED_STATE
    .census = (CENSUS) | DROVE_BY_CLUSTERS,
    .clustered = CLUSTERED_STATE,
#else
    .census = CENSUS,
#endif
    .transition = drove_rule_transition,
    .action = drove_rule_action,
    .stats = drove_rule_stats,
    .populate = drove_host_populate,
    .adopt = drove_rows_close,
    .span = drove_host_tick_span,
    .act = drove_host_act,
    .tally = drove_host_tally,
};

static const struct drove_named drove_automaton_inputs[] = {
    {"initial", "Starting cells: a text or CSV grid of states, or an RLE pattern"},
};

const struct drove_model DROVE_MODEL_SYMBOL = {
    .schema = {DROVE_DECLARED_SCHEMA, .inputs = drove_automaton_inputs, .input_count = 1},
    .kind = DROVE_KIND_AUTOMATON,
    .driver = &drove_automaton_driver,
};
