/* The sum and the mean of the samples, or of those in a window of ticks. */
#ifndef REDUCERS_MEAN_H
#define REDUCERS_MEAN_H

#include "reduce/fold.h"

DROVE_INLINE void sum_push(const struct reducer_rule *rule, struct fold *fold, uint32_t tick, double value)
{
    if (sample_counts(rule, tick, value)) {
        fold->value += value;
        fold->seen++;
    }
}

DROVE_INLINE double sum_result(const struct reducer_rule *rule, const struct fold *fold, const struct totals *totals)
{
    return rule->pushes ? fold_value_or_nan(fold) : totals->finite ? totals->sum : DROVE_MATHS_NAN;
}

DROVE_INLINE void mean_push(const struct reducer_rule *rule, struct fold *fold, uint32_t tick, double value)
{
    sum_push(rule, fold, tick, value);
}

DROVE_INLINE double mean_result(const struct reducer_rule *rule, const struct fold *fold, const struct totals *totals)
{
    uint32_t count = rule->pushes ? fold->seen : totals->finite;
    return count ? sum_result(rule, fold, totals) / count : DROVE_MATHS_NAN;
}

#endif
