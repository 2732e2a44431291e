/* A search, asked and told a batch at a time. It asks as far ahead as it may when it is created and after each batch is
 * told, and at no other moment, so its course does not depend on when runs end. No MPI, file or clock is involved. */
#ifndef SEARCH_SEARCH_H
#define SEARCH_SEARCH_H

#include "base/ranges.h"
#include "search/method.h"
#include "search/pareto.h"
#include "search/runoff.h"
#include "search/validation.h"

/* Why no more is asked for. Stored in results files. */
enum ending { ENDING_NONE, ENDING_BUDGET, ENDING_EXHAUSTED, ENDING_CONVERGED, ENDINGS };
extern const char *const ending_names[ENDINGS];

struct search {
    struct history history;
    enum ending ending;
    struct validation validation;
    struct front front; /* if there are several objectives */
    /* Private. */
    void *state;
    uint32_t batches_asked, batches_told;
    uint64_t walked;                 /* of a finite space, looking for a config that is not taken */
    bool is_exhausted, is_in_runoff; /* after which the method is not asked, and then not told */
    struct runoff runoff;
};

/* The options must outlive it. */
struct search *search_create(const struct search_options *options);
void search_destroy(struct search *search);

/* These take in the validation's configs, which follow the history's. */
static inline uint64_t search_asked(const struct search *search)
{
    return search->history.asked + search->validation.asked;
}

static inline uint64_t search_told(const struct search *search)
{
    return search->history.told + search->validation.told;
}

static inline const struct candidate *search_candidate(const struct search *search, uint64_t config)
{
    const struct history *history = &search->history;
    return config < history->asked ? &history->candidates[config]
                                   : &search->validation.candidates[config - history->asked];
}

/* The most configs that have been asked for and not told, at any time. */
uint64_t search_most_in_flight(const struct search_options *options);

/* How many configs it starts with in a batch, which a method may keep below batch_size. */
uint64_t search_first_batch(const struct search_options *options);

/* The configs of the oldest batch that has not been told. There are none once the search is over. */
struct range search_awaited(const struct search *search);

/* Tell that batch. Each output that is used has a value for each of its runs, and NaN for one that failed. */
void search_tell(struct search *search, const double *const outputs[OUTPUTS]);

/* Up to `most` first evaluations of finite cost that meet the requirements, best first. Returns how many. */
size_t search_best(const struct search *search, uint64_t *configs, size_t most);

/* The first evaluation that misses the requirements by least, if any has a value for them all. */
bool search_nearest(const struct search *search, uint64_t *nearest);

/* The objective that a cost stands for. */
static inline double search_objective_of(const struct search_options *options, double cost)
{
    return (options->maximizes ? -cost : cost) + 0.0;
}

#endif
