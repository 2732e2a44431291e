/* The table of kinds of reducer, on host and device alike. fold.h has what a kind must define. */
#ifndef REDUCE_KINDS_H
#define REDUCE_KINDS_H

#include "reducers/at.h"
#include "reducers/extremes.h"
#include "reducers/final.h"
#include "reducers/first.h"
#include "reducers/last.h"
#include "reducers/mean.h"
#include "reducers/sd.h"
#include "reducers/time.h"

/* A row has the kind's name, when it is given samples (NEVER, WITH_SUFFIX or ALWAYS), and what may follow its name. */
#define REDUCER_KINDS(ROW)         \
    ROW(final, NEVER, nothing)     \
    ROW(at, ALWAYS, one_tick)      \
    ROW(min, WITH_SUFFIX, window)  \
    ROW(max, WITH_SUFFIX, window)  \
    ROW(mean, WITH_SUFFIX, window) \
    ROW(sum, WITH_SUFFIX, window)  \
    ROW(sd, ALWAYS, window)        \
    ROW(argmin, ALWAYS, window)    \
    ROW(argmax, ALWAYS, window)    \
    ROW(first, ALWAYS, comparison) \
    ROW(last, ALWAYS, comparison)  \
    ROW(time, ALWAYS, comparison)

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
