/* A network's links at the start of a run: each layer's from an edge list, or generated from the run's seed. */
#ifndef MODEL_PHASED_GRAPH_H
#define MODEL_PHASED_GRAPH_H

#include "model/phased/phased.h"

/* Where a layer's edges come from. A model without EDGE_LAYERS has one layer. */
struct graph_layer {
    const struct input *list;
    int degree_at, generator_at; /* among the values */
};

struct graph_layer graph_layer_of(const struct drove_model *model, const struct input *inputs, int layer);

/* Which of the values is `directed`. */
int graph_directed_at(const struct drove_model *model);

/* No run with these values, or with lower ones, starts with more. */
uint64_t graph_most_edges(const struct drove_model *model, const struct input *inputs, const double *values);

/* How many edges a run may come to have, or 0 if rules cannot add any. */
uint64_t graph_edge_room(const struct drove_model *model, const double *values);

/* The source of the links that the store's last run has left there, or zeros if it may have changed them. */
struct link_source graph_left_in_store(const struct phased_world *world);

/* Write the links of a store that has been laid out, unless they are those that were left there. */
enum start graph_build(struct phased_world *world, const struct link_source *left);

/* What graph_read() can give of each edge. Its fields follow. */
enum { GRAPH_FROM, GRAPH_TO, GRAPH_LAYER, GRAPH_WEIGHT, GRAPH_FIRST_FIELD };

/* Give one of those for each edge, in order. Returns how many there are. `numbers` may be NULL. */
size_t graph_read(const struct phased_world *world, int column, double *numbers);

#endif
