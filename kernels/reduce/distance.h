/* One observation's part of a run's distance from the data, on host and device alike. */
#ifndef REDUCE_DISTANCE_H
#define REDUCE_DISTANCE_H

#include "reduce/fold.h"

enum { DISTANCE_SSE, DISTANCE_SAE, DISTANCE_POISSON, DISTANCE_FORMS };

/* An outbreak that dies out would otherwise be infinitely far from any count. Means would then leave it out, and a
 * search could not tell one such run from another. */
#define LEAST_POISSON_MEAN 1e-6

DROVE_INLINE double poisson_deviance(double observed, double modelled)
{
    double least = observed < LEAST_POISSON_MEAN ? observed : LEAST_POISSON_MEAN;
    double mean = modelled > least ? modelled : least, ratio = observed > 0 ? observed / mean : 0;
    double half_of_it = (ratio > 0 ? observed * natural_log(ratio) : 0) - (observed - mean);
    /* Rounding can take a near fit below 0. */
    return half_of_it > 0 ? 2 * half_of_it : 0;
}

/* Never negative. It is 0 where the two are equal or the data have a gap, and else NaN if the model's is not finite. */
DROVE_INLINE double distance_term(uint32_t form, double observed, double modelled)
{
    if (observed != observed)
        return 0;
    if (!value_is_finite(modelled))
        return DROVE_MATHS_NAN;
    if (form == DISTANCE_POISSON)
        return poisson_deviance(observed, modelled);
    return form == DISTANCE_SAE ? absolute(modelled - observed) : (modelled - observed) * (modelled - observed);
}

#endif
