/* What the two halves of a track share: track.c sends runs to the device, and readback.c takes them back. */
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
    double started_at_s; /* on the track's share_s, or NaN until the device has had it */
    struct device_row row;
    struct host_run *host_run; /* once the pool has a run that is on the host */
};

/* Take a run off the device, if it is there, and give it another state. */
void track_unload_run(struct track *track, int slot, enum resident_state state);

/* End a run, and free its slot. The caller owns the outcome. */
struct outcome *track_end_run(struct track *track, int slot, enum stop_reason reason, uint32_t tick, struct note *note);

#endif
