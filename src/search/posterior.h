/* Weighted particles, and what they say of each factor. */
#ifndef SEARCH_POSTERIOR_H
#define SEARCH_POSTERIOR_H

#include "search/history.h"

struct particle {
    uint64_t config;
    double distance, log_weight;
};

struct posterior {
    size_t count;
    uint64_t *configs;
    double *weights; /* which sum to 1 */
    double ess;      /* the effective sample size */
};

/* Of the first `most` particles that are within the tolerance. There may be none. */
struct posterior posterior_within(const struct particle *particles, size_t count, double tolerance, size_t most);
void posterior_free(struct posterior *posterior);

/* In the factor's own units. Each needs a particle. A quantile is a value that some particle has. */
double posterior_mean(const struct posterior *posterior, const struct history *history, int factor);
double posterior_sd(const struct posterior *posterior, const struct history *history, int factor);
double posterior_quantile(const struct posterior *posterior, const struct history *history, int factor, double share);

#endif
