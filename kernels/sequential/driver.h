/* What the sequential driver, compiled with one model, offers the engine. */
#ifndef DROVE_SEQUENTIAL_DRIVER_H
#define DROVE_SEQUENTIAL_DRIVER_H

#include "common/model.h"
#include "common/tick_span.h"
#include "sequential/store.h"

/* A field in a record. One that holds an Event has a length of 0, since it is no number. */
struct drove_record_field {
    struct drove_state_field field;
    uint32_t offset, length;
    bool is_array;
    bool begins_type; /* it is no field, but the name of the type whose own fields follow */
};

struct drove_record_fields {
    const struct drove_record_field *fields;
    int count;
};

enum drove_task {
    DROVE_TASK_POPULATE,
    DROVE_TASK_JOIN,
    DROVE_TASK_SET_UP,
    DROVE_TASK_SETTLE,
    DROVE_TASK_STEP,
    DROVE_TASK_SPAN, /* which returns early if the store wants room */
    DROVE_TASK_ACT,
    DROVE_TASK_MEASURE
};

/* Only what its task needs is set. */
struct drove_task_args {
    enum drove_task task;
    uint32_t tick, stream;
    int action;
    struct drove_tick_span *span;
    const struct drove_edge_ends *edges; /* between ids */
    size_t edge_count;
};

struct drove_sequential_driver {
    uint32_t record_bytes[DROVE_PARTS]; /* 0 for a part that the model does not have */
    struct drove_record_fields agents, cells, edges, world;
    const struct drove_state_field *columns;
    int column_count;
    /* Where the driver's own fields lie in an agent and in an edge. Positions are shorts on a lattice, or doubles. */
    uint32_t id_at, type_at, is_alive_at, position_at, ends_at, weight_at;
    /* The first parameters are the counts of agents, and then the sides. The others are here, or -1. The
     * generator and its own parameters follow the degree. */
    int counts, dimensions;
    int degree_param, max_agents_param, max_edges_param, max_events_param;
    const char *type_names; /* separated by |, or NULL without TYPES */
    bool has_cells, has_lattice, has_hexagons, has_one_per_cell, is_torus, is_directed;

    /* It returns at once if the run fails. */
    void (*execute)(struct drove_sequential_store *store, const struct drove_task_args *args);
    uint64_t (*digest)(struct drove_sequential_store *store);
};

#endif
