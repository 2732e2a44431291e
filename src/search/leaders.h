/* The best candidates that a method holds on to, and which of them to evaluate again. */
#ifndef SEARCH_LEADERS_H
#define SEARCH_LEADERS_H

#include "search/method.h"

struct leader {
    uint64_t config;       /* a first evaluation */
    double penalised_cost; /* lower is better */
};

/* A zeroed one is empty. */
struct leaders {
    struct leader *list;
    size_t count, capacity;
};

void leaders_free(struct leaders *leaders);
/* At the end of the list, unless it has failed. */
void leaders_add(struct leaders *leaders, const struct history *history, uint64_t config);

/* Sort them by history_penalised_cost(), and the younger of equals first, so that a search drifts across level ground.
 * Those that a re-evaluation has failed are dropped. */
void leaders_rank(struct leaders *leaders, const struct history *history, double noise_penalty);

/* Propose to evaluate one of them again, for up to that share of the configs. Returns whether it has. */
bool leaders_reevaluate(const struct leaders *leaders, const struct history *history, double share,
                        struct proposal *proposal);

#endif
