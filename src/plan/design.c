#include "plan/design.h"

#include "base/hash.h"
#include "drove/philox.h"
#include "drove/shuffle.h"
#include "plan/probing.h"

#include <inttypes.h>

static int factorial_count(struct block *block, struct error *err)
{
    (void)err;
    block->configs = 1;
    for (int at = 0; at < block->factor_count && block->configs < UINT64_MAX; at++)
        if (__builtin_mul_overflow(block->configs, block->factors[at].levels, &block->configs))
            block->configs = UINT64_MAX;
    return 0;
}

static void factorial_place(const struct block *block, uint64_t index, double *values)
{
    for (int at = block->factor_count - 1; at >= 0; at--) {
        const struct factor *factor = &block->factors[at];
        values[factor->column] = factor_level(factor, index % factor->levels);
        index /= factor->levels;
    }
}

static int zip_count(struct block *block, struct error *err)
{
    const struct factor *first = block->factors;
    block->configs = block->factor_count ? first->levels : 1;
    for (const struct factor *other = first; other < first + block->factor_count; other++)
        if (other->levels != first->levels)
            return error_at(err, other->place,
                            "a zip needs as many levels of each factor, but %s has %" PRIu64 " and %s has %" PRIu64,
                            first->param->id, first->levels, other->param->id, other->levels);
    return 0;
}

static void zip_place(const struct block *block, uint64_t index, double *values)
{
    for (int at = 0; at < block->factor_count; at++)
        values[block->factors[at].column] = factor_level(&block->factors[at], index);
}

static int sampled_count(struct block *block, struct error *err)
{
    block->configs = block->samples;
    if (block->factor_count == 0)
        return error_at(err, block->place, "the design %s needs at least one factor to sample", block->design->name);
    return 0;
}

static double uniform_for(const struct block *block, uint64_t index, int factor)
{
    return (double)(philox_draw_64(block->seed, index, STREAM_DESIGN_POINT, (uint32_t)factor) >> 11) * 0x1p-53;
}

static void random_place(const struct block *block, uint64_t index, double *values)
{
    for (int at = 0; at < block->factor_count; at++)
        values[block->factors[at].column] = factor_at(&block->factors[at], uniform_for(block, index, at));
}

static void lhs_place(const struct block *block, uint64_t index, double *values)
{
    for (int at = 0; at < block->factor_count; at++) {
        const struct factor *factor = &block->factors[at];
        uint64_t key = philox_draw_64(block->seed, 0, STREAM_DESIGN_ORDER, (uint32_t)at);
        double stratum = (double)shuffled(index, block->samples, key);
        /* With a stratum for each level or more, its middle uses the levels as evenly as can be. */
        double within = factor->levels && factor->levels <= block->samples ? 0.5 : uniform_for(block, index, at);
        values[factor->column] = factor_at(factor, (stratum + within) / (double)block->samples);
    }
}

static const struct design sampled_oat = {
    .name = "oat", .sampled = true, .count = oat_count, .place = oat_place, .analysis = ANALYSIS_OAT};

static const struct design designs[] = {
    {.name = "factorial", .count = factorial_count, .place = factorial_place},
    {.name = "zip", .count = zip_count, .place = zip_place},
    {.name = "random", .sampled = true, .count = sampled_count, .place = random_place},
    {.name = "lhs", .sampled = true, .count = sampled_count, .place = lhs_place},
    {.name = "table", .from_table = true, .count = zip_count, .place = zip_place},
    {.name = "sobol", .sampled = true, .count = sobol_count, .place = sobol_place, .is_dyadic = true},
    {.name = "oat", .count = oat_count, .place = oat_place, .analysis = ANALYSIS_OAT, .with_samples = &sampled_oat},
    {.name = "morris", .sampled = true, .count = morris_count, .place = morris_place, .analysis = ANALYSIS_MORRIS},
    {.name = "saltelli",
     .sampled = true,
     .count = saltelli_count,
     .place = saltelli_place,
     .analysis = ANALYSIS_SALTELLI,
     .is_dyadic = true},
};

const struct design search_design = {.name = "search", .sampled = true, .count = sampled_count, .place = random_place};

struct names design_names(void)
{
    return NAMES_OF(designs);
}

const struct design *design_at(int index)
{
    return &designs[index];
}
