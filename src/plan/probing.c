#include "plan/probing.h"

#include "base/number.h"
#include "drove/maths.h"
#include "drove/philox.h"
#include "drove/shuffle.h"
#include "plan/plan.h"
#include "plan/sobol.h"

#include <math.h>

_Static_assert(2 * MAX_COLUMNS <= SOBOL_DIMENSIONS && MAX_RUNS >> SOBOL_INDEX_BITS == 0, "every design has its points");

static int require_factors(const struct block *block, struct error *err)
{
    if (block->factor_count == 0)
        return error_at(err, block->place, "the design %s needs at least one factor", block->design->name);
    return 0;
}

static int require_variation(const struct block *block, struct error *err)
{
    for (const struct factor *factor = block->factors; factor < block->factors + block->factor_count; factor++)
        if (factor->min == factor->max || factor->levels == 1)
            return error_at(err, factor->place, "%s has only one value, so %s cannot judge it; give it more, or set it",
                            factor->param->id, block->design->name);
    return require_factors(block, err);
}

/* Of a list, of steps, or of whole numbers that are evenly spaced. */
static uint64_t value_count(const struct factor *factor)
{
    bool is_whole = factor->param->type == PARAM_INTEGER && !factor->logarithmic;
    return factor->levels || !is_whole ? factor->levels : (uint64_t)(factor->max - factor->min) + 1;
}

uint64_t probing_levels(const struct block *block, const struct factor *factor)
{
    if (block->design->analysis != ANALYSIS_OAT || factor->levels)
        return value_count(factor);
    bool is_few = factor->param->type == PARAM_INTEGER && factor->max - factor->min < (double)block->samples;
    return is_few || factor->min == factor->max ? (uint64_t)(factor->max - factor->min) + 1 : block->samples;
}

/* Which of some evenly spaced values is nearest to one of `points` over the same range. */
static uint64_t nearest_value(uint64_t point, uint64_t points, uint64_t values)
{
    return (uint64_t)(((wide_int)point * (values - 1) * 2 + (points - 1)) / ((wide_int)(points - 1) * 2));
}

/* The value at one of `points` evenly spaced points, of which the first and last are the factor's ends. */
static double value_on_grid(const struct factor *factor, uint64_t point, uint64_t points)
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
    return fmin(fmax(factor->param->type == PARAM_INTEGER ? floor(value + 0.5) : value, low), high);
}

int sobol_count(struct block *block, struct error *err)
{
    block->configs = block->samples;
    int rc = require_factors(block, err);
    return rc ? rc : sobol_prepare(block->place, err);
}

void sobol_place(const struct block *block, uint64_t index, double *values)
{
    for (int at = 0; at < block->factor_count; at++)
        values[block->factors[at].column] = factor_at(&block->factors[at], sobol_scrambled(block->seed, index, at));
}

int saltelli_count(struct block *block, struct error *err)
{
    block->configs = block->samples * ((uint64_t)block->factor_count + 2);
    int rc = require_variation(block, err);
    return rc ? rc : sobol_prepare(block->place, err);
}

/* A row is A, then A with each factor in turn taken from B, then B. A factor's two dimensions are neighbours: the
 * estimators lean hardest on that pair, and the table is best for dimensions that are close. */
void saltelli_place(const struct block *block, uint64_t index, double *values)
{
    int count = block->factor_count, member = (int)(index % ((uint64_t)count + 2));
    uint64_t row = index / ((uint64_t)count + 2);
    for (int at = 0; at < count; at++) {
        int dimension = 2 * at + (member == at + 1 || member == count + 1);
        values[block->factors[at].column] =
            factor_at(&block->factors[at], sobol_scrambled(block->seed, row, dimension));
    }
}

int morris_count(struct block *block, struct error *err)
{
    block->configs = block->samples * ((uint64_t)block->factor_count + 1);
    return require_variation(block, err);
}

/* A move of half the grid's levels, up or down, makes every level equally likely at every point. */
struct morris_move morris_move(uint64_t seed, uint64_t grid_levels, int factor_count, uint64_t trajectory, int factor)
{
    uint64_t order = philox_draw_64(seed, trajectory, STREAM_DESIGN_ORDER, 0);
    uint64_t from = philox_draw_64(seed, trajectory, STREAM_DESIGN_POINT, (uint32_t)factor) % grid_levels;
    return (struct morris_move){shuffled((uint64_t)factor, (uint64_t)factor_count, order), from,
                                (from + grid_levels / 2) % grid_levels};
}

double morris_step(struct morris_move move, uint64_t grid_levels, uint64_t levels)
{
    levels = levels ? levels : grid_levels;
    return ((double)nearest_value(move.to, grid_levels, levels) -
            (double)nearest_value(move.from, grid_levels, levels)) /
           (double)(levels - 1);
}

void morris_place(const struct block *block, uint64_t index, double *values)
{
    uint64_t points = (uint64_t)block->factor_count + 1;
    for (int at = 0; at < block->factor_count; at++) {
        struct morris_move move = morris_move(block->seed, block->grid_levels, block->factor_count, index / points, at);
        values[block->factors[at].column] =
            value_on_grid(&block->factors[at], index % points > move.turn ? move.to : move.from, block->grid_levels);
    }
}

int oat_count(struct block *block, struct error *err)
{
    block->configs = 1;
    for (int at = 0; at < block->factor_count; at++)
        block->configs = saturating_sum(block->configs, probing_levels(block, &block->factors[at]));
    return require_factors(block, err);
}

/* Config 0 is the base point, which `values` already holds. */
void oat_place(const struct block *block, uint64_t index, double *values)
{
    if (index-- == 0)
        return;
    const struct factor *factor = block->factors;
    while (index >= probing_levels(block, factor))
        index -= probing_levels(block, factor++);
    values[factor->column] =
        factor->levels ? factor_level(factor, index) : value_on_grid(factor, index, probing_levels(block, factor));
}
