/* What the plain C baseline asks of a model. It shares no code with Drove. */
#ifndef PLAIN_C_MODEL_H
#define PLAIN_C_MODEL_H

#include "support.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { MAX_PRINTED_STATS = 4 };

struct setting {
    int size; /* the side of a grid, or the number of agents */
    int world_side;
    double infection_rate, recovery_rate, initial_infected_pct;
    FILE *initial; /* a start in place of the random one, or NULL */
};

struct model {
    const char *name;
    bool has_world, takes_initial;
    void *(*create)(const struct setting *setting, uint64_t seed);
    void (*step)(void *state);
    /* The first stat is the one that is reported. */
    void (*measure)(const void *state, double stats[MAX_PRINTED_STATS]);
    void (*destroy)(void *state);
};

extern const struct model ants_model, boids_model, life_model, sir_model;

#endif
