/* Each rank's count for the window. The slowest rank anchors it, and the others get more in proportion to their speed.
 * The anchor grows until commits are cheap, and shrinks when too much goes unsaved. */
#ifndef COORDINATOR_CADENCE_H
#define COORDINATOR_CADENCE_H

#include "mpi/coordinator/ledger.h"
#include "mpi/coordinator/policy.h"

enum { CADENCE_READINGS = 5, CADENCE_MAX_RATIO = 64 };

enum feed { FEED_COMPUTE, FEED_DELIVERED, FEEDS };

struct readings {
    double paces[CADENCE_READINGS];
    uint64_t made;
};

struct cadence_rank {
    uint64_t slots, room; /* as it last reported them */
    struct readings readings[FEEDS];
    double ratio; /* of its count to the anchor */
};

struct cadence {
    enum policy policy;
    int ranks;
    double longest_window_s;
    uint64_t *counts;
    struct cadence_rank *each;
    double anchor;
    int anchor_rank; /* -1 until one has been measured */
    enum feed feed;
};

/* How a window went. */
struct window {
    uint64_t mass;
    double wall_s, commit_s;
    bool was_forced; /* from outside the gate, as its unsaved runs grew too old or too many */
};

void cadence_init(struct cadence *cadence, enum policy policy, int ranks, double longest_window_s);
void cadence_free(struct cadence *cadence);

/* Once every rank's slots and room are in: set the first counts, which fill each rank once. */
void cadence_begin(struct cadence *cadence);

/* Read the ledger of a window that has closed, and set the next counts. A live rank's is always at least its slots,
 * and a retired rank's is 0. */
void cadence_turn(struct cadence *cadence, const struct ledger *ledger, struct window window);

#endif
