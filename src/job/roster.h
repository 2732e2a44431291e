/* Who is working on a job, for its opening lines and its record in the results file. */
#ifndef JOB_ROSTER_H
#define JOB_ROSTER_H

#include "mpi/comm.h"
#include "workers/workers.h"

/* Starts zeroed, and is filled on rank 0 alone. Neighbouring ranks that are alike share an entry. */
struct roster {
    struct text descriptions; /* such as "ranks 0-3: cpu: 8 pinned threads, avx2", a line each */
    struct text hosts;        /* such as "n1 (4), n2 (4)" */
};

/* Collective. */
void roster_gather(struct roster *roster, const struct comm *comm, const struct workers *workers);
void roster_free(struct roster *roster);

#endif
