/* The mean of the samples, or of those in a window of ticks. */
#ifndef REDUCERS_MEAN_H
#define REDUCERS_MEAN_H

#include "reduce/fold.h"

DROVE_INLINE void mean_push(const struct reducer_rule *rule, struct fold *fold, uint32_t tick, double value)
{
    if (value_is_finite(value) && tick >= rule->from && tick <= rule->to) {
        fold->value += value;
        fold->seen++;
    }
}

DROVE_INLINE double mean_result(const struct reducer_rule *rule, const struct fold *fold, const struct totals *totals)
{
    uint32_t count = rule->pushes ? fold->seen : totals->finite;
    return count ? (rule->pushes ? fold->value : totals->sum) / count : DROVE_MATHS_NAN;
}

#endif
