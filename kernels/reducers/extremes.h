/* The lowest and highest samples, and the first tick of each, over the whole run or a window of ticks. */
#ifndef REDUCERS_EXTREMES_H
#define REDUCERS_EXTREMES_H

#include "reduce/fold.h"

DROVE_INLINE void argmax_push(const struct reducer_rule *rule, struct fold *fold, uint32_t tick, double value)
{
    if (sample_counts(rule, tick, value) && (!fold->seen || value > fold->spare[0])) {
        fold->value = tick;
        fold->spare[0] = value;
        fold->seen = 1;
    }
}

DROVE_INLINE double argmax_result(const struct reducer_rule *rule, const struct fold *fold, const struct totals *totals)
{
    (void)rule, (void)totals;
    return fold_value_or_nan(fold);
}

DROVE_INLINE void argmin_push(const struct reducer_rule *rule, struct fold *fold, uint32_t tick, double value)
{
    argmax_push(rule, fold, tick, -value);
}

DROVE_INLINE double argmin_result(const struct reducer_rule *rule, const struct fold *fold, const struct totals *totals)
{
    return argmax_result(rule, fold, totals);
}

DROVE_INLINE void max_push(const struct reducer_rule *rule, struct fold *fold, uint32_t tick, double value)
{
    argmax_push(rule, fold, tick, value);
}

DROVE_INLINE double max_result(const struct reducer_rule *rule, const struct fold *fold, const struct totals *totals)
{
    if (rule->pushes)
        return fold->seen ? fold->spare[0] : DROVE_MATHS_NAN;
    return totals->finite ? totals->high : DROVE_MATHS_NAN;
}

DROVE_INLINE void min_push(const struct reducer_rule *rule, struct fold *fold, uint32_t tick, double value)
{
    argmin_push(rule, fold, tick, value);
}

DROVE_INLINE double min_result(const struct reducer_rule *rule, const struct fold *fold, const struct totals *totals)
{
    if (rule->pushes)
        return -max_result(rule, fold, totals);
    return totals->finite ? totals->low : DROVE_MATHS_NAN;
}

#endif
