/* Which task a worker runs next, and what it does when it has none. */
#include "executor/pool.h"

#include "base/hash.h"
#include "base/number.h"
#include "base/spin.h"
#include "trace/trace.h"

/* Waking a thread takes tens of microseconds, so a search shorter than that would cost more than it saves. */
#define SEARCH_S 40e-6
enum { LONGEST_BACKOFF = 64 };

/* Lets a victim gather tiny tasks, so that the cache misses of a steal are shared among many. */
#define BETWEEN_STEALS_S 5e-6

/* A task shorter than this costs about as much to move as to run, so a thief of those stays away for longer. */
#define TINY_TASK_S 250e-9
#define BETWEEN_TINY_STEALS_S 40e-6

/* Tasks that keep waking each other must starve neither the worker's queue nor the injector. */
enum { LONGEST_STREAK = 32, TURNS_PER_INJECTOR_LOOK = 61 };

_Thread_local struct worker *this_worker;

/* A count has one writer and orders nothing. It is atomic only so that executor_counts() may read it at any time. */
static void count(struct worker *worker, enum count_id id, uint64_t more)
{
    uint64_t sum = atomic_load_explicit(&worker->counts[id], memory_order_relaxed) + more;
    atomic_store_explicit(&worker->counts[id], sum, memory_order_relaxed);
}

/* Put tasks where other workers can get them. When the queue is full, its older half moves to the injector. */
static void publish(struct worker *worker, struct slot *const *tasks, uint32_t task_count)
{
    struct executor *executor = worker->executor;
    while (!queue_add(&worker->queue, tasks, task_count)) {
        struct slot *bucket[BUCKET_TASKS];
        injector_add(&executor->injector, bucket, queue_take(&worker->queue, bucket, BUCKET_TASKS));
        count(worker, COUNT_OVERFLOWS, 1);
    }
    if (parking_wants_waking(&executor->parking))
        parking_wake_one(&executor->parking);
}

static void publish_next(struct worker *worker)
{
    if (worker->next)
        publish(worker, &worker->next, 1);
    worker->next = NULL;
}

void task_offer_woken(void)
{
    publish_next(this_worker);
}

void worker_schedule(struct slot *slot)
{
    struct executor *executor = slot->executor;
    struct worker *worker = this_worker;
    if (worker && worker->executor == executor) {
        publish_next(worker);
        worker->next = slot;
    } else {
        injector_add(&executor->injector, &slot, 1);
        parking_wake_one(&executor->parking);
    }
}

/* Keep the first of some tasks to run, and publish the rest. */
static struct slot *keep_first(struct worker *worker, struct slot *const *tasks, uint32_t task_count)
{
    /* Another core wrote them last, and fetching them all at once hides the wait for each. */
    for (uint32_t at = 0; at < task_count; at++)
        slot_prefetch(tasks[at]);
    if (task_count > 1)
        publish(worker, tasks + 1, task_count - 1);
    return tasks[0];
}

static struct slot *take_bucket(struct worker *worker)
{
    struct slot *bucket[BUCKET_TASKS];
    if (injector_is_empty(&worker->executor->injector))
        return NULL;
    double began = trace_now();
    /* No more than fit, or they would only push others back out. */
    uint32_t most = (uint32_t)smaller(1 + queue_room(&worker->queue), BUCKET_TASKS);
    uint32_t taken = injector_take(&worker->executor->injector, bucket, most);
    if (taken == 0)
        return NULL;
    count(worker, COUNT_BUCKETS, 1);
    trace_span(TRACE_BUCKET, began, taken, 0);
    return keep_first(worker, bucket, taken);
}

static struct slot *steal(struct worker *worker)
{
    struct executor *executor = worker->executor;
    struct slot *stolen[BUCKET_TASKS];
    uint32_t workers = (uint32_t)executor->options.workers, victim = (uint32_t)drove_hash_mix(++worker->rng) % workers;
    for (uint32_t tried = 0; tried < workers; tried++, victim = victim + 1 < workers ? victim + 1 : 0) {
        uint32_t taken = queue_take(&executor->workers[victim].queue, stolen, BUCKET_TASKS);
        if (taken) {
            worker->stole_at = clock_seconds();
            worker->turns_at_steal = worker->turns;
            count(worker, COUNT_STEALS, 1);
            count(worker, COUNT_STOLEN, taken);
            trace_span(TRACE_STEAL, trace_now(), taken, victim);
            return keep_first(worker, stolen, taken);
        }
    }
    return NULL;
}

/* Publishers woke nobody while this worker searched, so their tasks are now its concern. */
static void recheck_queues(struct executor *executor)
{
    if (!parking_wants_waking(&executor->parking))
        return;
    bool has_work = !injector_is_empty(&executor->injector);
    for (int at = 0; at < executor->options.workers && !has_work; at++)
        has_work = !queue_is_empty(&executor->workers[at].queue);
    /* Overflow moves tasks from a queue to the injector, but whoever moves them wakes a worker afterwards. */
    if (has_work)
        parking_wake_one(&executor->parking);
}

/* Looking too often would take the cache lines that busy workers need. */
static struct slot *search(struct worker *worker)
{
    double deadline = 0;
    bool were_tiny = clock_seconds() - worker->stole_at < TINY_TASK_S * (worker->turns - worker->turns_at_steal);
    while (clock_seconds() < worker->stole_at + (were_tiny ? BETWEEN_TINY_STEALS_S : BETWEEN_STEALS_S))
        spin_pause();
    for (int backoff = 4;; backoff = backoff < LONGEST_BACKOFF ? 2 * backoff : backoff) {
        struct slot *slot = take_bucket(worker);
        if (slot || (slot = steal(worker)))
            return slot;
        double now = clock_seconds();
        deadline = deadline > 0 ? deadline : now + SEARCH_S;
        if (now > deadline)
            return NULL;
        for (int spin = 0; spin < backoff; spin++)
            spin_pause();
    }
}

/* Returns NULL only when the pool has halted. */
static struct slot *search_or_sleep(struct worker *worker)
{
    struct parking *parking = &worker->executor->parking;
    parking_begin_search(parking);
    while (!parking_is_halted(parking)) {
        struct slot *slot = search(worker);
        if (slot) {
            parking_end_search(parking);
            recheck_queues(worker->executor);
            return slot;
        }
        double began = trace_now();
        count(worker, COUNT_PARKS, 1);
        parking_prepare_sleep(parking, worker->index);
        recheck_queues(worker->executor);
        parking_sleep(parking, worker->index);
        trace_span(TRACE_PARKED, began, 0, 0);
    }
    return NULL;
}

static struct slot *take_own(struct worker *worker)
{
    struct slot *slot = NULL;
    if (++worker->turns % TURNS_PER_INJECTOR_LOOK == 0 && (slot = take_bucket(worker))) {
        publish_next(worker);
        return slot;
    }
    if (worker->next && (++worker->streak < LONGEST_STREAK || queue_is_empty(&worker->queue))) {
        slot = worker->next;
        worker->next = NULL;
        return slot;
    }
    publish_next(worker);
    worker->streak = 0;
    return queue_take(&worker->queue, &slot, 1) ? slot : NULL;
}

/* A task that yields keeps its core and its cache if nothing waits, or if a searcher is about to take what does. */
static struct slot *after_yield(struct worker *worker, struct slot *yielding)
{
    publish_next(worker);
    if (parking_has_searcher(&worker->executor->parking))
        return yielding;
    struct slot *other = take_bucket(worker);
    if (!other && !queue_take(&worker->queue, &other, 1))
        return yielding;
    publish(worker, &yielding, 1);
    return other;
}

void *worker_main(void *argument)
{
    struct worker *worker = this_worker = argument;
    struct executor *executor = worker->executor;
    pthread_setname_np(pthread_self(), "drove-worker");
    if (executor->options.on_start)
        executor->options.on_start(executor->options.context, worker->index);
    trace_name_thread("worker", worker->index);
    for (struct slot *slot = NULL; !parking_is_halted(&executor->parking);) {
        if (!slot && !(slot = take_own(worker)) && !(slot = search_or_sleep(worker)))
            break;
        count(worker, COUNT_RESUMPTIONS, 1);
        slot = slot_resume(slot, worker) ? after_yield(worker, slot) : NULL;
    }
    return NULL;
}
