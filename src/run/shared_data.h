/* A serial model runs in a subprocess for each lane. So that large data are not parsed and held again by each, the rank
 * puts them in one file in memory, which they all map. */
#ifndef RUN_SHARED_DATA_H
#define RUN_SHARED_DATA_H

#include "base/number.h"
#include "run/study.h"

/* Set the study's `shared_data`, if that would pay and can be done. From then on study_serialize() gives only the
 * shapes of its data, and so suits only a subprocess. */
void shared_data_offer(struct study *study);

/* For a subprocess: all the numbers, read-only, until it exits. NULL, with the cause in errno, on failure. */
double *shared_data_map(int descriptor);

/* What stands for a file's text then; and its table again from that, once the files before it have been kept. */
struct digits shared_data_shape(const struct input *file);
struct input_table shared_data_table(const struct study *study, const char *shape);

#endif
