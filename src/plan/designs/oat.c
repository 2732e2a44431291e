/* One factor at a time, from a base point. */
#include "plan/probing.h"

#include "base/number.h"

static int count(struct block *block, struct error *err)
{
    block->configs = 1;
    for (int at = 0; at < block->factor_count; at++)
        block->configs = saturating_sum(block->configs, probing_levels(block, &block->factors[at]));
    return design_require_factors(block, err);
}

/* Config 0 is the base point, which `values` already holds. */
static void place(const struct block *block, uint64_t index, double *values)
{
    if (index-- == 0)
        return;
    const struct factor *factor = block->factors;
    while (index >= probing_levels(block, factor))
        index -= probing_levels(block, factor++);
    values[factor->column] =
        factor->levels ? factor_level(factor, index) : probing_value(factor, index, probing_levels(block, factor));
}

static const struct design sampled = {
    .name = "oat", .sampled = true, .count = count, .place = place, .analysis = ANALYSIS_OAT};
const struct design oat_design = {
    .name = "oat", .count = count, .place = place, .analysis = ANALYSIS_OAT, .with_samples = &sampled};
