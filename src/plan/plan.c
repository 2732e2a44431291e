#include "plan/plan.h"

#include "common/philox.h"
#include "plan/formulas.h"

#include <assert.h>
#include <math.h>

void plan_init(struct plan *plan, const struct drove_schema *schema)
{
    *plan = (struct plan){
        .param_count = schema->param_count, .kind_param_count = schema->kind_param_count, .replicates = 1};
    for (int at = 0; at < schema->param_count; at++)
        plan->columns[at] = (struct column){.param = schema->params[at], .fixed = schema->params[at].preset};
}

int plan_schedule_action(struct plan *plan, int action, const char *column_name, struct place place, struct error *err)
{
    if (plan->scheduled_count == MAX_SCHEDULED)
        return error_at(err, place, "a spec may list at most %d actions", MAX_SCHEDULED);
    if (names_find(NAMES(plan->columns, plan_column_count(plan)), column_name) >= 0)
        return error_at(err, place, "%s is listed twice; give each a name of its own", column_name);
    uint32_t stream = DROVE_STREAM_ACTIONS + (uint32_t)action * MAX_SCHEDULED;
    for (int at = 0; at < plan->scheduled_count; at++)
        stream += plan->schedule[at].action == action;
    struct drove_param tick = {column_name, DROVE_PARAM_INTEGER, 0, 0, MAX_TICK, "The tick at which the action fires",
                               NULL};
    plan->columns[plan_column_count(plan)] = (struct column){.param = tick};
    plan->schedule[plan->scheduled_count++] = (struct scheduled_action){.action = action, .stream = stream};
    return 0;
}

int plan_add_column(struct plan *plan, struct drove_param param, int *count, struct place place, struct error *err)
{
    if (plan_column_count(plan) - plan->param_count == MAX_SCHEDULED)
        return error_at(err, place,
                        "a spec may have at most %d actions, values that they set and inputs that are varied, in all",
                        MAX_SCHEDULED);
    if (names_find(NAMES(plan->columns, plan_column_count(plan)), param.id) >= 0)
        return error_at(err, place, "two columns would be called %s; rename the action", param.id);
    plan->columns[plan_column_count(plan)] = (struct column){.param = param};
    ++*count;
    return 0;
}

uint64_t plan_design_seed(const struct plan *plan, int block)
{
    return drove_philox_draw_64(plan->root_seed, 0, DROVE_STREAM_DESIGN_SEED, (uint32_t)block);
}

const struct factor *plan_find_factor(const struct block *block, int column)
{
    for (const struct factor *factor = block->factors; factor < block->factors + block->factor_count; factor++)
        if (factor->column == column)
            return factor;
    return NULL;
}

bool plan_block_uses_fixed(const struct block *block, int column)
{
    return !plan_find_factor(block, column) || block->design->analysis == ANALYSIS_OAT;
}

struct bounds {
    double low, high;
    bool uses_fixed;
};

static double implied_by_file(const struct plan *plan, const struct implication *implication, double file)
{
    double value = fmax(implication->by_file[(size_t)file], implication->least);
    return value > 0 ? value : plan->columns[implication->param].fixed;
}

/* What the files that a block gives one input imply. */
static struct bounds bounds_of_implication(const struct plan *plan, const struct block *block,
                                           const struct implication *implication)
{
    const struct factor *files = plan_find_factor(block, implication->column);
    struct bounds bounds = {INFINITY, 0, false};
    if (plan_block_uses_fixed(block, implication->column))
        bounds.low = bounds.high = implied_by_file(plan, implication, plan->columns[implication->column].fixed);
    for (uint64_t level = 0; files && level < files->levels; level++) {
        double value = implied_by_file(plan, implication, factor_level(files, level));
        bounds.low = fmin(bounds.low, value);
        bounds.high = fmax(bounds.high, value);
    }
    return bounds;
}

static struct bounds bounds_in_block(const struct plan *plan, const struct block *block, int column)
{
    const struct factor *factor = plan_find_factor(block, column);
    double fixed = plan->columns[column].fixed;
    for (int at = 0; at < plan->derived_count; at++)
        if (plan->derived[at].column == column)
            return (struct bounds){block->derived_bounds[at][0], block->derived_bounds[at][1], false};
    if (factor) {
        double high = factor->step > 0 ? factor_level(factor, factor->levels - 1) : factor->max;
        /* Its base point is the fixed values. */
        if (block->design->analysis == ANALYSIS_OAT)
            return (struct bounds){fmin(factor->min, fixed), fmax(high, fixed), true};
        return (struct bounds){factor->min, high, false};
    }
    struct bounds bounds = {fixed, fixed, true};
    for (const struct implication *at = plan->implications; at < plan->implications + plan->implication_count; at++) {
        if (at->param != column)
            continue;
        struct bounds more = bounds_of_implication(plan, block, at);
        bounds =
            bounds.uses_fixed ? more : (struct bounds){fmax(bounds.low, more.low), fmax(bounds.high, more.high), false};
    }
    return bounds;
}

void plan_bound_columns(struct plan *plan)
{
    for (int at = 0; at < plan_column_count(plan); at++) {
        struct column *column = &plan->columns[at];
        for (const struct block *block = plan->blocks; block < plan->blocks + plan->block_count; block++) {
            struct bounds bounds = bounds_in_block(plan, block, at);
            column->fixed_is_used |= bounds.uses_fixed;
            column->low = block == plan->blocks ? bounds.low : fmin(column->low, bounds.low);
            column->high = block == plan->blocks ? bounds.high : fmax(column->high, bounds.high);
        }
    }
}

static void take_implied(const struct plan *plan, const struct block *block, double *values)
{
    const struct implication *first = plan->implications, *end = first + plan->implication_count;
    for (const struct implication *at = first; at < end; at++)
        if (!plan_find_factor(block, at->param))
            values[at->param] = 0;
    for (const struct implication *at = first; at < end; at++)
        if (!plan_find_factor(block, at->param))
            values[at->param] = fmax(values[at->param], implied_by_file(plan, at, values[at->column]));
}

int plan_finish(struct plan *plan, struct error *err)
{
    plan->configs = 0;
    for (struct block *block = plan->blocks; block < plan->blocks + plan->block_count; block++) {
        int rc = block->design->count(block, err);
        if (rc || (rc = formulas_fit_block(plan, block, err)))
            return rc;
        if (block->configs > MAX_RUNS / plan->replicates - plan->configs)
            return error_at(err, block->place, "this makes more than 10^12 runs, which is the limit");
        block->first_config = plan->configs;
        plan->configs += block->configs;
    }
    plan_bound_columns(plan);
    return 0;
}

const struct block *plan_analysed_block(const struct plan *plan)
{
    for (const struct block *block = plan->blocks; block < plan->blocks + plan->block_count; block++)
        if (block->design->analysis != ANALYSIS_NONE)
            return block;
    return NULL;
}

void plan_place(const struct plan *plan, const struct block *block, uint64_t index, double *values)
{
    for (int at = 0; at < plan_column_count(plan); at++)
        values[at] = plan->columns[at].fixed;
    block->design->place(block, index, values);
    take_implied(plan, block, values);
    formulas_derive(plan, values);
}

int plan_example(const struct plan *plan, uint64_t config, double *values)
{
    int low = 0, high = plan->block_count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(plan->blocks[middle].first_config <= config ? &low : &high) = middle;
    }
    const struct block *block = &plan->blocks[low];
    uint64_t index = config - block->first_config;
    plan_place(plan, block, !block->kept ? index : block->kept[block->kept_period ? index % block->kept_period : index],
               values);
    return low;
}

void plan_proposal(const struct plan *plan, const double *factors, double *values)
{
    for (int at = 0; at < plan_column_count(plan); at++)
        values[at] = plan->columns[at].fixed;
    for (int at = 0; at < plan->blocks->factor_count; at++)
        values[plan->blocks->factors[at].column] = factors[at];
    take_implied(plan, plan->blocks, values);
    formulas_derive(plan, values);
}

int plan_config(const struct plan *plan, uint64_t config, double *values)
{
    if (!plan->proposals.entries)
        return plan_example(plan, config, values);
    const struct proposals_entry *entry = proposals_entry(&plan->proposals, config);
    assert(entry->config == config);
    plan_proposal(plan, entry->values, values);
    return 0;
}

void plan_order_actions(const struct plan *plan, const double *values, int *order)
{
    const double *ticks = values + plan->param_count;
    for (int scheduled = 0; scheduled < plan->scheduled_count; scheduled++) {
        int at = scheduled;
        for (; at && ticks[order[at - 1]] > ticks[scheduled]; at--)
            order[at] = order[at - 1];
        order[at] = scheduled;
    }
}

void plan_apply_settings(const struct scheduled_action *scheduled, const double *config, double *params)
{
    for (int at = 0; at < scheduled->setting_count; at++)
        params[scheduled->params[at]] = config[scheduled->first_setting + at];
}

void plan_apply_settings_until(const struct plan *plan, const double *config, uint32_t tick, double *params)
{
    int order[MAX_SCHEDULED];
    if (plan->setting_count == 0)
        return;
    plan_order_actions(plan, config, order);
    for (int at = 0; at < plan->scheduled_count && config[plan->param_count + order[at]] <= tick; at++)
        plan_apply_settings(&plan->schedule[order[at]], config, params);
}

uint64_t plan_replicate(const struct plan *plan, uint64_t run)
{
    return run % plan->replicates +
           (plan->proposals.entries ? proposals_entry(&plan->proposals, run / plan->replicates)->replicate_offset : 0);
}

uint64_t plan_seed(const struct plan *plan, uint64_t config, uint64_t replicate)
{
    uint64_t seed =
        plan->independent_seeds
            ? drove_philox_draw_64(plan->root_seed, config, DROVE_STREAM_INDEPENDENT_SEED, (uint32_t)replicate)
            : drove_philox_draw_64(plan->root_seed, 0, DROVE_STREAM_COMMON_SEED, (uint32_t)replicate);
    return plan->small_seeds ? 1 + seed % INT32_MAX : seed;
}

uint64_t plan_run_seed(const struct plan *plan, uint64_t run)
{
    return plan_seed(plan, run / plan->replicates, plan_replicate(plan, run));
}
