/* The difference between the means of a config and of its baseline, with its 95% interval. */
#ifndef MEASURE_DIFFERENCE_H
#define MEASURE_DIFFERENCE_H

#include "measure/summary.h"

#include <stdbool.h>

enum difference_part { DIFFERENCE_MEAN, DIFFERENCE_LOW, DIFFERENCE_HIGH, DIFFERENCE_COUNT, DIFFERENCE_PARTS };

extern const char *const difference_part_names[DIFFERENCE_PARTS];

/* Starts zeroed. */
struct difference {
    struct moments own, baseline, paired;
};

/* One replicate of each. NaN stands for a run that has no value. */
void difference_add(struct difference *difference, double own, double baseline);

/* Paired, it rests on the replicates where both have a value, and those are counted. Otherwise the interval is Welch's,
 * and the count is the config's own. An adaptive study's intervals are widened, as in its summary. */
void difference_summarise(const struct difference *difference, bool is_paired, bool is_adaptive,
                          double parts[DIFFERENCE_PARTS]);

#endif
