/* What a kind of reducer works with, on host and device alike. A kind NAME is a file in kernels/reducers with these:
 *
 *   NAME_push(rule, fold, tick, value)   takes a sample; left out if the stat's totals are enough
 *   NAME_result(rule, fold, totals)      gives the run's number, or NaN if there is nothing to report
 *
 * Those that add or compare samples pass over any that are not finite. */
#ifndef REDUCE_FOLD_H
#define REDUCE_FOLD_H

#include "drove/maths.h"
#include "reduce/condition.h"

/* What is kept of every stat. The default reducers need no more, and so cost no call for a sample. */
struct totals {
    double last;           /* NaN before any sample */
    double low, high, sum; /* of the finite samples */
    uint32_t finite;       /* how many those are */
    uint32_t padding;
};

/* A reducer's own progress through one run. It starts zeroed. */
struct fold {
    double value, spare[2];
    uint32_t seen, padding;
};

/* One reducer of a study. */
struct reducer_rule {
    struct condition condition; /* as its suffix gives */
    uint32_t from, to;          /* the ticks that it looks at */
    uint32_t kind;              /* its row in kinds.h */
    int stat;
    uint32_t pushes, padding; /* whether it is given each sample */
};

DROVE_INLINE bool value_is_finite(double value)
{
    return absolute(value) < DROVE_MATHS_INFINITY;
}

/* Processors disagree on the sign of the NaN that they produce. */
DROVE_INLINE double value_with_one_nan(double value)
{
    return value != value ? DROVE_MATHS_NAN : value;
}

DROVE_INLINE void totals_begin(struct totals *totals)
{
    struct totals none = {DROVE_MATHS_NAN, DROVE_MATHS_INFINITY, -DROVE_MATHS_INFINITY, 0, 0, 0};
    *totals = none;
}

/* Returns whether the sample is finite. A tie keeps the earlier one, which matters between 0 and -0. */
DROVE_INLINE bool totals_add(struct totals *totals, double value)
{
    totals->last = value;
    if (!value_is_finite(value))
        return false;
    totals->low = value < totals->low ? value : totals->low;
    totals->high = value > totals->high ? value : totals->high;
    totals->sum += value;
    totals->finite++;
    return true;
}

DROVE_INLINE bool sample_counts(const struct reducer_rule *rule, uint32_t tick, double value)
{
    return value_is_finite(value) && tick >= rule->from && tick <= rule->to;
}

DROVE_INLINE double fold_value_or_nan(const struct fold *fold)
{
    return fold->seen ? fold->value : DROVE_MATHS_NAN;
}

#endif
