/* Saltelli's rows of Sobol points, for the shares of the variance. */
#include "plan/probing.h"

#include "plan/sobol.h"

static uint64_t row_length(const struct block *block)
{
    return (uint64_t)block->group_count * (1U + block->second_order) + 2;
}

static int count(struct block *block, struct error *err)
{
    block->configs = block->samples * row_length(block);
    int rc = probing_require_variation(block, err);
    return rc ? rc : sobol_prepare(block->place, err);
}

/* A row is A, then A with each group in turn taken from B, for the second order B with each from A, and then B.
 * A factor's two dimensions are neighbours: the estimators lean hardest on that pair, and the table is best for
 * dimensions that are close. */
static void place(const struct block *block, uint64_t index, double *values)
{
    int groups = block->group_count, member = (int)(index % row_length(block));
    uint64_t row = index / row_length(block);
    for (int at = 0; at < block->factor_count; at++) {
        int group = block->factors[at].group_index;
        bool is_last = (uint64_t)member + 1 == row_length(block);
        bool is_from_b = is_last || (member <= groups ? member == group + 1 : member != groups + group + 1);
        int dimension = 2 * at + is_from_b;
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
