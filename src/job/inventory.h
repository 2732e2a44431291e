/* Where a job would place each of its ranks, and what devices they see. */
#ifndef JOB_INVENTORY_H
#define JOB_INVENTORY_H

#include "mpi/comm.h"
#include "workers/rank_placement.h"

/* What each rank sends to rank 0: one of the first, and one of the second for each device that it sees. */
struct seen_rank {
    char host[128], granted[256], cpus[256];
    int cores, workers, device_count, padding;
};

struct seen_device {
    struct device_info info;
    int users;
    bool is_near;
    char check[400]; /* "ok", why it is refused, or empty if this rank did not try it */
};

static inline const struct seen_device *devices_of(const struct seen_rank *rank)
{
    return (const struct seen_device *)(rank + 1);
}

static inline const struct seen_rank *next_rank(const struct seen_rank *rank)
{
    return (const struct seen_rank *)(devices_of(rank) + rank->device_count);
}

/* Collective. Place the ranks and check their devices. Rank 0 gets every rank's part in turn, and their warnings. */
int inventory_take(const struct comm *comm, const struct workers_options *options, struct text *ranks,
                   struct text *warnings, struct error *err);

#endif
