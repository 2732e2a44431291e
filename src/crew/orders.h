/* What a rank was told to work with. */
#ifndef CREW_ORDERS_H
#define CREW_ORDERS_H

#include "run/study.h"

enum crew_backend { CREW_AUTO, CREW_CPU, CREW_OPENCL, CREW_BOTH };

struct crew_orders {
    enum crew_backend backend;
    enum isa isa;
    const char *device; /* an index or part of a name, or NULL for this rank's share of the devices */
    int threads;        /* 0 for one per core */
    int pack;           /* runs on a track, or 0 for as many as fill the device */
    bool no_pin;
    bool isolates_devices; /* each in a subprocess, as a run may crash its driver */
    double slowdown;       /* if above 1, CPU work takes this many times as long */
    struct limits limits;
};

/* Under `auto`, a device that cannot be used is only left out. */
static inline bool crew_needs_devices(const struct crew_orders *orders)
{
    return orders->backend == CREW_OPENCL || orders->backend == CREW_BOTH || orders->device;
}

#endif
