/* A run that was given to a device, and is done from its start by a thread of the pool: because it has outgrown its
 * slot, or because it has snapshots. */
#ifndef GPU_HOST_RUN_H
#define GPU_HOST_RUN_H

#include "gpu/pool.h"
#include "run/outcome.h"

struct host_run {
    struct pool_job job;
    const struct study *study;
    uint64_t run;
    double timeout_s; /* or 0 */
    /* Once it is done. It is NULL for want of memory. */
    struct outcome *outcome;
};

/* The job's work. It is cut short at the timeout, or once the job is withdrawn. */
void host_run_make(struct pool_job *job, struct pool_world *unused);

#endif
