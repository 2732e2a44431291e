/* Placing the ranks of a job, and saying where the launcher has left that poor. */
#ifndef JOB_PLACE_RANKS_H
#define JOB_PLACE_RANKS_H

#include "mpi/comm.h"
#include "workers/rank_placement.h"

/* Collective. Free the rank's placement whether or not this fails. */
int place_ranks(const struct comm *comm, const struct workers_options *options, enum survey survey,
                struct rank_placement *share, struct text *warnings, struct error *err);

#endif
