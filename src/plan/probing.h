/* What the designs that probe which factors matter share with each other, and with their analyses.
 * docs/reference/sensitivity-indices.md gives the order of their configs. */
#ifndef PLAN_PROBING_H
#define PLAN_PROBING_H

#include "plan/design.h"

enum { DEFAULT_GRID_LEVELS = 4, MAX_GRID_LEVELS = 1000000, MAX_SECOND_ORDER_FACTORS = 64 };

/* At least one factor, and more than one value of each. */
int probing_require_variation(const struct block *block, struct error *err);

/* The value at one of `points` evenly spaced points, of which the first and last are the factor's ends. */
double probing_value(const struct factor *factor, uint64_t point, uint64_t points);

/* How many values a factor has in a block. It is 0 for a range of reals or on a log scale, except in `oat`. */
uint64_t probing_levels(const struct block *block, const struct factor *factor);

/* What one factor does in a Morris trajectory: between the points `turn` and `turn + 1` it goes from one level of the
 * grid to another. */
struct morris_move {
    uint64_t turn, from, to;
};

struct morris_move morris_move(uint64_t seed, uint64_t grid_levels, int factor_count, uint64_t trajectory, int factor);

/* The radial design has a grid for each factor: its own values if it has so many probing_levels(), or else a fine one.
 * A move is from the centre of a star, and has no turn. */
uint64_t radial_grid(uint64_t levels);
struct morris_move radial_move(uint64_t seed, uint64_t grid, uint64_t star, int factor);

/* The move as a signed share of the range of a factor with so many probing_levels(). */
double morris_step(struct morris_move move, uint64_t grid_levels, uint64_t levels);

#endif
