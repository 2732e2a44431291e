/* Where a rank's threads meet: the main thread adds leased runs and collects outcomes, and lanes and
 * tracks take the one and deliver the other. Every call is safe from any thread. */
#ifndef RUN_RUN_QUEUE_H
#define RUN_RUN_QUEUE_H

#include "base/error.h"
#include "base/ranges.h"
#include "run/outcome.h"

struct run_queue;

/* A slot holds a run: a lane has one, and a track has a pack of them. An engine is a lane or a whole device. */
struct capacity {
    int slots, engines;
};

struct run_queue_state {
    uint64_t ready, taken;            /* runs waiting here, and runs that lanes and tracks have */
    uint64_t held;                    /* runs that have ended and left their slots, but are not yet delivered */
    uint64_t unsaved;                 /* outcomes waiting for a commit */
    uint64_t arrived;                 /* those of them below the horizon */
    uint64_t done, not_ok;            /* since the start */
    double done_seconds, done_weight; /* of those */
    double idle_seconds;              /* since the start, as a mean over the engines */
    struct capacity capacity;
    bool failed;
};

struct run_queue *run_queue_create(struct capacity capacity);
void run_queue_destroy(struct run_queue *run_queue);

/* Have `on_ready` called, with no lock held, whenever runs have become ready. Only while no other thread is here. */
void run_queue_listen(struct run_queue *run_queue, void (*on_ready)(void *listener), void *listener);

/* For the main thread. */
void run_queue_add(struct run_queue *run_queue, struct range runs);
/* Take back up to `most` of the highest runs that have not been taken. */
struct range run_queue_recall(struct run_queue *run_queue, uint64_t most);
/* Count unsaved runs below this id as arrived. */
void run_queue_set_horizon(struct run_queue *run_queue, uint64_t horizon);
/* Returns the state at that moment. */
struct run_queue_state run_queue_collect(struct run_queue *run_queue, struct outcome_list *outcomes);
struct run_queue_state run_queue_state(struct run_queue *run_queue);
/* Sleep for `seconds`, or less if since the last call the ready runs have run out, an engine has come or gone, or a
 * thread has failed. */
void run_queue_wait_for_change(struct run_queue *run_queue, double seconds);
/* Ask every lane and track to save or drop what it has not finished, and return. */
void run_queue_close(struct run_queue *run_queue);
/* The first failure that a thread reported, or 0. */
int run_queue_failure(struct run_queue *run_queue, struct error *err);

/* For lanes and tracks. Takes up to `most` runs, and fewer when that would leave other engines without.
 * The count is 0 if nothing is ready, or the run queue is closed. */
struct range run_queue_take(struct run_queue *run_queue, uint64_t most);
/* How many of the ready runs are fair for an engine with `own_slots` free. Each idle engine is left one. */
uint64_t run_queue_share(struct run_queue *run_queue, uint64_t own_slots, bool is_busy);
/* Sleep until a run is ready, or the run queue is closed. */
void run_queue_wait_for_runs(struct run_queue *run_queue);
/* Say that there are more slots or engines, or fewer. */
void run_queue_resize(struct run_queue *run_queue, struct capacity change);
/* Add outcomes, emptying the list, and give back runs that were taken but not started. */
void run_queue_deliver(struct run_queue *run_queue, struct outcome_list *outcomes, struct range unstarted);
/* Say that `change` more engines have work, or fewer. */
void run_queue_count_busy(struct run_queue *run_queue, int change);
/* Count `change` more of the taken runs as held, or count held ones as taken again so as to deliver them. */
void run_queue_hold(struct run_queue *run_queue, int64_t change);
/* Say that `change` more slots have work that is no run of the queue's, or fewer. */
void run_queue_occupy(struct run_queue *run_queue, int change);
/* While it is paused, no run can be taken. */
void run_queue_pause(struct run_queue *run_queue, bool is_paused);
/* Call the listener, as if runs had become ready. */
void run_queue_wake_lanes(struct run_queue *run_queue);
/* These two take no lock, and may be a moment out of date. */
uint64_t run_queue_ready(struct run_queue *run_queue);
bool run_queue_is_closed(struct run_queue *run_queue);
/* Report that the machine has failed this thread. Closes the run queue. */
void run_queue_fail(struct run_queue *run_queue, const struct error *err);

#endif
