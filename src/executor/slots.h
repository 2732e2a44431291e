/* Where tasks live. A slot is used again and again but never freed before the executor, so a stale handle can always
 * be checked, and the unfinished tasks can be found without keeping a list of them. */
#ifndef EXECUTOR_SLOTS_H
#define EXECUTOR_SLOTS_H

#include "base/alloc.h"
#include "executor/task.h"

#include <pthread.h>
#include <stdatomic.h>

/* A slot's word is its generation, which rises as each task ends, and these flags. */
enum {
    SLOT_SCHEDULED = 1, /* queued or running */
    SLOT_WOKEN = 2,     /* again, since it was scheduled */
    SLOT_CANCELLED = 4,
    SLOT_AWAITED = 8,
    SLOT_GENERATION = 16
};

struct waiter {
    struct waiter *next;
    struct task task;
};

struct slot {
    _Alignas(64) _Atomic uint64_t word;
    const struct task_type *type; /* NULL while it is free */
    void *state;
    struct executor *executor;
    struct waiter *waiters; /* under the parking's lock */
};

/* For writing. */
static inline void slot_prefetch(const struct slot *slot)
{
#ifdef __x86_64__
    /* The built-in function asks only to read, unless it is compiled for a newer processor than the baseline. */
    __asm__("prefetchw %0" : : "m"(*(const char *)slot));
#else
    __builtin_prefetch(slot, 1);
#endif
}

/* Slots pass between threads in batches, or one that only ends tasks would hoard what another has to allocate. */
enum { BATCH_SLOTS = 128 };

/* Free slots that one thread can use without a lock. A zeroed one is empty. They are listed and not linked, so that
 * those from another core can all be fetched at once. */
struct slot_cache {
    int count;
    struct slot *stack[2 * BATCH_SLOTS];
};

struct slots {
    _Alignas(LINE_BYTES) pthread_mutex_t lock;
    struct executor *executor;
    struct slab *slabs;
    struct slot **free; /* a stack, with room for every slot */
    size_t free_count, slot_count;
};

void slots_init(struct slots *slots, struct executor *executor);
void slots_free(struct slots *slots);

struct slot *slots_take(struct slots *slots, struct slot_cache *cache);
void slots_give(struct slots *slots, struct slot_cache *cache, struct slot *slot);

/* Call `visit` on each slot that holds a task, while no thread runs or makes one. */
void slots_visit(struct slots *slots, void (*visit)(struct slot *slot, void *context), void *context);

#endif
