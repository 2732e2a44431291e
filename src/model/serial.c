/* The serial kind: a model's own C, called in the order of a run's events. */
#include "model/serial.h"

#include "base/alloc.h"
#include "base/library_rng.h"
#include "base/memory.h"
#include "base/statics.h"
#include "base/stream.h"
#include "model/values.h"
#include "serial/driver.h"

#include <stdlib.h>
#include <string.h>

/* A step may cost anything, so a run's first slice is a single one. */
enum { UNKNOWN_EFFORT_NS = 250000 };

struct serial_world {
    const struct drove_serial_driver *driver;
    int stat_count;
    const struct drove_schema *schema;
    const struct plan *plan;
    const struct input *inputs;
    const double *config;
    double values[DROVE_MAX_VALUES];
    void *params, *state;
    bool is_created;
    uint64_t statics; /* their hash after create(), if the state is saved as it lies */
    Run run;
};

static struct serial_world *serial_of(struct world *world)
{
    return (struct serial_world *)world;
}

static uint64_t serial_memory(const struct drove_model *model, const struct input *inputs, const double *values)
{
    (void)inputs, (void)values;
    return ((const struct drove_serial_driver *)model->driver)->state_size;
}

static uint64_t serial_effort(const struct drove_model *model, const struct input *inputs, const double *values)
{
    (void)model, (void)inputs, (void)values;
    return UNKNOWN_EFFORT_NS;
}

static struct world *serial_create(const struct drove_model *model, const struct plan *plan, const struct input *inputs)
{
    struct serial_world *world = alloc_zeroed(1, sizeof *world);
    world->schema = &model->schema;
    world->plan = plan;
    world->inputs = inputs;
    world->driver = model->driver;
    world->stat_count = model->schema.sample_length;
    world->params = alloc_zeroed(1, world->driver->params_size);
    return (struct world *)world;
}

static Run *run_for_call(struct serial_world *world, uint32_t tick, uint32_t stream)
{
    world->run.tick = tick;
    world->run.stream = stream;
    world->run.names_used = 0;
    return &world->run;
}

void serial_end_run(struct world *any)
{
    struct serial_world *world = serial_of(any);
    if (world->is_created)
        world->driver->destroy(world->state);
    world->is_created = false;
}

static enum start serial_start(struct world *any, const double *values, uint64_t seed, struct note *note)
{
    struct serial_world *world = serial_of(any);
    size_t size = world->driver->state_size;
    serial_end_run(any);
    if (!world->state && !(world->state = aligned_alloc(LINE_BYTES, (size / LINE_BYTES + 1) * LINE_BYTES)))
        return START_NO_MEMORY;
    memset(world->state, 0, size);
    world->config = values;
    values_write(world->schema, world->inputs, values, world->values);
    world->driver->read_params(world->values, world->params);
    world->run = (Run){
        .seed = seed, .cancellation = world->run.cancellation, .note = note->text, .note_size = sizeof note->text};
    world->is_created = true;
    library_rng_seed(seed);
    world->driver->create(world->params, world->state, run_for_call(world, 0, DROVE_STREAM_INITIAL));
    world->statics = world->driver->has_no_pointers ? statics_hash() : 0;
    return world->run.halt == DROVE_HALT_FAILED ? START_FAILED : START_OK;
}

static void serial_step(struct world *any, uint32_t tick_reached)
{
    struct serial_world *world = serial_of(any);
    world->driver->step(world->params, world->state, run_for_call(world, tick_reached, DROVE_STREAM_STEP));
}

static void serial_act(struct world *any, const struct scheduled_action *scheduled, uint32_t tick)
{
    struct serial_world *world = serial_of(any);
    if (scheduled->setting_count) {
        plan_apply_settings(scheduled, world->config, world->values);
        world->driver->read_params(world->values, world->params);
        return;
    }
    world->driver->act(world->params, world->state, scheduled->action, run_for_call(world, tick, scheduled->stream));
}

static void serial_measure(struct world *any, uint32_t tick, double *stats)
{
    (void)tick;
    struct serial_world *world = serial_of(any);
    world->driver->measure(world->params, world->state, stats);
}

static void serial_tick_span(struct world *any, struct drove_tick_span *span)
{
    const struct serial_world *world = serial_of(any);
    double stats[DROVE_MAX_STATS];
    while (drove_tick_span_goes_on(span) && !world->run.halt) {
        uint32_t tick = span->tick + 1;
        span->tick = tick;
        serial_step(any, tick);
        if (tick == span->next_sample && !world->run.halt) {
            serial_measure(any, tick, stats);
            drove_tick_span_give_sample(span, stats);
        }
    }
}

/* The state may hold pointers and padding, so its stats stand for it. */
static uint64_t serial_digest(const struct world *any)
{
    const struct serial_world *world = (const struct serial_world *)any;
    double stats[DROVE_MAX_STATS];
    if (world->run.halt != DROVE_HALT_NONE)
        return 0;
    world->driver->measure(world->params, world->state, stats);
    return kind_digest_stats(stats, world->stat_count);
}

static bool serial_can_save(const struct drove_model *model)
{
    const struct drove_serial_driver *driver = model->driver;
    return driver->has_no_pointers || driver->save;
}

/* A declaration that is untrue would give wrong results, so a user's is checked as far as it can be. */
static const char *save_as_it_lies(const struct serial_world *world, FILE *stream)
{
    if (statics_hash() != world->statics)
        return "the model changes static variables, so it needs STATE_HAS_SAVE_AND_LOAD";
    if (statics_are_watched() && memory_holds_address(world->state, world->driver->state_size))
        return "its State seems to hold a pointer, so the model needs STATE_HAS_SAVE_AND_LOAD";
    stream_put(stream, world->state, world->driver->state_size);
    return NULL;
}

/* The digest goes last, and shows most of what a model's load() may miss. */
static const char *serial_save(struct world *any, FILE *stream)
{
    const struct serial_world *world = serial_of(any);
    const char *why = !world->driver->save                                       ? save_as_it_lies(world, stream)
                      : world->driver->save(world->params, world->state, stream) ? NULL
                                                                                 : "the model's save() returned false";
    if (why || (why = library_rng_save(stream)))
        return why;
    const uint64_t rest[] = {world->run.has_refused, serial_digest(any)};
    stream_put(stream, rest, sizeof rest);
    return NULL;
}

static bool serial_load(struct world *any, const double *values, uint64_t seed, uint32_t tick, struct note *note,
                        FILE *stream)
{
    struct serial_world *world = serial_of(any);
    uint64_t rest[2];
    if (serial_start(any, values, seed, note) != START_OK || world->run.halt)
        return false;
    plan_apply_settings_until(world->plan, values, tick, world->values);
    world->driver->read_params(world->values, world->params);
    bool is_read = world->driver->load ? world->driver->load(world->params, world->state, stream)
                                       : stream_get(stream, world->state, world->driver->state_size);
    if (!is_read || !library_rng_load(stream) || !stream_get(stream, rest, sizeof rest))
        return false;
    world->run.has_refused = rest[0];
    return rest[1] == serial_digest(any);
}

static void serial_destroy(struct world *any)
{
    struct serial_world *world = serial_of(any);
    if (!world)
        return;
    serial_end_run(any);
    free(world->params);
    free(world->state);
    free(world);
}

static void serial_set_cancellation(struct world *world, struct drove_cancellation cancellation)
{
    serial_of(world)->run.cancellation = cancellation;
}

static enum drove_halt serial_halt(const struct world *world)
{
    return ((const struct serial_world *)world)->run.halt;
}

const struct kind serial_kind = {
    .name = "serial",
    .memory = serial_memory,
    .effort = serial_effort,
    .create = serial_create,
    .start = serial_start,
    .step = serial_step,
    .act = serial_act,
    .measure = serial_measure,
    .span = serial_tick_span,
    .digest = serial_digest,
    .destroy = serial_destroy,
    .save = serial_save,
    .load = serial_load,
    .can_save = serial_can_save,
    .set_cancellation = serial_set_cancellation,
    .halt = serial_halt,
};
