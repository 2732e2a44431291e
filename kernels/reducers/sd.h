/* The standard deviation of the samples, with n - 1 as its divisor, by Welford's method. */
#ifndef REDUCERS_SD_H
#define REDUCERS_SD_H

#include "reduce/fold.h"

/* The value is the sum of squares about the running mean, which is the first spare. */
DROVE_INLINE void sd_push(const struct reducer_rule *rule, struct fold *fold, uint32_t tick, double value)
{
    if (sample_counts(rule, tick, value)) {
        double apart = value - fold->spare[0];
        fold->spare[0] += apart / ++fold->seen;
        fold->value += apart * (value - fold->spare[0]);
    }
}

DROVE_INLINE double sd_result(const struct reducer_rule *rule, const struct fold *fold, const struct totals *totals)
{
    (void)rule, (void)totals;
    return fold->seen > 1 ? square_root(fold->value / (fold->seen - 1)) : DROVE_MATHS_NAN;
}

#endif
