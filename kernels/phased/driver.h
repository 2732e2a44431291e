/* What the driver of the grid, agent and network kinds, compiled with one model, offers the engine. */
#ifndef DROVE_PHASED_DRIVER_H
#define DROVE_PHASED_DRIVER_H

#include "common/model.h"
#include "phased/phases.h"
#include "phased/store.h"

struct drove_field_list {
    const struct drove_state_field *fields;
    int count;
};

struct drove_phased_driver {
    struct drove_field_list members, cells, senses, columns;
    drove_phase_set step_phases, action_phases; /* but for rewiring */
    uint32_t halo;                              /* cells beyond each edge */
    uint32_t sums, deposits, accumulators;      /* sums; layers in DEPOSITS; and those that are ADDED */
    bool cells_have_spare, reads_stats, positions_wrap;

    void (*execute)(struct drove_store *store, enum drove_phase phase, struct drove_phase_args args);
    uint64_t (*digest)(struct drove_store *store, struct drove_phase_args args);
};

#endif
