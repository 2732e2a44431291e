/* The files that a model takes, once they have been read. */
#ifndef MODEL_INPUT_H
#define MODEL_INPUT_H

#include "base/error.h"
#include "common/model.h"

/* A kind's own come first: one for each field of the cells and each type of agent, and a few more. The model's data
 * have the places after those. */
enum { FIRST_DATA_INPUT = 2 * DROVE_MAX_FIELDS + 4, MAX_INPUTS = FIRST_DATA_INPUT + DROVE_MAX_DATA };

/* That one table can give. */
enum { MAX_INPUT_FIELDS = 32 };

enum input_form {
    INPUT_FORM_STATES,
    INPUT_FORM_RASTER,
    INPUT_FORM_MEMBERS,
    INPUT_FORM_EDGES,
    INPUT_FORM_TICKS,
    INPUT_FORM_DATA
};

/* What a model does with one of its inputs. */
struct input_use {
    enum input_form form;
    struct drove_state_field fields[MAX_INPUT_FIELDS];
    int field_count;
    /* The parameter whose default the file gives: a count of members, or a width with the height after it. Or -1. */
    int param;
};

/* A grid of states, row y = 0 first. */
struct raster {
    uint32_t width, height;
    uint8_t *cells;
    bool is_pattern; /* a shape to place on the grid, rather than the whole grid */
};

/* Numbers, row by row. io/inputs/table.h says what the rows and columns are for each form of input. */
struct input_table {
    uint32_t width, height;
    double *numbers;
    uint32_t given; /* bit k: the file has a column for field k */
    /* Of an edge list: how many nodes it implies, and what it calls node 0 if that was in question, or else -1. */
    uint32_t nodes;
    int64_t first_node;
    bool drops_first_row; /* which has the form of an edge, but is counts or headings */
    bool numbers_names;   /* its nodes have names, and it alone has numbered them */
    double *edge_fields;  /* for each row, a value of each of the model's; or NULL if it gives none */
    uint32_t edge_field_count, edge_fields_given;
    /* Of members: what each row is called, or NULL. If they come from a column of names, they may be only labels. */
    const char **ids;
    bool ids_are_labels;
};

enum { EDGE_FROM, EDGE_TO, EDGE_WEIGHT, EDGE_COLUMNS };

/* A file that the model declares. It is read into the raster or the table. */
struct input {
    const char *path; /* NULL if none was given */
    const char *text;
    struct place place;
    const char *keys;   /* that the resolved spec has after the file's name, each after a comma, or NULL */
    bool may_be_padded; /* with 0, where the grid is larger */
    struct raster raster;
    struct input_table table;
    const char *name;   /* its key in the resolved spec */
    bool is_data;       /* and so owns its table's numbers */
    uint64_t data_at;   /* how many numbers the study's data have before these */
    struct input *next; /* of all the study's files */
    /* If the input is a factor, this is a copy of its largest file, and the config's column says which a run has. */
    const struct input *choices;
    int choice_count, column;
};

/* Of the input at an index below MAX_INPUTS, or NULL if the model has none there. */
const char *input_name(const struct drove_schema *schema, int index);

/* The index, or -1. */
int input_find(const struct drove_schema *schema, const char *name);

/* Bring a copy of a study's inputs up to date with a config. */
void inputs_choose(const struct input all[MAX_INPUTS], const double *config, struct input chosen[MAX_INPUTS]);

#endif
