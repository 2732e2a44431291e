/* A worker's own queue: a lock-free ring that only its owner adds to, and that anyone takes the oldest tasks from.
 * A taker reads cells first and then claims them by moving the head, so cells are atomic and a stale read is harmless.
 * Positions never wrap, which rules out claiming with a head that has come round again. */
#ifndef EXECUTOR_QUEUE_H
#define EXECUTOR_QUEUE_H

#include "base/alloc.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { BUCKET_TASKS = 128, QUEUE_TASKS = 2 * BUCKET_TASKS };

struct slot;

/* A zeroed one is empty. */
struct queue {
    _Alignas(LINE_BYTES) _Atomic uint64_t head;
    _Atomic uint64_t tail;
    _Atomic(struct slot *) cells[QUEUE_TASKS];
};

/* Sequentially consistent, like the store of the tail in queue_add(). A worker that has just stopped searching could
 * otherwise read an old tail, and sleep beside a task whose publisher still saw it searching (executor/parking.h).
 * The head is read first: an old tail could equal a newer head in a queue that was never empty. */
static inline bool queue_is_empty(struct queue *queue)
{
    uint64_t head = atomic_load(&queue->head);
    return atomic_load(&queue->tail) == head;
}

/* For the owner. It can only grow until the owner adds.
 *
 * The tail is relaxed, as no other thread writes it. Acquiring the head pairs with the claim in queue_take(), so that a
 * taker has read its cells before the owner fills them again. Otherwise it could claim the old task and read the new,
 * which would lose the one and run the other twice. */
static inline uint64_t queue_room(struct queue *queue)
{
    uint64_t tail = atomic_load_explicit(&queue->tail, memory_order_relaxed);
    return QUEUE_TASKS - (tail - atomic_load_explicit(&queue->head, memory_order_acquire));
}

/* For the owner. Adds all of the tasks, or none if they do not fit. */
static inline bool queue_add(struct queue *queue, struct slot *const *tasks, uint32_t count)
{
    uint64_t tail = atomic_load_explicit(&queue->tail, memory_order_relaxed);
    if (count > queue_room(queue))
        return false;
    for (uint32_t at = 0; at < count; at++)
        atomic_store_explicit(&queue->cells[(tail + at) % QUEUE_TASKS], tasks[at], memory_order_relaxed);
    /* As a release, this publishes the relaxed cells and the tasks' own state to whoever acquires the tail. It is
     * sequentially consistent so that the caller's next read, of who is searching, cannot come before it. */
    atomic_store(&queue->tail, tail + count);
    return true;
}

/* Take the older half, rounded up, but no more than `most`. Returns how many. */
static inline uint32_t queue_take(struct queue *queue, struct slot **tasks, uint32_t most)
{
    /* Acquired, here and when a claim fails, from the taker that moved it. That one had seen a tail at least as far on,
     * so this one will too. With an older tail the difference would wrap, and claim cells that were never filled. */
    uint64_t head = atomic_load_explicit(&queue->head, memory_order_acquire);
    for (;;) {
        /* Pairs with the store in queue_add(), or the cells below this tail might still hold earlier tasks. */
        uint64_t half = (atomic_load_explicit(&queue->tail, memory_order_acquire) - head + 1) / 2;
        uint32_t count = half < most ? (uint32_t)half : most;
        if (count == 0)
            return 0;
        for (uint32_t at = 0; at < count; at++)
            tasks[at] = atomic_load_explicit(&queue->cells[(head + at) % QUEUE_TASKS], memory_order_relaxed);
        /* If the head has not moved, the owner cannot have refilled those cells. The release pairs with queue_room().
         */
        if (atomic_compare_exchange_weak_explicit(&queue->head, &head, head + count, memory_order_acq_rel,
                                                  memory_order_acquire))
            return count;
    }
}

#endif
