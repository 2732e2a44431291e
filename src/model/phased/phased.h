/* Grids, agents and networks, which share one engine: a run is a store, and all that happens to it is phases. */
#ifndef MODEL_PHASED_PHASED_H
#define MODEL_PHASED_PHASED_H

#include "model/kind.h"
#include "model/phased/indices.h"
#include "phased/driver.h"

#include <stdatomic.h>

/* In one stage, and in a network that rules edit. The scan of its links stops at twice the second. */
enum { MAX_MESSAGES = 1000000000, MAX_EDITED_EDGES = 500000000 };

extern const struct tiler phased_tiler;

/* All that decides the links of a network whose edges come from files and that no rule changes, and where they
 * lie. For any other run it is zeros. */
struct link_source {
    const double *lists[DROVE_MAX_EDGE_LAYERS];
    uint64_t nodes, is_directed, place, store_bytes;
};

struct phased_world {
    const struct drove_model *model;
    const struct drove_phased_driver *driver;
    const struct input *inputs;
    const double *config;
    struct drove_store *store;
    size_t bytes, capacity;
    struct link_source link_source;  /* of the run that was started in the store, if it was not loaded */
    uint64_t links_digest;           /* of the links from that source */
    struct drove_route_unit *routes; /* while it is in tiles */
    uint32_t tick;
    bool is_measured;         /* whether the store's stats are of this tick */
    atomic_bool is_cut_short; /* and not failed, if the store reports a failure */
    struct drove_cancellation cancellation;
    struct parallel_loop loop; /* or zeros */
    struct note *note;
};

static inline struct phased_world *phased_of(struct world *world)
{
    return (struct phased_world *)world;
}

static inline bool model_is_phased(const struct drove_model *model)
{
    return model->kind == DROVE_KIND_GRID || model->kind == DROVE_KIND_AGENTS || model->kind == DROVE_KIND_NETWORK;
}

static inline bool phased_has_births(const struct drove_phased_driver *driver)
{
    return !driver->edge_layers && (driver->action_phases & DROVE_PHASE_BIT(DROVE_PHASE_COMPACT));
}

static inline bool phased_edits_edges(const struct drove_phased_driver *driver)
{
    return driver->action_phases & DROVE_PHASE_BIT(DROVE_PHASE_LIST_EDITS);
}

/* Which of the values a parameter is, of those that the kind gives only some models. */
int phased_value_at(const struct drove_model *model, const char *id);

/* Which of the values is the width of the cells, with their height after it. */
static inline int phased_width_at(const struct drove_model *model)
{
    return model->kind == DROVE_KIND_GRID ? VALUE_GRID_WIDTH : VALUE_WORLD_WIDTH;
}

/* Fill the head of a config's store, but for the seed. Returns the store's bytes, or 0 if the config cannot start. */
uint64_t phased_lay_out(const struct phased_world *world, const double *values, struct drove_store *head,
                        struct note *note);

/* The first part of a start: a store with only its head and a network's links. */
enum start phased_open_store(struct phased_world *world, const double *values, uint64_t seed, struct note *note);

/* In which the members start, once any cells have. */
static inline drove_phase_set phased_members_start_phases(const struct drove_phased_driver *driver)
{
    return driver->members.count
               ? driver->action_phases & DROVE_PHASES_FROM(DROVE_PHASE_MEMBERS, DROVE_PHASE_ADD_DEPOSITS)
               : 0;
}

/* Those that follow, once the members have their last values. */
static inline drove_phase_set phased_closing_start_phases(const struct drove_phased_driver *driver)
{
    return (driver->edges.count ? DROVE_PHASE_BIT(DROVE_PHASE_EDGES) : 0) |
           (phased_edits_edges(driver) ? DROVE_PHASES_OF_EDITS : 0) |
           (driver->action_phases & DROVE_PHASES_OF_OCCUPANCY);
}

/* The phases of one stage of a step, and of an action. */
drove_phase_set phased_step_phases(const struct phased_world *world, uint32_t stage);
drove_phase_set phased_action_phases(const struct phased_world *world, int action);

/* Do one worker's share of each of some phases, unless the run has halted. */
void phased_execute(struct phased_world *world, drove_phase_set phases, struct drove_phase_args args);

/* Whether the run had halted by a tick. Any thread may ask. */
enum drove_halt phased_halt_by(const struct phased_world *world, uint32_t tick);

/* Bring the run's note up to date. No tile may be moving. */
void phased_write_note(const struct phased_world *world);

int phased_check(const struct drove_model *model, const struct plan *plan, const struct input *inputs,
                 struct text *warnings, struct error *err);

#endif
