/* Adaptive replicates: when a config's mean is known well enough for it to need no more. */
#ifndef MEASURE_PRECISION_H
#define MEASURE_PRECISION_H

#include "measure/reducer.h"
#include "measure/summary.h"

#define DEFAULT_RAREST_CHANCE 0.02

struct precision {
    const struct reducer *reducer; /* or NULL if every config gets all its replicates */
    uint64_t min_replicates;       /* that have a value */
    /* Either will do, and one that is not asked for is 0. The second is a share of the mean's size. */
    double half_width, relative_half_width;
    double rarest_chance; /* of an outcome that a config must have had time to show */
};

/* The fewest values that any config stops at. */
uint64_t precision_fewest(const struct precision *precision);

/* These take the parts that moments_summarise_skewed() gives. */
bool precision_is_met(const struct precision *precision, const double parts[SUMMARY_PARTS]);
/* The fewest values that a config with these so far may stop at, however narrow its interval. */
double precision_floor(const struct precision *precision, const double parts[SUMMARY_PARTS]);
/* How many values it may take in all, going by those so far. Only scheduling depends on it. */
double precision_guess(const struct precision *precision, const double parts[SUMMARY_PARTS]);

#endif
