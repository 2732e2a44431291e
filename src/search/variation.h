/* Making new points from old ones, whatever the types of the factors. A step is a fraction of a factor's range, on its
 * own scale. Listed numbers are neighbours by size, labels have no order, and a move past a bound is reflected. */
#ifndef SEARCH_VARIATION_H
#define SEARCH_VARIATION_H

#include "search/method.h"

struct variation;

/* The space must outlive it. */
struct variation *variation_create(const struct block *space);
void variation_destroy(struct variation *variation);

void variation_draw(const struct variation *variation, struct proposal *proposal);
void variation_copy(const struct variation *variation, struct proposal *proposal, const double *point);

/* The rest change the proposal's point in place. This one gives each factor another value with that chance, by a normal
 * step and at least to the next level. If `must` and none has changed, one does. Steps and the chance grow with the
 * proposal's attempt. Returns how many changed. */
int variation_mutate(const struct variation *variation, struct proposal *proposal, double step, double chance,
                     bool must);

/* A normal step in every factor that has an order, which may be too short to reach another level. */
void variation_jitter(const struct variation *variation, struct proposal *proposal, double step);

/* Move by `times` the way from one point to another, in every factor that has an order. */
void variation_shift(const struct variation *variation, struct proposal *proposal, const double *from, const double *to,
                     double times);

/* Take each factor from the other point, or not, at even odds. */
void variation_mix(const struct variation *variation, struct proposal *proposal, const double *other);

/* Deb and Agrawal's simulated binary crossover with the other point, in each factor at even odds. The child's value
 * lies near either parent's, and the nearer the larger `index` is. One that passes an end stops there, since the best
 * trade-offs often lie at an end. A label is one parent's. */
void variation_blend(const struct variation *variation, struct proposal *proposal, const double *other, double index);

/* For each factor, a number in [0, 1] that grows with the value, and is the same for all points of that value. */
void variation_locate(const struct variation *variation, const double *point, double *positions);
bool variation_is_label(const struct variation *variation, int factor);

/* The root mean square of the differences in the real factors, or 0 if there are none. */
double variation_distance(const struct variation *variation, const double *one, const double *other);

/* From `least` to `most`, evenly on a log scale. */
double variation_step_between(struct rng *rng, double least, double most);

#endif
