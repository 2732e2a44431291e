/* The limits that Linux's control groups, of either version, put on this process. */
#ifndef BASE_CGROUP_H
#define BASE_CGROUP_H

#include <stdint.h>

/* The least of its group's and those above it, in bytes. UINT64_MAX if there is none. */
uint64_t cgroup_memory_limit(void);

enum { MAX_CPU_QUOTAS = 16 };

/* Its group's quota of CPU time and those above it. All the processes under a group draw on that group's. */
struct cpu_quotas {
    int count;
    struct {
        uint64_t group; /* the same for every process of the node, whatever its namespace */
        double cpus;
    } items[MAX_CPU_QUOTAS];
};

struct cpu_quotas cgroup_cpu_quotas(void);

#endif
