/* The host's side of sequential models: a store that grows, and the driver's calls on it. */
#ifndef MODEL_SEQUENTIAL_SEQUENTIAL_H
#define MODEL_SEQUENTIAL_SEQUENTIAL_H

#include "model/kind.h"
#include "sequential/driver.h"

struct sequential_world {
    const struct drove_model *model;
    const struct drove_sequential_driver *driver;
    const struct input *inputs;
    const double *config;
    struct drove_sequential_store *store;
    size_t bytes;                     /* that there is room for there */
    uint32_t capacities[DROVE_PARTS]; /* that its runs have come to need */
    bool is_cut_short;
    struct drove_cancellation cancellation;
    struct note *note;
};

static inline struct sequential_world *sequential_of(struct world *world)
{
    return (struct sequential_world *)world;
}

/* Make one call of the driver, unless the run has halted. */
void sequential_execute(struct sequential_world *world, struct drove_task_args args);

/* Write a store as the kind's load() reads it. */
void sequential_save_store(const struct drove_sequential_driver *driver, const struct drove_sequential_store *store,
                           FILE *stream);

int sequential_check(const struct drove_model *model, const struct plan *plan, const struct input *inputs,
                     struct text *warnings, struct error *err);

#endif
