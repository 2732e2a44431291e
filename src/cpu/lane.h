/* A lane is a task that takes runs from the run queue and steps them on the CPU, one after another. While there are
 * workers to spare, it cuts a large run into tiles. */
#ifndef CPU_LANE_H
#define CPU_LANE_H

#include "executor/task.h"
#include "run/run_queue.h"
#include "run/study.h"
#include "runner/site.h"

#include <stdatomic.h>

struct outage_watch;

/* What a rank's lanes have in common. */
struct lane_options {
    const struct study *study;
    struct run_queue *run_queue;
    struct executor *executor;
    int workers, lanes;
    double timeout_s; /* 0 for none */
    /* Stands in for tiling_choose(), which goes by the clock, where a test needs certain cuts. */
    int (*choose_tiles)(int present, int most, double tick_s, int workers, int runs);
    double slowdown;                   /* if above 1, all work takes this many times as long */
    const struct run_site *sites;      /* one for each lane, or NULL */
    struct outage_watch *outage_watch; /* or NULL */
};

struct lane;

/* It starts with no run, and lasts until the executor is destroyed, when it delivers what it has finished. Destroy
 * the lane after that. `busy` counts the lanes that have a run. */
struct lane *lane_create(const struct lane_options *options, int index, atomic_int *busy);
void lane_destroy(struct lane *lane);

/* From any thread, after adding to the run queue: wake the lane if it has no run. */
void lane_wake_if_idle(struct lane *lane);

/* From any thread: if a long run is holding back the others of its batch by `now`, put them in the run queue. */
void lane_flush_if_late(struct lane *lane, double now);

#endif
