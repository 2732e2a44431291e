/* The designs that probe which factors matter, as entries for design.c. docs/sensitivity.md gives their order. */
#ifndef PLAN_PROBING_H
#define PLAN_PROBING_H

#include "plan/design.h"

enum { DEFAULT_GRID_LEVELS = 4, MAX_GRID_LEVELS = 1000000 };

int sobol_count(struct block *block, struct error *err);
void sobol_place(const struct block *block, uint64_t index, double *values);
int saltelli_count(struct block *block, struct error *err);
void saltelli_place(const struct block *block, uint64_t index, double *values);
int morris_count(struct block *block, struct error *err);
void morris_place(const struct block *block, uint64_t index, double *values);
int oat_count(struct block *block, struct error *err);
void oat_place(const struct block *block, uint64_t index, double *values);

/* How many values a factor has in a block. It is 0 for a range of reals or on a log scale, except in `oat`. */
uint64_t probing_levels(const struct block *block, const struct factor *factor);

/* What one factor does in a Morris trajectory: between the points `turn` and `turn + 1` it goes from one level of the
 * grid to another. */
struct morris_move {
    uint64_t turn, from, to;
};

struct morris_move morris_move(uint64_t seed, uint64_t grid_levels, int factor_count, uint64_t trajectory, int factor);

/* The move as a signed share of the range of a factor with so many probing_levels(). */
double morris_step(struct morris_move move, uint64_t grid_levels, uint64_t levels);

#endif
