/* The quantiles of a config's replicates. Each lies on the line between the two values next to it in order, as by
 * default in R and NumPy. */
#ifndef MEASURE_QUANTILES_H
#define MEASURE_QUANTILES_H

#include "measure/summary.h"

#include <stdbool.h>

enum { QUANTILES = 3, SUMMARY_DATASETS = SUMMARY_PARTS + QUANTILES };

extern const struct summary_quantile {
    const char *name;
    double share;
} summary_quantiles[QUANTILES];

/* What follows a reducer's name in the summary: its parts, and then its quantiles. */
static inline const char *summary_dataset_name(int index)
{
    return index < SUMMARY_PARTS ? summary_part_names[index] : summary_quantiles[index - SUMMARY_PARTS].name;
}

/* Of finite values, which it reorders. With none they are NaN. */
void quantiles_of(double *values, uint64_t count, double quantiles[QUANTILES]);

/* The same for values that are too many to hold. They are gone through up to four times, and each pass settles 16 bits
 * of those that are wanted. */
struct quantile_search *quantile_search_create(void);
void quantile_search_add(struct quantile_search *search, const double *values, uint64_t count);
/* Returns whether it needs another. */
bool quantile_search_end_pass(struct quantile_search *search);
/* Destroys it. */
void quantile_search_finish(struct quantile_search *search, double quantiles[QUANTILES]);

#endif
