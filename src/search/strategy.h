/* The normal distribution of one start of CMA-ES, and how a ranked generation moves it. It knows no bounds. */
#ifndef SEARCH_STRATEGY_H
#define SEARCH_STRATEGY_H

#include "base/alloc.h"
#include "search/eigen.h"
#include "search/rng.h"

struct strategy {
    int size, population;
    double *mean, sigma;
    struct axes axes; /* of the covariance, which sigma^2 multiplies */
    /* Private. */
    struct arena arena;
    double *covariance, *weights, *sigma_path, *covariance_path;
    double mass, c_sigma, damping, c_path, c_one, c_mu;
    double path_fading;    /* what is left of the paths' start at zero */
    int updates, unfitted; /* in all, and since the axes were fitted */
};

struct sample {
    double *position;
    double *step; /* from the mean at the time, in units of that sigma */
    int updates;  /* before it was drawn */
};

/* The caller then sets the mean. */
struct strategy *strategy_create(int size, int population, double sigma);
void strategy_destroy(struct strategy *strategy);

/* `reach` multiplies the step. The sample's vectors are the caller's. */
void strategy_draw(const struct strategy *strategy, struct rng *rng, double reach, struct sample *sample);

/* Learn from a generation, best first, of which the first `usable` (at least one) did not fail. Its samples may have
 * been drawn before the last update. Each coordinate's deviation is then brought between `least` and `most`. */
void strategy_update(struct strategy *strategy, const struct sample *ranked, int usable, const double *least,
                     double most);

double strategy_deviation(const struct strategy *strategy, int coordinate);

#endif
