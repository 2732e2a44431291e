#include "executor/injector.h"

#include "base/number.h"

#include <stdlib.h>
#include <string.h>

void injector_init(struct injector *injector)
{
    pthread_mutex_init(&injector->lock, NULL);
    injector->capacity = QUEUE_TASKS;
    injector->ring = alloc_zeroed(injector->capacity, sizeof(struct slot *));
}

void injector_free(struct injector *injector)
{
    pthread_mutex_destroy(&injector->lock);
    free(injector->ring);
}

/* The capacity is a power of two. */
static struct slot **cell(const struct injector *injector, size_t index)
{
    return &injector->ring[(injector->first + index) & (injector->capacity - 1)];
}

static void grow(struct injector *injector)
{
    injector->ring = alloc_resize(injector->ring, 2 * injector->capacity, sizeof(struct slot *));
    memcpy(injector->ring + injector->capacity, injector->ring, injector->first * sizeof(struct slot *));
    injector->capacity *= 2;
}

void injector_add(struct injector *injector, struct slot *const *tasks, uint32_t count)
{
    pthread_mutex_lock(&injector->lock);
    size_t held = atomic_load_explicit(&injector->count, memory_order_relaxed);
    while (held + count > injector->capacity)
        grow(injector);
    for (uint32_t at = 0; at < count; at++)
        *cell(injector, held + at) = tasks[at];
    /* The lock orders the ring, and the relaxed reads of the count. But injector_is_empty() takes no lock, so this is
     * sequentially consistent: a worker that is about to sleep sees the tasks, or the caller sees it asleep. */
    atomic_store(&injector->count, held + count);
    pthread_mutex_unlock(&injector->lock);
}

uint32_t injector_take(struct injector *injector, struct slot **tasks, uint32_t most)
{
    pthread_mutex_lock(&injector->lock);
    size_t held = atomic_load_explicit(&injector->count, memory_order_relaxed);
    uint32_t count = (uint32_t)smaller(held, most);
    for (uint32_t at = 0; at < count; at++)
        tasks[at] = *cell(injector, at);
    injector->first = (injector->first + count) & (injector->capacity - 1);
    atomic_store(&injector->count, held - count);
    pthread_mutex_unlock(&injector->lock);
    return count;
}
