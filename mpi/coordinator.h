/* Rank 0's decisions: who gets which runs, when to commit, and when the job is over.
 * A pure state machine, with no MPI and no clock. Each beat takes a report from every rank and gives each a reply. */
#ifndef MPI_COORDINATOR_H
#define MPI_COORDINATOR_H

#include "base/ranges.h"

#include <stdbool.h>

enum { RANGES_PER_BEAT = 8 };

struct report {
    uint64_t idle;   /* slots with nothing to do */
    uint64_t wanted; /* runs that it would like, those for idle slots included */
    uint64_t ready, running, unsaved;
    uint64_t done, not_ok; /* since the job began */
    struct range returned[RANGES_PER_BEAT];
    bool wants_commit, wants_stop;
};

enum verdict { VERDICT_CARRY_ON, VERDICT_FINISHED, VERDICT_STOPPED };

struct reply {
    struct range leases[RANGES_PER_BEAT];
    uint64_t give_back; /* unstarted runs to return in the next report */
    uint32_t pause_us;  /* until the next beat, unless the rank runs dry first */
    enum verdict verdict;
    bool commit; /* the end of the job always has a commit, and this does not announce it */
};

/* A zeroed one has an empty pool that is still open. */
struct coordinator {
    struct ranges pool;
    bool pool_closed;
    uint32_t pause_us;
    uint64_t done, not_ok; /* in all, as of the latest beat */
};

/* Runs may be released at any time until the pool is closed. Only a closed, empty pool can finish the job. */
void coordinator_release(struct coordinator *coordinator, struct range runs);
void coordinator_close_pool(struct coordinator *coordinator);

void coordinator_beat(struct coordinator *coordinator, const struct report *reports, struct reply *replies, int ranks);

void coordinator_free(struct coordinator *coordinator);

#endif
