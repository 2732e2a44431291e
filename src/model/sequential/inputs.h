/* A sequential model's input files. They come in this order: the agents of each type that has a count, the edges, the
 * degrees of a generated network, a raster for each field of the cells that is no array, and the table. */
#ifndef MODEL_SEQUENTIAL_INPUTS_H
#define MODEL_SEQUENTIAL_INPUTS_H

#include "model/sequential/sequential.h"

/* NULL if the model has no such input. It may not have been given. */
const struct input *sequential_edge_list(const struct drove_model *model, const struct input *inputs);
const struct input *sequential_table(const struct drove_model *model, const struct input *inputs);

/* A table of agents has the axes of their position first. */
void sequential_describe_input(const struct drove_model *model, int index, struct input_use *use);

/* Write the values by tick into a store, before the driver's first call, which looks for the row of tick 0. */
void sequential_place_table(const struct sequential_world *world);

/* Write what the other files give into a store that has been populated. */
void sequential_place_inputs(const struct sequential_world *world);

/* Add the edges that a run starts with, or fail it if there is no such network. Returns false for want of memory. */
bool sequential_join_first_edges(struct sequential_world *world);

#endif
