/* Pareto dominance among the told configs of a search that has several objectives. */
#ifndef SEARCH_PARETO_H
#define SEARCH_PARETO_H

#include "search/history.h"

/* Whether it has a finite value for every objective and requirement. */
bool pareto_has_values(const struct history *history, uint64_t config);

/* Whether one list of costs is as low as the other in every place. */
static inline bool pareto_is_no_worse(const double *one, const double *other, int count)
{
    for (int at = 0; at < count; at++)
        if (one[at] > other[at])
            return false;
    return true;
}

/* Negative, 0 or positive, by the first cost that differs. */
int pareto_order(const double *one, const double *other, int count);

/* The configs that meet the requirements, and that no other such config dominates, in pareto_order(). Of those with
 * equal objectives it has the first. A zeroed one is empty. */
struct front {
    uint64_t *configs;
    size_t count, capacity;
};

void front_offer(struct front *front, const struct history *history, uint64_t config);
void front_free(struct front *front);

#endif
