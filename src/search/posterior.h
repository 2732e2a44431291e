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
/* Of them all, each weighted by the likelihood exp(-distance / 2) to a power. */
struct posterior posterior_tempered(const struct particle *particles, size_t count, double power);
void posterior_free(struct posterior *posterior);

/* Rows for a method's list of tables. */
#define POSTERIOR_PARTICLE_TABLES                                                             \
    {"particle", "The particles of the posterior", 0, {NULL}, true},                          \
        {"particle_config", "The particle's config", 0, {"particle"}, true},                  \
        {"particle_weight", "The particle's share of the posterior", 0, {"particle"}, false}, \
    {                                                                                         \
        "posterior_ess", "The posterior's effective sample size", 0, {NULL}, false            \
    }
#define POSTERIOR_STATISTIC_TABLES                                                  \
    {"posterior_mean", "The weighted mean", 0, {"factor"}, false},                  \
        {"posterior_sd", "The weighted standard deviation", 0, {"factor"}, false},  \
        {"posterior_median", "The weighted median", 0, {"factor"}, false},          \
        {"posterior_ci95_low", "The weighted 2.5% quantile", 0, {"factor"}, false}, \
    {                                                                               \
        "posterior_ci95_high", "The weighted 97.5% quantile", 0, {"factor"}, false  \
    }

/* Those rows, in their order. */
enum posterior_table {
    POSTERIOR_TABLE_PARTICLE,
    POSTERIOR_TABLE_CONFIG,
    POSTERIOR_TABLE_WEIGHT,
    POSTERIOR_TABLE_ESS,
    POSTERIOR_TABLE_MEAN,
    POSTERIOR_TABLE_SD,
    POSTERIOR_TABLE_MEDIAN,
    POSTERIOR_TABLE_LOW,
    POSTERIOR_TABLE_HIGH,
    POSTERIOR_TABLES
};

/* Fill one that is no axis. Statistics are in the factors' own units, and are left as they are if there is no particle.
 */
void posterior_fill(const struct posterior *posterior, const struct history *history, enum posterior_table table,
                    double *cells);

#endif
