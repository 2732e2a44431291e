/* Sharing the pool out at one beat, and timing the next. */
#ifndef COORDINATOR_LEASES_H
#define COORDINATOR_LEASES_H

#include "mpi/coordinator/messages.h"

/* One rank's side of the bargain. */
struct claim {
    uint64_t allowed;    /* the most that its count leaves room for; set by the caller */
    uint64_t now, later; /* runs for its idle slots, and for its prefetch */
};

struct round {
    int ranks;
    const struct report *reports;
    struct claim *claims;
    struct reply *replies; /* zeroed */
    bool tops_up;          /* every prefetch, as a commit is about to hold up the beats */
};

/* Idle slots come first. Prefetches shrink toward the end, and are recalled when a slot is left idle. */
void leases_grant(struct ranges *pool, const struct round *round);

/* After granting: quick if ranks are about to run dry and could be given more, and slow if none is. */
void leases_set_pauses(const struct ranges *pool, const struct round *round);

#endif
