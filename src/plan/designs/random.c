/* Independent uniform points. */
#include "plan/design.h"

static void place(const struct block *block, uint64_t index, double *values)
{
    for (int at = 0; at < block->factor_count; at++)
        values[block->factors[at].column] = factor_at(&block->factors[at], design_uniform(block, index, at));
}

static int count_search(struct block *block, struct error *err)
{
    (void)err;
    block->configs = block->samples + block->validation_configs;
    return 0;
}

const struct design random_design = {.name = "random", .sampled = true, .count = design_count_samples, .place = place};
const struct design search_design = {.name = "search", .sampled = true, .count = count_search, .place = place};
