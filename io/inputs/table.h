/* Reading the inputs of grid, agent, network and sequential models. Each function fills input->table from input->text,
 * with memory from `arena`. Notes on what was assumed go to `warnings`, a line each. Every number is finite, and fits
 * its field's type. */
#ifndef IO_INPUTS_TABLE_H
#define IO_INPUTS_TABLE_H

#include "base/alloc.h"
#include "base/text.h"
#include "io/inputs/file_keys.h"
#include "model/input.h"

struct table_options {
    const struct drove_state_field *fields;
    int field_count;
    struct arena *arena;
    struct text *warnings;
    struct file_keys keys;
    /* For an edge list: the nodes' table or NULL, and how many nodes the spec has, or 0 if it does not say. */
    const struct input_table *members;
    uint32_t node_count;
};

/* A value of the one field for each cell, row y = 0 first. An int or byte field may also be given as a picture,
 * as in io/inputs/raster.h. That alone can set input->raster.is_pattern, and a pattern with no live cell has no
 * rows. */
int table_read_raster(struct input *input, const struct table_options *options, struct error *err);

/* The same table as an automaton's states, from 0 to below `states`. This one fills input->raster. */
int table_read_states(struct input *input, int states, const struct table_options *options, struct error *err);

/* A row for each agent or node, and a column for each field in the model's order, which is 0 unless `given`.
 * Ids that are consecutive numbers put the rows in their order. */
int table_read_members(struct input *input, const struct table_options *options, struct error *err);

/* A row of EDGE_COLUMNS for each edge, sorted by its ends, with no loop and no ordered pair twice. A weight fits a
 * float, and is 1 unless the file gives it. `given` is 1 if it does. Columns that name fields fill `edge_fields`.
 * There are no rows if every edge is a loop. Nodes count from 0: they are rows of the members if those have ids, or
 * else names in ASCII order. */
int table_read_edges(struct input *input, const struct table_options *options, struct error *err);

/* A row for each listed tick, in ascending order: the tick, and then each field in the model's order. A value that the
 * file leaves out is the one in the row before, or else the field's preset. */
int table_read_table(struct input *input, const struct table_options *options, struct error *err);

#endif
