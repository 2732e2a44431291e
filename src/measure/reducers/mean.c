/* The mean of the samples, or of those in a window of ticks. */
#include "measure/reducer.h"

#include <math.h>

static void push(const struct reducer *reducer, struct fold *fold, uint32_t tick, double value)
{
    if (isfinite(value) && tick >= reducer->from && tick <= reducer->to) {
        fold->value += value;
        fold->seen++;
    }
}

static double result(const struct reducer *reducer, const struct fold *fold, const struct totals *totals)
{
    uint32_t count = reducer->push ? fold->seen : totals->finite;
    return count ? (reducer->push ? fold->value : totals->sum) / count : NAN;
}

const struct reducer_kind mean_reducer = {push, result, &reducer_window, .pushes_only_with_suffix = true};
