/* Every combination of the factors' levels, with the first factor changing slowest. */
#include "plan/design.h"

static int count(struct block *block, struct error *err)
{
    (void)err;
    block->configs = 1;
    for (int at = 0; at < block->factor_count && block->configs < UINT64_MAX; at++)
        if (__builtin_mul_overflow(block->configs, block->factors[at].levels, &block->configs))
            block->configs = UINT64_MAX;
    return 0;
}

static void place(const struct block *block, uint64_t index, double *values)
{
    for (int at = block->factor_count - 1; at >= 0; at--) {
        const struct factor *factor = &block->factors[at];
        values[factor->column] = factor_level(factor, index % factor->levels);
        index /= factor->levels;
    }
}

const struct design factorial_design = {.name = "factorial", .count = count, .place = place};
