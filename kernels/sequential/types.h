/* Turns a sequential model's lists into the types that its rules use. */
#ifndef DROVE_SEQUENTIAL_TYPES_H
#define DROVE_SEQUENTIAL_TYPES_H

#include "sequential/store.h"

#ifndef NULL
#define NULL 0
#endif

typedef unsigned char byte;

typedef struct {
    double x, y, z;
} Vector;

/* Names one scheduled event, also once that is past. Zeros name none. */
typedef struct {
    uint32_t drove_slot, drove_order;
} Event;

#ifdef TYPES
#define DROVE_TYPE_LIST TYPES
#else
#define DROVE_TYPE_LIST
#endif
#ifndef CELL_FIELDS
#define CELL_FIELDS
#endif
#ifndef EDGE_FIELDS
#define EDGE_FIELDS
#endif
#ifndef WORLD_FIELDS
#define WORLD_FIELDS
#endif
#define DROVE_AGENT_FIELDS FIELDS DROVE_TYPE_LIST

#define FIELD(type, name, help)
#define ARRAY(type, name, length, help)
#define TYPE(name, count, preset) DROVE_COUNT_OF_##name,
#define EMPTY_TYPE(name)
#ifdef NUM_AGENTS
enum { DROVE_COUNTS = 1 };
#else
enum { DROVE_TYPE_LIST DROVE_COUNTS };
#endif
#undef TYPE
#undef EMPTY_TYPE

/* From here on the two sorts of entry are alike. */
#define EMPTY_TYPE(name) TYPE(name, , 0)
#define TYPE(name, count, preset) name,
enum { ANY = -1, DROVE_TYPE_LIST DROVE_DECLARED_TYPES };
#undef TYPE
#undef FIELD
#undef ARRAY

enum { DROVE_COUNTS_IN_CELL = DROVE_DECLARED_TYPES > 0 ? DROVE_DECLARED_TYPES : 1 };

#ifdef EVENTS
#define EVENT(rule) DROVE_EVENT_##rule,
enum { EVENTS DROVE_EVENT_RULES };
#undef EVENT
#endif

#ifdef NETWORK
/* An undirected edge is in the one list of both its ends. A directed one is in list 0 of the agent that it leaves, and
 * list 1 of the other. */
enum { DROVE_LINK_LISTS = DROVE_CHOSEN(DROVE_NETWORK_, NETWORK) };

struct drove_link_list {
    uint32_t first, count, room;
};

struct drove_link {
    uint32_t agent, edge; /* the slots of the far end, and of the edge */
};
#endif

/* A rule that assigns to `name` does not compile. The driver writes its twin. */
#define DROVE_READ_ONLY(type, name) \
    union {                         \
        const type name;            \
        type drove_##name;          \
    }

#define TYPE(name, count, preset)
#define FIELD(type, name, help) type name;
#define ARRAY(type, name, length, help) type name[length];

struct drove_agent {
#ifdef DROVE_IS_CONTINUOUS
    DROVE_READ_ONLY(double, x);
    DROVE_READ_ONLY(double, y);
#if DROVE_DIMENSIONS == 3
    DROVE_READ_ONLY(double, z);
#endif
    uint32_t drove_bin;
#elif defined(DROVE_HAS_LATTICE)
    DROVE_READ_ONLY(short, x);
    DROVE_READ_ONLY(short, y);
#endif
    DROVE_READ_ONLY(int, id);
#if defined(DROVE_HAS_SPACE) && !defined(ONE_PER_CELL)
    uint32_t drove_next, drove_previous; /* in its cell or bin */
#endif
#ifdef NETWORK
    struct drove_link_list drove_links[DROVE_LINK_LISTS];
#endif
#ifdef EVENTS
    uint32_t drove_events_had;
#endif
#ifdef TYPES
    DROVE_READ_ONLY(byte, type);
#endif
    DROVE_READ_ONLY(byte, is_alive);
    DROVE_AGENT_FIELDS
};

struct drove_cell {
    /* The slot of its first agent. If it has none, minus its place among the empties. */
    int drove_first;
#ifdef DROVE_HAS_CELLS
    DROVE_READ_ONLY(short, x);
    DROVE_READ_ONLY(short, y);
#ifndef ONE_PER_CELL
    int drove_counts[DROVE_COUNTS_IN_CELL]; /* by type */
#endif
#endif
    CELL_FIELDS
};

struct drove_edge {
    uint32_t drove_ends[2];   /* agents' slots, which are 0 once it is cut */
    uint32_t drove_places[2]; /* in their lists */
    double weight;
    EDGE_FIELDS
};

struct drove_world {
#ifdef EVENTS
    uint64_t drove_events_had[DROVE_EVENT_RULES];
#else
    char drove_never_empty;
#endif
    WORLD_FIELDS
};

#undef TYPE
#undef FIELD
#undef ARRAY

struct drove_table_row {
    double drove_tick;
#ifdef TABLE
#define COLUMN(name, preset, help) double name;
    TABLE
#undef COLUMN
#endif
};

struct drove_event {
    uint64_t order; /* in which it was scheduled, from 1; or 0 if the slot is free */
    double value;
    int agent;            /* its id, or -1 */
    uint32_t agent_slot;  /* when it was scheduled */
    uint32_t rule, place; /* the second is in the heap, or the next free slot */
};

struct drove_heap_entry {
    double time;
    uint32_t event;
};

/* It is a struct so that the compiler knows that storing one changes no field of the model's. */
struct drove_entry {
    uint32_t slot;
};

/* On a device these lie in global memory, so a model can have pointers to them but no local copy. */
typedef DROVE_GLOBAL struct drove_agent Agent;
typedef DROVE_GLOBAL struct drove_world World;
#ifdef DROVE_HAS_CELLS
typedef DROVE_GLOBAL struct drove_cell Cell;
#endif
#ifdef NETWORK
typedef DROVE_GLOBAL struct drove_edge Edge;
#endif
#ifdef TABLE
typedef DROVE_GLOBAL struct drove_table_row Table;
#endif
typedef DROVE_GLOBAL struct drove_sequential_store drove_store;

#endif
