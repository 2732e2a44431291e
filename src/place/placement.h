/* Which cores a rank uses, and which of them each worker is pinned to. It never leaves what the launcher granted. */
#ifndef PLACE_PLACEMENT_H
#define PLACE_PLACEMENT_H

#include "base/cgroup.h"
#include "base/error.h"
#include "base/pci.h"
#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>

struct placement;

/* Call order: create, share, divide, then pin from any thread. */
int placement_create(struct placement **out, struct error *err);
void placement_destroy(struct placement *placement);

/* Before sharing: take all the CPUs that this process's parent, the launcher, has. */
void placement_undo_binding(struct placement *placement);

/* The CPUs that the launcher and the cgroup allow a rank, as a list such as "0-3,8", and how much time on them. */
struct cpu_limits {
    char cpus[8192];
    struct cpu_quotas quotas;
};

void placement_get_limits(const struct placement *placement, struct cpu_limits *limits);

/* Keep only what falls to rank `index`, given the limits of all `count` ranks on the node. */
void placement_share(struct placement *placement, const struct cpu_limits *all_limits, int count, int index);

/* Of a node: the cores that some rank was granted, that the cgroup allows, and that there are. */
struct node_cores {
    int granted, allowed, all;
    int cpus_each;
};

struct node_cores placement_node_cores(const struct placement *placement, const struct cpu_limits *all_limits,
                                       int count);

/* Whether a device hangs off a socket or NUMA node that has some of the share. One of unknown place is near to all. */
bool placement_is_near(struct placement *placement, struct pci_address device);

/* Pin the calling thread to the part of the share that is near a device, or to all of it if none is.
 * placement_is_near() must have been asked of that device. */
void placement_pin_near(const struct placement *placement, struct pci_address device);

/* Whole cores, however many hardware threads each has. At least 1. */
int placement_cores(const struct placement *placement);

/* One for each core, or as many as the rank's part of a quota of CPU time keeps busy. At least 1. */
int placement_workers(const struct placement *placement);

/* Spread `workers` over the share. With a core each or fewer, no two have a core in common. */
void placement_divide(struct placement *placement, int workers);

/* In place of a worker, the whole share. */
enum { PLACEMENT_SHARE = -1 };

/* The CPUs of a worker, as a list such as "0-3,8". */
void placement_describe(const struct placement *placement, int worker, char *text, int size);

/* Add hwloc's XML for a machine that has only a worker's CPUs. Returns false if hwloc cannot make it. */
bool placement_write_topology(const struct placement *placement, int worker, struct text *xml);

/* Pin the calling thread. Returns false where the system forbids it. */
bool placement_pin(const struct placement *placement, int worker);

/* Keep the main thread to the share, which shows whether pinning is allowed at all. If not, this adds a warning. */
bool placement_pin_main(const struct placement *placement, struct text *warnings);

/* placement_pin() in the form that an executor calls as each worker starts. */
void placement_pin_worker(void *placement, int worker);

#endif
