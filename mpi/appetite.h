/* How many runs a rank asks for. It aims to hold a tenth of a second of work, which outlasts a beat and a commit, and
 * its buffer of finished runs is bounded, so that memory does not grow with the study. No MPI and no clock. */
#ifndef MPI_APPETITE_H
#define MPI_APPETITE_H

#include "mpi/coordinator.h"
#include "run/depot.h"

struct appetite {
    uint64_t slots, most_unsaved;
    double run_seconds; /* the recent mean; 0 until a run has finished */
    uint64_t done;
    double done_seconds;
};

struct appetite appetite_for(int slots, size_t outcome_bytes);

/* A report of the depot's state, with nothing returned. */
struct report appetite_report(struct appetite *appetite, const struct depot_state *state);

#endif
