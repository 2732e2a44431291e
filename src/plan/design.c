#include "plan/design.h"

#include "common/philox.h"

int design_require_factors(const struct block *block, struct error *err)
{
    if (block->factor_count == 0)
        return error_at(err, block->place, "the design %s needs at least one factor", block->design->name);
    return 0;
}

int design_count_samples(struct block *block, struct error *err)
{
    block->configs = block->samples;
    return design_require_factors(block, err);
}

double design_uniform(const struct block *block, uint64_t index, int factor)
{
    return (double)(drove_philox_draw_64(block->seed, index, DROVE_STREAM_DESIGN_POINT, (uint32_t)factor) >> 11) *
           0x1p-53;
}
