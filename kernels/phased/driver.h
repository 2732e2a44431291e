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
    struct drove_field_list members, cells, senses, columns, edges;
    drove_phase_set step_phases, action_phases; /* but for rewiring. The first has those of every stage */
    uint32_t stages, cell_updates;              /* in a step */
    const char *stage_outline;                  /* of TICK_STAGES, as stage_checks_host.h spells it, or NULL */
    uint32_t message_bytes;                     /* of one, or 0 if the model has none */
    int occupancies;                            /* how many of the last fields of the cells count agents */
    const char *edge_layer_names;               /* separated by |, or NULL without EDGE_LAYERS */
    int edge_layers;                            /* 1 without them, or 0 if it is no network */
    bool sees_edges, rewires, has_depth;
    bool hides_members, skips_updates;     /* with SENSED_IF, and with UPDATED_IF */
    uint32_t halo;                         /* cells beyond each edge */
    uint32_t sums, deposits, accumulators; /* sums; layers in DEPOSITS; and those that are ADDED */
    struct {
        uint32_t counts, ranges, planes;
    } measures; /* what CENSUS_MEASURES needs */
    bool cells_have_spare, reads_stats, positions_wrap;

    drove_phase_set (*phases_of_stage)(uint32_t stage);
    void (*execute)(struct drove_store *store, enum drove_phase phase, struct drove_phase_args args);
    /* A run's digest is the sum of these two. */
    uint64_t (*digest)(struct drove_store *store, struct drove_phase_args args);
    uint64_t (*digest_links)(struct drove_store *store, struct drove_phase_args args);
};

#endif
