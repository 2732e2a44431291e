/* The main thread's loop on every rank: beat, fill the run queue, commit, until the runs are done or the job is
 * stopped.
 */
#ifndef MPI_MAIN_LOOP_H
#define MPI_MAIN_LOOP_H

#include "io/results/late_fill.h"
#include "io/results/layout.h"
#include "io/results/results.h"
#include "mpi/comm.h"
#include "mpi/coordinator/coordinator.h"
#include "workers/workers.h"

struct main_loop_options {
    const struct comm *comm;
    const struct layout *layout;
    struct results *results; /* from commit_open() */
    struct late_fill *fill;  /* which may still be under way afterwards */
    struct workers *workers; /* prepared, and not yet started */
    const char *runs_folder; /* of an existing program, or NULL */
    enum policy policy;      /* rank 0's counts */
    int watched_reducer;     /* or -1; the same on every rank */
    bool file_is_new;        /* on rank 0 */
    /* If set, a run that gets past tick 0 sets it and stops the job, and is not saved. The same on every rank. */
    bool *saw_time;
    double save_every_s;
    double deadline;     /* on clock_seconds(), or 0 */
    double most_early_s; /* that the job may stop before then, to have time for its checkpoints */
    bool (*stop_is_asked)(void);
    void (*warn)(const char *line); /* from any thread of any rank */
    /* Called on rank 0 after each beat and each commit. */
    void (*on_progress)(void *listener, const struct job_progress *latest);
    void *listener;
};

/* Run what is pending. Collective.
 * Returns 0, EXIT_STOPPED or a failure, the same on every rank. Whatever could be saved has been. */
int main_loop_run(const struct main_loop_options *options, struct error *err);

#endif
