/* A sequential run's state: one block with no pointers, which is this head and then its parts. Host and device both
 * build on this, and it does not depend on the model.
 *
 * A part is an array that is used from its start. No result depends on a part's capacity, so the host may copy a store
 * into a larger one between two calls of the driver. A run that fills a part within a call has *outgrown* its store. It
 * halts as if it had failed, and is made again from its seed in a larger one. */
#ifndef DROVE_SEQUENTIAL_STORE_H
#define DROVE_SEQUENTIAL_STORE_H

#include "common/diagnostics.h"
#include "common/limits.h"

enum { DROVE_MAX_TYPES = 16, DROVE_LINK_SIZES = 32 };

enum drove_store_part {
    DROVE_WORLD,   /* one record */
    DROVE_STATS,   /* one record, as last measured */
    DROVE_TABLE,   /* rows of values by tick, the first of which holds the defaults */
    DROVE_CELLS,   /* or the bins of a plane or volume */
    DROVE_EMPTIES, /* the cells that hold no agent, in no order */
    DROVE_MARKS,   /* a byte for each cell, if it holds one agent at most: 0, or one more than the type of that */
    DROVE_AGENTS,  /* in order of id. Slot 0 is nobody, and the removed leave holes until they are compacted */
    DROVE_EDGES,   /* likewise, in the order in which they were added */
    DROVE_LINKS,   /* each agent's list of its edges */
    DROVE_EVENTS,  /* slot 0 is none */
    DROVE_HEAP,    /* the pending events, with the next at the top */
    DROVE_LISTS,   /* a stack of what open loops have still to visit; it holds nothing between calls */
    DROVE_VALUES,  /* of distributions, and room to sort them in; likewise */
    DROVE_ROSTERS, /* plus a type: the slots of its agents, in order, with holes. Only where there are TYPES */
    DROVE_PARTS = DROVE_ROSTERS + DROVE_MAX_TYPES
};

struct drove_array {
    uint64_t at; /* in bytes from the head */
    uint32_t capacity, used;
    uint32_t ample;  /* beyond this the store asks to grow, well before it must */
    uint32_t count;  /* of agents or edges that are not removed */
    uint32_t oldest; /* no agent before this place is alive */
    uint32_t padding;
};

struct drove_sequential_store {
    /* The host sets these, and each part's place and capacity. The rest starts as zeros. */
    double values[DROVE_MAX_VALUES];
    uint64_t seed;
    uint32_t most_agents, most_edges, most_events;
    uint32_t is_listed, placed_types; /* whether files give agents, and a bit for each type whose places they give */

    uint32_t tick;
    double time;
    struct drove_diagnostics diagnostics;
    uint64_t needed;   /* by the part that is outgrown */
    uint32_t outgrown; /* one more than that part, or 0 */
    uint32_t refused;  /* on a device, how often a count has been asked for since the run failed */
    uint32_t wants_room, has_holes;
    uint32_t next_id, first_agents, table_row;
    uint32_t tracks_empties;
    uint32_t binned_for, bins[DROVE_MAX_DIMENSIONS];
    uint32_t free_event;
    double bins_per_length[DROVE_MAX_DIMENSIONS];
    uint64_t event_key, events_scheduled;
    uint32_t free_links[DROVE_LINK_SIZES]; /* a chain of spare lists of each power of two */
    struct drove_array parts[DROVE_PARTS];
};

#endif
