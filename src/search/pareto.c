#include "search/pareto.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool pareto_has_values(const struct history *history, uint64_t config)
{
    for (int at = 0; at < history->options->objective_count + history->options->requirement_count; at++)
        if (!isfinite(history->candidates[config].criteria[at]))
            return false;
    return true;
}

int pareto_order(const double *one, const double *other, int count)
{
    for (int at = 0; at < count; at++)
        if (one[at] != other[at])
            return one[at] < other[at] ? -1 : 1;
    return 0;
}

/* Only what comes before it in the order can dominate it, and it can dominate only what comes after. */
void front_offer(struct front *front, const struct history *history, uint64_t config)
{
    const struct candidate *all = history->candidates;
    const double *costs = all[config].criteria;
    int count = history->options->objective_count;
    if (!pareto_has_values(history, config) || all[config].miss > 0)
        return;
    size_t place = 0;
    for (size_t end = front->count; place < end;) {
        size_t middle = (place + end) / 2;
        if (pareto_order(all[front->configs[middle]].criteria, costs, count) <= 0)
            place = middle + 1;
        else
            end = middle;
    }
    for (size_t at = place; at--;)
        if (pareto_is_no_worse(all[front->configs[at]].criteria, costs, count))
            return;
    size_t kept = place;
    for (size_t at = place; at < front->count; at++)
        if (!pareto_is_no_worse(costs, all[front->configs[at]].criteria, count))
            front->configs[kept++] = front->configs[at];
    if (kept == front->capacity)
        front->configs = alloc_resize(front->configs, front->capacity = 2 * kept + 8, sizeof *front->configs);
    memmove(front->configs + place + 1, front->configs + place, (kept - place) * sizeof *front->configs);
    front->configs[place] = config;
    front->count = kept + 1;
}

void front_free(struct front *front)
{
    free(front->configs);
}
