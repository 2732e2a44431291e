/* What a spec asks of a search. With the outcomes that it is told, this fixes its whole course. */
#ifndef SEARCH_OPTIONS_H
#define SEARCH_OPTIONS_H

#include "measure/reducer.h"
#include "plan/design.h"

/* Rank 0 remembers every candidate. */
enum { MAX_EVALUATIONS = 10000000, MAX_SEARCH_RUNS = 100000000, MAX_LOOKAHEAD = 1000, MAX_SETTINGS = 16 };

/* What a search reads of each run. */
enum output { OUTPUT_OBJECTIVE, OUTPUT_X, OUTPUT_Y, OUTPUTS };

enum aggregate { AGGREGATE_MEDIAN, AGGREGATE_MEAN, AGGREGATES };
static const char *const aggregate_names[AGGREGATES] = {"median", "mean"}, *const goal_names[] = {"minimize",
                                                                                                  "maximize"};

struct output_options {
    const struct reducer *reducer; /* or NULL if it is not used */
    enum aggregate aggregate;      /* of a config's replicates */
    /* Of an axis. An end that the spec leaves out is NaN. */
    uint64_t cells;
    double min, max;
};

struct search_options {
    const struct method *method; /* or NULL if the study is no search */
    const struct plan *plan;     /* with any constraints, or NULL */
    const struct block *space;   /* its samples are max_evaluations, and its seed is the search's */
    uint64_t replicates, batch_size;
    uint64_t lookahead;       /* batches that are asked for beyond the oldest that has not been told */
    uint64_t validation_runs; /* of the best config, once the search is over */
    struct output_options outputs[OUTPUTS];
    bool maximizes, reevaluates;
    double settings[MAX_SETTINGS]; /* in the method's order */
};

#endif
