/* A mended driver can give a user's unchanged model other results. So before runs are added to a file that another
 * version of Drove wrote, one of its runs is made again. Built-in models have their golden digests instead. */
#ifndef JOB_SPOT_CHECK_H
#define JOB_SPOT_CHECK_H

#include "io/results/results.h"
#include "run/study.h"

int spot_check(struct results *results, const struct study *study, struct text *warnings, struct error *err);

#endif
