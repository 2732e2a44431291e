/* A search's random numbers. Each config has a sequence of its own, so none depends on how many the others took. */
#ifndef SEARCH_LUCK_H
#define SEARCH_LUCK_H

#include <stdint.h>

struct luck {
    uint64_t seed, config;
    uint32_t taken;
};

/* Between 0 and 1, and never either. */
double luck_uniform(struct luck *luck);
double luck_normal(struct luck *luck);
/* From 0 to count - 1. */
int luck_below(struct luck *luck, int count);

#endif
