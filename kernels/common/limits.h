/* The limits that every kind of model shares, on host and device. */
#ifndef DROVE_COMMON_LIMITS_H
#define DROVE_COMMON_LIMITS_H

#include "drove/constants.h"

enum { DROVE_MAX_STATS = 4096 }; /* with each element of a vector counted */
enum { DROVE_MAX_PARAMS = 72, DROVE_MAX_FIELDS = 16, DROVE_MAX_DIMENSIONS = 3 };
enum { DROVE_MAX_DATA = 16, DROVE_MAX_VALUES = DROVE_MAX_PARAMS + 2 * DROVE_MAX_DATA }; /* see drove/data.h */
enum { DROVE_MAX_GRID_SIZE = 16384, DROVE_MAX_EDGES = 1000000000 };

#endif
