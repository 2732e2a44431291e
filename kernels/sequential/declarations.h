/* Checks a sequential model's declarations, fills in their defaults, and derives the kind's parameters from them. */
#ifndef DROVE_SEQUENTIAL_DECLARATIONS_H
#define DROVE_SEQUENTIAL_DECLARATIONS_H

#include "common/limits.h"

/* The values of SPACE, NETWORK and ACTIVATION are pasted and not defined, so a model may have a NONE of its own.
 * A misspelt one counts as 0. */
#define DROVE_PASTE(prefix, value) prefix##value
#define DROVE_CHOSEN(prefix, value) DROVE_PASTE(prefix, value)
#define DROVE_SPACE_NONE 1
#define DROVE_SPACE_CELLS 2
#define DROVE_SPACE_HEXAGONS 3
#define DROVE_SPACE_PLANE 4
#define DROVE_SPACE_VOLUME 5
#define DROVE_NETWORK_UNDIRECTED 1
#define DROVE_NETWORK_DIRECTED 2
#define DROVE_ACTIVATION_SHUFFLED 1
#define DROVE_ACTIVATION_RANDOM_PICKS 2
#define DROVE_ACTIVATION_IN_ORDER 3

#ifdef SPACE
#define DROVE_SPACE DROVE_CHOSEN(DROVE_SPACE_, SPACE)
#else
#define DROVE_SPACE DROVE_SPACE_NONE
#endif
#if !DROVE_SPACE
#error "SPACE must be NONE, CELLS, HEXAGONS, PLANE or VOLUME"
#endif

#if DROVE_SPACE == DROVE_SPACE_CELLS || DROVE_SPACE == DROVE_SPACE_HEXAGONS
#define DROVE_HAS_LATTICE
#elif DROVE_SPACE == DROVE_SPACE_PLANE || DROVE_SPACE == DROVE_SPACE_VOLUME
#define DROVE_IS_CONTINUOUS
#endif
#if defined(DROVE_HAS_LATTICE) || (DROVE_SPACE == DROVE_SPACE_PLANE && defined(CELL_FIELDS))
#define DROVE_HAS_CELLS
#elif defined(CELL_FIELDS)
#error "CELL_FIELDS needs SPACE to be CELLS, HEXAGONS or PLANE"
#endif

#if DROVE_SPACE > DROVE_SPACE_NONE
#define DROVE_HAS_SPACE
#if !defined(BOUNDARY) || (BOUNDARY != TORUS && BOUNDARY != BOUNDED)
#error "a model with a SPACE must define BOUNDARY as TORUS or BOUNDED"
#endif
#elif defined(BOUNDARY) || defined(WORLD_SIZE) || defined(GRID_SIZE) || defined(WORLD_HEIGHT)
#error "BOUNDARY and the world's size need a SPACE"
#endif
#if defined(ONE_PER_CELL) && !defined(DROVE_HAS_LATTICE)
#error "ONE_PER_CELL needs SPACE to be CELLS or HEXAGONS"
#endif
#if defined(NEIGHBOURS) && (DROVE_SPACE != DROVE_SPACE_CELLS || (NEIGHBOURS != 4 && NEIGHBOURS != 8))
#error "NEIGHBOURS is 4 or 8, and needs SPACE to be CELLS"
#endif
#if defined(GRID_SIZE) && (defined(WORLD_SIZE) || !defined(DROVE_HAS_LATTICE))
#error "GRID_SIZE goes in place of WORLD_SIZE, and needs SPACE to be CELLS or HEXAGONS"
#endif
#if defined(WORLD_DEPTH) && DROVE_SPACE != DROVE_SPACE_VOLUME
#error "WORLD_DEPTH needs SPACE to be VOLUME"
#endif
#if defined(NETWORK) && !DROVE_CHOSEN(DROVE_NETWORK_, NETWORK)
#error "NETWORK must be UNDIRECTED or DIRECTED"
#endif
#if !defined(NETWORK) && (defined(EDGE_FIELDS) || defined(AVERAGE_DEGREE))
#error "EDGE_FIELDS and AVERAGE_DEGREE need NETWORK"
#endif
#if defined(NUM_AGENTS) && defined(TYPES)
#error "each entry of TYPES has its own count, so leave out NUM_AGENTS"
#endif

/* Whether a parameter counts some first agents. */
#ifdef NUM_AGENTS
#define DROVE_HAS_COUNTS
#elif defined(TYPES)
#define TYPE(name, count, preset) +1 /* NOLINT(bugprone-macro-parentheses): one term of a sum */
#define EMPTY_TYPE(name)
#define FIELD(type, name, help)
#define ARRAY(type, name, length, help)
#if 0 TYPES
#define DROVE_HAS_COUNTS
#endif
#undef TYPE
#endif
#if defined(AVERAGE_DEGREE) && !defined(DROVE_HAS_COUNTS)
#error "AVERAGE_DEGREE needs agents to join: define NUM_AGENTS, or a TYPE in TYPES"
#endif

#if !defined(STAGES) && !defined(EVENTS)
#define STAGES EACH_AGENT(act)
#endif
#ifndef ACTIVATION
#define ACTIVATION SHUFFLED
#elif !DROVE_CHOSEN(DROVE_ACTIVATION_, ACTIVATION) || !defined(STAGES)
#error "ACTIVATION is SHUFFLED, RANDOM_PICKS or IN_ORDER, and a model with EVENTS needs STAGES to have it"
#endif
#ifndef FIELDS
#define FIELDS
#endif

#if DROVE_SPACE == DROVE_SPACE_HEXAGONS
#define DROVE_NEIGHBOURS 6
#elif defined(NEIGHBOURS) && defined(DROVE_HAS_LATTICE)
#define DROVE_NEIGHBOURS NEIGHBOURS
#else
#define DROVE_NEIGHBOURS 8
#endif

#ifdef GRID_SIZE
#define WORLD_SIZE GRID_SIZE
#define DROVE_WIDTH grid_width
#define DROVE_HEIGHT grid_height
#else
#define DROVE_WIDTH world_width
#define DROVE_HEIGHT world_height
#endif
#ifndef WORLD_SIZE
#define WORLD_SIZE 100
#endif
#ifndef WORLD_HEIGHT
#define WORLD_HEIGHT WORLD_SIZE
#endif
#ifndef WORLD_DEPTH
#define WORLD_DEPTH WORLD_SIZE
#endif

#ifdef DROVE_HAS_CELLS
#define DROVE_SIDE(id, preset, help) INTEGER(id, preset, 1, DROVE_MAX_GRID_SIZE, help)
#else
#define DROVE_SIDE(id, preset, help) REAL(id, preset, 1e-9, 1e12, help)
#endif
#define DROVE_TWO_SIDES \
    DROVE_SIDE(DROVE_WIDTH, WORLD_SIZE, "The extent of x") DROVE_SIDE(DROVE_HEIGHT, WORLD_HEIGHT, "The extent of y")
#if DROVE_SPACE == DROVE_SPACE_VOLUME
#define DROVE_DIMENSIONS 3
#define DROVE_SIDE_PARAMS DROVE_TWO_SIDES DROVE_SIDE(world_depth, WORLD_DEPTH, "The extent of z")
#elif defined(DROVE_HAS_SPACE)
#define DROVE_DIMENSIONS 2
#define DROVE_SIDE_PARAMS DROVE_TWO_SIDES
#else
#define DROVE_DIMENSIONS 0
#define DROVE_SIDE_PARAMS
#endif

#if defined(TYPES)
#define DROVE_COUNT_PARAMS TYPES
#elif defined(NUM_AGENTS)
#define DROVE_COUNT_PARAMS INTEGER(num_agents, NUM_AGENTS, 0, MAX_MEMBERS, "Agents at the start")
#else
#define DROVE_COUNT_PARAMS
#endif

#ifdef STAGES
#define DROVE_ACTIVATION_PARAM                                                                            \
    CHOICE(activation, DROVE_CHOSEN(DROVE_ACTIVATION_, ACTIVATION) - 1, "shuffled|random_picks|in_order", \
           "Whose turn comes next in a stage")
#else
#define DROVE_ACTIVATION_PARAM
#endif

#ifdef AVERAGE_DEGREE
#include "common/network_params.h"
#define DROVE_DEGREE_PARAM                                                                                        \
    REAL(average_node_degree, AVERAGE_DEGREE, 0, 1e6, "The first network has the agents times this over 2 edges") \
    DROVE_GENERATOR_CHOICE(network, 0) DROVE_SHAPE_PARAMS
#else
#define DROVE_DEGREE_PARAM
#endif

#define DROVE_LIMIT_PARAM(id, most) INTEGER(id, 0, 0, most, "A run fails beyond this. With 0, Drove sets a limit")
#ifdef NETWORK
#define DROVE_EDGE_PARAMS DROVE_DEGREE_PARAM DROVE_LIMIT_PARAM(max_edges, MAX_MEMBERS)
#else
#define DROVE_EDGE_PARAMS
#endif
#ifdef EVENTS
#define DROVE_EVENT_PARAM DROVE_LIMIT_PARAM(max_events, MAX_MEMBERS)
#else
#define DROVE_EVENT_PARAM
#endif

/* The engine counts on the first two groups being first. */
#define DROVE_KIND_PARAMS                                                                                  \
    DROVE_COUNT_PARAMS DROVE_SIDE_PARAMS DROVE_ACTIVATION_PARAM DROVE_LIMIT_PARAM(max_agents, MAX_MEMBERS) \
    DROVE_EDGE_PARAMS DROVE_EVENT_PARAM

#define TYPE(name, count, preset) INTEGER(count, preset, 0, MAX_MEMBERS, "Agents of the type " #name " at the start")
#define EMPTY_TYPE(name)
#define FIELD(type, name, help)
#define ARRAY(type, name, length, help)
#include "drove/declare.h"
#undef TYPE
#undef EMPTY_TYPE
#undef FIELD
#undef ARRAY

#endif
