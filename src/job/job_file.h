/* Getting a job its results file, and the folder of a command's runs: new, resumed, enlarged or with reused runs. */
#ifndef JOB_JOB_FILE_H
#define JOB_JOB_FILE_H

#include "job/work.h"

/* Rank 0's, once the layout is built. Locks the file, checks it and those to reuse, and changes none. Sets `saw_time`
 * if those show that the study needs series. */
int job_claim_file(struct job *job, struct error *err);

/* Collective. Make the file, unless the job carries on in it as it is. */
int job_prepare_file(struct job *job, struct error *err);

#endif
