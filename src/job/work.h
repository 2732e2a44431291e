/* What the two halves of a job share: job.c prepares it, and work.c fills the results file. */
#ifndef JOB_WORK_H
#define JOB_WORK_H

#include "io/results/layout.h"
#include "job/job.h"
#include "job/rank_list.h"
#include "job/reuse.h"
#include "job/target.h"

struct job {
    const struct comm *comm;
    const struct job_listener *listener;
    struct job_options options;
    double began, deadline; /* the second is 0 for none */
    bool deadline_is_slurms;
    struct study *study;
    struct layout layout;
    uint64_t runs;        /* of this shard */
    int watched;          /* a reducer, or -1 */
    uint64_t checkpoints; /* runs that have one, after a stop */
    uint64_t checkpoints_written, checkpoint_us;
    struct target target;
    struct reuse reuse;
    const char *runs_folder; /* NULL unless the model is an existing program */
    struct rank_placement share;
    struct workers *workers;
    struct rank_list ranks;
    struct text warnings;
    /* If the study expects no time, and the file has no values to lose, a run with time ends the job. */
    bool may_start_again, saw_time;
};

/* Collective. Open the results file, do its pending runs, summarise them, and close it.
 * Returns 0, EXIT_STOPPED or a failure. Whatever could be saved has been. */
int job_work(struct job *job, struct error *err);

#endif
