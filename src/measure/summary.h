/* The mean of a config's replicates, with its spread and 95% interval. Values are added in run order, and only the
 * engine's maths is used, so every machine gets the same bits. */
#ifndef MEASURE_SUMMARY_H
#define MEASURE_SUMMARY_H

#include <stdint.h>

enum summary_part { SUMMARY_MEAN, SUMMARY_SD, SUMMARY_COUNT, SUMMARY_LOW, SUMMARY_HIGH, SUMMARY_PARTS };

extern const char *const summary_part_names[SUMMARY_PARTS];

/* Starts zeroed. */
struct moments {
    uint64_t count;
    double sum, sum_error;
    double running_mean, squares, cubes; /* Welford's, about the running mean */
};

/* Passes over a value that is not finite, such as that of a reducer with nothing to report. */
void moments_add(struct moments *moments, double value);
void moments_add_all(struct moments *moments, const double *values, uint64_t count);

/* The mean needs one value and the rest two; otherwise they are NaN. Not for two threads at once. */
void moments_summarise(const struct moments *moments, double parts[SUMMARY_PARTS]);

/* The same, with the interval widened by the values' skewness. Student's t is too short for a skewed output, and more
 * so where the interval decides when to stop, since a sample that lacks its share of large values also looks precise.
 */
void moments_summarise_skewed(const struct moments *moments, double parts[SUMMARY_PARTS]);

/* The factor by which that widens it. */
double moments_widening(const struct moments *moments);

/* The values that are this many from each end, counting from 1, hold the median of any distribution with a chance of at
 * least 95%. It is 0 for fewer than six values, where none do. */
uint64_t median_interval_rank(uint64_t count);

/* The 97.5th percentile of Student's t. */
double student_t_975(uint64_t degrees);
/* The same for any number of degrees from 1 up, whole or not. */
double student_t_975_between(double degrees);

#endif
