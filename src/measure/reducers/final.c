/* The last sample, finite or not. */
#include "measure/reducer.h"

static double result(const struct reducer *reducer, const struct fold *fold, const struct totals *totals)
{
    (void)reducer, (void)fold;
    return totals->last;
}

const struct reducer_kind final_reducer = {.result = result};
