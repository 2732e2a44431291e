/* Turns a model's PARAMS, STATS and ACTIONS lists into the types that its rules use and the tables that the engine
 * reads. A kind's header defines KIND_PARAMS, the parameters that all its models have, and then includes this. */
#ifndef DROVE_DECLARE_H
#define DROVE_DECLARE_H

#include "drove/maths.h"

#if !defined(ABOUT) || !defined(STATS)
#error "define ABOUT and STATS before including the kind's header"
#endif
#ifndef PARAMS
#define PARAMS
#endif
#ifndef KIND_ACTIONS
#define KIND_ACTIONS
#endif
#ifndef ACTIONS
#define ACTIONS
#endif

/* A rule is a pure function. The engine calls it as often, and in whatever order, it likes. */
#define RULE INLINE

/* Rules have fixed signatures, and few need every argument. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define REAL(id, preset, min, max, help) DECLARE(double, PARAM_REAL, id, preset, min, max, help, NULL)
#define FLOAT(id, preset, min, max, help) DECLARE(float, PARAM_REAL, id, preset, min, max, help, NULL)
#define INTEGER(id, preset, min, max, help) DECLARE(int, PARAM_INTEGER, id, preset, min, max, help, NULL)
#define BOOL(id, preset, help) DECLARE(int, PARAM_BOOL, id, preset, 0, 1, help, NULL)
#define CHOICE(id, preset, labels, help) DECLARE(int, PARAM_CHOICE, id, preset, 0, 0, help, labels)

#define DECLARE(c_type, type, id, preset, min, max, help, labels) c_type id;
typedef struct {
    KIND_PARAMS PARAMS char never_empty;
} Params;
#undef DECLARE

#define DECLARE(c_type, type, id, preset, min, max, help, labels) params->id = (c_type)values[next++];
INLINE void params_read(GLOBAL const double *values, Params *params)
{
    int next = 0;
    KIND_PARAMS PARAMS(void) next;
    params->never_empty = 0;
}
#undef DECLARE

INLINE Params params_from(GLOBAL const double *values)
{
    Params params;
    params_read(values, &params);
    return params;
}

#define STAT(field, name, help) double field;
typedef struct {
    STATS
} Stats;
#undef STAT

#ifndef __OPENCL_VERSION__
#include "drove/model.h"

/* C has no empty arrays, so the parameters and the actions each end in a blank. */
#define DECLARE(c_type, type, id, preset, min, max, help, labels) {#id, type, preset, min, max, help, labels},
static const struct param declared_params[] = {KIND_PARAMS PARAMS{0}};
#undef DECLARE

#define STAT(field, name, help) {name, help},
static const struct named declared_stats[] = {STATS};
#undef STAT

#define ACTION(id, help) {#id, help},
static const struct named declared_actions[] = {KIND_ACTIONS ACTIONS{NULL, NULL}};
#undef ACTION

enum {
    DECLARED_PARAMS = sizeof declared_params / sizeof *declared_params - 1,
    DECLARED_STATS = sizeof declared_stats / sizeof *declared_stats,
    DECLARED_ACTIONS = sizeof declared_actions / sizeof *declared_actions - 1
};
/* For a driver: the schema's members but for its inputs. */
#define DECLARED_SCHEMA                                                                        \
    .name = MODEL_NAME, .about = ABOUT, .params = declared_params, .stats = declared_stats,    \
    .actions = declared_actions, .param_count = DECLARED_PARAMS, .stat_count = DECLARED_STATS, \
    .action_count = DECLARED_ACTIONS

_Static_assert(+DECLARED_PARAMS <= +MAX_PARAMS, "a model has at most 64 parameters");
_Static_assert(+DECLARED_STATS <= +MAX_STATS, "a model has at most 32 stats");
_Static_assert(sizeof(Stats) == DECLARED_STATS * sizeof(double), "each STAT is one number, and not an array");
#endif

#endif
