/* Looking through a plan for a config that a model cannot run. */
#ifndef MODEL_EXAMPLES_H
#define MODEL_EXAMPLES_H

#include "plan/plan.h"

/* Whether `is_sought` holds for a config, whose `values` it then gives. A plan may be too long to walk, so only some
 * thousands of each block's are tried, evenly spread. */
bool examples_find(const struct plan *plan, bool (*is_sought)(const void *context, const double *values),
                   const void *context, double values[MAX_COLUMNS]);

/* Make a copy of a plan into one of a single run with these values. `block` becomes its only one. */
void examples_make_single(struct plan *plan, struct block *block, const double *values);

#endif
