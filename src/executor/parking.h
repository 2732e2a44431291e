/* Which workers are awake, which of those are searching for work, and how the rest sleep.
 *
 * No task may wait in a queue while a worker sleeps, unless another is searching. Two rules keep that true:
 *   - Whoever publishes a task then calls parking_wake_one().
 *   - Whoever ends the last search, by finding work or by parking, then looks at every queue once more, and calls
 *     parking_wake_one() if any holds a task.
 * Each side writes and then reads what the other writes: a queue's tail or the injector's count, and `idle_counts`.
 * Acquire and release would let each read pass the write before it, so that the publisher still sees a searcher, the
 * searcher still sees empty queues, and the task waits for ever. So all those operations are sequentially consistent,
 * and at least one side sees the other. tests/spin/parking.pml checks the protocol, and must change with it. */
#ifndef EXECUTOR_PARKING_H
#define EXECUTOR_PARKING_H

#include "base/alloc.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Both counts are in one word, so that a worker passes from one to the other in one step, and a reader gets a pair that
 * held at one moment. */
enum { ONE_SEARCHING = 1, ONE_ASLEEP = 1 << 16 };

struct parking {
    _Alignas(LINE_BYTES) _Atomic uint32_t idle_counts;
    _Alignas(LINE_BYTES) atomic_bool halted;
    _Alignas(LINE_BYTES) pthread_mutex_t lock;
    pthread_cond_t changed; /* the last worker has parked, or the pool has halted */
    int workers, asleep;
    int *sleepers;  /* a stack, so that the warmest wakes first */
    sem_t *wakeups; /* one for each worker; a post that comes before its wait is kept */
};

/* Every worker starts awake and not searching. */
void parking_init(struct parking *parking, int workers);
void parking_free(struct parking *parking);

static inline bool parking_has_searcher(struct parking *parking)
{
    return atomic_load(&parking->idle_counts) % ONE_ASLEEP != 0;
}

/* Whether a worker sleeps and none searches. */
static inline bool parking_wants_waking(struct parking *parking)
{
    uint32_t idle_counts = atomic_load(&parking->idle_counts);
    return idle_counts != 0 && idle_counts % ONE_ASLEEP == 0;
}

/* Relaxed, since no data comes with it. A sleeper is ordered after the halt by its semaphore, and any other worker
 * asks again before each task. */
static inline bool parking_is_halted(struct parking *parking)
{
    return atomic_load_explicit(&parking->halted, memory_order_relaxed);
}

/* If parking_wants_waking(), wake a worker. It counts as searching from this moment. */
void parking_wake_one(struct parking *parking);

void parking_begin_search(struct parking *parking);
void parking_end_search(struct parking *parking);

/* End the caller's search and count it as asleep. It must then look at every queue once more, and call parking_sleep().
 */
void parking_prepare_sleep(struct parking *parking, int worker);
/* Returns when the worker is searching again, or the pool has halted. */
void parking_sleep(struct parking *parking, int worker);

/* For good: wake every worker, and let none sleep again. */
void parking_halt(struct parking *parking);

#endif
