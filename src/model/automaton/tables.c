#include "model/automaton/tables.h"

#include "model/automaton/moves.h"
#include "model/values.h"

#include <stdio.h>
#include <string.h>

static void describe_bad_transition(const struct drove_automaton_driver *driver, const struct moves_fault *fault,
                                    struct note *note)
{
    struct text counts = {0};
    for (uint32_t which = 0; which < drove_state_set_size(driver->counted); which++) {
        uint32_t state = drove_state_of_count(driver->counted, which);
        if (drove_state_set_size(driver->counted) == 1)
            text_printf(&counts, "%d counted neighbours", fault->neighbours[state]);
        else
            text_printf(&counts, "%s%d%s in state %u", which ? ", " : "", fault->neighbours[state],
                        which ? "" : " neighbours", state);
    }
    snprintf(note->text, sizeof note->text, "transition " BAD_CHANCES ", for state %d with %s", fault->state,
             text_string(&counts));
    text_free(&counts);
}

static bool add_period(struct automaton_world *world, uint32_t first_tick, const double *values,
                       struct drove_move_table *table, struct note *note)
{
    struct automaton_period *period = &world->periods[world->period_count++];
    struct moves_fault fault;
    period->first_tick = first_tick;
    period->table = table;
    memcpy(period->values, values, sizeof period->values);
    if (moves_tabulate(table, world->driver, values, MOVES_OF_STEP, &fault))
        return true;
    describe_bad_transition(world->driver, &fault, note);
    return false;
}

/* `values` are those that the action finds, and become those that it leaves. */
static bool tabulate_action(struct automaton_world *world, int at, double *values, struct note *note)
{
    const struct plan *plan = world->plan;
    const struct scheduled_action *scheduled = &plan->schedule[at];
    const char *name = plan->columns[plan->param_count + at].param.id;
    struct drove_move_table *table = automaton_action_table(world, scheduled);
    struct moves_fault fault;
    struct note why;
    plan_apply_settings(scheduled, world->config, values);
    if (scheduled->setting_count &&
        !add_period(world, (uint32_t)world->config[plan->param_count + at], values, table, &why)) {
        snprintf(note->text, sizeof note->text, "after %.40s, %.150s", name, why.text);
        return false;
    }
    if (scheduled->setting_count || moves_tabulate(table, world->driver, values, scheduled->action, &fault))
        return true;
    snprintf(note->text, sizeof note->text, "%.80s " BAD_CHANCES ", for state %d", name, fault.state);
    return false;
}

/* Replicates share their tables. Actions that the plan never fires are left out, so they cannot fail a run. */
bool tables_make(struct automaton_world *world, const double *config, struct note *note)
{
    const struct plan *plan = world->plan;
    bool is_by_params = plan->setting_count + plan->input_count == 0;
    size_t size = (size_t)(is_by_params ? plan->param_count : plan_column_count(plan)) * sizeof *config;
    if (world->tabulated && memcmp(world->config, config, size) == 0)
        return true;
    memcpy(world->config, config, size);
    world->tabulated = false;
    double values[DROVE_MAX_VALUES] = {0};
    int order[MAX_SCHEDULED];
    values_write(world->schema, world->inputs, config, values);
    plan_order_actions(plan, world->config, order);
    world->period_count = 0;
    if (!add_period(world, 0, values, world->tables, note))
        return false;
    for (int at = 0; at < plan->scheduled_count; at++)
        if (!tabulate_action(world, order[at], values, note))
            return false;
    world->tabulated = true;
    return true;
}
