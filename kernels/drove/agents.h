/* The API of agents: individuals with typed fields that move in a plane or a box.
 * docs/reference/grids-agents-networks.md is the guide.
 *
 * A model defines ABOUT, STATS and the first two of these, includes this header, and then writes its rules:
 *
 *   FIELDS       FIELD(type, name, help) entries, of float, double, int or byte; two of them are x and y
 *   BOUNDARY     TORUS, where a position wraps, or BOUNDED, where it stops at the edge
 *   NUM_AGENTS   the default of num_agents (1000)
 *   WORLD_SIZE   the default of world_width and world_height (100)
 *   SENSES       SENSE(type, name) entries, if agents sense each other
 *   SENSED_IF    a condition on `other` and `p`, if only some of them can be sensed
 *   CLAIMS       if they compete for agents or cells
 *   MAX_AGENTS   the default of max_agents, if they are born and die
 *   LAYERS       FIELD entries, if a grid of unit cells lies under them
 *   REACH        how far an agent's rules may look with NEAR (1)
 *   LAYER_REACH  how far update_cell may (0)
 *   DEPOSITS     LARGEST(layer) or ADDED(layer) for each layer that agents lay values on
 *
 *   TICK_STAGES        a tick's rules, in place of sense, claim, update_agent and update_cell
 *   READS_BY_ID        if rules call agent_with_id
 *   MESSAGE_FIELDS     FIELD entries, if agents send each other messages
 *   MAX_MEAN_MESSAGES  the default of max_mean_messages (4)
 *   CELL_OCCUPANCY     OCCUPANTS(name, condition, help) for each layer that counts agents
 *   THREE_DIMENSIONS   if they have a z too
 *
 * PARAMS, ACTIONS, SUMS, CENSUS_MEASURES, TABLE and READS_STATS are optional.
 * An action is a rule of the same form as initial_agent.
 * ACTION_WITH_CELLS(id, help) names one that also has a rule id_cell, of the same form as update_cell. */
#ifndef DROVE_AGENTS_H
#define DROVE_AGENTS_H

#if !defined(FIELDS) || !defined(BOUNDARY)
#error "define FIELDS and BOUNDARY before including drove/agents.h"
#endif
#if defined(DEPOSITS) && !defined(LAYERS)
#error "DEPOSITS needs LAYERS"
#endif
#if defined(THREE_DIMENSIONS) && (defined(LAYERS) || defined(CELL_OCCUPANCY))
#error "cells are flat, so agents in THREE_DIMENSIONS have no LAYERS or CELL_OCCUPANCY"
#endif
#ifndef NUM_AGENTS
#define NUM_AGENTS 1000
#endif
#ifndef WORLD_SIZE
#define WORLD_SIZE 100
#endif
#ifndef REACH
#define REACH 1
#endif
#ifndef LAYER_REACH
#define LAYER_REACH 0
#endif

#define DROVE_MODEL_KIND DROVE_KIND_AGENTS
#define DROVE_MEMBER_FIELDS FIELDS
#define DROVE_HAS_POSITIONS
/* Each axis has its number, the field of an agent's position and the parameter of the world's extent. Bins, offsets and
 * the world's edges are written for any such list. Layers of cells have two axes. */
#ifdef THREE_DIMENSIONS
#define DROVE_AXES DROVE_AXIS(0, x, world_width) DROVE_AXIS(1, y, world_height) DROVE_AXIS(2, z, world_depth)
#define DROVE_DIMENSIONS 3
#define DROVE_DEPTH_PARAM DROVE_WORLD_SIDE(world_depth, "The extent of z")
#else
#define DROVE_AXES DROVE_AXIS(0, x, world_width) DROVE_AXIS(1, y, world_height)
#define DROVE_DIMENSIONS 2
#define DROVE_DEPTH_PARAM
#endif
#ifdef SENSES
#define DROVE_HAS_BINS
#endif

#ifdef CELL_OCCUPANCY
#define DROVE_HAS_OCCUPANCY
#define OCCUPANTS(name, condition, help) FIELD(int, name, help)
#define DROVE_OCCUPANCY_FIELDS CELL_OCCUPANCY
#else
#define DROVE_OCCUPANCY_FIELDS
#endif

#ifdef LAYERS
#define DROVE_CELL_FIELDS LAYERS DROVE_OCCUPANCY_FIELDS
#define DROVE_HAS_CELL_RULES
#elif defined(CELL_OCCUPANCY)
#define DROVE_CELL_FIELDS CELL_OCCUPANCY
#endif

#ifdef DROVE_CELL_FIELDS
#define DROVE_CELL_REACH LAYER_REACH
#define DROVE_WORLD_SIDE(id, help) INTEGER(id, WORLD_SIZE, 1, DROVE_MAX_GRID_SIZE, help)
#else
#define DROVE_WORLD_SIDE(id, help) REAL(id, WORLD_SIZE, 1e-3, 1e6, help)
#endif

#ifdef MAX_AGENTS
#define DROVE_CAPACITY_PARAM \
    INTEGER(max_agents, MAX_AGENTS, 1, MAX_MEMBERS, "Room for agents; a run that needs more fails")
#else
#define DROVE_CAPACITY_PARAM
#endif

#define DROVE_KIND_PARAMS                                                  \
    INTEGER(num_agents, NUM_AGENTS, 0, MAX_MEMBERS, "Agents at the start") \
    DROVE_WORLD_SIDE(world_width, "The extent of x")                       \
    DROVE_WORLD_SIDE(world_height, "The extent of y") DROVE_CAPACITY_PARAM DROVE_DEPTH_PARAM DROVE_MESSAGE_PARAM

#define ACTION_WITH_CELLS(id, help) ACTION(id, help)

#include "phased/member_options.h"

#include "phased/agent_api.h"
#include "phased/member_api.h"

typedef drove_member Agent;
#define drove_initial_member initial_agent
#define drove_update_member update_agent
#define drove_tally_member tally_agent

/* `me` starts as zeros, but for its id and the fields that an input file gives, which it cannot change.
 * NEAR and DEPOSIT go from the cell that it puts the agent in. */
RULE void initial_agent(const Params *p, Agent *me, Run *run);

#ifdef SENSES
/* Where x or y is a double, this may return a float or a double. */
#ifndef DROVE_HAS_DOUBLE_POSITIONS
RULE float radius(const Params *p);
#endif
#endif

#ifndef TICK_STAGES
#ifdef SENSES
/* Called for each other agent that is strictly inside the radius, in a fixed order. */
RULE void sense(const Params *p, const Agent *me, const Agent *other, Senses *senses, Run *run);
#endif

#ifdef CLAIMS
RULE void claim(const Params *p, const Agent *me, const Senses *senses, Run *run);
#endif

/* `me` starts as it was, and becomes the next tick's. */
RULE void update_agent(const Params *p, Agent *me, const Senses *senses, Run *run);

#ifdef LAYERS
RULE void update_cell(const Params *p, Cell *cell, Run *run);
#endif
#endif

#ifdef MAX_AGENTS
/* `child` starts as its parent has just become, with an id of its own. */
RULE void newborn(const Params *p, Agent *child, Run *run);
#endif

/* `sums` starts as zeros, and becomes this agent's share of each. */
RULE void tally_agent(const Params *p, const Agent *me, Sums *sums);

#ifdef LAYERS
/* As in drove/grid.h. */
RULE void initial_cell(const Params *p, Cell *cell, Run *run);
RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums);
#elif defined(CELL_OCCUPANCY)
#define tally_cell(p, cell, sums) (void)(cell)
#endif

#ifdef SUMS
RULE void measure(const Params *p, const Census *census, Stats *stats);
#endif

#ifndef __OPENCL_VERSION__
#include "phased/hints_host.h"
#endif

#endif
