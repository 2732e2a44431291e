/* A network's links at the start of a run: from an edge list, or generated from the run's seed. */
#ifndef MODEL_PHASED_GRAPH_H
#define MODEL_PHASED_GRAPH_H

#include "model/input.h"
#include "model/phased/indices.h"
#include "phased/driver.h"

/* No run with these values, or with lower ones, has more. */
uint64_t graph_most_edges(const struct input *list, const double *values);

/* Write the links of a store that has been laid out, and set their count. Returns false for want of memory. */
bool graph_build(struct drove_store *store, const struct input *list);

/* Give each edge once, in order. Returns how many there are. `edges` may be NULL. */
size_t graph_read(struct drove_store *store, struct drove_edge_ends *edges);

#endif
