/* The main thread's loop on every rank: beat, stock the depot, commit, until the runs are done or the job is stopped.
 */
#ifndef MPI_JOB_H
#define MPI_JOB_H

#include "crew/crew.h"
#include "io/results/layout.h"
#include "io/results/results.h"
#include "mpi/cohort.h"

struct job {
    const struct cohort *cohort;
    const struct layout *layout;
    struct results *results; /* opened shared */
    struct crew *crew;       /* prepared, and not yet started */
    double save_every_s;
    double deadline; /* on clock_seconds(), or 0 */
    bool (*stop_is_asked)(void);
    /* Called on rank 0 after each beat, with this job's counts so far. */
    void (*watch)(void *watcher, uint64_t done, uint64_t not_ok);
    void *watcher;
};

/* Run what is pending, and write the summary if that completes the study. Collective.
 * Returns 0, EXIT_STOPPED or a failure, the same on every rank. Whatever could be saved has been. */
int job_run(const struct job *job, struct error *err);

#endif
