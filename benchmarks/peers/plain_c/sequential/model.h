/* What the plain C baseline asks of a model whose agents act one at a time, or that runs by events. */
#ifndef PLAIN_C_SEQUENTIAL_MODEL_H
#define PLAIN_C_SEQUENTIAL_MODEL_H

#include "../support.h"

#include <stdbool.h>

enum { MAX_PARAMETERS = 9, MAX_STATS = 3 };

struct parameter {
    const char *name;
    double value, least, most; /* the value is the default */
    bool is_whole;
};

struct model {
    const char *name;
    struct parameter parameters[MAX_PARAMETERS];
    const char *stats[MAX_STATS];
    /* The values are in the order of the parameters. */
    void *(*create)(const double *values, uint64_t seed);
    void (*step)(void *state);
    void (*measure)(const void *state, double stats[MAX_STATS]);
    void (*destroy)(void *state);
};

extern const struct model flocking_model, predation_model, queue_model, schelling_model;

static inline int random_below(uint64_t *seed, int count)
{
    return (int)((uint64_t)random_bits(seed) * (uint64_t)count >> 32);
}

static inline void shuffle(uint64_t *seed, int *items, int count)
{
    uint64_t state = *seed;
    for (int last = count - 1; last > 0; last--) {
        int pick = random_below(&state, last + 1), item = items[pick];
        items[pick] = items[last];
        items[last] = item;
    }
    *seed = state;
}

#endif
