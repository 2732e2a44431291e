/* The edges with which a run's network starts: from an edge list, or generated from the run's seed. */
#ifndef MODEL_NETWORK_NETWORK_H
#define MODEL_NETWORK_NETWORK_H

#include "model/input.h"
#include "model/network/generators.h"

/* No run with so many nodes and such a degree, or with fewer, has more. */
uint64_t network_most_edges(const struct input *list, double nodes, double degree);

/* Each edge once: the list's if it was given. Release them with free(). Returns NULL for want of memory. */
struct drove_edge_ends *network_make_edges(const struct input *list, const struct generation *asked, double degree,
                                           bool is_geometric, size_t *count);

/* The row of an edge list that has these ends, or NULL. */
const double *network_find_edge(const struct input_table *list, double from, double to);

/* A row of an edge list whose nodes it also joins the other way with another weight, or NULL. */
const double *network_find_unequal_pair(const struct input_table *list);

#endif
