#include "run/run_queue.h"

#include "base/clock.h"
#include "base/number.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct run_queue {
    pthread_mutex_t lock;
    pthread_cond_t has_runs, has_changed;
    int busy;
    double idle_counted_at;
    struct ranges ready;
    struct outcome_list unsaved;
    uint64_t horizon;
    struct run_queue_state state;
    bool must_wake_main, is_paused;
    struct error failure;
    void (*on_ready)(void *listener);
    void *listener;
    _Atomic uint64_t ready_count;
    _Alignas(LINE_BYTES) atomic_bool closed;
};

struct run_queue *run_queue_create(struct capacity capacity)
{
    struct run_queue *run_queue = alloc_lines(1, sizeof *run_queue);
    pthread_mutex_init(&run_queue->lock, NULL);
    pthread_cond_init(&run_queue->has_runs, NULL);
    clock_cond_init(&run_queue->has_changed);
    run_queue->state.capacity = capacity;
    run_queue->idle_counted_at = clock_seconds();
    return run_queue;
}

void run_queue_destroy(struct run_queue *run_queue)
{
    if (!run_queue)
        return;
    pthread_mutex_destroy(&run_queue->lock);
    pthread_cond_destroy(&run_queue->has_runs);
    pthread_cond_destroy(&run_queue->has_changed);
    ranges_free(&run_queue->ready);
    outcome_list_free(&run_queue->unsaved);
    free(run_queue);
}

void run_queue_listen(struct run_queue *run_queue, void (*on_ready)(void *listener), void *listener)
{
    run_queue->on_ready = on_ready;
    run_queue->listener = listener;
}

/* Unlock after a change to the ready runs. */
static void publish(struct run_queue *run_queue, uint64_t added)
{
    atomic_store_explicit(&run_queue->ready_count, run_queue->ready.total, memory_order_relaxed);
    pthread_mutex_unlock(&run_queue->lock);
    if (added && run_queue->on_ready)
        run_queue->on_ready(run_queue->listener);
}

static void add_ready(struct run_queue *run_queue, struct range runs)
{
    ranges_add(&run_queue->ready, runs);
    if (runs.count)
        pthread_cond_broadcast(&run_queue->has_runs);
}

static void wake_main_thread(struct run_queue *run_queue)
{
    run_queue->must_wake_main = true;
    pthread_cond_signal(&run_queue->has_changed);
}

void run_queue_add(struct run_queue *run_queue, struct range runs)
{
    pthread_mutex_lock(&run_queue->lock);
    add_ready(run_queue, runs);
    publish(run_queue, runs.count);
}

struct range run_queue_recall(struct run_queue *run_queue, uint64_t most)
{
    pthread_mutex_lock(&run_queue->lock);
    struct range runs = ranges_take_high(&run_queue->ready, most);
    publish(run_queue, 0);
    return runs;
}

static void count_idle_time(struct run_queue *run_queue)
{
    double now = clock_seconds();
    int engines = run_queue->state.capacity.engines;
    if (run_queue->busy < engines)
        run_queue->state.idle_seconds += (now - run_queue->idle_counted_at) * (engines - run_queue->busy) / engines;
    run_queue->idle_counted_at = now;
}

void run_queue_count_busy(struct run_queue *run_queue, int change)
{
    pthread_mutex_lock(&run_queue->lock);
    count_idle_time(run_queue);
    run_queue->busy += change;
    pthread_mutex_unlock(&run_queue->lock);
}

static uint64_t count_arrived(const struct run_queue *run_queue, const struct outcome_list *outcomes)
{
    if (run_queue->horizon == 0 || run_queue->horizon == UINT64_MAX)
        return run_queue->horizon ? outcomes->count : 0;
    uint64_t count = 0;
    for (const struct outcome *outcome = outcomes->first; outcome; outcome = outcome->next)
        count += outcome->run < run_queue->horizon;
    return count;
}

void run_queue_set_horizon(struct run_queue *run_queue, uint64_t horizon)
{
    pthread_mutex_lock(&run_queue->lock);
    run_queue->horizon = horizon;
    run_queue->state.arrived = count_arrived(run_queue, &run_queue->unsaved);
    pthread_mutex_unlock(&run_queue->lock);
}

struct run_queue_state run_queue_collect(struct run_queue *run_queue, struct outcome_list *outcomes)
{
    pthread_mutex_lock(&run_queue->lock);
    count_idle_time(run_queue);
    if (outcomes) {
        outcome_list_join(outcomes, &run_queue->unsaved);
        run_queue->state.arrived = 0;
    }
    struct run_queue_state state = run_queue->state;
    state.ready = run_queue->ready.total;
    state.unsaved = run_queue->unsaved.count;
    pthread_mutex_unlock(&run_queue->lock);
    return state;
}

struct run_queue_state run_queue_state(struct run_queue *run_queue)
{
    return run_queue_collect(run_queue, NULL);
}

void run_queue_wait_for_change(struct run_queue *run_queue, double seconds)
{
    struct timespec deadline = clock_timespec(clock_seconds() + seconds);
    pthread_mutex_lock(&run_queue->lock);
    while (!run_queue->must_wake_main &&
           pthread_cond_timedwait(&run_queue->has_changed, &run_queue->lock, &deadline) == 0)
        continue;
    run_queue->must_wake_main = false;
    pthread_mutex_unlock(&run_queue->lock);
}

void run_queue_close(struct run_queue *run_queue)
{
    pthread_mutex_lock(&run_queue->lock);
    atomic_store(&run_queue->closed, true);
    pthread_cond_broadcast(&run_queue->has_runs);
    pthread_mutex_unlock(&run_queue->lock);
}

int run_queue_failure(struct run_queue *run_queue, struct error *err)
{
    if (!run_queue_state(run_queue).failed)
        return 0;
    *err = run_queue->failure;
    return EXIT_MACHINE;
}

struct range run_queue_take(struct run_queue *run_queue, uint64_t most)
{
    struct range runs = {0};
    pthread_mutex_lock(&run_queue->lock);
    if (!run_queue_is_closed(run_queue) && !run_queue->is_paused)
        runs = ranges_take_low(
            &run_queue->ready,
            smaller(most, larger(1, run_queue->ready.total / (uint64_t)run_queue->state.capacity.engines)));
    run_queue->state.taken += runs.count;
    publish(run_queue, 0);
    return runs;
}

uint64_t run_queue_share(struct run_queue *run_queue, uint64_t own_slots, bool is_busy)
{
    if (own_slots == 0 || run_queue_ready(run_queue) == 0)
        return 0;
    pthread_mutex_lock(&run_queue->lock);
    struct capacity capacity = run_queue->state.capacity;
    uint64_t ready = run_queue->ready.total, slots = (uint64_t)capacity.slots;
    uint64_t free_slots = larger(slots - smaller(slots, run_queue->state.taken), own_slots);
    int idle_others = capacity.engines - run_queue->busy - !is_busy;
    pthread_mutex_unlock(&run_queue->lock);
    uint64_t spare = ready - smaller(ready, idle_others > 0 ? (uint64_t)idle_others : 0);
    return larger(smaller(smaller(own_slots, spare), (ready * own_slots + free_slots - 1) / free_slots), !is_busy);
}

void run_queue_wait_for_runs(struct run_queue *run_queue)
{
    pthread_mutex_lock(&run_queue->lock);
    while (run_queue->ready.total == 0 && !run_queue_is_closed(run_queue))
        pthread_cond_wait(&run_queue->has_runs, &run_queue->lock);
    pthread_mutex_unlock(&run_queue->lock);
}

void run_queue_resize(struct run_queue *run_queue, struct capacity change)
{
    pthread_mutex_lock(&run_queue->lock);
    count_idle_time(run_queue);
    run_queue->state.capacity.slots += change.slots;
    run_queue->state.capacity.engines += change.engines;
    if (change.engines)
        wake_main_thread(run_queue);
    pthread_mutex_unlock(&run_queue->lock);
}

void run_queue_deliver(struct run_queue *run_queue, struct outcome_list *outcomes, struct range unstarted)
{
    pthread_mutex_lock(&run_queue->lock);
    run_queue->state.taken -= outcomes->count + unstarted.count;
    run_queue->state.done += outcomes->count;
    run_queue->state.arrived += count_arrived(run_queue, outcomes);
    run_queue->state.not_ok += outcomes->not_ok;
    run_queue->state.done_seconds += outcomes->seconds;
    run_queue->state.done_weight += outcomes->weight;
    outcome_list_join(&run_queue->unsaved, outcomes);
    add_ready(run_queue, unstarted);
    if (run_queue->ready.total == 0)
        wake_main_thread(run_queue);
    publish(run_queue, unstarted.count);
}

static void change_taken(struct run_queue *run_queue, int64_t taken, int64_t held)
{
    pthread_mutex_lock(&run_queue->lock);
    run_queue->state.taken += (uint64_t)taken;
    run_queue->state.held += (uint64_t)held;
    if (run_queue->ready.total == 0)
        wake_main_thread(run_queue);
    pthread_mutex_unlock(&run_queue->lock);
}

void run_queue_hold(struct run_queue *run_queue, int64_t change)
{
    change_taken(run_queue, -change, change);
}

void run_queue_occupy(struct run_queue *run_queue, int change)
{
    change_taken(run_queue, change, 0);
}

void run_queue_pause(struct run_queue *run_queue, bool is_paused)
{
    pthread_mutex_lock(&run_queue->lock);
    bool resumes = run_queue->is_paused && !is_paused;
    run_queue->is_paused = is_paused;
    publish(run_queue, resumes);
}

void run_queue_wake_lanes(struct run_queue *run_queue)
{
    if (run_queue->on_ready)
        run_queue->on_ready(run_queue->listener);
}

uint64_t run_queue_ready(struct run_queue *run_queue)
{
    return atomic_load_explicit(&run_queue->ready_count, memory_order_relaxed);
}

bool run_queue_is_closed(struct run_queue *run_queue)
{
    return atomic_load_explicit(&run_queue->closed, memory_order_relaxed);
}

void run_queue_fail(struct run_queue *run_queue, const struct error *err)
{
    pthread_mutex_lock(&run_queue->lock);
    if (!run_queue->state.failed)
        run_queue->failure = *err;
    run_queue->state.failed = true;
    wake_main_thread(run_queue);
    pthread_mutex_unlock(&run_queue->lock);
    run_queue_close(run_queue);
}
