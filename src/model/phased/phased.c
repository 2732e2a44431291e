#include "model/phased/phased.h"

#include "base/alloc.h"
#include "base/names.h"
#include "base/stream.h"
#include "model/guard.h"
#include "model/network/network.h"
#include "model/phased/graph.h"
#include "model/phased/store.h"
#include "model/values.h"
#include "phased/counters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int phased_value_at(const struct drove_model *model, const char *id)
{
    return names_find(NAMES(model->schema.params, model->schema.param_count), id);
}

static uint64_t phased_memory(const struct drove_model *model, const struct input *inputs, const double *values)
{
    return store_lay_out(model, inputs, values, &(struct drove_store){0});
}

static uint64_t phased_effort(const struct drove_model *model, const struct input *inputs, const double *values)
{
    const struct drove_phased_driver *driver = model->driver;
    struct drove_store head = {0};
    store_lay_out(model, inputs, values, &head);
    uint64_t per_member = driver->step_phases & DROVE_PHASE_BIT(DROVE_PHASE_CLEAR_BINS) ? 300 : 30;
    return driver->stages * (500 + head.members * per_member + head.links + (uint64_t)head.width * head.height);
}

static struct world *phased_create(const struct drove_model *model, const struct plan *plan, const struct input *inputs)
{
    (void)plan;
    struct phased_world *world = alloc_zeroed(1, sizeof *world);
    world->model = model;
    world->driver = model->driver;
    world->inputs = inputs;
    return (struct world *)world;
}

static uint32_t halted_after(const struct phased_world *world)
{
    return __atomic_load_n(&world->store->diagnostics.failure.after_tick, __ATOMIC_ACQUIRE);
}

enum drove_halt phased_halt_by(const struct phased_world *world, uint32_t tick)
{
    uint32_t after = halted_after(world);
    return !after || after - 1 > tick          ? DROVE_HALT_NONE
           : atomic_load(&world->is_cut_short) ? DROVE_HALT_CUT_SHORT
                                               : DROVE_HALT_FAILED;
}

void phased_write_note(const struct phased_world *world)
{
    if (!atomic_load(&world->is_cut_short))
        kind_describe_diagnostics(&world->store->diagnostics, world->note);
}

struct execution {
    const struct phased_world *world;
    drove_phase_set phases;
    struct drove_phase_args args;
};

/* After a crash a phase's work is half done, and no later one may build on it. */
static void execute_each(void *argument)
{
    const struct execution *asked = argument;
    for (drove_phase_set left = asked->phases; left && !halted_after(asked->world); left &= left - 1)
        asked->world->driver->execute(asked->world->store, drove_first_phase(left), asked->args);
}

void phased_execute(struct phased_world *world, drove_phase_set phases, struct drove_phase_args args)
{
    struct drove_diagnostic *failure = &world->store->diagnostics.failure;
    struct guard_verdict verdict =
        guard_call(execute_each, &(struct execution){world, phases, args}, world->cancellation);
    if (verdict.halt == DROVE_HALT_NONE)
        return;
    if (verdict.halt == DROVE_HALT_CUT_SHORT)
        atomic_store(&world->is_cut_short, true);
    if (__atomic_compare_exchange_n(&failure->after_tick, &(uint32_t){0}, args.tick + 1, false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED) &&
        verdict.why)
        text_fit(failure->text, sizeof failure->text, verdict.why);
}

static void execute_whole(struct phased_world *world, drove_phase_set phases, int rule, uint32_t stream)
{
    phased_execute(world, phases, (struct drove_phase_args){world->tick, stream, rule, 0, 1, NULL});
    phased_write_note(world);
}

/* For work that goes once over the store. */
static void share_out(const struct phased_world *world, loop_body *body, void *argument)
{
    const double seconds_per_byte = 0.2e-9;
    if (world->loop.run)
        world->loop.run(world->loop.context, (double)world->bytes * seconds_per_byte, body, argument);
    else
        body(argument, 0, 1);
}

static void clear_share(void *world, uint32_t share, uint32_t shares)
{
    store_clear(world, share, shares);
}

struct start_phase {
    struct phased_world *world;
    drove_phase_set phase;
};

static void start_share(void *argument, uint32_t share, uint32_t shares)
{
    const struct start_phase *start = argument;
    phased_execute(start->world, start->phase,
                   (struct drove_phase_args){0, DROVE_STREAM_INITIAL, DROVE_RULE_INITIAL, share, shares, NULL});
}

/* Only the phases that call an initial rule are shared, since the others would need routes. */
static void execute_start(struct phased_world *world, drove_phase_set phases)
{
    const drove_phase_set with_rules =
        DROVE_PHASE_BIT(DROVE_PHASE_CELLS) | DROVE_PHASE_BIT(DROVE_PHASE_MEMBERS) | DROVE_PHASE_BIT(DROVE_PHASE_EDGES);
    for (; phases; phases &= phases - 1) {
        struct start_phase start = {world, phases & -phases};
        if (start.phase & with_rules)
            share_out(world, start_share, &start);
        else
            start_share(&start, 0, 1);
    }
    phased_write_note(world);
}

/* A position may round onto the far edge as a float, so the driver is given the chance to bring it in. */
static void place_members(struct phased_world *world)
{
    if (!world->store->is_listed)
        return;
    store_place_members(world);
    execute_whole(world, DROVE_PHASE_BIT(DROVE_PHASE_MEMBERS), DROVE_RULE_NONE, DROVE_STREAM_INITIAL);
}

/* The rules see what the files give, and then the files have the last word. Agents start once the layers are whole. */
static void populate(struct phased_world *world)
{
    if (world->driver->cells.count) {
        store_place_rasters(world);
        execute_start(world, DROVE_PHASE_BIT(DROVE_PHASE_CELLS));
        if (store_place_rasters(world))
            execute_start(world, DROVE_PHASE_BIT(DROVE_PHASE_HALO));
    }
    if (world->driver->members.count) {
        place_members(world);
        execute_start(world, phased_members_start_phases(world->driver));
        place_members(world);
        execute_start(world, phased_closing_start_phases(world->driver));
    }
}

uint64_t phased_lay_out(const struct phased_world *world, const double *values, struct drove_store *head,
                        struct note *note)
{
    *head = (struct drove_store){0};
    values_write(&world->model->schema, world->inputs, values, head->values);
    uint64_t bytes = store_lay_out(world->model, world->inputs, values, head);
    if (head->members <= head->capacity)
        return bytes;
    snprintf(note->text, sizeof note->text, "num_agents is %u, which outgrows max_agents, %u; raise that",
             head->members, head->capacity);
    return 0;
}

static enum start write_head(struct phased_world *world, const double *values, uint64_t seed, struct note *note)
{
    struct drove_store head;
    world->link_source = (struct link_source){0};
    if (!(world->bytes = phased_lay_out(world, values, &head, note)))
        return START_FAILED;
    head.seed = seed;
    if (world->bytes > world->capacity) {
        free(world->store);
        world->store = alloc_large(world->bytes);
        world->capacity = world->store ? world->bytes : 0;
    }
    if (!world->store)
        return START_NO_MEMORY;
    *world->store = head;
    world->config = values;
    world->tick = 0;
    world->is_measured = false;
    world->note = note;
    atomic_store(&world->is_cut_short, false);
    return START_OK;
}

enum start phased_open_store(struct phased_world *world, const double *values, uint64_t seed, struct note *note)
{
    struct link_source left = graph_left_in_store(world);
    enum start start = write_head(world, values, seed, note);
    return start == START_OK && world->model->kind == DROVE_KIND_NETWORK ? graph_build(world, &left) : start;
}

static enum start phased_start(struct world *any, const double *values, uint64_t seed, struct note *note)
{
    struct phased_world *world = phased_of(any);
    enum start start = phased_open_store(world, values, seed, note);
    if (start != START_OK)
        return start;
    share_out(world, clear_share, world);
    populate(world);
    return phased_halt_by(world, 0) == DROVE_HALT_FAILED ? START_FAILED : START_OK;
}

drove_phase_set phased_step_phases(const struct phased_world *world, uint32_t stage)
{
    bool rewires = stage == 0 && world->driver->rewires && world->store->values[VALUE_KEEP_REWIRING] != 0;
    return world->driver->phases_of_stage(stage) | (rewires ? DROVE_PHASES_OF_REWIRING : 0);
}

drove_phase_set phased_action_phases(const struct phased_world *world, int action)
{
    return world->driver->rewires && action == DROVE_RULE_REWIRE ? DROVE_PHASES_OF_REWIRING
                                                                 : world->driver->action_phases;
}

static void phased_measure(struct world *any, uint32_t tick, double *stats)
{
    (void)tick;
    struct phased_world *world = phased_of(any);
    if (!world->is_measured)
        execute_whole(world, DROVE_PHASES_OF_STATS, DROVE_RULE_NONE, DROVE_STREAM_STEP);
    world->is_measured = true;
    memcpy(stats, drove_store_stats(world->store), (size_t)world->model->schema.sample_length * sizeof *stats);
}

static void phased_step(struct world *any, uint32_t tick_reached)
{
    struct phased_world *world = phased_of(any);
    if (world->driver->reads_stats && !world->is_measured)
        execute_whole(world, DROVE_PHASES_OF_STATS, DROVE_RULE_NONE, DROVE_STREAM_STEP);
    world->tick = tick_reached;
    world->is_measured = false;
    for (uint32_t stage = 0; stage < world->driver->stages; stage++)
        execute_whole(world, phased_step_phases(world, stage), DROVE_RULE_STEP, drove_event_of_stage(stage));
}

static void phased_act(struct world *any, const struct scheduled_action *scheduled, uint32_t tick)
{
    (void)tick;
    struct phased_world *world = phased_of(any);
    world->store->keeps_partials = false;
    if (scheduled->setting_count)
        plan_apply_settings(scheduled, world->config, world->store->values);
    else
        execute_whole(world, phased_action_phases(world, scheduled->action), scheduled->action, scheduled->stream);
}

static enum drove_halt phased_halt(const struct world *any)
{
    return phased_halt_by((const struct phased_world *)any, MAX_TICK);
}

struct digest {
    const struct phased_world *world;
    bool has_links; /* already */
    _Atomic uint64_t sum;
};

static void digest_share(void *argument, uint32_t share, uint32_t shares)
{
    struct digest *digest = argument;
    const struct phased_world *world = digest->world;
    struct drove_phase_args args = {world->tick, 0, DROVE_RULE_NONE, share, shares, NULL};
    digest->sum += world->driver->digest(world->store, args) +
                   (digest->has_links ? 0 : world->driver->digest_links(world->store, args));
}

static uint64_t phased_digest(const struct world *any)
{
    const struct phased_world *world = (const struct phased_world *)any;
    if (phased_halt(any))
        return 0;
    bool has_links = graph_left_in_store(world).nodes;
    struct digest digest = {world, has_links, has_links ? world->links_digest : 0};
    share_out(world, digest_share, &digest);
    return digest.sum;
}

/* The bytes are the store, as on a device. There a model that reads its stats has always measured its tick. */
static const char *phased_save(struct world *any, FILE *stream)
{
    struct phased_world *world = phased_of(any);
    if (world->driver->reads_stats && !world->is_measured) {
        execute_whole(world, DROVE_PHASES_OF_STATS, DROVE_RULE_NONE, DROVE_STREAM_STEP);
        world->is_measured = true;
    }
    if (phased_halt(any))
        return "it ended as it was measured";
    stream_put(stream, world->store, world->bytes);
    return NULL;
}

static bool phased_load(struct world *any, const double *values, uint64_t seed, uint32_t tick, struct note *note,
                        FILE *stream)
{
    struct phased_world *world = phased_of(any);
    if (write_head(world, values, seed, note) != START_OK || !stream_get(stream, world->store, world->bytes))
        return false;
    values_find_data(&world->model->schema, world->inputs, world->store->values);
    world->store->keeps_partials = false; /* a device notes no changes */
    world->tick = tick;
    world->is_measured = world->driver->reads_stats;
    phased_write_note(world);
    return true;
}

static void phased_destroy(struct world *any)
{
    if (any)
        free(phased_of(any)->store);
    free(any);
}

static void phased_set_cancellation(struct world *world, struct drove_cancellation cancellation)
{
    phased_of(world)->cancellation = cancellation;
}

static void phased_describe_input(const struct drove_model *model, int index, struct input_use *use)
{
    const struct drove_phased_driver *driver = model->driver;
    struct drove_field_list list = {NULL, 0};
    if (network_describe_sequence(&model->schema, index, VALUE_MEMBERS, use))
        return;
    if (driver->columns.count && index == model->schema.input_count - 1) {
        *use = (struct input_use){.form = INPUT_FORM_TICKS, .param = -1};
        list = driver->columns;
    } else if (index == INPUT_INITIAL && driver->members.count) {
        *use = (struct input_use){.form = INPUT_FORM_MEMBERS, .param = VALUE_MEMBERS};
        list = driver->members;
    } else if (model->kind == DROVE_KIND_NETWORK) {
        *use = (struct input_use){.form = INPUT_FORM_EDGES, .param = VALUE_MEMBERS};
        list = driver->edges;
    } else {
        *use = (struct input_use){.form = INPUT_FORM_RASTER, .param = driver->has_depth ? -1 : phased_width_at(model)};
        list = (struct drove_field_list){&driver->cells.fields[index == INPUT_INITIAL ? 0 : index - INPUT_FIRST_RASTER],
                                         1};
    }
    for (; use->field_count < list.count; use->field_count++)
        use->fields[use->field_count] = list.fields[use->field_count];
}

#define PHASED_KIND                                                                                                    \
    .check = phased_check, .describe_input = phased_describe_input, .memory = phased_memory, .effort = phased_effort,  \
    .create = phased_create, .start = phased_start, .step = phased_step, .act = phased_act, .measure = phased_measure, \
    .digest = phased_digest, .destroy = phased_destroy, .set_cancellation = phased_set_cancellation,                   \
    .halt = phased_halt, .save = phased_save, .load = phased_load, .tiler = &phased_tiler, .runs_on_devices = true

const struct kind grid_kind = {.name = "grid", PHASED_KIND};
const struct kind agents_kind = {.name = "agents", PHASED_KIND};
const struct kind network_kind = {.name = "network", PHASED_KIND};
