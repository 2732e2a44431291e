/* What the files that implement placement.h share. */
#ifndef PLACE_PLACEMENT_PRIVATE_H
#define PLACE_PLACEMENT_PRIVATE_H

#include "place/placement.h"

#include <hwloc.h>

struct placement {
    hwloc_topology_t topology;
    hwloc_topology_t with_buses; /* slow to read, so only once a device needs it */
    hwloc_cpuset_t share;
    hwloc_cpuset_t *workers;
    int worker_count;
    struct cpu_quotas quotas;
    double quota_workers; /* infinite if there is no quota */
};

#endif
