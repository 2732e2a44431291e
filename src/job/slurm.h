/* How long a job may go on under Slurm, whose own warning signals can be late, missing or not passed on. */
#ifndef JOB_SLURM_H
#define JOB_SLURM_H

#include "base/text.h"

/* Seconds from now until the job should stop, to have saved before its limit; 0 outside Slurm or if it has no limit.
 * May start squeue. If the limit cannot be learnt, a line is added to `warnings`. */
double slurm_time_to_stop_s(struct text *warnings);

#endif
