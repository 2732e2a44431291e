/* What a device cannot make of a run's start: its inputs, and its network. */
#ifndef GPU_HOST_START_H
#define GPU_HOST_START_H

#include "gpu/device_study_kernels.h"
#include "gpu/pool.h"

struct host_start {
    struct pool_job job;
    const struct device_study *device_study;
    uint64_t config, seed;
    uint32_t *planes;
    double timeout_s; /* or 0 */
    /* Once it is done. */
    enum start start;
    bool has_timed_out;
    struct upload upload;
    struct note note;
    double seconds;
};

/* The job's work. A rule that hangs is cut short at the timeout, or once the job is withdrawn. */
void host_start_make(struct pool_job *job, struct pool_world *own);

#endif
