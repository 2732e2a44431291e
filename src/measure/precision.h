/* Adaptive replicates: how narrow the 95% interval of a config's mean must be for it to need no more. */
#ifndef MEASURE_PRECISION_H
#define MEASURE_PRECISION_H

#include "measure/reducer.h"
#include "measure/summary.h"

struct precision {
    const struct reducer *reducer; /* or NULL if every config gets all its replicates */
    uint64_t min_replicates;       /* that are ok, with a finite value */
    /* Either will do, and one that is not asked for is 0. The second is a share of the mean's size. */
    double half_width, relative_half_width;
};

bool precision_is_met(const struct precision *precision, const double parts[SUMMARY_PARTS]);

/* How many values it may take in all, going by those so far. Only scheduling depends on it. */
double precision_guess(const struct precision *precision, const double parts[SUMMARY_PARTS]);

#endif
