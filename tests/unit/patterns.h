/* How many different epidemics a search finds: cells over the peak of SIR on a 32 x 32 grid, and the peak's tick. */
#ifndef TESTS_PATTERNS_H
#define TESTS_PATTERNS_H

#include "tests/unit/landscapes.h"

struct patterns {
    int explored, random; /* cells filled by pse, and by random search with the same budget */
};

/* Both rates are from 0 to 1, and there are `cells` on each axis. With `given_ends`, these cover every possible peak
 * and tick. Otherwise pse has automatic ranges, and both are counted on a grid around all that either has found. */
struct patterns patterns_compare(int budget, int cells, bool given_ends, const char *keys, int seed);

#endif
