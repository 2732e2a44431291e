/* A rank's CPU back end: an executor, and the lanes on it that drain the run queue. */
#ifndef CPU_LANES_H
#define CPU_LANES_H

#include "cpu/lane.h"

struct lanes;

/* The executor in `options` is filled in. `pin`, which may be NULL, is called on each worker as it starts.
 * Call before any other thread uses the run queue. A failure, now or later, fails the run queue. */
struct lanes *lanes_start(const struct lane_options *options, void (*pin)(void *context, int worker), void *context);

/* For the thread that adds to the run queue, now and again: lane_flush_if_late() on each. If runs are stuck with every
 * worker parked, this fails the run queue with their tasks' names. */
void lanes_poll(struct lanes *lanes, double now);

/* Deliver what has finished and save or drop the rest. Close the run queue first, and let no other thread use it
 * meanwhile. */
void lanes_destroy(struct lanes *lanes);

#endif
