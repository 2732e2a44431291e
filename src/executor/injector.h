/* The queue that all workers share. It takes work from outside the pool and what overflows a worker's own queue.
 * Tasks move in buckets, so its lock is seldom taken, and an empty one is seen to be so without the lock. */
#ifndef EXECUTOR_INJECTOR_H
#define EXECUTOR_INJECTOR_H

#include "executor/queue.h"

#include <pthread.h>

struct injector {
    _Alignas(LINE_BYTES) _Atomic size_t count;
    pthread_mutex_t lock;
    struct slot **ring;
    size_t first, capacity;
};

void injector_init(struct injector *injector);
void injector_free(struct injector *injector);

void injector_add(struct injector *injector, struct slot *const *tasks, uint32_t count);

/* Take up to `most` of the oldest. Returns how many. */
uint32_t injector_take(struct injector *injector, struct slot **tasks, uint32_t most);

/* Sequentially consistent, for the same reason as queue_is_empty(). */
static inline bool injector_is_empty(struct injector *injector)
{
    return atomic_load(&injector->count) == 0;
}

#endif
