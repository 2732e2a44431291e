/* A pack on a device: slots for runs of one size class, and the work that is queued for them.
 * Only pack_destroy() and the calls for checkpoints wait for the device. kernels/common/pack.h has the layout. */
#ifndef GPU_PACK_H
#define GPU_PACK_H

#include "gpu/config.h"
#include "gpu/pipeline.h"

struct pack;

/* A failure here, as anywhere, becomes its pipeline's fault. */
struct pack *pack_create(const struct device_study *device_study, uint32_t room, int slots);
void pack_destroy(struct pack *pack);

struct pipeline *pack_pipeline(struct pack *pack);

/* Where the host writes what it gives of a slot's planes, if it gives any. It must last until the run has ended. */
uint32_t *pack_image(const struct pack *pack, int slot);

/* Put a run in a slot, to end at `end_tick`. The pipeline must have room, and pack_submit() must come next. Fill slots
 * in ascending order, and give `upload` only if the host gives something. */
void pack_add_run(struct pack *pack, int slot, const struct device_config *config, uint64_t seed, uint32_t end_tick,
                  const struct upload *upload);

/* For checkpoints, which move all of a slot's words. The first puts a run there, where it goes on with the next
 * submission. `words` has its reducers and the image, and is given the rest. The second needs an empty pipeline, and
 * returns the tick that the run will make next, or 0 if there is nothing to save. */
size_t pack_slot_words(const struct pack *pack);
void pack_put_run(struct pack *pack, int slot, const struct device_config *config, uint64_t seed, uint32_t *words,
                  const struct slot_image *image);
uint32_t pack_get_run(struct pack *pack, int slot, uint32_t *words);

/* End the run at its next tick that is not yet queued, if there is one. Returns the tick at which it will end. */
uint32_t pack_cut_short(struct pack *pack, int slot);
/* For a run of which nothing more is to be read back. */
void pack_vacate(struct pack *pack, int slot);

/* Queue up to `turns` more, if there are any to do and there is room in flight. Returns whether it did. */
bool pack_submit(struct pack *pack, uint32_t turns);

/* What the oldest submission, which has been read back, says of one slot. */
struct slot_update {
    uint32_t ticks, last_tick; /* that its run made; 0 of them if it was not on the device */
    const struct drove_pack_options *options;
    const struct drove_slot *slot;
    const struct drove_readback *readback;
    const uint32_t *tallies; /* if the host is sent them */
};

struct slot_update pack_slot_update(const struct pack *pack, int slot);

#endif
