/* Any point of the Sobol sequence, directly from its index. */
#ifndef PLAN_SOBOL_H
#define PLAN_SOBOL_H

#include "base/error.h"

#include <stdint.h>

/* Two dimensions for every parameter and action that a spec can have, and a point for every run. */
enum { SOBOL_DIMENSIONS = 656, SOBOL_INDEX_BITS = 40 };

/* Call first, as often as you like. Fails if this build lacks the table that published results rest on. */
int sobol_prepare(struct place place, struct error *err);

/* A coordinate in [0, 1), in the usual Gray-code order, after Owen's nested scrambling. That makes each point uniform,
 * and keeps the strata. */
double sobol_scrambled(uint64_t seed, uint64_t index, int dimension);

#endif
