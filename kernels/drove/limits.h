/* The sizes and boundaries that every kind of model shares, on host and device. */
#ifndef DROVE_LIMITS_H
#define DROVE_LIMITS_H

enum { MAX_PARAMS = 64, MAX_STATS = 32, MAX_FIELDS = 16 };
enum { MAX_GRID_SIZE = 16384, MAX_MEMBERS = 200000000, MAX_EDGES = 1000000000 };

/* Macros, because the preprocessor tests them. */
#define BOUNDED 1
#define TORUS 2

#endif
