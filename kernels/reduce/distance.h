/* One observation's part of a run's distance from the data, on host and device alike. */
#ifndef REDUCE_DISTANCE_H
#define REDUCE_DISTANCE_H

#include "reduce/fold.h"

/* From the Poisson on, each is -2 times a log likelihood, less its value at a perfect fit. */
enum {
    DISTANCE_SSE,
    DISTANCE_SAE,
    DISTANCE_POISSON,
    DISTANCE_NORMAL,
    DISTANCE_LOG_NORMAL,
    DISTANCE_NEGATIVE_BINOMIAL,
    DISTANCE_FORMS
};

/* How a column of the data is compared with the model. */
struct match_rule {
    int stat;
    uint32_t is_change; /* since the tick of the row before, in place of the stat's value */
    double weight;
};

/* An outbreak that dies out would otherwise be infinitely far from any count. Means would then leave it out, and a
 * search could not tell one such run from another. For the log-normal this is a share of the observation. */
#define LEAST_MEAN 1e-6

/* The Poisson's if the dispersion is 0, and else the negative binomial's. */
DROVE_INLINE double count_deviance(double observed, double modelled, double dispersion)
{
    double least = observed < LEAST_MEAN ? observed : LEAST_MEAN;
    double mean = modelled > least ? modelled : least, ratio = observed > 0 ? observed / mean : 0;
    double excess = dispersion > 0
                        ? (observed + dispersion) * natural_log((observed + dispersion) / (mean + dispersion))
                        : observed - mean;
    double half_of_it = (ratio > 0 ? observed * natural_log(ratio) : 0) - excess;
    /* Rounding can take a near fit below 0. */
    return half_of_it > 0 ? 2 * half_of_it : 0;
}

/* Never negative. It is 0 where the two are equal or the data have a gap, and else NaN if the model's is not finite.
 * `spread` is the row's sd or dispersion, or 0 if the form has neither. */
DROVE_INLINE double distance_term(uint32_t form, double observed, double modelled, double spread)
{
    if (observed != observed)
        return 0;
    if (!value_is_finite(modelled))
        return DROVE_MATHS_NAN;
    if (form == DISTANCE_POISSON || form == DISTANCE_NEGATIVE_BINOMIAL)
        return count_deviance(observed, modelled, spread);
    double error = modelled - observed;
    if (form == DISTANCE_LOG_NORMAL)
        error = natural_log(modelled / observed > LEAST_MEAN ? modelled / observed : LEAST_MEAN);
    if (spread > 0)
        error /= spread;
    return form == DISTANCE_SAE ? absolute(error) : error * error;
}

/* `earlier` is the stat's value at the observed tick before this one. */
DROVE_INLINE double match_term(uint32_t form, struct match_rule rule, double observed, double spread, double value,
                               double earlier)
{
    return rule.weight * distance_term(form, observed, rule.is_change ? value - earlier : value, spread);
}

#endif
