/* What a rank was told to work with. */
#ifndef WORKERS_OPTIONS_H
#define WORKERS_OPTIONS_H

#include "place/run_slots.h"
#include "run/study.h"

enum workers_backend { WORKERS_AUTO, WORKERS_CPU, WORKERS_OPENCL, WORKERS_BOTH };

struct workers_options {
    enum workers_backend backend;
    enum isa isa;
    const char *device; /* an index or part of a name, or NULL for this rank's share of the devices */
    int threads;        /* 0 for one per core */
    int pack;           /* runs on a track, or 0 for as many as fill the device */
    bool no_pin;
    bool isolates_devices; /* each in a subprocess, as a run may crash its driver */
    double slowdown;       /* if above 1, CPU work takes this many times as long */
    struct limits limits;
    /* No options, but what the study and the launcher say. */
    struct run_needs needs;
    bool is_bound_by_default;
};

/* Under `auto`, a device that cannot be used is only left out. */
static inline bool workers_needs_devices(const struct workers_options *options)
{
    return options->backend == WORKERS_OPENCL || options->backend == WORKERS_BOTH || options->device;
}

#endif
