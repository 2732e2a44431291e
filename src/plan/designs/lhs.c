/* A Latin hypercube: each factor's range is cut into as many strata as there are samples, and each is used once. */
#include "plan/design.h"

#include "common/philox.h"
#include "common/shuffle.h"

static void place(const struct block *block, uint64_t index, double *values)
{
    uint64_t strata = block->strata ? block->strata : block->samples;
    for (int at = 0; at < block->factor_count; at++) {
        const struct factor *factor = &block->factors[at];
        uint64_t key = drove_philox_draw_64(block->seed, 0, DROVE_STREAM_DESIGN_ORDER, (uint32_t)at);
        double stratum = (double)drove_shuffled(index, strata, key);
        /* With a stratum for each level or more, its middle uses the levels as evenly as can be. */
        double within = factor->levels && factor->levels <= strata ? 0.5 : design_uniform(block, index, at);
        values[factor->column] = factor_at(factor, (stratum + within) / (double)strata);
    }
}

const struct design lhs_design = {
    .name = "lhs", .sampled = true, .count = design_count_samples, .place = place, .is_stratified = true};
