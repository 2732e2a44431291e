/* An automaton's world on a device, with a command queue of its own.
 * Calls only queue work. The first failure sticks, later calls do nothing, and replica_wait() reports it. */
#ifndef GPU_REPLICA_H
#define GPU_REPLICA_H

#include "gpu/device.h"
#include "model/kind.h"

/* The most samples between one replica_read_samples() and the next. */
enum { REPLICA_SAMPLES = 256 };

struct replica;

struct replica *replica_create(const struct device *device, struct world *world);
void replica_destroy(struct replica *replica);

/* Copy the started world to the device. The host leaves the world alone until the next replica_wait(). */
void replica_upload(struct replica *replica);
void replica_step(struct replica *replica, uint32_t tick_reached);
void replica_act(struct replica *replica, const struct firing *firing, uint32_t tick);
void replica_sample(struct replica *replica);
void replica_read_samples(struct replica *replica);
/* Keep the cells as they are now, and go back to them. */
void replica_save(struct replica *replica);
void replica_restore(struct replica *replica);
/* Copy the cells back to the world, as far as its digest needs. */
void replica_download(struct replica *replica);

/* Start the queued work. */
void replica_flush(struct replica *replica);
int replica_wait(struct replica *replica, struct error *err);

/* The stats of one of the samples that were last read. */
void replica_stats(const struct replica *replica, int sample, uint32_t tick, double *stats);

#endif
