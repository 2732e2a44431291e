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

/* Give each tick launches of its own, even for small runs. For tests and benchmarks, and only for automata. */
void rig_shun_riding(struct rig *rig);

/* Runs can share a pack if they have the same class. Those of one shape always do, and those of like size mostly. */
struct size_class {
    uint32_t room;                   /* words, for a run's planes */
    uint64_t seat_bytes, host_bytes; /* all that a run takes on the device, and on the host */
    int most_seats;                  /* that one pack can have */
    double core_tick_s;              /* what a tick of this config may cost one core */
};

struct size_class rig_class_of(const struct rig *rig, uint64_t config);
/* For sizing before any run has come, when a search has no config yet. */
struct size_class rig_example_class(const struct rig *rig);

/* A device's pace is the time that it takes for work that is guessed to cost one core a second. This is its pace until
 * it has been timed. */
double rig_untimed_pace(const struct device_info *info);

/* How many runs a pack should have, on a device of that pace. */
int rig_pack_size(const struct rig *rig, struct size_class class, double pace);

#endif
