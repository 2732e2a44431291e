/* What the parts of a track share: track.c sends runs to the device, readback.c takes them back, and checkpoints.c
 * saves them. */
#ifndef GPU_TRACK_PRIVATE_H
#define GPU_TRACK_PRIVATE_H

#include "gpu/host_run.h"
#include "gpu/row.h"
#include "gpu/track.h"

enum resident_state { RESIDENT_NONE, RESIDENT_STARTING, RESIDENT_READY, RESIDENT_ON_DEVICE, RESIDENT_ON_HOST };

/* The run in one slot. */
struct resident {
    enum resident_state state;
    enum stop_reason ending; /* why its end_tick is before the last */
    uint32_t end_tick;
    uint64_t effort;
    double started_at_s;         /* on the track's share_s, or NaN until the device has had it */
    double saved_at, saved_at_s; /* when it came or was last saved: on clock_seconds(), and on share_s */
    struct device_row row;
    struct host_run *host_run; /* once the pool has a run that is on the host */
};

/* Take a run off the device, if it is there, and give it another state. */
void track_unload_run(struct track *track, int slot, enum resident_state state);

/* End a run, and free its slot. The caller owns the outcome. */
struct outcome *track_end_run(struct track *track, int slot, enum stop_reason reason, uint32_t tick, struct note *note);

/* For a run that is ready, once its config is loaded: put it in its slot from its checkpoint, if it has one. The host
 * must go on with one that does not fit. */
enum take_up { TAKE_UP_NONE, TAKE_UP_DONE, TAKE_UP_ON_HOST };
enum take_up track_take_up(struct track *track, int slot);

/* Before a submission. Returns false if none may be made, since runs are due to be saved and some work is in flight. */
bool track_save_old_runs(struct track *track);

#endif
