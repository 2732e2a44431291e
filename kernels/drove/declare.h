/* Turns a model's PARAMS, STATS and ACTIONS lists into the types that its rules use and the tables that the engine
 * reads. A kind's header defines DROVE_KIND_PARAMS, the parameters that all its models have, and then includes this. */
#ifndef DROVE_DECLARE_H
#define DROVE_DECLARE_H

#include "drove/maths.h"

#include "drove/axes.h"

#if !defined(ABOUT) || !defined(STATS)
#error "define ABOUT and STATS before including the kind's header"
#endif
#ifndef PARAMS
#define PARAMS
#endif
#ifndef DROVE_KIND_ACTIONS
#define DROVE_KIND_ACTIONS
#endif
#ifndef ACTIONS
#define ACTIONS
#endif

/* A rule is a pure function. The engine calls it as often, and in whatever order, it likes. */
#define RULE DROVE_INLINE

/* Rules have fixed signatures, and few need every argument. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define REAL(id, preset, min, max, help) DROVE_DECLARE(double, DROVE_PARAM_REAL, id, preset, min, max, help, NULL)
#define FLOAT(id, preset, min, max, help) DROVE_DECLARE(float, DROVE_PARAM_REAL, id, preset, min, max, help, NULL)
#define INTEGER(id, preset, min, max, help) DROVE_DECLARE(int, DROVE_PARAM_INTEGER, id, preset, min, max, help, NULL)
#define BOOL(id, preset, help) DROVE_DECLARE(int, DROVE_PARAM_BOOL, id, preset, 0, 1, help, NULL)
#define CHOICE(id, preset, labels, help) DROVE_DECLARE(int, DROVE_PARAM_CHOICE, id, preset, 0, 0, help, labels)

#include "drove/data.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): one term of a sum */
#define DROVE_DECLARE(c_type, type, id, preset, min, max, help, labels) +1
enum { DROVE_KIND_PARAM_COUNT = 0 DROVE_KIND_PARAMS, DROVE_DECLARED_PARAMS = DROVE_KIND_PARAM_COUNT PARAMS };
#undef DROVE_DECLARE

#define DROVE_DECLARE(c_type, type, id, preset, min, max, help, labels) c_type id;
#define DROVE_DATA(name, stem, type, form, rows, columns, fields, help) DROVE_DATA_MEMBERS(name, stem, type, form)
typedef struct {
    DROVE_KIND_PARAMS PARAMS DROVE_DATA_INPUTS char drove_never_empty;
} Params;
#undef DROVE_DECLARE
#undef DROVE_DATA

#define DROVE_DECLARE(c_type, type, id, preset, min, max, help, labels) \
    drove_params->id = (c_type)drove_values[drove_next++];
#define DROVE_DATA(name, stem, type, form, rows, columns, fields, help) DROVE_DATA_READ(name, stem, type, form)
/* The origin is that of the addresses of a device's data. */
DROVE_INLINE void drove_params_read_from(DROVE_GLOBAL const double *drove_values, DROVE_GLOBAL const void *drove_origin,
                                         Params *drove_params)
{
    int drove_next = 0;
    DROVE_KIND_PARAMS PARAMS DROVE_DATA_INPUTS(void) drove_next;
    drove_params->drove_never_empty = 0;
}
#undef DROVE_DECLARE
#undef DROVE_DATA

DROVE_INLINE void drove_params_read(DROVE_GLOBAL const double *values, Params *params)
{
    drove_params_read_from(values, values, params);
}

DROVE_INLINE Params drove_params_from(DROVE_GLOBAL const double *values)
{
    Params params;
    drove_params_read(values, &params);
    return params;
}

#define STAT(field, name, help) double field;
#define DROVE_STAT_BY(field, name, axis, help) double field[LENGTH(axis)];
typedef struct {
    STATS
} Stats;
#undef STAT
#undef DROVE_STAT_BY

/* A sample is the stats as one list of numbers. */
enum { DROVE_STAT_COUNT = sizeof(Stats) / sizeof(double) };

union drove_sample {
    Stats stats;
    double each[DROVE_STAT_COUNT];
};

DROVE_INLINE void drove_sample_store(const union drove_sample *sample, DROVE_GLOBAL double *numbers)
{
    for (int stat = 0; stat < DROVE_STAT_COUNT; stat++)
        numbers[stat] = sample->each[stat];
}

#ifndef __OPENCL_VERSION__
#include "common/model.h"

/* C has no empty arrays, so the parameters and the actions each end in a blank. */
#define DROVE_DECLARE(c_type, type, id, preset, min, max, help, labels) {#id, type, preset, min, max, help, labels},
static const struct drove_param drove_declared_params[] = {DROVE_KIND_PARAMS PARAMS{0}};
#undef DROVE_DECLARE

#define STAT(field, name, help) {name, help},
#define DROVE_STAT_BY(field, name, axis, help) {name, help},
static const struct drove_named drove_declared_stats[] = {STATS};
#undef STAT
#undef DROVE_STAT_BY

#define STAT(field, name, help) -1,
#define DROVE_STAT_BY(field, name, axis, help) DROVE_INDEX_OF_AXIS_##axis,
static const int drove_declared_stat_axes[] = {STATS};
#undef STAT
#undef DROVE_STAT_BY

#define STAT(field, name, help) +1                           /* NOLINT(bugprone-macro-parentheses): one term of a sum */
#define DROVE_STAT_BY(field, name, axis, help) +LENGTH(axis) /* NOLINT(bugprone-macro-parentheses): likewise */
_Static_assert(DROVE_STAT_COUNT == 0 STATS, "each STAT is one number; declare a vector with STAT_BY");
#undef STAT
#undef DROVE_STAT_BY

#define ACTION(id, help) {#id, help},
static const struct drove_named drove_declared_actions[] = {DROVE_KIND_ACTIONS ACTIONS{NULL, NULL}};
#undef ACTION

enum {
    DROVE_DECLARED_STATS = sizeof drove_declared_stats / sizeof *drove_declared_stats,
    DROVE_DECLARED_ACTIONS = sizeof drove_declared_actions / sizeof *drove_declared_actions - 1
};
/* For a driver: the schema's members but for its inputs. */
#define DROVE_DECLARED_SCHEMA                                                                                        \
    .data = DROVE_DECLARED_DATA_LIST, .data_count = DROVE_DECLARED_DATA, .kind_param_count = DROVE_KIND_PARAM_COUNT, \
    .name = DROVE_MODEL_NAME, .about = ABOUT, .params = drove_declared_params, .stats = drove_declared_stats,        \
    .actions = drove_declared_actions, .param_count = DROVE_DECLARED_PARAMS, .stat_count = DROVE_DECLARED_STATS,     \
    .action_count = DROVE_DECLARED_ACTIONS, .axes = drove_declared_axes, .axis_count = DROVE_DECLARED_AXES,          \
    .stat_axes = drove_declared_stat_axes, .sample_length = DROVE_STAT_COUNT

_Static_assert(+DROVE_DECLARED_PARAMS <= +DROVE_MAX_PARAMS, "a model has at most 72 parameters");
_Static_assert(+DROVE_STAT_COUNT <= +DROVE_MAX_STATS, "a model has at most 4096 stats, with each element counted");
#endif

#endif
