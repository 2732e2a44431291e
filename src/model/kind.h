/* What the engine asks of a model kind. A world is one run's state on the host, and is used again for the next run. */
#ifndef MODEL_KIND_H
#define MODEL_KIND_H

#include "base/text.h"
#include "common/diagnostics.h"
#include "common/tick_span.h"
#include "model/input.h"
#include "model/tiler.h"
#include "plan/plan.h"

#include <stdio.h>

struct note {
    char text[200];
};

/* START_FAILED fails this run alone, and START_NO_MEMORY the job. */
enum start { START_OK, START_FAILED, START_NO_MEMORY };

struct kind {
    const char *name;
    /* Check what the plan asks of the model, and add a line to `warnings` for each doubt. May be NULL. */
    int (*check)(const struct drove_model *model, const struct plan *plan, const struct input *inputs,
                 struct text *warnings, struct error *err);
    /* Fill in a zeroed `use`. NULL if the kind has no inputs, or only an automaton's states. */
    void (*describe_input)(const struct drove_model *model, int index, struct input_use *use);
    /* Bytes of one world. Never falls as a value rises. */
    uint64_t (*memory)(const struct drove_model *model, const struct input *inputs, const double *values);
    /* Roughly the nanoseconds of one step. It sizes a run's first slice, and weighs the run in the ledger. */
    uint64_t (*effort)(const struct drove_model *model, const struct input *inputs, const double *values);

    /* A command has no world, and none of the calls from here on. The arguments must outlive the world. */
    struct world *(*create)(const struct drove_model *model, const struct plan *plan, const struct input *inputs);
    /* Become tick 0 of a run. Nothing of the run before remains. `values` are the config's columns, from which actions
     * that set parameters read until the run ends. */
    enum start (*start)(struct world *world, const double *values, uint64_t seed, struct note *note);
    void (*step)(struct world *world, uint32_t tick_reached);
    void (*act)(struct world *world, const struct scheduled_action *scheduled, uint32_t tick);
    void (*measure)(struct world *world, uint32_t tick, double *stats);
    /* Those steps and measures in one call, until the tick span ends or the run halts. May be NULL. */
    void (*span)(struct world *world, struct drove_tick_span *span);
    uint64_t (*digest)(const struct world *world);
    void (*destroy)(struct world *world);

    /* Write a world that has not halted, once the actions of its tick have fired. Gives NULL, or why it cannot. The
     * bytes must mean the same in another process, and on another instruction set. */
    const char *(*save)(struct world *world, FILE *stream);
    /* In place of a start, become what was saved at that tick. After a failure the world can still be started. */
    bool (*load)(struct world *world, const double *values, uint64_t seed, uint32_t tick, struct note *note,
                 FILE *stream);
    /* NULL if every model of a kind that has those two can be saved. */
    bool (*can_save)(const struct drove_model *model);

    /* A model's own code can end a run from inside any of the calls above. */
    void (*set_cancellation)(struct world *world, struct drove_cancellation cancellation);
    enum drove_halt (*halt)(const struct world *world);
    /* Whether the run has failed only for want of room, which it will have if it is started again. May be NULL. */
    bool (*has_outgrown)(const struct world *world);

    const struct tiler *tiler; /* NULL if a run cannot be cut */
    bool runs_on_devices;
    uint64_t fewest_device_runs; /* for each rank, below which a device is used only if it is asked for */
};

extern const struct kind automaton_kind, grid_kind, agents_kind, network_kind, sequential_kind, serial_kind,
    command_kind;

const struct kind *kind_of(const struct drove_model *model);

bool kind_can_save(const struct drove_model *model);

/* For a kind whose state cannot be seen, so that its final stats stand for it. */
uint64_t kind_digest_stats(const double *stats, int count);

void kind_describe_failure(uint32_t tick, const char *why, struct note *note);

/* Make a failure the note, or else a refusal. With neither it is left alone. */
void kind_describe_diagnostics(const struct drove_diagnostics *diagnostics, struct note *note);

/* Whether an input of so many cells, if it was given, fits and fills every grid. `sides` are the columns of width and
 * height. */
int kind_check_raster(const struct input *input, uint32_t width, uint32_t height, const struct column sides[2],
                      struct error *err);

/* Check what a user has declared. */
int schema_check(const struct drove_schema *schema, struct place place, struct error *err);

#endif
