/* The sample at one tick, finite or not. */
#ifndef REDUCERS_AT_H
#define REDUCERS_AT_H

#include "reduce/fold.h"

DROVE_INLINE void at_push(const struct reducer_rule *rule, struct fold *fold, uint32_t tick, double value)
{
    if (tick == rule->from) {
        fold->value = value;
        fold->seen = 1;
    }
}

DROVE_INLINE double at_result(const struct reducer_rule *rule, const struct fold *fold, const struct totals *totals)
{
    (void)rule, (void)totals;
    return fold_value_or_nan(fold);
}

#endif
