/* Splitting CPUs between ranks that were granted overlapping sets of them. */
#ifndef PLACE_CPU_SPLIT_H
#define PLACE_CPU_SPLIT_H

#include "place/placement.h"

#include <hwloc.h>

/* Ranks with the same set are a group. No CPU goes to two groups, unless one would otherwise have none. */
struct cpu_split {
    hwloc_cpuset_t cpus; /* the caller frees it */
    int index, count;    /* of the rank within its group */
};

struct cpu_split cpu_split_find(hwloc_topology_t topology, const struct cpu_limits *all_limits, int count, int index);

#endif
