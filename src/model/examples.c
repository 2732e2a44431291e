#include "model/examples.h"

#include "base/number.h"

enum { CONFIGS_TRIED = 4096 };

bool examples_find(const struct plan *plan, bool (*is_sought)(const void *context, const double *values),
                   const void *context, double values[MAX_COLUMNS])
{
    for (const struct block *block = plan->blocks; block < plan->blocks + plan->block_count; block++) {
        uint64_t tried = smaller(block->configs, CONFIGS_TRIED);
        for (uint64_t at = 0; at < tried; at++) {
            plan_example(plan, block->first_config + at * block->configs / tried, values);
            if (is_sought(context, values))
                return true;
        }
    }
    return false;
}

void examples_make_single(struct plan *plan, struct block *block, const double *values)
{
    *block = (struct block){.design = design_at(0), .configs = 1};
    plan->blocks = block;
    plan->block_count = 1;
    plan->configs = plan->replicates = 1;
    plan->implication_count = plan->derived_count = plan->constraint_count = 0;
    plan->proposals = (struct proposals){0};
    for (int at = 0; at < plan_column_count(plan); at++)
        plan->columns[at].fixed = plan->columns[at].low = plan->columns[at].high = values[at];
}
