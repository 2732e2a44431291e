#include "plan/probing.h"

#include "common/philox.h"
#include "common/shuffle.h"
#include "drove/maths.h"
#include "plan/sobol.h"

#include <math.h>

int probing_require_variation(const struct block *block, struct error *err)
{
    for (const struct factor *factor = block->factors; factor < block->factors + block->factor_count; factor++)
        if (factor->min == factor->max || factor->levels == 1)
            return error_at(err, factor->place, "%s has only one value, so %s cannot judge it; give it more, or set it",
                            factor->param->id, block->design->name);
    return design_require_factors(block, err);
}

/* Of a list, of steps, or of whole numbers that are evenly spaced. */
static uint64_t value_count(const struct factor *factor)
{
    bool is_whole = factor->param->type == DROVE_PARAM_INTEGER && !factor->logarithmic;
    return factor->levels || !is_whole ? factor->levels : (uint64_t)(factor->max - factor->min) + 1;
}

uint64_t probing_levels(const struct block *block, const struct factor *factor)
{
    if (block->design->analysis != ANALYSIS_OAT || factor->levels)
        return value_count(factor);
    bool is_few = factor->param->type == DROVE_PARAM_INTEGER && factor->max - factor->min < (double)block->samples;
    return is_few || factor->min == factor->max ? (uint64_t)(factor->max - factor->min) + 1 : block->samples;
}

/* Which of some evenly spaced values is nearest to one of `points` over the same range. */
static uint64_t nearest_value(uint64_t point, uint64_t points, uint64_t values)
{
    return (uint64_t)(((wide_int)point * (values - 1) * 2 + (points - 1)) / ((wide_int)(points - 1) * 2));
}

double probing_value(const struct factor *factor, uint64_t point, uint64_t points)
{
    if (factor->levels)
        return factor_level(factor, nearest_value(point, points, factor->levels));
    if (point == 0 || point + 1 == points)
        return point ? factor->max : factor->min;
    if (value_count(factor))
        return fmin(factor->min + (double)nearest_value(point, points, value_count(factor)), factor->max);
    double share = (double)point / (double)(points - 1), low = factor->min, high = factor->max;
    double value = factor->logarithmic ? low * natural_exp(share * (natural_log(high) - natural_log(low)))
                                       : low * (1 - share) + high * share;
    return fmin(fmax(factor->param->type == DROVE_PARAM_INTEGER ? floor(value + 0.5) : value, low), high);
}

/* A move of half the grid's levels, up or down, makes every level equally likely at every point. */
struct morris_move morris_move(uint64_t seed, uint64_t grid_levels, int factor_count, uint64_t trajectory, int factor)
{
    uint64_t order = drove_philox_draw_64(seed, trajectory, DROVE_STREAM_DESIGN_ORDER, 0);
    uint64_t from = drove_philox_draw_64(seed, trajectory, DROVE_STREAM_DESIGN_POINT, (uint32_t)factor) % grid_levels;
    return (struct morris_move){drove_shuffled((uint64_t)factor, (uint64_t)factor_count, order), from,
                                (from + grid_levels / 2) % grid_levels};
}

uint64_t radial_grid(uint64_t levels)
{
    return levels ? levels : MAX_GRID_LEVELS;
}

/* An effect is divided by its step, so a very short one would magnify a model's noise without bound. */
struct morris_move radial_move(uint64_t seed, uint64_t grid, uint64_t star, int factor)
{
    enum { SHORTEST_STEPS_IN_RANGE = 16 };
    uint64_t shortest = (grid + SHORTEST_STEPS_IN_RANGE - 1) / SHORTEST_STEPS_IN_RANGE;
    uint64_t from = (uint64_t)(sobol_scrambled(seed, star, 2 * factor) * (double)grid);
    uint64_t step =
        shortest + (uint64_t)(sobol_scrambled(seed, star, 2 * factor + 1) * (double)(grid - 2 * shortest + 1));
    return (struct morris_move){0, from, (from + step) % grid};
}

double morris_step(struct morris_move move, uint64_t grid_levels, uint64_t levels)
{
    levels = levels ? levels : grid_levels;
    return ((double)nearest_value(move.to, grid_levels, levels) -
            (double)nearest_value(move.from, grid_levels, levels)) /
           (double)(levels - 1);
}
