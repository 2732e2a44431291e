/* A whole study on one core or one device, with no MPI and no file. Anything that goes wrong ends the program. */
#ifndef BENCHMARKS_OUTING_H
#define BENCHMARKS_OUTING_H

#include "gpu/interleaver.h"

struct outing {
    double seconds, updates;
    uint64_t runs, launches;
    uint64_t not_ok;
    uint64_t hash; /* of every run's digest, status, ticks, reducers and series */
};

/* From a model's name and the options of `drove run`, separated by single spaces. */
struct study *outing_study(const char *line);

/* The first that has `name` in its name or as its index, or with NULL the first of all, which is a GPU if any is. */
struct device *outing_device(const char *name, struct device_info *info);
struct rig *outing_rig(struct device *device, const struct study *study);

struct outing outing_on_core(const struct study *study);
struct outing outing_on_device(const struct study *study, const struct rig *rig, struct interleaver_orders orders);

#endif
