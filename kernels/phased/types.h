/* Turns a model's lists into the types that its rules use. A kind's header defines DROVE_MEMBER_FIELDS or
 * DROVE_CELL_FIELDS, the DROVE_HAS_ macros that apply to it and DROVE_KIND_PARAMS, and then includes this. */
#ifndef DROVE_PHASED_TYPES_H
#define DROVE_PHASED_TYPES_H

#include "drove/declare.h"
#include "phased/store.h"

#ifndef DEPOSITS
#define DEPOSITS
#endif

typedef unsigned char byte;

#define FIELD(type, name, help) type name;
#ifdef DROVE_MEMBER_FIELDS
typedef struct {
    int id; /* from 0, and for life */
    DROVE_MEMBER_FIELDS
} drove_member;
#endif
#ifdef DROVE_CELL_FIELDS
typedef struct {
    DROVE_CELL_FIELDS
} Cell;
#endif
#ifdef DROVE_HAS_EDGES
typedef struct {
#ifdef EDGE_LAYERS
    int layer;
#endif
    float weight;
    DROVE_EDGE_FIELDS
} Edge;
#endif
#undef FIELD

#ifdef DROVE_HAS_POSITIONS
/* Offsets, distances and the radius are doubles if a position is one. A name that is no macro counts as 0 here. */
#define DROVE_IS_double_x 1
#define DROVE_IS_double_y 1
#define DROVE_IS_double_z (DROVE_DIMENSIONS == 3)
#define FIELD(type, name, help) +DROVE_IS_##type##_##name /* NOLINT(bugprone-macro-parentheses): one term of a sum */
#if 0 DROVE_MEMBER_FIELDS
#define DROVE_HAS_DOUBLE_POSITIONS
typedef double drove_length;
#else
typedef float drove_length;
#endif
#undef FIELD

/* A float holds any offset between whole positions, but not its square. */
#define DROVE_IS_FRACTIONAL_float_x 1
#define DROVE_IS_FRACTIONAL_float_y 1
#define DROVE_IS_FRACTIONAL_float_z (DROVE_DIMENSIONS == 3)
#define FIELD(type, name, help)                                                          \
    +DROVE_IS_FRACTIONAL_##type##_##name /* NOLINT(bugprone-macro-parentheses): likewise \
                                          */
#if !defined(DROVE_HAS_DOUBLE_POSITIONS) && !(0 DROVE_MEMBER_FIELDS)
#define DROVE_HAS_WHOLE_POSITIONS
typedef double drove_square;
#else
typedef drove_length drove_square;
#endif
#undef FIELD
#endif

/* Where each field's plane lies. */
#define FIELD(type, name, help) DROVE_GLOBAL type *name;
#ifdef DROVE_MEMBER_FIELDS
struct drove_member_planes {
    DROVE_GLOBAL int *id;
    DROVE_MEMBER_FIELDS
};
#endif
#ifdef DROVE_CELL_FIELDS
struct drove_cell_planes {
    DROVE_CELL_FIELDS
};
#endif
#ifdef DROVE_HAS_EDGES
struct drove_edge_planes {
    DROVE_GLOBAL float *weight;
    DROVE_EDGE_FIELDS
};
#endif
#undef FIELD

/* What a member has gathered from its neighbours. It starts each stage as zeros. */
#define SENSE(type, name) type name;
typedef struct {
#ifdef SENSES
    SENSES
#else
    char drove_never_empty;
#endif
} Senses;
#undef SENSE

#ifdef CENSUS_MEASURES
#include "phased/measure_types.h"
#define DROVE_MEASURES CENSUS_MEASURES
#else
#define DROVE_MEASURES
enum { DROVE_MEASURE_ENTRIES, DROVE_MEASURE_COUNTS = 0, DROVE_MEASURE_RANGES = 0, DROVE_MEASURE_PLANES = 0 };
#endif

/* What is added up over all members and cells. Without SUMS there is one for each stat, and it is that stat. */
#ifdef SUMS
#define SUM(name) double name;
#define DROVE_MEASURE(sort, name, detail) double name;
typedef struct {
    SUMS DROVE_MEASURES
} Sums;
#undef SUM
#undef DROVE_MEASURE
#else
typedef Stats Sums;
#endif

enum { DROVE_SUM_COUNT = sizeof(Sums) / sizeof(double) - DROVE_MEASURE_ENTRIES };

/* The counts are doubles so that dividing them does what it seems to. */
#define DROVE_MEASURE(sort, name, detail) DROVE_CENSUS_OF_##sort(name)
typedef struct {
    double tick, cells, agents;
    double births, deaths; /* so far */
    Sums sum;
    DROVE_MEASURES
} Census;
#undef DROVE_MEASURE

#ifdef TABLE
#define COLUMN(name, preset, help) double name;
typedef struct {
    TABLE
} Table;
#undef COLUMN
#endif

#define LARGEST(layer) DROVE_DEPOSIT_ON_##layer,
#define ADDED(layer) DROVE_DEPOSIT_ON_##layer,
enum { DEPOSITS DROVE_DEPOSIT_LAYERS };
#undef LARGEST
#undef ADDED

#define LARGEST(layer)
#define ADDED(layer) DROVE_ACCUMULATOR_ON_##layer,
enum { DEPOSITS DROVE_ACCUMULATED_LAYERS };
#undef LARGEST
#undef ADDED

#endif
