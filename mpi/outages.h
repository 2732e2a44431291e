/* The main loop's part in telling failed runs from an outage; cpu/outage.h has the idea. A zeroed struct does nothing.
 */
#ifndef MPI_OUTAGES_H
#define MPI_OUTAGES_H

#include "cpu/outage.h"
#include "io/results/results.h"
#include "mpi/comm.h"
#include "mpi/coordinator/messages.h"

struct outages {
    struct outage_watch *watch; /* NULL on every rank, or on none */
    int dry_beats;              /* in a row */
    bool is_any_running;
};

/* Rank 0's: tell the watch of a run that an earlier job saw succeed. */
int outages_recall(struct outages *outages, const struct study *study, struct results *results, struct error *err);

void outages_add_to_report(const struct outages *outages, struct report *report);

/* Collective. */
void outages_follow_beat(struct outages *outages, const struct comm *comm, const struct report *report,
                         const struct reply *reply);

/* Collective. If an outage has stopped the job, one rank says so. */
void outages_explain(const struct outages *outages, const struct comm *comm, void (*warn)(const char *line));

#endif
