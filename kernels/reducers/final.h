/* The last sample, finite or not. */
#ifndef REDUCERS_FINAL_H
#define REDUCERS_FINAL_H

#include "reduce/fold.h"

DROVE_INLINE double final_result(const struct reducer_rule *rule, const struct fold *fold, const struct totals *totals)
{
    (void)rule, (void)fold;
    return totals->last;
}

#endif
