#include "plan/plan.h"

#include "common/philox.h"

#include <assert.h>
#include <math.h>

void plan_init(struct plan *plan, const struct drove_schema *schema)
{
    *plan = (struct plan){.param_count = schema->param_count, .replicates = 1};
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
    plan->schedule[plan->scheduled_count++] = (struct scheduled_action){action, stream};
    return 0;
}

uint64_t plan_design_seed(const struct plan *plan, int block)
{
    return drove_philox_draw_64(plan->root_seed, 0, DROVE_STREAM_DESIGN_SEED, (uint32_t)block);
}

static void widen_columns(struct plan *plan, const struct block *block)
{
    for (int at = 0; at < plan_column_count(plan); at++) {
        struct column *column = &plan->columns[at];
        double low = column->fixed, high = column->fixed;
        bool is_fixed = true;
        for (const struct factor *factor = block->factors; factor < block->factors + block->factor_count; factor++) {
            if (factor->column == at) {
                is_fixed = false;
                low = factor->min;
                high = factor->step > 0 ? factor_level(factor, factor->levels - 1) : factor->max;
            }
        }
        if (block->design->analysis == ANALYSIS_OAT) { /* whose base point is the fixed values */
            is_fixed = true;
            low = fmin(low, column->fixed);
            high = fmax(high, column->fixed);
        }
        column->fixed_is_used |= is_fixed;
        column->low = block == plan->blocks ? low : fmin(column->low, low);
        column->high = block == plan->blocks ? high : fmax(column->high, high);
    }
}

int plan_finish(struct plan *plan, struct error *err)
{
    plan->configs = 0;
    for (struct block *block = plan->blocks; block < plan->blocks + plan->block_count; block++) {
        int rc = block->design->count(block, err);
        if (rc)
            return rc;
        if (block->configs > MAX_RUNS / plan->replicates - plan->configs)
            return error_at(err, block->place, "this makes more than 10^12 runs, which is the limit");
        block->first_config = plan->configs;
        plan->configs += block->configs;
        widen_columns(plan, block);
    }
    return 0;
}

const struct block *plan_analysed_block(const struct plan *plan)
{
    for (const struct block *block = plan->blocks; block < plan->blocks + plan->block_count; block++)
        if (block->design->analysis != ANALYSIS_NONE)
            return block;
    return NULL;
}

int plan_example(const struct plan *plan, uint64_t config, double *values)
{
    int low = 0, high = plan->block_count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(plan->blocks[middle].first_config <= config ? &low : &high) = middle;
    }
    for (int at = 0; at < plan_column_count(plan); at++)
        values[at] = plan->columns[at].fixed;
    const struct block *block = &plan->blocks[low];
    block->design->place(block, config - block->first_config, values);
    return low;
}

int plan_config(const struct plan *plan, uint64_t config, double *values)
{
    if (!plan->proposals.entries)
        return plan_example(plan, config, values);
    const struct proposals_entry *entry = proposals_entry(&plan->proposals, config);
    assert(entry->config == config);
    for (int at = 0; at < plan_column_count(plan); at++)
        values[at] = plan->columns[at].fixed;
    for (int at = 0; at < plan->blocks->factor_count; at++)
        values[plan->blocks->factors[at].column] = entry->values[at];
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

uint64_t plan_replicate(const struct plan *plan, uint64_t run)
{
    return run % plan->replicates +
           (plan->proposals.entries ? proposals_entry(&plan->proposals, run / plan->replicates)->replicate_offset : 0);
}

uint64_t plan_seed(const struct plan *plan, uint64_t config, uint64_t replicate)
{
    if (plan->independent_seeds)
        return drove_philox_draw_64(plan->root_seed, config, DROVE_STREAM_INDEPENDENT_SEED, (uint32_t)replicate);
    return drove_philox_draw_64(plan->root_seed, 0, DROVE_STREAM_COMMON_SEED, (uint32_t)replicate);
}

uint64_t plan_run_seed(const struct plan *plan, uint64_t run)
{
    return plan_seed(plan, run / plan->replicates, plan_replicate(plan, run));
}
