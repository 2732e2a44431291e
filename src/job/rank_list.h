/* Who is working on a job, for its opening lines and its record in the results file. */
#ifndef JOB_RANK_LIST_H
#define JOB_RANK_LIST_H

#include "mpi/comm.h"
#include "workers/workers.h"

/* Starts zeroed, and is filled on rank 0 alone. Neighbouring ranks that are alike share an entry. */
struct rank_list {
    struct text descriptions; /* such as "ranks 0-3: cpu: 8 pinned threads, avx2", a line each */
    struct text hosts;        /* such as "n1 (4), n2 (4)" */
};

/* Collective. */
void rank_list_gather(struct rank_list *ranks, const struct comm *comm, const struct workers *workers);
void rank_list_free(struct rank_list *ranks);

#endif
