/* A pool of workers that run tasks and steal them from each other. docs/internals/executor.md has the design. */
#ifndef EXECUTOR_EXECUTOR_H
#define EXECUTOR_EXECUTOR_H

#include "executor/task.h"

struct executor_options {
    int workers;
    /* Each may be NULL. The first is called on each worker before it runs anything, and is where to pin it. The second
     * is called on a worker, once, when a task fails. */
    void (*on_start)(void *context, int worker);
    void (*on_failure)(void *context, const struct error *err);
    void *context;
};

struct executor_counts {
    uint64_t resumptions, buckets, steals, stolen, overflows, parks;
};

/* Returns with every worker parked. Destroy `*out` whether or not this fails. */
int executor_create(const struct executor_options *options, struct executor **out, struct error *err);

/* Stop each worker after the resumption that it is in, then release every unfinished task as abandoned. A release may
 * wake and cancel, but not spawn. No other outside thread may still be using the executor. */
void executor_destroy(struct executor *executor);

/* For a thread outside the pool, which vouches that no more work will come from outside. Both sleep until the pool has
 * nothing left to run, and the second returns as soon as its task has ended. They fail with a failed task's error,
 * or with the names of the tasks that can never finish. Those stay as they are, so a later wake still runs them.
 * After a task has failed, others may still be in their last resumption until the executor is destroyed. */
int executor_finish(struct executor *executor, struct error *err);
int executor_wait(struct executor *executor, struct task task, struct error *err);

/* Whether nothing is left to run, without waiting. */
bool executor_is_quiescent(struct executor *executor);

/* Since the executor was created. Exact once it has finished. */
struct executor_counts executor_counts(const struct executor *executor);

#endif
