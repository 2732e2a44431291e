/* The runs that a lane has taken from the run queue: those it has yet to start, and the outcomes of those it has
 * finished. Tiny runs are taken many at a time, so that lanes seldom meet at the run queue's lock. A run that proves
 * long must hold back neither sort, and may stay in one step for hours, so any thread can flush a late batch. */
#ifndef CPU_BATCH_H
#define CPU_BATCH_H

#include "run/run_queue.h"

#include <pthread.h>

struct batch {
    struct run_queue *run_queue;
    struct range taken; /* the lane's alone, as is the next */
    uint64_t next_size;
    pthread_mutex_t lock;
    struct range unstarted;
    struct outcome_list finished;
    double began;
};

void batch_init(struct batch *batch, struct run_queue *run_queue);
void batch_free(struct batch *batch);

/* For the lane. Renewing flushes the last batch, and returns false if the run queue has no runs for another. */
bool batch_renew(struct batch *batch, double now);
bool batch_next(struct batch *batch, uint64_t *run);
void batch_finish(struct batch *batch, struct outcome *outcome);

/* Deliver the outcomes and give back the unstarted runs, if the batch is late by `now`. INFINITY makes it so. */
void batch_flush(struct batch *batch, double now);

#endif
