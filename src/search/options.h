/* What a spec asks of a search. With the outcomes that it is told, this fixes its whole course. */
#ifndef SEARCH_OPTIONS_H
#define SEARCH_OPTIONS_H

#include "measure/reducer.h"
#include "plan/design.h"
#include "reduce/condition.h"

/* Rank 0 remembers every candidate. */
enum { MAX_EVALUATIONS = 10000000, MAX_SEARCH_RUNS = 100000000, MAX_LOOKAHEAD = 1000, MAX_SETTINGS = 16 };

/* Each config is compared with the whole of a Pareto front, which may hold a large share of them. */
enum { MAX_OBJECTIVES = 8, MAX_REQUIREMENTS = 16, MAX_FRONT_EVALUATIONS = 200000 };

/* What a search reads of each run. Its criteria are its `objectives`, if it has several, and then its requirements. */
enum output {
    OUTPUT_OBJECTIVE,
    OUTPUT_X,
    OUTPUT_Y,
    OUTPUT_CRITERIA,
    OUTPUTS = OUTPUT_CRITERIA + MAX_OBJECTIVES + MAX_REQUIREMENTS
};

enum aggregate { AGGREGATE_MEDIAN, AGGREGATE_MEAN, AGGREGATES };
static const char *const aggregate_names[AGGREGATES] = {"median", "mean"}, *const goal_names[] = {"minimize",
                                                                                                  "maximize"};

struct output_options {
    const struct reducer *reducer; /* or NULL if it is not used */
    enum aggregate aggregate;      /* of a config's replicates */
    /* Of an axis. An end that the spec leaves out is NaN. */
    uint64_t cells;
    double min, max;
    /* Of a criterion. A requirement maximises if it is a lower bound. */
    bool maximizes;
    struct condition condition;
};

struct search_options {
    const struct method *method; /* or NULL if the study is no search */
    const struct plan *plan;     /* with any constraints, or NULL */
    const struct block *space;   /* its samples are max_evaluations, and its seed is the search's */
    uint64_t replicates, batch_size;
    uint64_t lookahead;       /* batches that are asked for beyond the oldest that has not been told */
    uint64_t validation_runs; /* of the best config, once the search is over */
    struct output_options outputs[OUTPUTS];
    int objective_count, requirement_count; /* the first is 0 unless there are several */
    bool maximizes, reevaluates;
    double settings[MAX_SETTINGS]; /* in the method's order */
};

static inline const struct output_options *search_criterion(const struct search_options *options, int at)
{
    return &options->outputs[OUTPUT_CRITERIA + at];
}

static inline const struct output_options *search_requirement(const struct search_options *options, int at)
{
    return search_criterion(options, options->objective_count + at);
}

#endif
