/* Comparisons: each config is set against its baseline, which has the given values in some columns and the config's own
 * in the others. */
#ifndef PLAN_BASELINES_H
#define PLAN_BASELINES_H

#include "base/alloc.h"
#include "plan/plan.h"

enum { MAX_COMPARED_CONFIGS = 10000000, NO_BASELINE = -1 };

struct baseline_value {
    int column;
    double value;
};

struct baselines {
    const struct baseline_value *given;
    int given_count;   /* 0 if the study compares nothing */
    double *of_config; /* a config's id, or NO_BASELINE. A baseline is its own */
};

/* For a finished plan. Of several equal configs, one in the same block is taken, and else the first. */
void baselines_find(struct baselines *baselines, const struct plan *plan, struct arena *arena);

#endif
