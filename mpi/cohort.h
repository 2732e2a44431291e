/* All the ranks of a job, and the collectives that they meet in. Main thread only.
 * Every function here is collective. Waiting polls and sleeps, since a blocking call burns a core that
 * a worker needs. */
#ifndef MPI_COHORT_H
#define MPI_COHORT_H

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

struct cohort {
    int rank, size;
};

/* End the cohort whether or not starting fails. */
int cohort_start(struct cohort *cohort, struct error *err);
void cohort_end(void);

/* Give every rank the code and error of the lowest rank that failed, or 0. */
int cohort_agree(const struct cohort *cohort, int rc, struct error *err);

/* From rank 0. */
void cohort_broadcast(void *bytes, int size);
void cohort_broadcast_text(const struct cohort *cohort, struct text *text);
void cohort_scatter(const void *all, void *mine, int size_each);

/* To rank 0, in order of rank. One rank's text is under 2 GiB. */
void cohort_gather(const void *mine, void *all, int size_each);
void cohort_gather_text(const struct cohort *cohort, const struct text *mine, struct text *all);

/* Over all ranks, and over those below this one. */
uint64_t cohort_sum(uint64_t mine);
uint64_t cohort_sum_before(const struct cohort *cohort, uint64_t mine);

/* To every rank of a node, from all `*count` of them, of which this is number `*index`. The caller frees the result. */
void *cohort_gather_on_node(const void *mine, int size_each, int *index, int *count);

#endif
