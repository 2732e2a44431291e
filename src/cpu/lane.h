/* A lane takes runs from the depot and steps them on the CPU, one after another. */
#ifndef CPU_LANE_H
#define CPU_LANE_H

#include "run/depot.h"
#include "run/study.h"

/* Work on the calling thread until the depot closes. A `timeout_s` of 0 is none. */
void lane_work(const struct study *study, struct depot *depot, double timeout_s);

#endif
