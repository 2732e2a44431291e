/* Saltelli's rows of Sobol points, for the shares of the variance. */
#include "plan/probing.h"

#include "plan/sobol.h"

static int count(struct block *block, struct error *err)
{
    block->configs = block->samples * ((uint64_t)block->factor_count + 2);
    int rc = probing_require_variation(block, err);
    return rc ? rc : sobol_prepare(block->place, err);
}

/* A row is A, then A with each factor in turn taken from B, then B. A factor's two dimensions are neighbours: the
 * estimators lean hardest on that pair, and the table is best for dimensions that are close. */
static void place(const struct block *block, uint64_t index, double *values)
{
    int factors = block->factor_count, member = (int)(index % ((uint64_t)factors + 2));
    uint64_t row = index / ((uint64_t)factors + 2);
    for (int at = 0; at < factors; at++) {
        int dimension = 2 * at + (member == at + 1 || member == factors + 1);
        values[block->factors[at].column] =
            factor_at(&block->factors[at], sobol_scrambled(block->seed, row, dimension));
    }
}

const struct design saltelli_design = {.name = "saltelli",
                                       .sampled = true,
                                       .count = count,
                                       .place = place,
                                       .analysis = ANALYSIS_SALTELLI,
                                       .is_dyadic = true};
