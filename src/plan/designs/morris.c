/* Morris's trajectories, in which each factor in turn moves once. */
#include "plan/probing.h"

static int count(struct block *block, struct error *err)
{
    block->configs = block->samples * ((uint64_t)block->factor_count + 1);
    return probing_require_variation(block, err);
}

static void place(const struct block *block, uint64_t index, double *values)
{
    uint64_t points = (uint64_t)block->factor_count + 1;
    for (int at = 0; at < block->factor_count; at++) {
        struct morris_move move = morris_move(block->seed, block->grid_levels, block->factor_count, index / points, at);
        values[block->factors[at].column] =
            probing_value(&block->factors[at], index % points > move.turn ? move.to : move.from, block->grid_levels);
    }
}

const struct design morris_design = {
    .name = "morris", .sampled = true, .count = count, .place = place, .analysis = ANALYSIS_MORRIS};
