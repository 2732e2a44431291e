/* The API of a sequential model: agents that act one at a time on the live state, and events in continuous time.
 * docs/reference/sequential-models.md is the guide.
 *
 * A model defines ABOUT, STATS and any of these, includes this header, and then writes its rules:
 *
 *   SPACE           NONE (the default), CELLS, HEXAGONS, PLANE or VOLUME
 *   BOUNDARY        TORUS or BOUNDED, if there is a space
 *   WORLD_SIZE      the default of world_width (100); WORLD_HEIGHT and WORLD_DEPTH follow it
 *   GRID_SIZE       in its place, to call the sides grid_width and grid_height
 *   NEIGHBOURS      8 (the default) or 4, for CELLS
 *   ONE_PER_CELL    if a cell holds at most one agent
 *   REACH           in a plane or volume, how far agents usually look, to size the bins that find neighbours
 *   NETWORK         UNDIRECTED or DIRECTED, if agents are joined by edges
 *   AVERAGE_DEGREE  the default of average_node_degree, to start with a random network
 *   NUM_AGENTS      the default of num_agents, to start with some
 *   TYPES           in its place, TYPE(NAME, parameter, default) and then EMPTY_TYPE(NAME) entries, each
 *                   followed by any fields of its own
 *   FIELDS, CELL_FIELDS, EDGE_FIELDS, WORLD_FIELDS
 *                   FIELD(type, name, help) and ARRAY(type, name, length, help) entries
 *   STAGES          EACH_AGENT(rule), EACH_OF(TYPE, rule), EACH_CELL(rule) and ONCE(rule) entries
 *   ACTIVATION      SHUFFLED (the default), RANDOM_PICKS or IN_ORDER: the default of activation
 *   EVENTS          EVENT(rule) entries
 *
 * With neither STAGES nor EVENTS, a tick is EACH_AGENT(act). PARAMS, ACTIONS and TABLE are optional. An action is a
 * rule of the same form as setup. */
#ifndef DROVE_SEQUENTIAL_H
#define DROVE_SEQUENTIAL_H

#include "sequential/declarations.h"
#include "sequential/types.h"

#include "sequential/run.h"

#include "drove/distributions.h"
#include "drove/trigonometry.h"

#include "sequential/loops.h"
#ifdef DROVE_HAS_SPACE
#include "sequential/space.h"

#include "sequential/near.h"
#endif
#ifdef NETWORK
#include "sequential/edges.h"
#endif
#ifdef AVERAGE_DEGREE
#include "drove/blocks.h"
#endif
#include "sequential/agents.h"
#ifdef EVENTS
#include "sequential/events.h"
#endif
#include "sequential/summaries.h"
#include "sequential/weighted.h"
#ifndef __OPENCL_VERSION__
#include "sequential/draw_names_host.h"
#endif

/* The first agents exist by now, each at a random place, with zeros in the fields that no input file gives. */
RULE void setup(const Params *p, Run *run);

/* `stats` starts as zeros. It is called only at sampled ticks, so it should change nothing that another rule reads. */
RULE void measure(const Params *p, Stats *stats, Run *run);

#endif
