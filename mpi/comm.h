/* All the ranks of a job, and the collectives that they meet in. Main thread only.
 * Every function here is collective. Waiting polls and sleeps, since a blocking call burns a core that
 * a worker needs. */
#ifndef MPI_COMM_H
#define MPI_COMM_H

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

struct comm {
    int rank, size;
};

/* End the communicator whether or not starting fails. */
int comm_start(struct comm *comm, struct error *err);
void comm_end(void);

/* Give every rank the code and error of the lowest rank that failed, or 0. */
int comm_agree(const struct comm *comm, int rc, struct error *err);

/* From rank 0. */
void comm_broadcast(void *bytes, int size);
void comm_broadcast_text(const struct comm *comm, struct text *text);
void comm_scatter(const void *all, void *mine, int size_each);

/* To rank 0, in order of rank. One rank's text is under 2 GiB. */
void comm_gather(const void *mine, void *all, int size_each);
void comm_gather_text(const struct comm *comm, const struct text *mine, struct text *all);

/* Over all ranks, and over those below this one. */
uint64_t comm_sum(uint64_t mine);
uint64_t comm_sum_before(const struct comm *comm, uint64_t mine);

/* To every rank of a node, from all `*count` of them, of which this is number `*index`. The caller frees the result. */
void *comm_gather_on_node(const void *mine, int size_each, int *index, int *count);

#endif
