/* The order of writes that keeps a results file true whenever the job is killed. Each function is collective, and on
 * failure every rank gets the same code and earlier commits stand. */
#ifndef MPI_COMMIT_H
#define MPI_COMMIT_H

#include "io/results/layout.h"
#include "io/results/results.h"
#include "mpi/comm.h"

/* Open the file on every rank, by a name that is its path or its draft's. Close `*out` whether or not this fails. */
int commit_open(const struct comm *comm, const char *name, const char *path, struct results **out, struct error *err);

/* Before a job's first write, and after its last: the tables have a checksum only between jobs. */
int commit_begin(const struct comm *comm, struct results *results, struct error *err);
int commit_end(const struct comm *comm, struct results *results, struct error *err);

struct commit_listener {
    void (*before_flush)(void *context); /* once this rank has written its rows, and only has to wait */
    void *context;
};

/* Every rank writes its finished runs; once those are durable, rank 0 marks them done. It is left with their stretches,
 * in order. Fails if the file has been written over, or afterwards if it has lost its name. */
int commit_runs(const struct comm *comm, struct results *results, const struct layout *layout,
                const struct outcome_list *finished, struct commit_listener listener, struct text *spans,
                struct error *err);

/* Make what has been written durable. Fails if `rc` says that some rank already has. */
int commit_flush(const struct comm *comm, struct results *results, int rc, struct error *err);

/* Make rank 0's `runs` pending again. */
int commit_reopening(const struct comm *comm, struct results *results, const struct ranges *runs, struct error *err);

/* Once no run is pending: the ranks share out the summary, and then rank 0 marks the summary done. */
int commit_summary(const struct comm *comm, struct results *results, struct error *err);

#endif
