/* Points of the scrambled Sobol sequence. */
#include "plan/design.h"

#include "plan/plan.h"
#include "plan/sobol.h"

_Static_assert(2 * MAX_COLUMNS <= SOBOL_DIMENSIONS && MAX_RUNS >> SOBOL_INDEX_BITS == 0, "every design has its points");

static int count(struct block *block, struct error *err)
{
    int rc = design_count_samples(block, err);
    return rc ? rc : sobol_prepare(block->place, err);
}

static void place(const struct block *block, uint64_t index, double *values)
{
    for (int at = 0; at < block->factor_count; at++)
        values[block->factors[at].column] = factor_at(&block->factors[at], sobol_scrambled(block->seed, index, at));
}

const struct design sobol_design = {
    .name = "sobol", .sampled = true, .count = count, .place = place, .is_dyadic = true};
