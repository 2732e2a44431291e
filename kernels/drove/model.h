/* What a compiled model hands to the engine. Model authors never see this file. */
#ifndef DROVE_MODEL_H
#define DROVE_MODEL_H

#include "drove/limits.h"
#include "drove/portable.h"

enum param_type { PARAM_REAL, PARAM_INTEGER, PARAM_BOOL, PARAM_CHOICE };

/* Every value travels as a double: a bool is 0 or 1, and a choice is its place among the labels. */
struct param {
    const char *id;
    enum param_type type;
    double preset, min, max;
    const char *help;
    const char *labels; /* of a choice, separated by | */
};

struct named {
    const char *name, *help;
};

enum field_type { FIELD_FLOAT, FIELD_DOUBLE, FIELD_INT, FIELD_BYTE };

/* Of a cell, an agent or a node; or a column of an input table, which alone has a preset. */
struct state_field {
    const char *name, *help;
    enum field_type type;
    double preset;
};

/* All that planning needs to know of a model. */
struct schema {
    const char *name, *about;
    const struct param *params;
    const struct named *stats, *actions, *inputs;
    int param_count, stat_count, action_count, input_count;
};

enum model_kind { KIND_AUTOMATON, KIND_GRID, KIND_AGENTS, KIND_NETWORK, KIND_SERIAL, KIND_COMMAND };

/* How a model that is in a long call learns that its run must end. */
struct cancellation {
    bool (*is_requested)(void *holder);
    void *holder;
};

/* Whether a model has ended its run: by failing it, or because its cancellation was requested. */
enum halt { HALT_NONE, HALT_FAILED, HALT_CUT_SHORT };

/* One model, compiled with its kind's driver for one instruction set. */
struct model {
    struct schema schema;
    enum model_kind kind;
    const void *driver; /* a struct automaton_driver, phased_driver, serial_driver or command */
};

#endif
