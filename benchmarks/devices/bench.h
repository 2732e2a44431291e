/* A whole study on one core or one device, with no MPI and no file. Anything that goes wrong ends the program. */
#ifndef BENCHMARKS_DEVICES_BENCH_H
#define BENCHMARKS_DEVICES_BENCH_H

#include "gpu/interleaver.h"

struct bench {
    double seconds, updates;
    double state_bytes; /* summed over the ticks */
    uint64_t runs, not_ok;
    uint64_t launches, bus_bytes;
    double busy_s, waiting_s; /* of the CPU on the device's thread: moving runs, and looking for work that has ended */
    double pool_s;            /* and on the threads that make starts and copy rows for it */
    uint64_t hash;            /* of every run's digest, status, ticks, reducers and series */
};

/* From a model's name and the options of `drove run`, separated by single spaces. */
struct study *bench_study(const char *line);

/* The first that has `name` in its name or as its index, or with NULL the first of all, which is a GPU if any is. */
struct device *bench_device(const char *name, struct device_info *info);
struct device_study *bench_device_study(struct device *device, const struct study *study);

/* From now on, size packs and submissions as for an H100. Its timer is simulated: this device's is scaled by
 * the paces that the two are taken to have. */
void bench_simulate_h100(struct device *device, struct device_info *info);

/* Bytes read and written in a second, when the device copies one buffer to another. */
double bench_copy_rate(struct device *device);

struct bench bench_on_core(const struct study *study);
struct bench bench_on_device(const struct study *study, const struct device_study *device_study,
                             struct interleaver_options options);

#endif
