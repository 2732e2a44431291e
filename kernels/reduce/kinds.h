/* The table of kinds of reducer, on host and device alike. fold.h has what a kind must define. */
#ifndef REDUCE_KINDS_H
#define REDUCE_KINDS_H

#include "reducers/extremes.h"
#include "reducers/final.h"
#include "reducers/first.h"
#include "reducers/mean.h"

/* A row has the kind's name, when it is given samples (NEVER, WITH_SUFFIX or ALWAYS), and what may follow its name. */
#define REDUCER_KINDS(ROW)         \
    ROW(final, NEVER, nothing)     \
    ROW(min, NEVER, nothing)       \
    ROW(max, NEVER, nothing)       \
    ROW(mean, WITH_SUFFIX, window) \
    ROW(argmin, ALWAYS, nothing)   \
    ROW(argmax, ALWAYS, nothing)   \
    ROW(first, ALWAYS, comparison)

#define ROW(name, pushes, suffix) REDUCER_##name,
enum { REDUCER_KINDS(ROW) };
#undef ROW

#define PUSH_NEVER(push)
#define PUSH_WITH_SUFFIX PUSH_ALWAYS
#define PUSH_ALWAYS(push) push(rule, fold, tick, value);

/* Only if the rule `pushes`. */
DROVE_INLINE void reducer_push(const struct reducer_rule *rule, struct fold *fold, uint32_t tick, double value)
{
#define ROW(name, pushes, suffix)       \
    if (rule->kind == REDUCER_##name) { \
        PUSH_##pushes(name##_push)      \
    }
    REDUCER_KINDS(ROW)
#undef ROW
}

DROVE_INLINE double reducer_result(const struct reducer_rule *rule, const struct fold *fold,
                                   const struct totals *totals)
{
    double result = 0;
#define ROW(name, pushes, suffix)     \
    if (rule->kind == REDUCER_##name) \
        result = name##_result(rule, fold, totals);
    REDUCER_KINDS(ROW)
#undef ROW
    return value_with_one_nan(result);
}

#endif
