/* Several objectives, and requirements on outputs. Like the one objective, each is handled as a cost. */
#ifndef SEARCH_CRITERIA_H
#define SEARCH_CRITERIA_H

#include "base/text.h"
#include "search/options.h"

/* Of one run, whose value is NaN if it has none. */
double criterion_cost_of(const struct output_options *criterion, double value);
double criterion_value_of(const struct output_options *criterion, double cost);

bool requirement_is_met(const struct output_options *requirement, double cost);
/* How far the cost is on the wrong side of the threshold, which is negative on the right side. */
double requirement_excess(const struct output_options *requirement, double cost);
/* Such as `Infected:max <= 500`. */
void requirement_write(const struct output_options *requirement, struct text *out);

/* From a cost for each requirement: the sum of the excesses, each as a fraction of its threshold unless that is 0. It
 * is 0 only if all are met. */
double requirements_miss(const struct search_options *options, const double *costs);

/* Methods rank by one number, so a config that misses gets a cost above any plausible objective, and in proportion to
 * its miss. A method then heads for the requirements first, and for the objective once it has met them. */
#define LEAST_COST_OF_MISSING 0x1p840
double cost_of_missing(double miss);

#endif
