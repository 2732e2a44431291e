/* Threads that keep long work off the one that serves a device's tracks: starts that need the host, runs that outgrow
 * their slots, and copying many rows. That thread only hands a job over, and looks for its end. It alone calls these.
 */
#ifndef GPU_POOL_H
#define GPU_POOL_H

#include "run/study.h"

#include <stdatomic.h>

/* A thread's own, to start runs in. */
struct pool_world {
    struct world *world;
    struct input inputs[MAX_INPUTS];
};

/* The first member of a larger struct, which is the pool's from pool_add() until it is done or withdrawn. */
struct pool_job {
    void (*work)(struct pool_job *job, struct pool_world *own);
    bool is_urgent; /* so that it goes first, and its end ends a wait */
    atomic_bool is_done, is_withdrawn;
    struct pool_job *next;
};

/* A job's work, as the context of a cancellation: it must end at the timeout, if that is not 0, or once withdrawn. */
struct pool_attempt {
    const struct pool_job *job;
    double began, timeout_s;
};

bool pool_attempt_must_end(void *context);

struct pool;

/* Threads are started as they are needed. */
struct pool *pool_create(const struct study *study, int threads);
/* Every job must be done or withdrawn. Returns the time that its threads took of the CPU. */
double pool_destroy(struct pool *pool);

/* Fails only if not even one thread can be started. */
int pool_add(struct pool *pool, struct pool_job *job, struct error *err);

/* Waits if it has been begun. Its work may look at `is_withdrawn`. */
void pool_withdraw(struct pool *pool, struct pool_job *job);

bool pool_is_busy(struct pool *pool);

/* Sleep for so long, or less if the last job or an urgent one has ended since the previous call. */
void pool_await(struct pool *pool, double seconds);

#endif
