/* The runs that a lane has taken from the depot: those it has yet to start, and the outcomes of those it has finished.
 * Tiny runs are taken many at a time, so that lanes seldom meet at the depot's lock. A run that proves long must hold
 * back neither sort, and may keep its lane in one step for hours, so any thread can hand a late handful over. */
#ifndef CPU_HANDFUL_H
#define CPU_HANDFUL_H

#include "run/depot.h"

#include <pthread.h>

struct handful {
    struct depot *depot;
    struct range taken; /* the lane's alone, as is the next */
    uint64_t next_size;
    pthread_mutex_t lock;
    struct range unstarted;
    struct outcome_list finished;
    double began;
};

void handful_init(struct handful *handful, struct depot *depot);
void handful_free(struct handful *handful);

/* For the lane. Renewing hands the last handful over, and returns false if the depot has no runs for another. */
bool handful_renew(struct handful *handful, double now);
bool handful_next(struct handful *handful, uint64_t *run);
void handful_finish(struct handful *handful, struct outcome *outcome);

/* Deliver the outcomes and give back the unstarted runs, if the handful is late by `now`. INFINITY makes it so. */
void handful_hand_over(struct handful *handful, double now);

#endif
