/* A pack on a device: seats for runs of one size class, and the work that is queued for them.
 * Only pack_destroy() waits for the device. kernels/drove/pack.h has the layout. */
#ifndef GPU_PACK_H
#define GPU_PACK_H

#include "gpu/flight.h"
#include "run/course.h"

struct pack;

/* A failure here, as anywhere, becomes its flight's fault. */
struct pack *pack_create(const struct rig *rig, struct size_class class, int seats);
void pack_destroy(struct pack *pack);

struct flight *pack_flight(struct pack *pack);

/* Seat a run that has just begun. Seats are first used in order. It goes with the next submission, as do the changes
 * below. */
void pack_board(struct pack *pack, int seat, const struct course *course);
/* End the run at its next tick that is not yet queued, if there is one. Returns the tick at which it will end. */
uint32_t pack_cut_short(struct pack *pack, int seat);
/* Step the run again from the start, to end at `tick`. */
void pack_replay(struct pack *pack, int seat, uint32_t tick);
/* For a run that the device has ended. */
void pack_vacate(struct pack *pack, int seat);

/* Queue up to `turns` more, if there are any to do and there is room in flight. Returns whether it did. */
bool pack_submit(struct pack *pack, uint32_t turns);

/* What the oldest submission, which has landed, says of one seat. */
struct news {
    uint32_t ticks, last_tick; /* that its run made; 0 of them if it was not aboard */
    bool has_ended;
    uint64_t digest;
    struct trouble trouble; /* of its whole run so far */
};

struct news pack_news(const struct pack *pack, int seat);
/* The stats at a sampled tick among those. Returns NULL, or why the run fails. */
const char *pack_stats(const struct pack *pack, int seat, const struct course *course, uint32_t tick, double *stats);

#endif
