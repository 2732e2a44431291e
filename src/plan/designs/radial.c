/* Stars about Sobol points, in which each factor in turn moves away from the centre, by a step of any length. */
#include "plan/probing.h"

#include "plan/sobol.h"

static int count(struct block *block, struct error *err)
{
    block->configs = block->samples * ((uint64_t)block->factor_count + 1);
    int rc = probing_require_variation(block, err);
    return rc ? rc : sobol_prepare(block->place, err);
}

static void place(const struct block *block, uint64_t index, double *values)
{
    uint64_t points = (uint64_t)block->factor_count + 1;
    for (int at = 0; at < block->factor_count; at++) {
        const struct factor *factor = &block->factors[at];
        uint64_t grid = radial_grid(probing_levels(block, factor));
        struct morris_move move = radial_move(block->seed, grid, index / points, at);
        values[factor->column] = probing_value(factor, index % points == (uint64_t)at + 1 ? move.to : move.from, grid);
    }
}

const struct design radial_design = {
    .name = "radial", .sampled = true, .count = count, .place = place, .analysis = ANALYSIS_RADIAL};
