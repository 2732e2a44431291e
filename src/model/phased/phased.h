/* Grids, agents and networks, which share one engine: a run is a store, and all that happens to it is phases. */
#ifndef MODEL_PHASED_PHASED_H
#define MODEL_PHASED_PHASED_H

#include "model/kind.h"
#include "phased/driver.h"

#include <stdatomic.h>

extern const struct tiler phased_tiler;

struct phased_world {
    const struct model *model;
    const struct phased_driver *driver;
    const struct input *inputs;
    struct store *store;
    size_t bytes, capacity;
    uint32_t tick;
    bool is_measured;         /* whether the store's stats are of this tick */
    atomic_bool is_cut_short; /* and not failed, if the store reports a failure */
    struct cancellation cancellation;
    struct note *note;
};

static inline struct phased_world *phased_of(struct world *world)
{
    return (struct phased_world *)world;
}

static inline bool model_is_phased(const struct model *model)
{
    return model->kind == KIND_GRID || model->kind == KIND_AGENTS || model->kind == KIND_NETWORK;
}

static inline bool phased_has_births(const struct phased_driver *driver)
{
    return driver->action_phases & PHASE_BIT(PHASE_MOVE_MEMBERS);
}

/* Which of the values is the width of the cells, with their height after it. */
static inline int phased_width_at(const struct model *model)
{
    return model->kind == KIND_GRID ? VALUE_GRID_WIDTH : VALUE_WORLD_WIDTH;
}

/* Fill the head of a config's store, but for the seed. Returns the store's bytes, or 0 if the config cannot start. */
uint64_t phased_lay_out(const struct phased_world *world, const double *values, struct store *head, struct note *note);

/* The first part of a start: a store with only its head and a network's links. */
enum start phased_open_store(struct phased_world *world, const double *values, uint64_t seed, struct note *note);

/* In which the members start, once any cells have. */
static inline uint32_t phased_members_start_phases(const struct phased_driver *driver)
{
    return driver->members.count ? driver->action_phases & PHASES_FROM(PHASE_MEMBERS, PHASE_ABSORB) : 0;
}

/* The phases of a step, and of an action. */
uint32_t phased_step_phases(const struct phased_world *world);
uint32_t phased_action_phases(const struct phased_world *world, int action);

/* Do one worker's share of each of some phases, unless the run has halted. */
void phased_perform(struct phased_world *world, uint32_t phases, struct cue cue);

/* Whether the run had halted by a tick. Any thread may ask. */
enum halt phased_halt_by(const struct phased_world *world, uint32_t tick);

/* Bring the run's note up to date. No tile may be moving. */
void phased_write_note(const struct phased_world *world);

int phased_check(const struct model *model, const struct plan *plan, const struct input *inputs, struct text *warnings,
                 struct error *err);

#endif
