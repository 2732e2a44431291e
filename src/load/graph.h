/* A graph of jobs, grown level by level from a seed. Every edge leads from one level to the next. */
#ifndef LOAD_GRAPH_H
#define LOAD_GRAPH_H

#include <stdint.h>

enum { GRAPH_MAX_NODES = 100000000, GRAPH_MAX_BY_RULE = 1000, GRAPH_MAX_WIDTH = 1000000 };

/* With this chance it gives a number from 1 to `most`, all equally likely, and otherwise 0. */
struct rule {
    double chance;
    uint32_t most;
};

enum rule_id {
    RULE_SEEDING,   /* for each level: new nodes with no predecessor */
    RULE_EXPANSION, /* for each node: successors beyond the first */
    RULE_REDUCTION, /* for each node: predecessors beyond the first */
    RULE_PRUNING,   /* for each node: if not 0, it has no successor and is an exit */
    RULE_WEIGHT,    /* for each node: units of busy work beyond the first */
    RULES
};

struct recipe {
    const char *name;
    uint32_t width; /* the most nodes in a level; successors past that are shared */
    struct rule rules[RULES];
};

enum { GRAPH_PRESETS = 6 };
extern const struct recipe graph_presets[GRAPH_PRESETS];

/* The nodes linked with node n are nodes[starts[n]] up to nodes[starts[n + 1]]. */
struct links {
    uint32_t *starts, *nodes;
};

struct graph {
    uint64_t seed;
    uint32_t nodes, levels, edges, widest, heaviest;
    uint64_t weight, critical_weight; /* in all, and along the heaviest path */
    uint32_t *level_starts;           /* one more than there are levels */
    uint32_t *level_of;
    uint16_t *weights;
    struct links before, after;
};

struct graph *graph_grow(const struct recipe *recipe, uint32_t nodes, uint64_t seed);
void graph_destroy(struct graph *graph);

static inline uint32_t links_count(const struct links *links, uint32_t node)
{
    return links->starts[node + 1] - links->starts[node];
}

#endif
