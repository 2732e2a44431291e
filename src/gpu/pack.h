/* A pack on a device: seats for runs of one size class, and the work that is queued for them.
 * Only pack_destroy() waits for the device. kernels/drove/pack.h has the layout. */
#ifndef GPU_PACK_H
#define GPU_PACK_H

#include "gpu/config.h"
#include "gpu/flight.h"

struct pack;

/* A failure here, as anywhere, becomes its flight's fault. */
struct pack *pack_create(const struct rig *rig, uint32_t room, int seats);
void pack_destroy(struct pack *pack);

struct flight *pack_flight(struct pack *pack);

/* Where the host writes what it gives of a seat's planes, if it gives any. It must last until the run has ended. */
uint32_t *pack_image(const struct pack *pack, int seat);

/* Seat a run, to end at `end_tick`. The flight must have room, and pack_submit() must come next. Board seats in
 * ascending order, and give `upload` only if the host gives something. */
void pack_board(struct pack *pack, int seat, const struct device_config *config, uint64_t seed, uint32_t end_tick,
                const struct upload *upload);
/* End the run at its next tick that is not yet queued, if there is one. Returns the tick at which it will end. */
uint32_t pack_cut_short(struct pack *pack, int seat);
/* For a run of which no more is to be heard. */
void pack_vacate(struct pack *pack, int seat);

/* Queue up to `turns` more, if there are any to do and there is room in flight. Returns whether it did. */
bool pack_submit(struct pack *pack, uint32_t turns);

/* What the oldest submission, which has landed, says of one seat. */
struct news {
    uint32_t ticks, last_tick; /* that its run made; 0 of them if it was not aboard */
    const struct pack_orders *orders;
    const struct seat *seat;
    const struct landing *landing;
    const uint32_t *tallies; /* if the host is sent them */
};

struct news pack_news(const struct pack *pack, int seat);

#endif
