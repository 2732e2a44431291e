/* A search's random numbers. Each config has a sequence of its own, so none depends on how many the others took. */
#ifndef SEARCH_RNG_H
#define SEARCH_RNG_H

#include <stdint.h>

struct rng {
    uint64_t seed, config;
    uint32_t taken;
};

/* Between 0 and 1, and never either. */
double rng_uniform(struct rng *rng);
double rng_normal(struct rng *rng);
/* From 0 to count - 1. */
int rng_below(struct rng *rng, int count);

#endif
