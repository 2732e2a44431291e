/* Keeps one device full with several tracks: while the host looks at one, the others' work is queued.
 * docs/devices.md has the design. */
#ifndef GPU_INTERLEAVER_H
#define GPU_INTERLEAVER_H

#include "gpu/rig.h"
#include "run/depot.h"

enum { DEFAULT_TRACKS = 4 };

struct interleaver_orders {
    int tracks;
    int pack;                       /* runs on one track, memory allowing, or 0 for as many as fill the device */
    uint64_t budget;                /* bytes on the device, for all the runs together */
    double timeout_s;               /* or 0 */
    void (*warn)(const char *line); /* called on the interleaver's thread */
    uint64_t host_budget;           /* or 0 */
    int threads;                    /* the most in its pool, or 0 for one */
};

/* What fits the orders, if every run is like the study's first. */
struct interleaver_size {
    int tracks, pack;
};

struct interleaver_size interleaver_size_for(const struct rig *rig, const struct interleaver_orders *orders);

/* Work on the calling thread until the depot closes, or the device is lost and its runs have been given back.
 * The depot must count it as one engine, with a slot for each run of that size. It keeps the count true from there. */
void interleaver_work(const struct rig *rig, const struct interleaver_orders *orders, struct depot *depot);

#endif
