/* What a search has found, as far as its tables go. It lasts as long as the results are open. */
#ifndef IO_RESULTS_ANSWER_H
#define IO_RESULTS_ANSWER_H

#include "io/results/search.h"

enum posterior_part { POSTERIOR_MEAN, POSTERIOR_SD, POSTERIOR_MEDIAN, POSTERIOR_LOW, POSTERIOR_HIGH, POSTERIOR_PARTS };

struct kept_posterior {
    struct array *parts[POSTERIOR_PARTS]; /* by factor */
    struct array *configs, *weights;      /* by particle */
    uint64_t generations, particles;      /* those in use */
    double ess, tolerance;
    bool is_tempered; /* so that it has no tolerance, and no particles until the power is 1 */
    double power;
};

struct archive {
    const char *columns[2];
    struct array *lows[2], *highs[2], *hits, *occupants;
    uint64_t filled;
};

/* Several objectives, or requirements. */
struct kept_criteria {
    int count;
    const char **names;
    struct array *values; /* by config, and then by these */
};

struct kept_front {
    struct kept_criteria objectives;
    struct array *maximizes, *configs;
    uint64_t length;
};

struct kept_requirements {
    struct kept_criteria all;
    struct array *miss;                        /* by config */
    struct array *value, *low, *high, *is_met; /* by requirement, of the best config or else the nearest */
    int64_t nearest;                           /* or -1 if some config meets them, or none has a value */
};

struct answer {
    const char *algorithm; /* or NULL if the study is no search */
    const char *column, *goal, *aggregate;
    uint64_t told;
    enum ending ending;
    struct array **factors; /* their values, by config or as a scalar */
    int factor_count;
    struct array *best, *best_objective, *best_replicates, *best_at_end;
    uint64_t ranked;
    bool is_validated; /* the objective at place 0 */
    double low, high;  /* its 95% interval, or NaN */
    /* The arrays of these are NULL if the method has none. */
    struct kept_posterior posterior;
    struct archive archive;
    struct kept_front front;
    struct kept_requirements requirements;
};

int results_read_answer(struct results *results, struct answer *answer, struct error *err);

/* The cell of a factor's array that holds a config's value. */
static inline uint64_t answer_cell_of(const struct array *factor, uint64_t config)
{
    return factor->axes ? config : 0;
}

#endif
