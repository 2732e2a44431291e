/* The edges with which a run's network starts: from an edge list, or generated from the run's seed. */
#ifndef MODEL_NETWORK_NETWORK_H
#define MODEL_NETWORK_NETWORK_H

#include "model/kind.h"
#include "model/network/generators.h"

/* Where a model has the parameters that only some generators use, or -1 if it generates no network. */
int network_shape_at(const struct drove_schema *schema);

/* Its input of degrees, which may not have been given. It is a blank if the model has none. */
const struct input *network_sequence_of(const struct drove_schema *schema, const struct input *inputs);

/* Returns false, and leaves `use` alone, unless the index is that input's. `param` counts the nodes, or is -1. */
bool network_describe_sequence(const struct drove_schema *schema, int index, int param, struct input_use *use);

/* No run with so many nodes and such a degree, or with fewer, has more. */
uint64_t network_most_edges(const struct input *list, const struct input *sequence, double nodes, double degree);

/* Whether no such network can be generated, and if so why. */
bool network_find_flaw(const struct generation *asked, struct note *flaw);

/* Each edge once: the list's if it was given. Release them with free(). Returns NULL for want of memory. */
struct drove_edge_ends *network_make_edges(const struct input *list, const struct generation *asked, size_t *count);

/* The row of an edge list that has these ends, or NULL. */
const double *network_find_edge(const struct input_table *list, double from, double to);

/* A row of an edge list whose nodes it also joins the other way with another weight, or NULL. */
const double *network_find_unequal_pair(const struct input_table *list);

#endif
