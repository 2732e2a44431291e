/* A device that is set up for one study: its kernels, and the sizes of its packs. */
#ifndef GPU_DEVICE_STUDY_H
#define GPU_DEVICE_STUDY_H

#include "gpu/device.h"
#include "run/study.h"

struct device_study;

/* The device and the study must outlive it. Destroy `*out` whether or not this fails. Doubts go to `warnings`. */
int device_study_create(struct device *device, const struct study *study, struct device_study **out,
                        struct text *warnings, struct error *err);
void device_study_destroy(struct device_study *device_study);

/* Give each tick launches of its own, even for small runs. For tests and benchmarks, and only for automata. */
void device_study_forbid_persistent(struct device_study *device_study);

/* Runs can share a pack if they have the same class. Those of one shape always do, and those of like size mostly. A
 * run's room is the 32-bit words that its slot has for its planes. */
struct size_class {
    uint32_t room;
    uint64_t slot_bytes, host_bytes; /* all that a run takes on the device, and on the host */
    uint64_t shared_bytes;           /* that a pack takes on the device besides */
    int most_slots;                  /* that one pack can have */
    double core_tick_s;              /* what a tick of this config may cost one core */
};

struct size_class device_study_class_of(const struct device_study *device_study, uint64_t config);
/* For sizing before any run has come, when a search has no config yet. */
struct size_class device_study_example_class(const struct device_study *device_study);

/* A device's pace is the time that it takes for work that is guessed to cost one core a second. This is its pace until
 * it has been timed. */
double device_study_untimed_pace(const struct device_info *info);

/* How many runs a pack should have, on a device of that pace. */
int device_study_pack_size(const struct device_study *device_study, struct size_class class, double pace);

#endif
