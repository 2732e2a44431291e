/* What each rank has done in the present window. It is advice: it decides when commits come and how counts are shared,
 * and a wrong one can only cost time. Every function ignores a rank that is out of range, or reads it as cold. */
#ifndef COORDINATOR_LEDGER_H
#define COORDINATOR_LEDGER_H

#include "mpi/coordinator/messages.h"

struct timed_work {
    double seconds, weight;
};

struct ledger_timing {
    struct timed_work compute;
    /* Delivered time is compute time plus waiting for work. The window's first record also pays for getting going,
     * so it is kept apart from the rest, which give the marginal rate. */
    struct timed_work first, marginal;
    struct mean watched;
};

struct ledger {
    int ranks;
    uint64_t *steps;
    struct ledger_timing *timings;
};

void ledger_init(struct ledger *ledger, int ranks);
void ledger_free(struct ledger *ledger);

/* Steps with times that are negative or not finite are counted, but not timed. */
void ledger_record(struct ledger *ledger, int rank, struct steps steps);
void ledger_watch(struct ledger *ledger, int rank, struct mean watched);
/* Take time that was not the rank's own out of its compute and delivered time, though never below zero. */
void ledger_exclude(struct ledger *ledger, int rank, double seconds);

uint64_t ledger_steps(const struct ledger *ledger, int rank);
struct ledger_timing ledger_timing(const struct ledger *ledger, int rank);

/* Seconds for each unit of weight. Infinite with no reading, so that a cold rank sorts after every measured one. */
double ledger_compute_pace(const struct ledger *ledger, int rank);
double ledger_delivered_pace(const struct ledger *ledger, int rank);

/* How much longer the first record took than the marginal rate explains. 0 if there is no such rate. */
double ledger_fill_s(const struct ledger *ledger, int rank);

/* Each leaves the other's part alone. The watched mean goes with the timing. */
void ledger_reset_steps(struct ledger *ledger);
void ledger_reset_timing(struct ledger *ledger);

#endif
