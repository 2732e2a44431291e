/* How a job is to run a study. None of this changes a result, and each rank has its own. */
#ifndef JOB_OPTIONS_H
#define JOB_OPTIONS_H

#include "io/results/side_file.h"
#include "mpi/coordinator/policy.h"
#include "plan/shard.h"
#include "workers/options.h"

struct job_options {
    const char *out;           /* or NULL, where no job will run */
    const char *command_line;  /* for the results file to record */
    const char *const *reused; /* the files of --reuse */
    int reused_count;
    struct side_file trace;
    const char *watch; /* a reducer or a stat, or NULL */
    struct place watch_place;
    enum policy policy;
    struct shard shard;
    bool resume, retry_failed, overwrite;
    bool has_time; /* no option, but what a command's first runs have shown */
    double save_every_s, time_limit_s;
    struct workers_options workers;
    bool concurrent_given; /* so that --concurrent auto can overrule a spec's number */
};

/* Take from the spec what the options left unsaid, and refuse those that the study cannot have. */
int job_options_fit(struct job_options *options, const struct study *study, struct error *err);

/* The index of the reducer that is watched, or -1 if none is. A stat alone means its final value. */
int job_options_find_watched(const struct job_options *options, const struct measure *measure, int *reducer,
                             struct error *err);

#endif
