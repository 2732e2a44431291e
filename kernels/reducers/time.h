/* For how many ticks a condition holds. A sample stands for the ticks since the one before, and the first for one. */
#ifndef REDUCERS_TIME_H
#define REDUCERS_TIME_H

#include "reduce/fold.h"

/* The first spare is the tick of the sample before. */
DROVE_INLINE void time_push(const struct reducer_rule *rule, struct fold *fold, uint32_t tick, double value)
{
    if (condition_holds(rule->condition, value))
        fold->value += fold->seen ? tick - fold->spare[0] : 1;
    fold->spare[0] = tick;
    fold->seen = 1;
}

DROVE_INLINE double time_result(const struct reducer_rule *rule, const struct fold *fold, const struct totals *totals)
{
    (void)rule, (void)totals;
    return fold_value_or_nan(fold);
}

#endif
