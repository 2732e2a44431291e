/* The last sampled tick at which a condition holds. */
#ifndef REDUCERS_LAST_H
#define REDUCERS_LAST_H

#include "reduce/fold.h"

DROVE_INLINE void last_push(const struct reducer_rule *rule, struct fold *fold, uint32_t tick, double value)
{
    if (condition_holds(rule->condition, value)) {
        fold->value = tick;
        fold->seen = 1;
    }
}

DROVE_INLINE double last_result(const struct reducer_rule *rule, const struct fold *fold, const struct totals *totals)
{
    (void)rule, (void)totals;
    return fold_value_or_nan(fold);
}

#endif
