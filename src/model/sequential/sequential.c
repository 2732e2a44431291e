#include "model/sequential/sequential.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/stream.h"
#include "model/guard.h"
#include "model/sequential/inputs.h"
#include "model/sequential/store.h"
#include "model/values.h"

#include <stdlib.h>
#include <string.h>

/* A part has room for so many times what it holds, and for a few more. Pages that are never touched take no memory,
 * and only a run that grows by more than that within one tick has to be started again. */
enum { HEADROOM = 4, LEAST_CAPACITY = 4096 };

/* A GPU's work-item is tens of times slower than a core, so a device pays only if it can be given very many runs. */
enum { FEWEST_DEVICE_RUNS = 16384 };

static uint64_t sequential_memory(const struct drove_model *model, const struct input *inputs, const double *values)
{
    const struct drove_sequential_driver *driver = model->driver;
    uint64_t sizes[DROVE_PARTS], bytes = sizeof(struct drove_sequential_store);
    sequential_first_sizes(model, inputs, values, sizes);
    for (int part = 0; part < DROVE_PARTS; part++)
        bytes += sizes[part] * driver->record_bytes[part];
    return bytes;
}

static uint64_t sequential_effort(const struct drove_model *model, const struct input *inputs, const double *values)
{
    (void)inputs;
    const struct drove_sequential_driver *driver = model->driver;
    const double *sides = values + driver->counts;
    return 1000 + 50 * sequential_likely_agents(driver, values) +
           (driver->has_cells ? 5 * (uint64_t)(sides[0] * sides[1]) : 0);
}

static struct world *sequential_create(const struct drove_model *model, const struct plan *plan,
                                       const struct input *inputs)
{
    (void)plan;
    struct sequential_world *world = alloc_zeroed(1, sizeof *world);
    world->model = model;
    world->driver = model->driver;
    world->inputs = inputs;
    return (struct world *)world;
}

static bool has_halted(const struct sequential_world *world)
{
    return !world->store || world->store->diagnostics.failure.after_tick;
}

static bool sequential_has_outgrown(const struct world *any)
{
    const struct drove_sequential_store *store = ((const struct sequential_world *)any)->store;
    return store && store->outgrown && store->needed < UINT32_MAX;
}

static void allow_for(struct sequential_world *world, int part, uint64_t size)
{
    size = sequential_part_grows(world->driver, part) ? HEADROOM * size + LEAST_CAPACITY : size;
    world->capacities[part] = (uint32_t)larger(world->capacities[part], smaller(size, UINT32_MAX));
}

/* If there is no memory for that, the run goes on as it is, and fails if it does come to need more. */
static void make_room(struct sequential_world *world)
{
    struct drove_sequential_store *store = world->store;
    for (int part = 0; part < DROVE_PARTS; part++)
        if (store->parts[part].used > store->parts[part].capacity / 2)
            allow_for(world, part, store->parts[part].used);
    struct drove_sequential_store head = *store;
    uint64_t bytes = sequential_lay_out(world->driver, world->capacities, &head);
    store->wants_room = false;
    struct drove_sequential_store *larger_store = alloc_large(bytes);
    if (!larger_store)
        return;
    sequential_copy(world->driver, store, world->capacities, larger_store);
    free(store);
    world->store = larger_store;
    world->bytes = bytes;
}

struct execution {
    const struct sequential_world *world;
    const struct drove_task_args *args;
};

static void execute(void *argument)
{
    const struct execution *asked = argument;
    asked->world->driver->execute(asked->world->store, asked->args);
}

void sequential_execute(struct sequential_world *world, struct drove_task_args args)
{
    if (has_halted(world))
        return;
    struct guard_verdict verdict = guard_call(execute, &(struct execution){world, &args}, world->cancellation);
    struct drove_sequential_store *store = world->store;
    struct drove_diagnostics *diagnostics = &store->diagnostics;
    world->is_cut_short = verdict.halt == DROVE_HALT_CUT_SHORT;
    if (verdict.halt != DROVE_HALT_NONE) {
        diagnostics->failure.after_tick = store->tick + 1;
        text_fit(diagnostics->failure.text, sizeof diagnostics->failure.text, verdict.why ? verdict.why : "");
    }
    if ((diagnostics->failure.after_tick || diagnostics->refusal.after_tick) && !world->is_cut_short)
        kind_describe_diagnostics(diagnostics, world->note);
    if (store->wants_room && !has_halted(world))
        make_room(world);
}

/* A run that has failed may have grown without bound, and the next should not keep its memory. */
static void choose_capacities(struct sequential_world *world, const double *values)
{
    const struct drove_sequential_store *last = world->store;
    uint64_t sizes[DROVE_PARTS];
    if (sequential_has_outgrown((struct world *)world)) {
        for (int part = 0; part < DROVE_PARTS; part++)
            allow_for(world, part, part + 1 == (int)last->outgrown ? last->needed : last->parts[part].used);
    } else if (has_halted(world)) {
        memset(world->capacities, 0, sizeof world->capacities);
        world->bytes = 0;
    }
    sequential_first_sizes(world->model, world->inputs, values, sizes);
    for (int part = 0; part < DROVE_PARTS; part++)
        allow_for(world, part, sizes[part]);
}

static bool open_store_with(struct sequential_world *world, struct drove_sequential_store *head)
{
    uint64_t bytes = sequential_lay_out(world->driver, world->capacities, head);
    if (bytes > world->bytes) {
        free(world->store);
        world->store = alloc_large(bytes);
        world->bytes = bytes;
    }
    if (world->store)
        *world->store = *head;
    world->is_cut_short = false;
    return world->store;
}

static bool open_store(struct sequential_world *world, const double *values, uint64_t seed)
{
    struct drove_sequential_store head;
    choose_capacities(world, values);
    sequential_write_head(world->model, world->inputs, values, &head);
    head.seed = seed;
    return open_store_with(world, &head);
}

/* The rule sees what the files give, and then the files have the last word. Returns false for want of memory. */
static bool populate(struct sequential_world *world)
{
    sequential_place_table(world);
    sequential_execute(world, (struct drove_task_args){.task = DROVE_TASK_POPULATE});
    if (has_halted(world))
        return true;
    sequential_place_inputs(world);
    if (!sequential_join_first_edges(world))
        return false;
    sequential_execute(world, (struct drove_task_args){.task = DROVE_TASK_SET_UP});
    sequential_place_inputs(world);
    sequential_execute(world, (struct drove_task_args){.task = DROVE_TASK_SETTLE});
    return true;
}

static enum start sequential_start(struct world *any, const double *values, uint64_t seed, struct note *note)
{
    struct sequential_world *world = sequential_of(any);
    world->note = note;
    world->config = values;
    do {
        bool has_grown = sequential_has_outgrown(any);
        note->text[0] = 0;
        if (open_store(world, values, seed) && populate(world))
            continue;
        /* A run that has grown too large for this machine is no reason to end the job. */
        kind_describe_failure(0, "the run needs more memory than there is", note);
        return has_grown ? START_FAILED : START_NO_MEMORY;
    } while (sequential_has_outgrown(any));
    return has_halted(world) && !world->is_cut_short ? START_FAILED : START_OK;
}

static void sequential_step(struct world *world, uint32_t tick_reached)
{
    sequential_execute(sequential_of(world), (struct drove_task_args){DROVE_TASK_STEP, .tick = tick_reached});
}

static void sequential_tick_span(struct world *any, struct drove_tick_span *span)
{
    struct sequential_world *world = sequential_of(any);
    while (drove_tick_span_goes_on(span) && !has_halted(world))
        sequential_execute(world, (struct drove_task_args){DROVE_TASK_SPAN, .span = span});
}

static void sequential_act(struct world *any, const struct scheduled_action *scheduled, uint32_t tick)
{
    (void)tick;
    struct sequential_world *world = sequential_of(any);
    if (scheduled->setting_count)
        plan_apply_settings(scheduled, world->config, world->store->values);
    else
        sequential_execute(
            world, (struct drove_task_args){DROVE_TASK_ACT, .stream = scheduled->stream, .action = scheduled->action});
}

static void sequential_measure(struct world *any, uint32_t tick, double *stats)
{
    (void)tick;
    struct sequential_world *world = sequential_of(any);
    sequential_execute(world, (struct drove_task_args){.task = DROVE_TASK_MEASURE});
    memcpy(stats, sequential_record(world->driver, world->store, DROVE_STATS, 0),
           world->driver->record_bytes[DROVE_STATS]);
}

static enum drove_halt sequential_halt(const struct world *any)
{
    const struct sequential_world *world = (const struct sequential_world *)any;
    return !has_halted(world) ? DROVE_HALT_NONE : world->is_cut_short ? DROVE_HALT_CUT_SHORT : DROVE_HALT_FAILED;
}

static uint64_t sequential_digest(const struct world *any)
{
    const struct sequential_world *world = (const struct sequential_world *)any;
    return has_halted(world) ? 0 : world->driver->digest(world->store);
}

void sequential_save_store(const struct drove_sequential_driver *driver, const struct drove_sequential_store *store,
                           FILE *stream)
{
    stream_put(stream, store, sizeof *store);
    for (int part = 0; part < DROVE_PARTS; part++)
        stream_put(stream, sequential_record(driver, store, part, 0),
                   sequential_live_records(store, part) * driver->record_bytes[part]);
}

static const char *sequential_save(struct world *any, FILE *stream)
{
    sequential_save_store(sequential_of(any)->driver, sequential_of(any)->store, stream);
    return NULL;
}

static bool sequential_load(struct world *any, const double *values, uint64_t seed, uint32_t tick, struct note *note,
                            FILE *stream)
{
    (void)seed, (void)tick;
    struct sequential_world *world = sequential_of(any);
    const struct drove_sequential_driver *driver = world->driver;
    struct drove_sequential_store head;
    if (!stream_get(stream, &head, sizeof head))
        return false;
    world->note = note;
    world->config = values;
    choose_capacities(world, values);
    for (int part = 0; part < DROVE_PARTS; part++)
        if (head.parts[part].used > world->capacities[part] / 2)
            allow_for(world, part, head.parts[part].used);
    values_find_data(&world->model->schema, world->inputs, head.values);
    kind_describe_diagnostics(&head.diagnostics, note);
    bool is_whole = open_store_with(world, &head);
    for (int part = 0; part < DROVE_PARTS && is_whole; part++)
        is_whole = stream_get(stream, sequential_record(driver, world->store, part, 0),
                              sequential_live_records(&head, part) * driver->record_bytes[part]);
    return is_whole;
}

static void sequential_destroy(struct world *any)
{
    if (any)
        free(sequential_of(any)->store);
    free(any);
}

static void sequential_set_cancellation(struct world *world, struct drove_cancellation cancellation)
{
    sequential_of(world)->cancellation = cancellation;
}

const struct kind sequential_kind = {
    .name = "sequential",
    .check = sequential_check,
    .describe_input = sequential_describe_input,
    .memory = sequential_memory,
    .effort = sequential_effort,
    .create = sequential_create,
    .start = sequential_start,
    .step = sequential_step,
    .act = sequential_act,
    .measure = sequential_measure,
    .span = sequential_tick_span,
    .digest = sequential_digest,
    .destroy = sequential_destroy,
    .save = sequential_save,
    .load = sequential_load,
    .set_cancellation = sequential_set_cancellation,
    .halt = sequential_halt,
    .has_outgrown = sequential_has_outgrown,
    .runs_on_devices = true,
    .fewest_device_runs = FEWEST_DEVICE_RUNS,
};
