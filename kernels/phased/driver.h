/* What the driver of the grid, agent and network kinds, compiled with one model, offers the engine. */
#ifndef PHASED_DRIVER_H
#define PHASED_DRIVER_H

#include "drove/model.h"
#include "phased/phases.h"
#include "phased/store.h"

/* The first parameters of a grid, and those of agents and networks. */
enum { VALUE_GRID_WIDTH, VALUE_GRID_HEIGHT };
enum { VALUE_MEMBERS, VALUE_WORLD_WIDTH, VALUE_WORLD_HEIGHT, VALUE_MAX_AGENTS };
enum { VALUE_DEGREE = VALUE_WORLD_HEIGHT + 1, VALUE_DIRECTED, VALUE_GENERATOR, VALUE_KEEP_REWIRING };

/* The inputs are `initial`, then a network's edges or a raster for each field of the cells, and last any table. */
enum { INPUT_INITIAL, INPUT_EDGES, INPUT_FIRST_RASTER = INPUT_EDGES };

struct field_list {
    const struct state_field *fields;
    int count;
};

struct phased_driver {
    struct field_list members, cells, senses, columns;
    uint32_t step_phases, action_phases; /* but for rewiring */
    uint32_t halo;                       /* cells beyond each edge */
    uint32_t sums, deposits, heaps;      /* how many sorts there are of each */
    bool cells_have_spare, reads_stats, positions_wrap;

    void (*perform)(struct store *store, enum phase phase, struct cue cue);
    uint64_t (*digest)(struct store *store, struct cue cue);
};

#endif
