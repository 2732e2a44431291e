/* The API of a network: nodes with typed fields that sense each other along edges.
 * docs/reference/grids-agents-networks.md is the guide.
 *
 * A model defines ABOUT, STATS and these, includes this header, and then writes its rules:
 *
 *   FIELDS      FIELD(type, name, help) entries, of float, double, int or byte
 *   SENSES      SENSE(type, name) entries: what a node gathers from its neighbours
 *   NUM_AGENTS  the default of num_agents, which counts the nodes (1000)
 *
 * PARAMS, ACTIONS, SUMS, TABLE and READS_STATS are optional. An action is a rule of the same form as initial_node. */
#ifndef DROVE_NETWORK_H
#define DROVE_NETWORK_H

#if !defined(FIELDS) || !defined(SENSES)
#error "define FIELDS and SENSES before including drove/network.h"
#endif
#ifndef NUM_AGENTS
#define NUM_AGENTS 1000
#endif

#define DROVE_MODEL_KIND DROVE_KIND_NETWORK
#define DROVE_MEMBER_FIELDS FIELDS
#define DROVE_HAS_LINKS
#define DROVE_KIND_PARAMS                                                                              \
    INTEGER(num_agents, NUM_AGENTS, 1, MAX_MEMBERS, "Nodes")                                           \
    REAL(world_width, 1000, 1e-3, 1e6, "Of the plane that a Geometric network's nodes lie in")         \
    REAL(world_height, 1000, 1e-3, 1e6, "Likewise")                                                    \
    REAL(average_node_degree, 6, 0, 1e6, "A generated network has num_agents times this over 2 edges") \
    BOOL(directed, 0, "Whether only the node that an edge leads to senses along it")                   \
    CHOICE(network, 0, "Random|Geometric", "Edges between uniform pairs, or between the closest")      \
    BOOL(keep_rewiring, 0, "Whether each step starts by rewiring one edge")
#define DROVE_KIND_ACTIONS ACTION(rewire, "Move one random edge to a random pair that has none")

#include "phased/run.h"

typedef drove_member Node;
#define drove_initial_member initial_node
#define drove_update_member update_node
#define drove_tally_member tally_node

/* `me` starts as zeros, but for its id and the fields that an input file gives, which it cannot change. */
RULE void initial_node(const Params *p, Node *me, Run *run);

/* Called for each node with an edge to this one, in the order of their ids. */
RULE void sense(const Params *p, const Node *me, const Node *other, Senses *senses, Run *run);

/* `me` starts as it was, and becomes the next tick's. */
RULE void update_node(const Params *p, Node *me, const Senses *senses, Run *run);

/* `sums` starts as zeros, and becomes this node's share of each. */
RULE void tally_node(const Params *p, const Node *me, Sums *sums);

#ifdef SUMS
RULE void measure(const Params *p, const Census *census, Stats *stats);
#endif

#ifndef __OPENCL_VERSION__
#include "phased/hints_host.h"
#endif

#endif
