/* The API of a network: nodes with typed fields that sense each other along edges.
 * docs/reference/grids-agents-networks.md is the guide.
 *
 * A model defines ABOUT, STATS and these, includes this header, and then writes its rules:
 *
 *   FIELDS      FIELD(type, name, help) entries, of float, double, int or byte
 *   SENSES      SENSE(type, name) entries: what a node gathers from its neighbours
 *   SENSED_IF   a condition on `other` and `p`, if only some nodes can be sensed
 *   UPDATED_IF  a condition on `me`, `senses` and `p`, if only some can change in a step
 *   NUM_AGENTS  the default of num_agents, which counts the nodes (1000)
 *
 *   TICK_STAGES, READS_BY_ID, MESSAGE_FIELDS and MAX_MEAN_MESSAGES, as in drove/agents.h
 *   EDGE_FIELDS      FIELD entries, if edges have more than a weight
 *   EDGE_LAYERS      EDGE_LAYER(CONSTANT, name, degree, help) entries, if there are several sorts of edge
 *   MAX_MEAN_DEGREE  the default of max_mean_degree, if rules add and cut edges
 *
 * PARAMS, ACTIONS, SUMS, CENSUS_MEASURES, TABLE and READS_STATS are optional.
 * An action is a rule of the same form as initial_node. */
#ifndef DROVE_NETWORK_H
#define DROVE_NETWORK_H

#if !defined(FIELDS) || (!defined(SENSES) && !defined(TICK_STAGES))
#error "define FIELDS and SENSES before including drove/network.h"
#endif
#ifndef NUM_AGENTS
#define NUM_AGENTS 1000
#endif

#define DROVE_MODEL_KIND DROVE_KIND_NETWORK
#define DROVE_MEMBER_FIELDS FIELDS
#define DROVE_HAS_LINKS

#if defined(EDGE_FIELDS) || defined(EDGE_LAYERS) || defined(MAX_MEAN_DEGREE)
#define DROVE_HAS_EDGES
#define DROVE_REWIRING_PARAM
#else
#define DROVE_HAS_REWIRING
#define DROVE_REWIRING_PARAM BOOL(keep_rewiring, 0, "Whether each step starts by rewiring one edge")
#define DROVE_KIND_ACTIONS ACTION(rewire, "Move one random edge to a random pair that has none")
#endif

#ifdef UPDATED_IF
#ifdef MESSAGE_FIELDS
#error "UPDATED_IF cannot tell who has a message, so a model with MESSAGE_FIELDS must do without it"
#endif
#define DROVE_SKIPS_UPDATES
#endif

#ifdef EDGE_FIELDS
#define DROVE_EDGE_FIELDS EDGE_FIELDS
#else
#define DROVE_EDGE_FIELDS
#endif

#ifdef MAX_MEAN_DEGREE
#define DROVE_HAS_EDITS
#define DROVE_EDITS_PARAM                          \
    REAL(max_mean_degree, MAX_MEAN_DEGREE, 0, 1e6, \
         "Room for num_agents times this over 2 edges; a run that needs more fails")
#else
#define DROVE_EDITS_PARAM
#endif

#define DROVE_DIRECTED_PARAM BOOL(directed, 0, "Whether only the node that an edge leads to senses along it")
/* A study that varies it over "all" must keep its configs from release to release. */
#define DROVE_GENERATOR_PARAM(id) DROVE_GENERATOR_CHOICE(id, 2)

#ifdef EDGE_LAYERS
#define EDGE_LAYER(constant, name, degree, help) constant,
enum { EDGE_LAYERS DROVE_EDGE_LAYER_COUNT };
#undef EDGE_LAYER
#define EDGE_LAYER(constant, name, degree, help)                                               \
    REAL(name##_degree, degree, 0, 1e6, "Generates num_agents times this over 2 edges: " help) \
    DROVE_GENERATOR_PARAM(name##_network)
#define DROVE_GRAPH_PARAMS DROVE_DIRECTED_PARAM EDGE_LAYERS
#else
enum { DROVE_EDGE_LAYER_COUNT = 1 };
#define DROVE_GRAPH_PARAMS                                                                             \
    REAL(average_node_degree, 6, 0, 1e6, "A generated network has num_agents times this over 2 edges") \
    DROVE_DIRECTED_PARAM DROVE_GENERATOR_PARAM(network)
#endif

#define DROVE_KIND_PARAMS                                                                      \
    INTEGER(num_agents, NUM_AGENTS, 1, MAX_MEMBERS, "Nodes")                                   \
    REAL(world_width, 1000, 1e-3, 1e6, "Of the plane that a Geometric network's nodes lie in") \
    REAL(world_height, 1000, 1e-3, 1e6, "Likewise")                                            \
    DROVE_GRAPH_PARAMS DROVE_REWIRING_PARAM DROVE_EDITS_PARAM DROVE_MESSAGE_PARAM DROVE_SHAPE_PARAMS

#include "common/network_params.h"
#include "phased/member_options.h"
#include "phased/run.h"

#include "phased/member_api.h"
#ifdef DROVE_HAS_EDGES
#include "phased/edge_api.h"
#endif

typedef drove_member Node;
#define drove_initial_member initial_node
#define drove_update_member update_node
#define drove_tally_member tally_node

/* `me` starts as zeros, but for its id and the fields that an input file gives, which it cannot change. */
RULE void initial_node(const Params *p, Node *me, Run *run);

#ifdef EDGE_FIELDS
/* For each edge at the start, and each that is added. `edge` starts with a weight of 1 and zeros, but for what an edge
 * list gives, which it cannot change. An undirected edge goes from its lower id. */
RULE void initial_edge(const Params *p, const Node *from, const Node *to, Edge *edge, Run *run);
#endif

#ifndef TICK_STAGES
/* Called for each edge to this node, in the order of their layers and then of the others' ids. */
RULE void sense(const Params *p, const Node *me, const Node *other, Senses *senses, Run *run);

/* `me` starts as it was, and becomes the next tick's. */
RULE void update_node(const Params *p, Node *me, const Senses *senses, Run *run);
#endif

/* `sums` starts as zeros, and becomes this node's share of each. */
RULE void tally_node(const Params *p, const Node *me, Sums *sums);

#ifdef SUMS
RULE void measure(const Params *p, const Census *census, Stats *stats);
#endif

#ifndef __OPENCL_VERSION__
#include "phased/hints_host.h"
#endif

#endif
