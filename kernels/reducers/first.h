/* The first sampled tick at which a condition holds. */
#ifndef REDUCERS_FIRST_H
#define REDUCERS_FIRST_H

#include "reduce/fold.h"

DROVE_INLINE void first_push(const struct reducer_rule *rule, struct fold *fold, uint32_t tick, double value)
{
    if (!fold->seen && condition_holds(rule->condition, value)) {
        fold->value = tick;
        fold->seen = 1;
    }
}

DROVE_INLINE double first_result(const struct reducer_rule *rule, const struct fold *fold, const struct totals *totals)
{
    (void)rule, (void)totals;
    return fold_value_or_nan(fold);
}

#endif
