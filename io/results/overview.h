/* What `drove show` tells of a file, gathered in one streaming pass. It lasts as long as the results are open. */
#ifndef IO_RESULTS_OVERVIEW_H
#define IO_RESULTS_OVERVIEW_H

#include "io/results/adaptive.h"
#include "io/results/answer.h"
#include "io/results/notes.h"
#include "measure/quantiles.h"
#include "measure/summary.h"

/* What one rank number did, over all the jobs that wrote to the file. */
struct rank_use {
    uint64_t runs, device_runs;
    double busy_s;
    /* From the ledger. */
    uint64_t mass;
    double wall_s, idle_s;
};

/* Over all the jobs, on rank 0's clock. */
struct commit_cost {
    uint64_t commits, dropped; /* windows in the ledger, and those that it had no room for */
    double wall_s, commit_s;
};

struct job_record {
    const char *facts[JOB_FACTS];
};

struct summarised {
    const char *name;          /* STAT:KIND */
    const struct array *array; /* which may be an element of a vector */
    struct array *parts[SUMMARY_PARTS];
    struct array *quantiles[QUANTILES]; /* NULL in a file of the first release */
    struct array *reached;              /* of a first-passage time, but not in such a file */
};

struct overview {
    uint64_t statuses[STATUSES];
    bool has_summary, is_finished;
    struct notes notes;
    struct answer answer;
    struct adaptive_account adaptive;
    struct rank_use *ranks;
    struct commit_cost cost;
    struct job_record *jobs;
    uint64_t job_total;    /* more than job_count once the rows have run out */
    struct array **varied; /* the parameters and action ticks that differ between configs */
    struct summarised *reducers;
    int rank_count, job_count, varied_count, reducer_count;
};

int results_overview(struct results *results, struct overview *overview, struct error *err);

#endif
