#include "run/depot.h"

#include "base/clock.h"
#include "base/number.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct depot {
    pthread_mutex_t lock;
    pthread_cond_t stocked, wanting;
    int occupied;
    double idle_counted_at;
    struct ranges ready;
    struct outcome_list unsaved;
    uint64_t horizon;
    struct depot_state state;
    bool wants_attention;
    struct error failure;
    void (*on_stock)(void *listener);
    void *listener;
    _Atomic uint64_t ready_count;
    _Alignas(LINE_BYTES) atomic_bool closed;
};

struct depot *depot_create(struct capacity capacity)
{
    struct depot *depot = alloc_lines(1, sizeof *depot);
    pthread_mutex_init(&depot->lock, NULL);
    pthread_cond_init(&depot->stocked, NULL);
    clock_cond_init(&depot->wanting);
    depot->state.capacity = capacity;
    depot->idle_counted_at = clock_seconds();
    return depot;
}

void depot_destroy(struct depot *depot)
{
    if (!depot)
        return;
    pthread_mutex_destroy(&depot->lock);
    pthread_cond_destroy(&depot->stocked);
    pthread_cond_destroy(&depot->wanting);
    ranges_free(&depot->ready);
    outcome_list_free(&depot->unsaved);
    free(depot);
}

void depot_listen(struct depot *depot, void (*on_stock)(void *listener), void *listener)
{
    depot->on_stock = on_stock;
    depot->listener = listener;
}

/* Unlock after a change to the ready runs. */
static void publish(struct depot *depot, uint64_t added)
{
    atomic_store_explicit(&depot->ready_count, depot->ready.total, memory_order_relaxed);
    pthread_mutex_unlock(&depot->lock);
    if (added && depot->on_stock)
        depot->on_stock(depot->listener);
}

static void add_ready(struct depot *depot, struct range runs)
{
    ranges_add(&depot->ready, runs);
    if (runs.count)
        pthread_cond_broadcast(&depot->stocked);
}

static void call_main_thread(struct depot *depot)
{
    depot->wants_attention = true;
    pthread_cond_signal(&depot->wanting);
}

void depot_stock(struct depot *depot, struct range runs)
{
    pthread_mutex_lock(&depot->lock);
    add_ready(depot, runs);
    publish(depot, runs.count);
}

struct range depot_recall(struct depot *depot, uint64_t most)
{
    pthread_mutex_lock(&depot->lock);
    struct range runs = ranges_take_high(&depot->ready, most);
    publish(depot, 0);
    return runs;
}

static void count_idle_time(struct depot *depot)
{
    double now = clock_seconds();
    int engines = depot->state.capacity.engines;
    if (depot->occupied < engines)
        depot->state.idle_seconds += (now - depot->idle_counted_at) * (engines - depot->occupied) / engines;
    depot->idle_counted_at = now;
}

void depot_occupy(struct depot *depot, int change)
{
    pthread_mutex_lock(&depot->lock);
    count_idle_time(depot);
    depot->occupied += change;
    pthread_mutex_unlock(&depot->lock);
}

static uint64_t count_arrived(const struct depot *depot, const struct outcome_list *outcomes)
{
    if (depot->horizon == 0 || depot->horizon == UINT64_MAX)
        return depot->horizon ? outcomes->count : 0;
    uint64_t count = 0;
    for (const struct outcome *outcome = outcomes->first; outcome; outcome = outcome->next)
        count += outcome->run < depot->horizon;
    return count;
}

void depot_set_horizon(struct depot *depot, uint64_t horizon)
{
    pthread_mutex_lock(&depot->lock);
    depot->horizon = horizon;
    depot->state.arrived = count_arrived(depot, &depot->unsaved);
    pthread_mutex_unlock(&depot->lock);
}

struct depot_state depot_collect(struct depot *depot, struct outcome_list *outcomes)
{
    pthread_mutex_lock(&depot->lock);
    count_idle_time(depot);
    if (outcomes) {
        outcome_list_join(outcomes, &depot->unsaved);
        depot->state.arrived = 0;
    }
    struct depot_state state = depot->state;
    state.ready = depot->ready.total;
    state.unsaved = depot->unsaved.count;
    pthread_mutex_unlock(&depot->lock);
    return state;
}

struct depot_state depot_state(struct depot *depot)
{
    return depot_collect(depot, NULL);
}

void depot_watch(struct depot *depot, double seconds)
{
    struct timespec deadline = clock_timespec(clock_seconds() + seconds);
    pthread_mutex_lock(&depot->lock);
    while (!depot->wants_attention && pthread_cond_timedwait(&depot->wanting, &depot->lock, &deadline) == 0)
        continue;
    depot->wants_attention = false;
    pthread_mutex_unlock(&depot->lock);
}

void depot_close(struct depot *depot)
{
    pthread_mutex_lock(&depot->lock);
    atomic_store(&depot->closed, true);
    pthread_cond_broadcast(&depot->stocked);
    pthread_mutex_unlock(&depot->lock);
}

int depot_failure(struct depot *depot, struct error *err)
{
    if (!depot_state(depot).failed)
        return 0;
    *err = depot->failure;
    return EXIT_MACHINE;
}

struct range depot_take(struct depot *depot, uint64_t most)
{
    struct range runs = {0};
    pthread_mutex_lock(&depot->lock);
    if (!depot_is_closed(depot))
        runs = ranges_take_low(&depot->ready,
                               smaller(most, larger(1, depot->ready.total / (uint64_t)depot->state.capacity.engines)));
    depot->state.taken += runs.count;
    publish(depot, 0);
    return runs;
}

uint64_t depot_share(struct depot *depot, uint64_t seats, bool is_occupied)
{
    if (seats == 0 || depot_ready(depot) == 0)
        return 0;
    pthread_mutex_lock(&depot->lock);
    struct capacity capacity = depot->state.capacity;
    uint64_t ready = depot->ready.total, slots = (uint64_t)capacity.slots;
    uint64_t free_slots = larger(slots - smaller(slots, depot->state.taken), seats);
    int idle_others = capacity.engines - depot->occupied - !is_occupied;
    pthread_mutex_unlock(&depot->lock);
    uint64_t spare = ready - smaller(ready, idle_others > 0 ? (uint64_t)idle_others : 0);
    return larger(smaller(smaller(seats, spare), (ready * seats + free_slots - 1) / free_slots), !is_occupied);
}

void depot_await_stock(struct depot *depot)
{
    pthread_mutex_lock(&depot->lock);
    while (depot->ready.total == 0 && !depot_is_closed(depot))
        pthread_cond_wait(&depot->stocked, &depot->lock);
    pthread_mutex_unlock(&depot->lock);
}

void depot_resize(struct depot *depot, struct capacity change)
{
    pthread_mutex_lock(&depot->lock);
    count_idle_time(depot);
    depot->state.capacity.slots += change.slots;
    depot->state.capacity.engines += change.engines;
    if (change.engines)
        call_main_thread(depot);
    pthread_mutex_unlock(&depot->lock);
}

void depot_deliver(struct depot *depot, struct outcome_list *outcomes, struct range unstarted)
{
    pthread_mutex_lock(&depot->lock);
    depot->state.taken -= outcomes->count + unstarted.count;
    depot->state.done += outcomes->count;
    depot->state.arrived += count_arrived(depot, outcomes);
    depot->state.not_ok += outcomes->not_ok;
    depot->state.done_seconds += outcomes->seconds;
    depot->state.done_weight += outcomes->weight;
    outcome_list_join(&depot->unsaved, outcomes);
    add_ready(depot, unstarted);
    if (depot->ready.total == 0)
        call_main_thread(depot);
    publish(depot, unstarted.count);
}

uint64_t depot_ready(struct depot *depot)
{
    return atomic_load_explicit(&depot->ready_count, memory_order_relaxed);
}

bool depot_is_closed(struct depot *depot)
{
    return atomic_load_explicit(&depot->closed, memory_order_relaxed);
}

void depot_fail(struct depot *depot, const struct error *err)
{
    pthread_mutex_lock(&depot->lock);
    if (!depot->state.failed)
        depot->failure = *err;
    depot->state.failed = true;
    call_main_thread(depot);
    pthread_mutex_unlock(&depot->lock);
    depot_close(depot);
}
