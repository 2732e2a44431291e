/* An automaton done the plain way: a byte per cell, one cell at a time, with Random123's Philox.
 * It follows docs/internals/random-numbers.md and shares no code with the drivers, only the model's file. */
#ifndef TESTS_ORACLE_H
#define TESTS_ORACLE_H

#include <stdint.h>

struct board {
    int width, height;
    uint64_t seed;
    const double *values;
    uint8_t *cells; /* the caller's, width * height */
};

struct oracle {
    void (*start)(struct board *board);
    void (*step)(struct board *board, uint32_t tick);
    void (*act)(struct board *board, int action, uint32_t stream, uint32_t tick);
    void (*measure)(const struct board *board, uint32_t tick, double *stats);
    uint64_t (*digest)(const struct board *board);
};

#endif
