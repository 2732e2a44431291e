/* Rank 0 looks for pending runs in the file a piece at a time, and only while the pool has room, so that no list of
 * runs is ever held. */
#ifndef MPI_SCAN_H
#define MPI_SCAN_H

#include "io/results/results.h"
#include "mpi/coordinator/coordinator.h"

/* Release some more after the `*scanned` of its shard, and close the pool at the end. */
int scan_for_pending(const struct results *results, uint64_t *scanned, struct coordinator *coordinator,
                     struct error *err);

#endif
