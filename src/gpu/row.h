/* A run's row of results, as it comes back from a device one submission at a time. */
#ifndef GPU_ROW_H
#define GPU_ROW_H

#include "gpu/pack.h"
#include "run/run_end.h"

/* It starts zeroed, and serves many runs in turn. */
struct device_row {
    uint64_t run, seed, digest;
    double build_s;
    struct outcome *outcome; /* or NULL, until it is needed */
    uint32_t samples;        /* taken so far */
    uint32_t points;         /* of each series, likewise */
    struct sample_flaws flaws;
    struct sampler *sampler; /* if the host is sent tallies */
};

/* Returns false for want of memory. */
bool row_begin(struct device_row *row, const struct device_study *device_study, uint64_t run);
void row_free(struct device_row *row);

/* Its outcome's, which is made if need be. */
double *row_numbers(struct device_row *row, const struct measure *measure);

/* Take a submission's samples. Returns STOP_CONDITION or STOP_FAULT, and sets `*tick`, if those end the run, and
 * otherwise STOP_NONE. None is taken from a failure on. */
enum stop_reason row_take(struct device_row *row, const struct device_study *device_study,
                          const struct slot_update *update, uint32_t *tick, struct note *note);

/* Of its latest sample, or 0. */
uint32_t row_tick(const struct device_row *row, const struct device_study *device_study);

/* The caller owns the outcome. */
struct outcome *row_end(struct device_row *row, const struct device_study *device_study, const struct run_end *end,
                        struct note *note);

#endif
