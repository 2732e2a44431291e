/* Turns one run's samples into its reducers and series, and judges the stop condition.
 * kernels/reduce/driver.cl does the same on a device. */
#ifndef MEASURE_SAMPLER_H
#define MEASURE_SAMPLER_H

#include "measure/measure.h"

#include <stdio.h>

/* What may keep a run from being ok. */
struct sample_flaws {
    int non_finite_stat; /* the first that was not finite, or -1 */
    uint32_t non_finite_tick;
    int64_t missed_tick; /* as in struct distance */
};

#define NO_SAMPLE_FLAWS ((struct sample_flaws){-1, 0, -1})

struct sampled_stat {
    struct totals totals;
    size_t series_start, series_stride;
};

struct sampler {
    const struct measure *measure;
    double *numbers;
    uint32_t series_length, series_filled;
    int64_t series_tick;       /* of the next place in the series, or -1 */
    bool only_totals;          /* nothing but the totals and the series looks at a sample */
    struct sample_flaws flaws; /* whole only after sampler_end() */
    int pushed_count;
    struct sampled_stat *stats;
    int *pushed; /* the reducers that have a push */
    struct fold *folds;
    struct distance distance; /* if there are observed data */
};

/* One serves many runs in turn. A zeroed one may be freed. */
void sampler_init(struct sampler *sampler, const struct measure *measure);
void sampler_free(struct sampler *sampler);

/* `numbers` has room for measure_number_count(), and is whole only after sampler_end(). */
void sampler_begin(struct sampler *sampler, double *numbers);

/* Take the next sample. Returns whether the stop condition ends the run here. */
bool sampler_push(struct sampler *sampler, uint32_t tick, const double *stats);

/* Say that no more samples will come before `tick`. */
void sampler_skip_to(struct sampler *sampler, uint32_t tick);

/* Say that so many points of each series are in `numbers` already. */
void sampler_seek_series(struct sampler *sampler, uint32_t filled);

/* Write all that it has taken so far, and read that into one that has just begun. */
void sampler_save(const struct sampler *sampler, FILE *stream);
bool sampler_load(struct sampler *sampler, FILE *stream);

/* A run that is cut short, by a fault or a timeout, has no distance. */
void sampler_end(struct sampler *sampler, bool is_cut_short);

#endif
