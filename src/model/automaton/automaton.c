#include "model/automaton/automaton.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/stream.h"
#include "model/automaton/moves.h"
#include "model/automaton/tables.h"
#include "model/examples.h"
#include "model/schema.h"
#include "plan/value.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct drove_lattice_shape shape_for(const double *values)
{
    return drove_lattice_shape_of((uint32_t)values[AUTOMATON_WIDTH], (uint32_t)values[AUTOMATON_HEIGHT]);
}

static size_t words_in_planes(const struct drove_automaton_driver *driver, struct drove_lattice_shape shape)
{
    return (size_t)drove_lattice_planes(driver->states, driver->counted) * shape.plane_words;
}

static size_t bytes_with_scratch(const struct drove_automaton_driver *driver, struct drove_lattice_shape shape)
{
    size_t scratch_rows = (size_t)DROVE_LATTICE_SCRATCH_ROWS * drove_state_set_size(driver->counted);
    return sizeof(uint32_t) * (words_in_planes(driver, shape) + DROVE_ROW_MARGIN + scratch_rows * shape.stride +
                               automaton_tree_words(driver, shape));
}

static uint32_t *row_of_state(const struct automaton_world *world, uint32_t state, uint32_t row)
{
    const struct drove_lattice *lattice = &world->lattice;
    uint32_t plane = drove_lattice_plane_of(world->driver->states, world->driver->counted, state, lattice->front);
    return lattice->words + drove_lattice_row_start(lattice->shape, plane, row);
}

#define ODD_TORUS \
    "a torus with an odd side has no checkerboard for TWO_COLOUR to update; make grid_width and grid_height even"

/* Neighbours across its seam would move together, which can make the results wrong everywhere. */
static bool is_odd_torus(const void *context, const double *values)
{
    const struct drove_automaton_driver *driver = context;
    return driver->update == TWO_COLOUR && driver->boundary == TORUS &&
           (fmod(values[AUTOMATON_WIDTH], 2) != 0 || fmod(values[AUTOMATON_HEIGHT], 2) != 0);
}

static int automaton_check(const struct drove_model *model, const struct plan *plan, const struct input *inputs,
                           struct text *warnings, struct error *err)
{
    (void)warnings;
    const struct drove_automaton_driver *driver = model->driver;
    const struct drove_param names = {.type = DROVE_PARAM_CHOICE, .labels = driver->state_names};
    if (names.labels && value_label_count(&names) != (int)driver->states)
        return error_at(err, NOWHERE, "the model %s has %u STATES, but %d STATE_NAMES", model->schema.name,
                        driver->states, value_label_count(&names));
    if (names.labels && !schema_labels_differ(names.labels))
        return error_at(err, NOWHERE, "the model %s has STATE_NAMES that are empty or repeated", model->schema.name);
    double values[MAX_COLUMNS];
    if (driver->update == TWO_COLOUR && examples_find(plan, is_odd_torus, driver, values))
        return error_at(err, NOWHERE, "%s cannot run on %.0f by %.0f cells: " ODD_TORUS, model->schema.name,
                        values[AUTOMATON_WIDTH], values[AUTOMATON_HEIGHT]);
    const struct input *initial = &inputs[AUTOMATON_INITIAL];
    return kind_check_raster(initial, initial->raster.width, initial->raster.height, &plan->columns[AUTOMATON_WIDTH],
                             err);
}

static uint64_t automaton_memory(const struct drove_model *model, const struct input *inputs, const double *values)
{
    (void)inputs;
    return bytes_with_scratch(model->driver, shape_for(values)) +
           (uint64_t)(1 + model->schema.action_count) * moves_bytes(model->driver);
}

static uint64_t automaton_effort(const struct drove_model *model, const struct input *inputs, const double *values)
{
    (void)inputs;
    struct drove_lattice_shape shape = shape_for(values);
    return (uint64_t)shape.rows * shape.stride * 4 + 10 * automaton_tree_words(model->driver, shape);
}

static struct world *automaton_create(const struct drove_model *model, const struct plan *plan,
                                      const struct input *inputs)
{
    struct automaton_world *world = alloc_zeroed(1, sizeof *world);
    world->driver = model->driver;
    world->schema = &model->schema;
    world->plan = plan;
    world->inputs = inputs;
    world->periods = alloc_zeroed(1 + (size_t)smaller((uint64_t)plan->scheduled_count, (uint64_t)plan->setting_count),
                                  sizeof *world->periods);
    world->initial = inputs[AUTOMATON_INITIAL].path ? &inputs[AUTOMATON_INITIAL].raster : NULL;
    world->table_bytes = moves_bytes(world->driver);
    /* A table is cut short where its model's states end, but C wants a whole one behind each pointer. */
    world->tables =
        alloc_zeroed(1, automaton_table_count(world->schema, plan) * world->table_bytes + sizeof *world->tables);
    return (struct world *)world;
}

static bool clear_lattice(struct automaton_world *world, uint64_t seed)
{
    const struct drove_automaton_driver *driver = world->driver;
    struct drove_lattice *lattice = &world->lattice;
    struct drove_lattice_shape shape = shape_for(world->config);
    size_t bytes = bytes_with_scratch(driver, shape);
    if (bytes > world->capacity) {
        free(lattice->words);
        lattice->words = aligned_alloc(DROVE_ROW_MARGIN * sizeof(uint32_t), bytes);
        world->capacity = lattice->words ? bytes : 0;
    }
    if (!lattice->words)
        return false;
    memset(lattice->words, 0, bytes);
    lattice->shape = shape;
    lattice->first_row = 0;
    lattice->end_row = shape.rows;
    lattice->seed = seed;
    lattice->front = 0;
    lattice->back = 1;
    lattice->scratch = lattice->words + words_in_planes(driver, shape) + DROVE_ROW_MARGIN;
    lattice->trees = lattice->words + (bytes / sizeof(uint32_t) - automaton_tree_words(driver, shape));
    return true;
}

static void place_raster(struct automaton_world *world)
{
    const struct raster *raster = world->initial;
    struct drove_lattice_shape shape = world->lattice.shape;
    bool stores_zero = world->driver->counted & 1U;
    for (uint32_t y = 0; y < (stores_zero ? shape.height : raster->height); y++) {
        uint32_t row = y % shape.rows, bit = 1U << y / shape.rows;
        for (uint32_t x = 0; x < (stores_zero ? shape.width : raster->width); x++) {
            uint32_t state = x < raster->width && y < raster->height ? raster->cells[(size_t)y * raster->width + x] : 0;
            if (state || stores_zero)
                row_of_state(world, state, row)[x] |= bit;
        }
    }
    world->driver->adopt(&world->lattice);
}

static void apply_verdict(struct automaton_world *world, struct guard_verdict verdict, uint32_t tick)
{
    world->halt = verdict.halt ? verdict.halt : world->halt;
    if (verdict.why)
        kind_describe_failure(tick, verdict.why, world->note);
}

struct start_call {
    struct automaton_world *world;
    const double *values;
};

static void make_tables(void *argument)
{
    const struct start_call *asked = argument;
    struct automaton_world *world = asked->world;
    bool is_odd = is_odd_torus(world->driver, asked->values);
    if (is_odd)
        text_fit(world->note->text, sizeof world->note->text, ODD_TORUS);
    if (is_odd || !tables_make(world, asked->values, world->note))
        world->halt = DROVE_HALT_FAILED;
}

bool automaton_tabulate(struct automaton_world *world, const double *values, struct note *note)
{
    world->note = note;
    world->halt = DROVE_HALT_NONE;
    apply_verdict(world, guard_call(make_tables, &(struct start_call){world, values}, world->cancellation), 0);
    return !world->halt;
}

void automaton_describe_bad_cell(uint32_t x, uint32_t y, struct note *note)
{
    snprintf(note->text, sizeof note->text, "initial " BAD_CHANCES ", at x = %u, y = %u", x, y);
}

static void make_cells(void *argument)
{
    struct automaton_world *world = argument;
    uint32_t bad[2];
    if (world->driver->populate(&world->lattice, world->periods->values, bad))
        return;
    automaton_describe_bad_cell(bad[0], bad[1], world->note);
    world->halt = DROVE_HALT_FAILED;
}

/* A step calls no rule that tabulating has not called in the same way. */
static enum start automaton_start(struct world *any, const double *values, uint64_t seed, struct note *note)
{
    struct automaton_world *world = automaton_of(any);
    if (automaton_tabulate(world, values, note) && !clear_lattice(world, seed))
        return START_NO_MEMORY;
    if (!world->halt && world->initial)
        place_raster(world);
    else if (!world->halt)
        apply_verdict(world, guard_call(make_cells, world, world->cancellation), 0);
    return world->halt == DROVE_HALT_FAILED ? START_FAILED : START_OK;
}

static void tick_span_whole(struct automaton_world *world, struct drove_tick_span *span)
{
    const struct automaton_period *period = automaton_period_at(world, span->tick);
    world->driver->span(&world->lattice, period->values, period->table, span, 0,
                        drove_automaton_step_passes(world->driver));
}

static void automaton_step(struct world *any, uint32_t tick_reached)
{
    struct drove_tick_span span = drove_tick_span_to(tick_reached);
    tick_span_whole(automaton_of(any), &span);
}

struct span_call {
    struct automaton_world *world;
    struct drove_tick_span *span;
};

static void make_tick_span(void *argument)
{
    const struct span_call *asked = argument;
    tick_span_whole(asked->world, asked->span);
}

static void automaton_tick_span(struct world *any, struct drove_tick_span *span)
{
    struct automaton_world *world = automaton_of(any);
    struct guard_verdict verdict = guard_call(make_tick_span, &(struct span_call){world, span}, world->cancellation);
    apply_verdict(world, verdict, span->tick);
}

static void automaton_act(struct world *any, const struct scheduled_action *scheduled, uint32_t tick)
{
    struct automaton_world *world = automaton_of(any);
    if (!scheduled->setting_count)
        world->driver->act(&world->lattice, automaton_action_table(world, scheduled), tick, scheduled->stream);
}

struct measure_call {
    const struct drove_automaton_driver *driver;
    const double *values;
    uint32_t tick;
    const uint32_t *tally;
    double *stats;
};

static void make_stats(void *argument)
{
    const struct measure_call *asked = argument;
    asked->driver->stats(asked->values, asked->tick, asked->tally, asked->stats);
}

struct guard_verdict automaton_stats(const struct drove_automaton_driver *driver, const double *values, uint32_t tick,
                                     const uint32_t *tally, double *stats, struct drove_cancellation cancellation)
{
    struct measure_call asked = {driver, values, tick, tally, NULL};
    asked.stats = stats;
    return guard_call(make_stats, &asked, cancellation);
}

void automaton_measure_tally(struct automaton_world *world, uint32_t tick, const uint32_t *tally, double *stats)
{
    const double *values = automaton_period_at(world, tick)->values;
    apply_verdict(world, automaton_stats(world->driver, values, tick, tally, stats, world->cancellation), tick);
}

static void automaton_measure(struct world *any, uint32_t tick, double *stats)
{
    struct automaton_world *world = automaton_of(any);
    uint32_t tally[DROVE_MAX_TALLY];
    world->driver->tally(&world->lattice, tally);
    automaton_measure_tally(world, tick, tally, stats);
}

static uint64_t automaton_digest(const struct world *any)
{
    const struct automaton_world *world = (const struct automaton_world *)any;
    struct drove_lattice_shape shape = world->lattice.shape;
    if (world->halt)
        return 0;
    uint64_t digest = drove_lattice_shape_digest(shape.width, shape.height);
    for (uint32_t state = 1; state < world->driver->states; state++) {
        for (uint32_t row = 0; row < shape.rows; row++) {
            const uint32_t *words = row_of_state(world, state, row);
            for (uint32_t x = 0; x < shape.width; x++)
                digest += drove_lattice_word_digest(state, row * shape.width + x, words[x]);
        }
    }
    return digest;
}

void automaton_read_cells(struct world *world, uint8_t *cells)
{
    const struct automaton_world *automaton = automaton_of(world);
    struct drove_lattice_shape shape = automaton->lattice.shape;
    memset(cells, 0, (size_t)shape.width * shape.height);
    for (uint32_t y = 0; y < shape.height; y++, cells += shape.width) {
        for (uint32_t state = 1, bit = y / shape.rows; state < automaton->driver->states; state++) {
            const uint32_t *words = row_of_state(automaton, state, y % shape.rows);
            for (uint32_t x = 0; x < shape.width; x++)
                cells[x] |= (uint8_t)((words[x] >> bit & 1U) * state);
        }
    }
}

size_t automaton_copy_side(const struct automaton_world *world, uint32_t *side)
{
    struct drove_lattice_shape shape = world->lattice.shape;
    uint32_t *next = side;
    for (uint32_t state = !(world->driver->counted & 1U); state < world->driver->states; state++)
        for (uint32_t row = 0; row < shape.rows; row++, next += shape.width)
            memcpy(next, row_of_state(world, state, row), shape.width * sizeof *next);
    return (size_t)(next - side);
}

/* The bytes are those of one side of a device's planes. */
static const char *automaton_save(struct world *any, FILE *stream)
{
    const struct automaton_world *world = automaton_of(any);
    struct drove_lattice_shape shape = world->lattice.shape;
    for (uint32_t state = !(world->driver->counted & 1U); state < world->driver->states; state++)
        for (uint32_t row = 0; row < shape.rows; row++)
            stream_put(stream, row_of_state(world, state, row), shape.width * sizeof(uint32_t));
    return NULL;
}

static bool automaton_load(struct world *any, const double *values, uint64_t seed, uint32_t tick, struct note *note,
                           FILE *stream)
{
    (void)tick;
    struct automaton_world *world = automaton_of(any);
    if (!automaton_tabulate(world, values, note) || !clear_lattice(world, seed))
        return false;
    struct drove_lattice_shape shape = world->lattice.shape;
    for (uint32_t state = !(world->driver->counted & 1U); state < world->driver->states; state++)
        for (uint32_t row = 0; row < shape.rows; row++)
            if (!stream_get(stream, row_of_state(world, state, row), shape.width * sizeof(uint32_t)))
                return false;
    world->driver->adopt(&world->lattice);
    return true;
}

static void automaton_destroy(struct world *any)
{
    struct automaton_world *world = automaton_of(any);
    if (!world)
        return;
    free(world->lattice.words);
    free(world->tables);
    free(world->periods);
    free(world);
}

static void automaton_set_cancellation(struct world *world, struct drove_cancellation cancellation)
{
    automaton_of(world)->cancellation = cancellation;
}

static enum drove_halt automaton_halt(const struct world *world)
{
    return ((const struct automaton_world *)world)->halt;
}

const struct kind automaton_kind = {
    .name = "automaton",
    .check = automaton_check,
    .memory = automaton_memory,
    .effort = automaton_effort,
    .create = automaton_create,
    .start = automaton_start,
    .step = automaton_step,
    .span = automaton_tick_span,
    .act = automaton_act,
    .measure = automaton_measure,
    .digest = automaton_digest,
    .destroy = automaton_destroy,
    .save = automaton_save,
    .load = automaton_load,
    .set_cancellation = automaton_set_cancellation,
    .halt = automaton_halt,
    .tiler = &automaton_tiler,
    .runs_on_devices = true,
};
