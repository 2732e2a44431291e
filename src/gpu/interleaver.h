/* Keeps one device full with several tracks: while the host looks at one, the others' work is queued. Start here to
 * read this folder. From the top down:
 *
 *     interleaver    a device's thread, which polls its tracks; packing.c gives them runs, and faults.c handles errors
 *     track          a pack, with the host's record of each run in it
 *     pack           slots for runs of like size, in one buffer on the device
 *     pipeline       a pack's submissions that are queued and not yet read back
 *     device study   the kernels and the layout, which a study's packs share; automaton.c and phased.c are its kinds
 *
 * docs/how-to/gpus.md has what a user sees of it. */
#ifndef GPU_INTERLEAVER_H
#define GPU_INTERLEAVER_H

#include "gpu/device_study.h"
#include "run/run_queue.h"

enum { DEFAULT_TRACKS = 4 };

struct interleaver_options {
    int tracks;
    int pack;                       /* runs on one track, memory allowing, or 0 for as many as fill the device */
    uint64_t budget;                /* bytes on the device, for all the runs together */
    double timeout_s;               /* or 0 */
    void (*warn)(const char *line); /* called on the interleaver's thread */
    uint64_t host_budget;           /* or 0 */
    int threads;                    /* the most in its pool, or 0 for one */
};

/* What fits the options, if every run is like the study's first. */
struct interleaver_size {
    int tracks, pack;
};

struct interleaver_size interleaver_size_for(const struct device_study *device_study,
                                             const struct interleaver_options *options);

/* Work on the calling thread until the run queue closes, or the device is lost and its runs have been given back.
 * The run queue must count it as one engine, with a slot for each run of that size. It keeps the count true from there.
 */
void interleaver_work(const struct device_study *device_study, const struct interleaver_options *options,
                      struct run_queue *run_queue);

#endif
