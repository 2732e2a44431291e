/* The life of one task, as the flags in its slot's word.
 *
 *   waiting ──wake──▶ SCHEDULED ──wake──▶ SCHEDULED | WOKEN
 *      ▲──── suspend ────┘  ▲──── next resumption ────┘
 *
 * Whoever sets SCHEDULED queues the task, so it is in one queue or on one worker, and never in two. Once a task is
 * made, every change to the word reads, modifies and writes it, and both acquires and releases. The changes so form one
 * chain, along which each resumption sees what its wakers and the last resumption wrote. */
#include "executor/pool.h"

#include <stdlib.h>

static struct task make(struct executor *executor, const struct task_type *type, void *state, uint64_t flags)
{
    struct slot *slot;
    if (this_worker && this_worker->executor == executor) {
        slot = slots_take(&executor->slots, &this_worker->free_slots);
    } else {
        pthread_mutex_lock(&executor->outside_lock);
        slot = slots_take(&executor->slots, &executor->outside_slots);
        pthread_mutex_unlock(&executor->outside_lock);
    }
    slot->type = type;
    slot->state = state;
    /* No handle has this generation yet, so no other thread changes the word, and a plain load and store will do. The
     * release starts the chain, and puts `type` and `state` on it. */
    uint64_t word = atomic_load_explicit(&slot->word, memory_order_relaxed);
    atomic_store_explicit(&slot->word, word | flags, memory_order_release);
    return (struct task){slot, word / SLOT_GENERATION};
}

struct task task_spawn(struct executor *executor, const struct task_type *type, void *state)
{
    struct task task = make(executor, type, state, SLOT_SCHEDULED);
    worker_schedule(task.slot);
    return task;
}

struct task task_create(struct executor *executor, const struct task_type *type, void *state)
{
    return make(executor, type, state, 0);
}

static bool swap_word(struct slot *slot, uint64_t *word, uint64_t to) /* NOLINT(readability-non-const-parameter) */
{
    return atomic_compare_exchange_weak_explicit(&slot->word, word, to, memory_order_acq_rel, memory_order_acquire);
}

/* The word is written even if it has these flags already. That write is what releases this waker's data to the next
 * resumption, which could otherwise miss it and wait again for good. The first load is only a guess for the swap. */
static void wake_with(struct task task, uint64_t flags)
{
    uint64_t word = atomic_load_explicit(&task.slot->word, memory_order_relaxed);
    do {
        if (word / SLOT_GENERATION != task.generation)
            return;
    } while (!swap_word(task.slot, &word, word | flags | (word & SLOT_SCHEDULED ? SLOT_WOKEN : SLOT_SCHEDULED)));
    if (!(word & SLOT_SCHEDULED))
        worker_schedule(task.slot);
}

void task_wake(struct task task)
{
    wake_with(task, 0);
}

void task_cancel(struct task task)
{
    wake_with(task, SLOT_CANCELLED);
}

/* A later generation is acquired, by the load or by a swap that fails, from the exchange in slot_end(). Otherwise the
 * caller might free the task's state while its last writes were still to come. */
bool task_has_ended(struct task task)
{
    uint64_t word = atomic_load_explicit(&task.slot->word, memory_order_acquire);
    do {
        if (word / SLOT_GENERATION != task.generation)
            return true;
    } while (!swap_word(task.slot, &word, word | SLOT_AWAITED));
    return false;
}

static void add_waiter(struct slot *slot, struct task task)
{
    for (const struct waiter *waiter = slot->waiters; waiter; waiter = waiter->next)
        if (waiter->task.slot == task.slot && waiter->task.generation == task.generation)
            return;
    struct waiter *waiter = alloc_zeroed(1, sizeof *waiter);
    *waiter = (struct waiter){slot->waiters, task};
    slot->waiters = waiter;
}

bool task_await(struct task other)
{
    pthread_mutex_t *lock = &other.slot->executor->parking.lock;
    pthread_mutex_lock(lock);
    bool has_ended = task_has_ended(other);
    if (!has_ended)
        add_waiter(other.slot, task_self());
    pthread_mutex_unlock(lock);
    return has_ended;
}

/* Relaxed, as only the worker that is running a task changes its generation. */
struct task task_self(void)
{
    struct slot *slot = this_worker->running;
    return (struct task){slot, atomic_load_explicit(&slot->word, memory_order_relaxed) / SLOT_GENERATION};
}

int task_worker(void)
{
    return this_worker->index;
}

static void wake_waiters(struct slot *slot)
{
    struct parking *parking = &slot->executor->parking;
    pthread_mutex_lock(&parking->lock);
    struct waiter *waiter = slot->waiters;
    slot->waiters = NULL;
    pthread_cond_broadcast(&parking->changed);
    pthread_mutex_unlock(&parking->lock);
    for (struct waiter *next; waiter; waiter = next) {
        next = waiter->next;
        task_wake(waiter->task);
        free(waiter);
    }
}

void slot_end(struct slot *slot, enum task_end end)
{
    if (slot->type->release)
        slot->type->release(slot->state, end);
    slot->type = NULL;
    uint64_t next = (atomic_load_explicit(&slot->word, memory_order_relaxed) / SLOT_GENERATION + 1) * SLOT_GENERATION;
    /* An exchange, so that a waiter which sets its flag at the last moment is either seen here or sees the new
     * generation. With a store it could be neither, and never be woken. */
    if (atomic_exchange_explicit(&slot->word, next, memory_order_acq_rel) & SLOT_AWAITED)
        wake_waiters(slot);
}

/* Let go of a task that waits, unless it was woken meanwhile. The swap fails if a wake comes first, so none is lost.
 * It releases this resumption's writes to the next waker, who may queue the task for another worker. The load may be
 * relaxed, because slot_resume() acquires any wake that it shows. */
static void suspend(struct slot *slot)
{
    uint64_t word = atomic_load_explicit(&slot->word, memory_order_relaxed);
    while (!(word & SLOT_WOKEN))
        if (swap_word(slot, &word, word & ~(uint64_t)SLOT_SCHEDULED))
            return;
    worker_schedule(slot);
}

bool slot_resume(struct slot *slot, struct worker *worker)
{
    /* Pairs with the swap in wake_with(). WOKEN is cleared before the task runs: a wake that came earlier is acquired
     * here, and a later one sets the flag again. Cleared afterwards, it would swallow a wake that the task never saw.
     */
    uint64_t word = atomic_load_explicit(&slot->word, memory_order_acquire);
    if (word & SLOT_WOKEN)
        word = atomic_fetch_and_explicit(&slot->word, ~(uint64_t)SLOT_WOKEN, memory_order_acq_rel);
    enum task_end end = TASK_CANCELLED;
    worker->running = slot;
    if (!(word & SLOT_CANCELLED)) {
        enum task_status status = slot->type->resume(slot->state, &worker->err);
        if (status == TASK_WAITS)
            suspend(slot);
        if (status == TASK_WAITS || status == TASK_YIELDS)
            return status == TASK_YIELDS;
        if (status == TASK_FAILS)
            executor_fail(worker->executor, &worker->err);
        end = status == TASK_FAILS ? TASK_FAILED : TASK_FINISHED;
    }
    slot_end(slot, end);
    slots_give(&worker->executor->slots, &worker->free_slots, slot);
    return false;
}
