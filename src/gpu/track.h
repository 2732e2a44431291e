/* A track carries a pack of runs on a device: it gives them slots, takes their rows, and ends each in its own time. */
#ifndef GPU_TRACK_H
#define GPU_TRACK_H

#include "base/ranges.h"
#include "gpu/host_start.h"
#include "gpu/pack.h"
#include "run/outcome.h"

struct resident;

struct readback_job;

/* What a device's tracks share. */
struct track_common {
    const struct device_study *device_study;
    struct device_config *config;
    struct pool *pool;
    double timeout_s;        /* or 0 */
    struct stepper *stepper; /* through which a run passes, to or from its checkpoint */
    int tracks;
};

struct track_common track_common_create(const struct device_study *device_study, int tracks, int threads,
                                        double timeout_s);
void track_common_destroy(const struct track_common *common);

/* A zeroed one is closed, and holds no memory. */
struct track {
    struct track_common common;
    struct pack *pack;
    struct pipeline *pipeline;
    struct size_class class;
    int slots, live; /* runs that it can hold, and does */
    int on_device;   /* those of them that the device has */
    int on_host;     /* and those that the host must do: see host_run.h */
    struct resident *residents;
    struct host_start *host_starts; /* for each slot, if the host gives anything */
    struct readback_job *readback;  /* while the pool has its resident runs and its pack's slots */
    int lowest_free;
    double share_s; /* that a run would have been charged, had it been here from the start */
    /* What a turn would cost one core, in nanoseconds: now, and in the latest submission to be read back. */
    uint64_t effort, timed_effort;
    double pace;         /* as device_study.h has it, but slowed by the other tracks */
    double submission_s; /* that the latest took the device */
    double looked_at;    /* for runs that are due to be saved, on clock_seconds() */
    bool must_rest;      /* with nothing in flight, so that they can be */
};

void track_open(struct track *track, const struct track_common *common, struct size_class class, int slots);
/* Any live runs are added to `dropped`. Waits for the device. */
void track_close(struct track *track, struct ranges *dropped);

/* Give a run a free slot. It starts with a later submission. Fails only for want of memory or of a thread. */
int track_add_run(struct track *track, uint64_t run, struct error *err);

/* Make a submission, if there is work and room for one. A run that cannot start goes straight to `finished`.
 * `*has_moved` is set if either happened. Fails only for want of memory. */
int track_submit(struct track *track, struct outcome_list *finished, bool *has_moved, struct error *err);

/* Take the rows of the submission that has been read back, and add the runs that it ended to `finished`. Many rows go
 * to the pool, and this returns false until they are done. Till then the track may only be charged, and asked again. */
bool track_read_back(struct track *track, struct outcome_list *finished);
/* See any such readback through. */
void track_end_readback(struct track *track, struct outcome_list *finished);

/* Once nothing is in flight: save the runs on the device. */
void track_save_at_stop(struct track *track);

/* Share time among the runs on the device, and end those that have timed out. */
void track_charge(struct track *track, double seconds);

/* Whether it has a fault, and all that came before that has been read back. */
bool track_has_failed(const struct track *track);

/* End its live runs as gpu_error, at their latest samples. */
void track_blame(struct track *track, struct outcome_list *finished);

#endif
