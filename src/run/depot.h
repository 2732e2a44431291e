/* Where a rank's threads meet: the main thread stocks it with leased runs and collects outcomes, and lanes and
 * tracks take the one and deliver the other. Every call is safe from any thread. */
#ifndef RUN_DEPOT_H
#define RUN_DEPOT_H

#include "base/error.h"
#include "base/ranges.h"
#include "run/outcome.h"

struct depot;

/* A slot holds a run: a lane, or a seat on a track. An engine is a lane or a whole device. */
struct capacity {
    int slots, engines;
};

struct depot_state {
    uint64_t ready, taken;            /* runs waiting here, and runs in the hands of lanes and tracks */
    uint64_t unsaved;                 /* outcomes waiting for a commit */
    uint64_t arrived;                 /* those of them below the horizon */
    uint64_t done, not_ok;            /* since the start */
    double done_seconds, done_weight; /* of those */
    double idle_seconds;              /* since the start, as a mean over the engines */
    struct capacity capacity;
    bool failed;
};

struct depot *depot_create(struct capacity capacity);
void depot_destroy(struct depot *depot);

/* Have `on_stock` called, with no lock held, whenever runs have become ready. Only while no other thread is here. */
void depot_listen(struct depot *depot, void (*on_stock)(void *listener), void *listener);

/* For the main thread. */
void depot_stock(struct depot *depot, struct range runs);
/* Take back up to `most` of the highest runs that have not been taken. */
struct range depot_recall(struct depot *depot, uint64_t most);
/* Count unsaved runs below this id as arrived. */
void depot_set_horizon(struct depot *depot, uint64_t horizon);
/* Returns the state at that moment. */
struct depot_state depot_collect(struct depot *depot, struct outcome_list *outcomes);
struct depot_state depot_state(struct depot *depot);
/* Sleep for `seconds`, or less if the stock has run out or a thread has failed since the last call. */
void depot_watch(struct depot *depot, double seconds);
/* Ask every lane and track to drop what it has not finished, and return. */
void depot_close(struct depot *depot);
/* The first failure that a thread reported, or 0. */
int depot_failure(struct depot *depot, struct error *err);

/* For lanes and tracks. Takes up to `most` runs, and fewer when that would leave other engines without.
 * The count is 0 if nothing is ready, or the depot is closed. */
struct range depot_take(struct depot *depot, uint64_t most);
/* How many of the ready runs are fair for an engine with `seats` free slots. Each idle engine is left one. */
uint64_t depot_share(struct depot *depot, uint64_t seats, bool is_occupied);
/* Sleep until a run is ready, or the depot is closed. */
void depot_await_stock(struct depot *depot);
/* Say that there are more slots or engines, or fewer. */
void depot_resize(struct depot *depot, struct capacity change);
/* Hand over outcomes, emptying the list, and give back runs that were taken but not started. */
void depot_deliver(struct depot *depot, struct outcome_list *outcomes, struct range unstarted);
/* Say that `change` more engines have work, or fewer. */
void depot_occupy(struct depot *depot, int change);
/* These two take no lock, and may be a moment out of date. */
uint64_t depot_ready(struct depot *depot);
bool depot_is_closed(struct depot *depot);
/* Report that the machine has failed this thread. Closes the depot. */
void depot_fail(struct depot *depot, const struct error *err);

#endif
