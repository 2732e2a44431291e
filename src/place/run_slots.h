/* Cutting a node into slots for runs that each need cores and GPUs of their own. Every rank works out the same slots.
 *
 * The ranks pool the cores that they were granted, so a run may be wider than any one rank's binding, and a rank may
 * be left with no slot. No core and no GPU is in two slots. */
#ifndef PLACE_RUN_SLOTS_H
#define PLACE_RUN_SLOTS_H

#include "place/device_assignment.h"
#include "place/placement.h"

struct run_needs {
    int cores, gpus;        /* `cores` is 0 for runs that ask for nothing, and so have no slots */
    bool takes_spare_cores; /* as an equal share */
};

/* From each rank of a node. */
struct slot_offer {
    struct cpu_limits limits;
    char allowed[sizeof(struct cpu_limits){0}.cpus]; /* the CPUs that its cgroup would let it use */
    struct visible_devices gpus;
    int most_runs; /* or 0 for any number */
};

/* Fills in the CPUs. */
void run_slots_offer(const struct placement *placement, struct slot_offer *offer);

struct run_slots {
    int count, node_count;     /* this rank's, and all of them */
    int node_cores, node_gpus; /* that there were to share out */
    uint64_t *gpus;            /* for each of this rank's, a bit for each GPU that it offered. To be freed */
};

/* In place of placement_share() and placement_divide(): each slot of rank `index` becomes a worker. */
struct run_slots run_slots_find(struct placement *placement, struct run_needs needs, const struct slot_offer *offers,
                                int count, int index);

#endif
