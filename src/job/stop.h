/* The signals that ask a job to save and stop: SIGINT, SIGTERM, SIGUSR1 and SIGUSR2.
 * They are blocked and looked for, never handled, because OpenCL drivers replace handlers with their own. */
#ifndef JOB_STOP_H
#define JOB_STOP_H

#include <stdbool.h>

/* Call before any thread starts, MPI's included, so that every thread inherits the mask. */
void stop_listen(void);

bool stop_is_asked(void);

#endif
