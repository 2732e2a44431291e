/* Every candidate of a search so far, by config. Methods only read it. */
#ifndef SEARCH_HISTORY_H
#define SEARCH_HISTORY_H

#include "search/options.h"

/* Stored in results files. */
enum origin {
    ORIGIN_NONE,
    ORIGIN_RANDOM,
    ORIGIN_MUTATION,
    ORIGIN_CROSSOVER,
    ORIGIN_SAMPLE, /* from a distribution that the method has learnt */
    ORIGIN_REEVALUATION,
    ORIGIN_VALIDATION, /* which follows the search, and is in no history */
    ORIGINS
};
extern const char *const origin_names[ORIGINS];

/* A cost is the objective, negated if that is maximised. A replicate that failed, or has no finite value, costs
 * infinity. An axis has no worst end, so it passes over those, and is infinite only if there are no others. */
struct candidate {
    /* A number in [0, 1) for each factor, and the values that factor_at() makes of them. */
    const double *point, *values;
    enum origin origin;
    uint32_t batch;
    uint64_t first;            /* the config that it evaluates again, or else its own */
    uint64_t replicate_offset; /* which makes that config's seeds fresh */
    /* Once told: the aggregate of its own replicates, which for the objective is a cost. */
    double outputs[OUTPUT_CRITERIA];
    double *criteria; /* likewise, as costs, or NULL if the search has none */
    /* Of a first evaluation, with those that repeat it: how many have been asked for and told, and the aggregate cost
     * of all the replicates that have been told. If those miss a requirement, it is cost_of_missing() instead. */
    uint32_t times_asked, times_told;
    double cost;
    double *costs;     /* those replicates', if the search re-evaluates */
    double **required; /* and theirs for each requirement */
    double miss;       /* as requirements_miss() gives it */
};

enum { NOISE_MEMORY = 16, MAX_REPEATS = 64 };

/* A candidate's evaluations at most double before they are known, or one would take all of a large batch's. */
static inline bool history_may_repeat(const struct candidate *first)
{
    return first->times_asked < 2 * first->times_told && first->times_asked < MAX_REPEATS;
}

/* Configs are told in order. Adding one may move `candidates`, but not what they point to. */
struct history {
    const struct search_options *options;
    int factors;
    uint64_t asked, told;
    struct candidate *candidates;
    /* Of second evaluations: how many have been told, how many did not fail, and how far the latest of those were from
     * the first evaluations, on average. */
    uint64_t checks, checks_passed;
    double noise;
    bool has_seen_noise; /* two runs of one config have had different objectives or criteria */
    /* Private. */
    struct arena arena;
    double *spare;
    uint32_t *slots; /* a hash table of first evaluations, by their values: config + 1 */
    uint64_t slot_count;
    double gaps[NOISE_MEMORY];
};

void history_init(struct history *history, const struct search_options *options);
void history_free(struct history *history);

/* Whether some candidate already has the values of this point. */
bool history_holds(const struct history *history, const double *point);

/* Whether the point meets the spec's constraints. */
bool history_allows(const struct history *history, const double *point);

void history_add(struct history *history, const double *point, enum origin origin, uint32_t batch);
void history_repeat(struct history *history, uint64_t first, uint32_t batch);

/* Of one run, whose objective is NaN if it has none. */
double history_cost_of(const struct search_options *options, double objective);
/* May sort the values. */
double history_aggregate(double *values, uint64_t count, enum aggregate aggregate);

/* Tell the next config. `replicates` has those of each output that is used, and NaN for a run that failed. */
void history_tell(struct history *history, const double *const replicates[OUTPUTS]);

/* The cost for each requirement of a told first evaluation, over all its replicates. */
void history_required(const struct history *history, uint64_t config, double costs[MAX_REQUIREMENTS]);

/* The cost of a told first evaluation, plus `noise_penalty` times the noise over how often it has been told. */
double history_penalised_cost(const struct history *history, uint64_t config, double noise_penalty);

/* Whether one told first evaluation ranks before another: by a penalised cost, and then by age. The luckiest of
 * thousands is nearly four deviations too good, and the last batches have had no time to be evaluated again. */
bool history_is_better(const struct history *history, uint64_t config, uint64_t other);

#endif
