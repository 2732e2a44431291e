/* The first sampled tick at which a condition holds. */
#include "measure/reducer.h"

static void push(const struct reducer *reducer, struct fold *fold, uint32_t tick, double value)
{
    if (!fold->seen && condition_holds(reducer->condition, value))
        *fold = (struct fold){.value = tick, .seen = 1};
}

const struct reducer_kind first_reducer = {.push = push, .suffix = &reducer_comparison};
