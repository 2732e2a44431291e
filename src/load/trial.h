/* One pass of a graph's jobs through an executor, and what it measured. */
#ifndef LOAD_TRIAL_H
#define LOAD_TRIAL_H

#include "executor/executor.h"
#include "load/graph.h"

struct trial_options {
    double job_s;        /* nominal, for each unit of weight */
    double rounds_per_s; /* from jobs_calibrate() */
    uint32_t chunk;      /* nodes planned at a time */
    bool times_jobs;     /* which costs each job two readings of the clock */
    /* On a timetable no job starts before its level is due. Each chunk is planned from `pre_roll_s` before its first
     * level. Flat out, planning and jobs go as fast as they can. */
    bool has_timetable;
    double spacing_s, pre_roll_s;
};

struct lateness {
    double mean_s, median_s, p99_s, worst_s;
};

struct trial_report {
    uint64_t hash;
    double wall_s; /* from when the first level is due until the last job ends */
    double nominal_s;
    struct executor_counts counts;
    /* If jobs were timed: their real time in all, and on a timetable how late they started and how many were planned
     * after they were due. */
    double real_s;
    struct lateness lateness;
    uint32_t planned_late;
};

/* The calling thread keeps the timetable. The executor must have no other tasks. If jobs were lost, this fails with
 * their names, and the executor is fit only to be destroyed. */
int trial_run(struct executor *executor, const struct graph *graph, const struct trial_options *options,
              struct trial_report *report, struct error *err);

#endif
