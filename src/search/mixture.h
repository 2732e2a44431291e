/* What the SMC methods propose from: a mixture of normals fitted to weighted points, in a space where the prior is the
 * standard normal. That space has no edge, so no draw is refused and the density is known exactly. */
#ifndef SEARCH_MIXTURE_H
#define SEARCH_MIXTURE_H

#include "search/rng.h"

#include <stddef.h>

struct mixture;

/* With no points it is the prior. Weights are above 0, on any scale. */
struct mixture *mixture_create(int size, const double *const *points, const double *weights, size_t count);
void mixture_destroy(struct mixture *mixture);

void mixture_draw(const struct mixture *mixture, struct rng *rng, double *point);

/* The log of the prior's density over the mixture's, less a constant of the mixture that makes a typical weight 1.
 * The constant is fixed before any draw, so draws from several mixtures may be pooled, and each counts about equally.
 */
double mixture_log_weight(const struct mixture *mixture, const double *point);

#endif
