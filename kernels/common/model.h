/* What a compiled model hands to the engine. Model authors never see this file. */
#ifndef DROVE_COMMON_MODEL_H
#define DROVE_COMMON_MODEL_H

#include "common/limits.h"
#include "common/portable.h"

enum drove_param_type { DROVE_PARAM_REAL, DROVE_PARAM_INTEGER, DROVE_PARAM_BOOL, DROVE_PARAM_CHOICE };

/* Every value travels as a double: a bool is 0 or 1, and a choice is its place among the labels. If a choice has a
 * `max`, that is how many of its labels "all" stands for. */
struct drove_param {
    const char *id;
    enum drove_param_type type;
    double preset, min, max;
    const char *help;
    const char *labels; /* of a choice, separated by | */
};

struct drove_named {
    const char *name, *help;
};

enum drove_field_type { DROVE_FIELD_FLOAT, DROVE_FIELD_DOUBLE, DROVE_FIELD_INT, DROVE_FIELD_BYTE };

/* Of a cell, an agent or a node; or a column of an input table, which alone has a preset. */
struct drove_state_field {
    const char *name, *help;
    enum drove_field_type type;
    double preset;
};

/* An edge of a network, as the host has it. */
struct drove_edge_ends {
    uint32_t from, to;
    double weight;
};

/* Along which a vector stat or some data lie. Without labels, its elements are first, first + step, ... */
struct drove_named_axis {
    const char *name;
    const char *labels; /* separated by |, or NULL */
    double first, step;
    int length;
};

enum drove_data_form { DROVE_DATA_VECTOR, DROVE_DATA_MATRIX, DROVE_DATA_TABLE };

/* An entry of DATA_INPUTS. */
struct drove_data_input {
    const char *name, *help;
    enum drove_data_form form;
    int axes[2];         /* of its rows and of a matrix's columns, or -1 where the file says how many there are */
    const char *columns; /* of a table, each followed by | */
};

/* All that planning needs to know of a model. */
struct drove_schema {
    const char *name, *about;
    const struct drove_param *params;
    const struct drove_named *stats, *actions, *inputs;
    const struct drove_named_axis *axes;
    const int *stat_axes; /* for each stat, its axis or -1. NULL if a model's kind has no vectors */
    int param_count, stat_count, action_count, input_count, axis_count;
    int sample_length; /* the numbers in all its stats */
    const struct drove_data_input *data;
    int data_count;
    int kind_param_count; /* the first parameters, which the kind adds */
};

enum drove_model_kind {
    DROVE_KIND_AUTOMATON,
    DROVE_KIND_GRID,
    DROVE_KIND_AGENTS,
    DROVE_KIND_NETWORK,
    DROVE_KIND_SERIAL,
    DROVE_KIND_COMMAND,
    DROVE_KIND_SEQUENTIAL
};

/* How a model that is in a long call learns that its run must end. */
struct drove_cancellation {
    bool (*is_requested)(void *context);
    void *context;
};

/* Whether a model has ended its run: by failing it, or because its cancellation was requested. */
enum drove_halt { DROVE_HALT_NONE, DROVE_HALT_FAILED, DROVE_HALT_CUT_SHORT };

/* One model, compiled with its kind's driver for one instruction set. */
struct drove_model {
    struct drove_schema schema;
    enum drove_model_kind kind;
    const void *driver; /* the struct in its kind's driver.h, or a command */
};

#endif
