/* The lowest and highest samples, and the first tick of each. */
#include "measure/reducer.h"

#include <math.h>

static double lowest(const struct reducer *reducer, const struct fold *fold, const struct totals *totals)
{
    (void)reducer, (void)fold;
    return totals->finite ? totals->low : NAN;
}

static double highest(const struct reducer *reducer, const struct fold *fold, const struct totals *totals)
{
    (void)reducer, (void)fold;
    return totals->finite ? totals->high : NAN;
}

static void push_argmax(const struct reducer *reducer, struct fold *fold, uint32_t tick, double value)
{
    (void)reducer;
    if (isfinite(value) && (!fold->seen || value > fold->spare[0]))
        *fold = (struct fold){tick, {value}, 1};
}

static void push_argmin(const struct reducer *reducer, struct fold *fold, uint32_t tick, double value)
{
    push_argmax(reducer, fold, tick, -value);
}

const struct reducer_kind min_reducer = {.result = lowest}, max_reducer = {.result = highest};
const struct reducer_kind argmin_reducer = {.push = push_argmin}, argmax_reducer = {.push = push_argmax};
