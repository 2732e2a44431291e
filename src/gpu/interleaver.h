/* Keeps one device busy with several tracks: while the host looks at one, the others' work is queued. */
#ifndef GPU_INTERLEAVER_H
#define GPU_INTERLEAVER_H

#include "gpu/device.h"
#include "run/depot.h"
#include "run/study.h"

/* How many of the study's largest runs fit `budget` bytes of device memory, from 1 to `most`. */
int interleaver_tracks(const struct study *study, uint64_t budget, int most);

/* Work on the calling thread until the depot closes. A device error fails the depot, and blames no run. */
void interleaver_work(const struct device *device, const struct study *study, struct depot *depot, int tracks,
                      double timeout_s);

#endif
