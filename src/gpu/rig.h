/* A device that is set up for one study: its kernels, and the sizes of its packs. */
#ifndef GPU_RIG_H
#define GPU_RIG_H

#include "gpu/device.h"
#include "run/study.h"

struct rig;

/* The device and the study must outlive it. Destroy `*out` whether or not this fails. Doubts go to `warnings`. */
int rig_create(struct device *device, const struct study *study, struct rig **out, struct text *warnings,
               struct error *err);
void rig_destroy(struct rig *rig);

/* Launch each part of each tick by itself, even for small runs. For tests and benchmarks. */
void rig_shun_riding(struct rig *rig);

/* Kernels launched so far. */
uint64_t rig_launches(const struct rig *rig);

/* Runs can share a pack if they have the same class. Those of one shape always do, and those of like size mostly. */
struct size_class {
    uint32_t room;                   /* words, for a run's planes */
    uint64_t seat_bytes, host_bytes; /* all that a run takes on the device, and on the host */
    int seats, most_seats;           /* how many keep the device busy, and how many one pack can have */
};

struct size_class rig_class_of(const struct rig *rig, uint64_t config);

#endif
