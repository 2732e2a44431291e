/* Random networks. Each fills exactly `count` distinct edges of weight 1, or returns false for want of memory. */
#ifndef MODEL_NETWORK_GENERATORS_H
#define MODEL_NETWORK_GENERATORS_H

#include "common/model.h"

struct generation {
    uint64_t seed;
    uint32_t nodes;
    bool is_directed;
    double width, height;
};

/* Every set of pairs is as likely. */
bool generate_random(const struct generation *asked, struct drove_edge_ends *edges, size_t count);

/* The closest pairs of uniform points in a bounded plane. A directed edge points either way with a chance of a half. */
bool generate_geometric(const struct generation *asked, struct drove_edge_ends *edges, size_t count);

#endif
