/* One job from start to finish: load the study, claim the results file, place the ranks, do the runs that are pending,
 * and summarise. It prints nothing, and tells a listener instead. */
#ifndef JOB_JOB_H
#define JOB_JOB_H

#include "io/spec/spec.h"
#include "job/options.h"
#include "mpi/comm.h"
#include "mpi/coordinator/coordinator.h"

/* Once the workers are ready, and before the file is made. */
struct job_start {
    const struct study *study;
    const char *workers;         /* such as "ranks 0-3, each: cpu: 8 pinned threads, avx2", a line each */
    const char *watched;         /* the name of the watched reducer, or NULL */
    const struct text *warnings; /* of all ranks */
    uint64_t runs, pending;      /* of this shard */
    bool resumes;
    double slurm_stop_at; /* on clock_seconds(), if Slurm's limit is what will stop the job; or 0 */
};

/* The counts come from the file, so they say what was really saved. */
struct job_end {
    enum {
        JOB_FINISHED,
        JOB_ALREADY_FINISHED,
        JOB_STOPPED,
        JOB_STOPPED_CREATING, /* for these two there are no counts */
        JOB_STOPPED_ENLARGING
    } how;
    uint64_t runs, done, not_ok; /* of those that are needed */
    uint64_t done_now, not_needed;
    uint64_t checkpoints; /* pending runs that have one */
    /* Of this job, over all ranks. */
    uint64_t checkpoints_written;
    double checkpoint_s;
    double seconds;
};

/* All but `warn_of_rank` are called on rank 0's main thread. */
struct job_listener {
    void *context;
    void (*start)(void *context, const struct job_start *start);
    /* For each file of --reuse, once the results file has been made. */
    void (*reuse)(void *context, const char *path, uint64_t runs);
    /* A job makes one pass over the runs that have never been tried, and one over any that it tries again. */
    void (*begin_pass)(void *context, uint64_t done_before, uint64_t not_ok_before);
    void (*advance)(void *context, const struct job_progress *latest);
    void (*end_pass)(void *context);
    /* A program that was expected to print no ticks has printed some, so the job starts again with series. */
    void (*start_again)(void *context);
    /* Not called if the job fails. */
    void (*end)(void *context, const struct job_end *end);
    void (*warn)(const struct text *lines);
    void (*warn_of_rank)(const char *line); /* from any thread of any rank */
};

/* Collective. Only rank 0's source is used. Returns the job's exit code, which is the same on every rank. */
int job_run(const struct comm *comm, const struct spec_source *source, const struct job_options *options,
            const struct job_listener *listener, struct error *err);

#endif
