/* Makes the outcome of a run on the host from its samples, whether those come from a world or from another program. */
#ifndef RUN_RECORDER_H
#define RUN_RECORDER_H

#include "measure/sampler.h"
#include "run/outcome.h"
#include "run/study.h"

/* One serves many runs in turn. Between begin and end, push the run's samples to `sampler`, and leave in `note`
 * whatever its user should know of it. */
struct recorder {
    const struct study *study;
    uint64_t config, replicate; /* the second is the one that gives the seed */
    double values[MAX_COLUMNS]; /* of that config */
    struct outcome *outcome;    /* of the run in progress, with its id and seed */
    struct sampler sampler;
    struct note note;
    struct note snapshot_note; /* which any other takes the place of */
};

void recorder_init(struct recorder *recorder, const struct study *study);
void recorder_free(struct recorder *recorder);

/* Any run in progress is dropped. Fails only for want of memory. */
int recorder_begin(struct recorder *recorder, uint64_t run, struct error *err);

/* Roughly the nanoseconds of one step of the run that has begun. */
uint64_t recorder_effort(const struct recorder *recorder);

/* The run ended at `tick`. The caller owns the outcome, whose digest is 0 and its to set. */
struct outcome *recorder_end(struct recorder *recorder, enum stop_reason reason, uint32_t tick, double wall_s);

#endif
