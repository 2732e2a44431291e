/* The best of many noisy values is too good, so a search ends by running its best config again, on seeds that had no
 * part in choosing it. Those runs alone give the value that is reported. They are configs that follow the search's. */
#ifndef SEARCH_VALIDATION_H
#define SEARCH_VALIDATION_H

#include "search/history.h"

enum { MAX_VALIDATION_RUNS = 1000000 };

/* A zeroed one has not begun. */
struct validation {
    struct candidate *candidates;
    uint64_t asked, told;
    /* Private. */
    uint64_t best, replicate_offset;
    double *costs[1 + MAX_REQUIREMENTS]; /* of the runs that have been told: the objective's, and each requirement's */
};

/* For a spec that does not say. */
uint64_t validation_default_runs(const struct search_options *options);

/* The most that it adds to the search's. */
static inline uint64_t validation_configs(const struct search_options *options)
{
    return (options->validation_runs + options->replicates - 1) / options->replicates;
}

/* Once the history is whole. Asks for a small batch, which shows whether the seed matters. */
void validation_begin(struct validation *validation, const struct history *history, uint64_t best, uint32_t batch);

/* Tell the batch that was asked for, as search_tell() is told. Asks for the rest, as `next_batch`, if there is noise.
 */
void validation_tell(struct validation *validation, const struct history *history, const double *const outputs[OUTPUTS],
                     uint32_t next_batch);

struct cost_estimate {
    double cost, low, high; /* the ends of its 95% interval are NaN if the runs give none */
    uint64_t runs;
};

/* Returns false until all has been told. */
bool validation_estimate(const struct validation *validation, const struct history *history,
                         struct cost_estimate *estimate);

/* The same for a requirement. */
bool validation_estimate_required(const struct validation *validation, const struct history *history, int requirement,
                                  struct cost_estimate *estimate);

void validation_free(struct validation *validation);

#endif
