/* A job's dealings with its folder of checkpoints. */
#ifndef JOB_CHECKPOINTS_H
#define JOB_CHECKPOINTS_H

#include "io/results/results.h"
#include "job/work.h"

/* Collective. Once the results file is open: give the study its folder, clear that of all but the checkpoints of
 * pending runs, and tell every rank which those are. A new file starts with none. */
int job_open_checkpoints(struct job *job, struct results *results, struct error *err);

/* Collective. Once no run is in progress. If none is left to do, the folder is removed. After a stop it is cleared of
 * all but the checkpoints of pending runs, and rank 0 counts those. `ending` is how the work has gone. */
void job_close_checkpoints(struct job *job, struct results *results, int ending);

/* Rank 0's, for a file that is finished already: remove what a kill has left. */
void job_remove_checkpoints(const struct job *job);

#endif
