/* What a device is told once about a study's reducers and observed data, and what it keeps of each run for them. */
#ifndef REDUCE_PLAN_H
#define REDUCE_PLAN_H

#include "common/limits.h"
#include "reduce/distance.h"

/* A rule for each reducer follows it. Then come the observed ticks, and each column's values and spreads, all as
 * doubles. */
struct reduce_plan {
    uint32_t reducer_count;
    uint32_t first_fold; /* 1 if the first reducer is the distance */
    uint32_t form, rows, column_count, padding;
    struct match_rule matches[DROVE_MAX_STATS];
};

/* A slot has one for each reducer. The distance's fold has its sum as `value`, and its next row as `seen`.
 * After them comes a double for each observed column: its stat at the last observed tick. */
struct reducer_state {
    struct totals totals;
    struct fold fold;
};

#endif
