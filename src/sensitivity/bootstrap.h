/* Bootstrap intervals for statistics that are functions of sums over rows. Beyond 1,024 rows, neighbours are resampled
 * together in groups of a power of two, so time and memory stay bounded. */
#ifndef SENSITIVITY_BOOTSTRAP_H
#define SENSITIVITY_BOOTSTRAP_H

#include <stdint.h>

struct bootstrap *bootstrap_create(uint64_t rows, int term_count) __attribute__((returns_nonnull));
void bootstrap_destroy(struct bootstrap *bootstrap);

/* The sums to add a row's terms to. A row that is left out is never asked for. */
double *bootstrap_sums(struct bootstrap *bootstrap, uint64_t row);

struct statistics {
    void (*estimate)(const void *context, const double *sums, double *values);
    const void *context;
    int count;
};

/* Each statistic, and half the width of its 95% interval: Student's t times its standard error. Resamples in which it
 * is NaN do not count, and the width is NaN if there are too few. Not for two threads at once. */
void bootstrap_estimate(const struct bootstrap *bootstrap, struct statistics statistics, uint64_t seed, double *values,
                        double *half_widths);

#endif
