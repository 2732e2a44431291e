/* Grids, agents and networks on a device. kernels/phased/driver.cl has the kernels. */
#include "gpu/device_study_kernels.h"

#include "base/number.h"
#include "base/stream.h"
#include "gpu/source.h"
#include "model/phased/phased.h"
#include "run/stepper.h"

#include <string.h>

enum {
    KERNEL_POPULATE = KERNELS_OF_ALL_KINDS,
    KERNEL_ACT,
    KERNEL_OF_PHASES, /* plus the phase */
    KERNELS = KERNEL_OF_PHASES + DROVE_PHASE_LIMIT
};
_Static_assert(+KERNELS <= +MAX_KERNELS, "a device study has room for a kernel for each phase");

/* The measuring kernel gathers too, and no device has DROVE_PHASE_HALO. */
static const char *const phase_kernels[DROVE_PHASE_LIMIT] = {
    [DROVE_PHASE_CHOOSE_SPLICE] = "drove_choose_splice",
    [DROVE_PHASE_SPLICE] = "drove_splice",
    [DROVE_PHASE_COPY_MEMBERS] = "drove_copy_members",
    [DROVE_PHASE_CLEAR_INBOXES] = "drove_clear_inboxes",
    [DROVE_PHASE_FILL_INBOXES] = "drove_fill_inboxes",
    [DROVE_PHASE_ORDER_INBOXES] = "drove_order_inboxes",
    [DROVE_PHASE_CLEAR_BINS] = "drove_clear_bins",
    [DROVE_PHASE_COUNT_BINS] = "drove_count_bins",
    [DROVE_PHASE_SUM_BINS] = "drove_sum",
    [DROVE_PHASE_SCAN_BINS] = "drove_scan",
    [DROVE_PHASE_FILL_BINS] = "drove_fill_bins",
    [DROVE_PHASE_ORDER_BINS] = "drove_order_bins",
    [DROVE_PHASE_MARK_SENSED] = "drove_mark_sensed",
    [DROVE_PHASE_SENSE] = "drove_sense",
    [DROVE_PHASE_CLAIM] = "drove_claim",
    [DROVE_PHASE_RESOLVE] = "drove_resolve",
    [DROVE_PHASE_MEMBERS] = "drove_members",
    [DROVE_PHASE_RELEASE] = "drove_release",
    [DROVE_PHASE_DEPOSIT] = "drove_deposit",
    [DROVE_PHASE_ADD_DEPOSITS] = "drove_add_deposits",
    [DROVE_PHASE_CELLS] = "drove_cells",
    [DROVE_PHASE_EDGES] = "drove_edges",
    [DROVE_PHASE_LIST_EDITS] = "drove_list_edits",
    [DROVE_PHASE_COUNT_LINKS] = "drove_count_links",
    [DROVE_PHASE_SUM_TURNOVER] = "drove_sum",
    [DROVE_PHASE_SCAN_TURNOVER] = "drove_scan",
    [DROVE_PHASE_RESIZE] = "drove_resize",
    [DROVE_PHASE_COMPACT] = "drove_compact",
    [DROVE_PHASE_CLEAR_OCCUPANTS] = "drove_clear_occupants",
    [DROVE_PHASE_COUNT_OCCUPANTS] = "drove_count_occupants",
    [DROVE_PHASE_TALLY] = "drove_tally",
    [DROVE_PHASE_MEASURE] = "drove_measure",
};

#define LAUNCHED_STATS (DROVE_PHASE_BIT(DROVE_PHASE_TALLY) | DROVE_PHASE_BIT(DROVE_PHASE_MEASURE))
#define PHASES_OF_SCANS                                               \
    (DROVE_PHASES_FROM(DROVE_PHASE_SUM_BINS, DROVE_PHASE_SCAN_BINS) | \
     DROVE_PHASES_FROM(DROVE_PHASE_SUM_TURNOVER, DROVE_PHASE_SCAN_TURNOVER))

/* Up to this, a launch for each phase would cost more than one work-group loses by being alone on the run. */
enum { MAX_PERSISTENT_WORDS = 1 << 17 };

/* A store has about this many words for each member or cell. A work-item that finds more to do loops. */
enum { WORDS_PER_MEMBER = 16, WORDS_PER_CELL = 4 };

/* Twice what a compute unit holds at once. */
enum { LAUNCHED_PER_GPU_UNIT = 4096 };

/* For a work-item that waits at barriers, and for one that ends in global atomics. */
enum { ITEMS_BETWEEN_BARRIERS = 4, ITEMS_PER_DIGEST_ATOMIC = 16 };

static const struct drove_phased_driver *driver_of(const struct device_study *device_study)
{
    return device_study->study->model->driver;
}

static drove_phase_set rewiring_of(const struct device_study *device_study)
{
    return driver_of(device_study)->rewires ? DROVE_PHASES_OF_REWIRING : 0;
}

static drove_phase_set step_phases_of(const struct device_study *device_study, uint32_t stage)
{
    bool keeps_rewiring = rewiring_of(device_study) && device_study->study->plan.columns[VALUE_KEEP_REWIRING].high != 0;
    return driver_of(device_study)->phases_of_stage(stage) |
           (keeps_rewiring && stage == 0 ? DROVE_PHASES_OF_REWIRING : 0);
}

static void lay_out(struct device_study *device_study)
{
    const struct study *study = device_study->study;
    bool is_network = study->model->kind == DROVE_KIND_NETWORK;
    device_study->given = is_network ? DROVE_GIVEN_LINKS : DROVE_GIVEN_NOTHING;
    for (int at = 0; at < study->model->schema.input_count; at++)
        if (study->inputs[at].path && !(is_network && at == INPUT_EDGES))
            device_study->given = DROVE_GIVEN_ALL;
    /* Edges have rules of their own at the start, which only the host calls. */
    if (driver_of(device_study)->sees_edges)
        device_study->given = DROVE_GIVEN_ALL;
    device_study->tables = 1;
    device_study->diagnostics_words = DROVE_WORDS_OF(struct drove_diagnostics);
    device_study->launches_per_turn = (uint32_t)__builtin_popcountll(LAUNCHED_STATS);
    for (uint32_t stage = 0; stage < driver_of(device_study)->stages; stage++)
        device_study->launches_per_turn += (uint32_t)__builtin_popcountll(step_phases_of(device_study, stage));
    device_study->options.table_words = DROVE_WORDS_OF(struct drove_store);
}

static uint64_t room_for(const struct device_study *device_study, const double *values)
{
    const struct study *study = device_study->study;
    return kind_of(study->model)->memory(study->model, study->inputs, values) / sizeof(uint32_t);
}

static uint64_t items_in(const struct device_study *device_study, uint32_t room)
{
    return room / (driver_of(device_study)->members.count ? WORDS_PER_MEMBER : WORDS_PER_CELL);
}

static int build_kernels(struct device_study *device_study, struct error *err)
{
    bool launches = device_study->largest_room > device_study->persistent_room;
    const char *names[MAX_KERNELS] = {[KERNEL_PERSISTENT] = "drove_persistent",
                                      [KERNEL_START] = "drove_start_runs",
                                      [KERNEL_FINISH] = "drove_finish",
                                      [KERNEL_POPULATE] = "drove_populate",
                                      [KERNEL_ACT] = launches ? "drove_act" : NULL};
    drove_phase_set phases =
        launches ? driver_of(device_study)->step_phases | rewiring_of(device_study) | LAUNCHED_STATS : 0;
    for (; phases; phases &= phases - 1)
        names[KERNEL_OF_PHASES + drove_first_phase(phases)] = phase_kernels[drove_first_phase(phases)];
    struct text source = {0};
    text_printf(&source, "#define DROVE_HAS_PHASE_KERNELS %d\n", launches);
    source_add_model(&source, device_study->study->entry);
    source_add(&source, "driver", "#include \"phased/driver.cl\"");
    int rc = device_study_build(device_study, &source, names, err);
    text_free(&source);
    return rc;
}

static int build(struct device_study *device_study, struct text *warnings, struct error *err)
{
    (void)warnings;
    const struct device *device = device_study->device;
    int rc = device_study_check_arithmetic(device_study, err);
    if (rc)
        return rc;
    device_study->persistent_room = MAX_PERSISTENT_WORDS;
    device_study->full_packs_persist = true;
    if ((rc = build_kernels(device_study, err)))
        return rc;
    cl_int status = CL_SUCCESS;
    for (int at = KERNEL_PERSISTENT; at < KERNELS && status == CL_SUCCESS; at++)
        if (device_study->kernels[at])
            status = device_study_size_group(
                device_study, at, items_in(device_study, device_study->largest_room) / ITEMS_BETWEEN_BARRIERS);
    return device_check(device, status, "giving its limits", err);
}

static bool configure(const struct device_study *device_study, struct world *world, const double *values,
                      uint32_t *tables, struct drove_slot *slot, struct note *note)
{
    (void)device_study, (void)slot;
    struct drove_store head;
    if (!phased_lay_out(phased_of(world), values, &head, note))
        return false;
    memcpy(tables, &head, sizeof head);
    return true;
}

static enum start start_on_host(const struct device_study *device_study, struct world *any, const double *values,
                                uint64_t seed, uint32_t *planes, struct upload *upload, struct note *note)
{
    struct phased_world *world = phased_of(any);
    bool is_whole = device_study->given == DROVE_GIVEN_ALL;
    enum start start =
        is_whole ? kind_of(world->model)->start(any, values, seed, note) : phased_open_store(world, values, seed, note);
    if (start != START_OK)
        return start;
    const struct drove_store *store = world->store;
    *upload = (struct upload){0, (uint32_t)(world->bytes / sizeof *planes), store->links};
    if (!is_whole) {
        upload->first = (uint32_t)(store->parts[DROVE_PART_LINKS] / sizeof *planes);
        upload->end = upload->first + store->slots + 2 * store->links;
    }
    memcpy(planes + upload->first, (const uint32_t *)store + upload->first,
           (upload->end - upload->first) * sizeof *planes);
    return START_OK;
}

static bool write_image(const struct device_study *device_study, struct stepper *stepper, struct slot_image *image)
{
    (void)device_study;
    const struct phased_world *world = phased_of(stepper->world);
    image->values = ((struct drove_store *)memcpy(image->planes, world->store, world->bytes))->values;
    image->next_tick = stepper->cursor.tick + 1;
    return true;
}

static void save_image(const struct stepper *stepper, const struct slot_image *image, FILE *stream)
{
    stream_put(stream, image->planes,
               stepper->kind->memory(stepper->study->model, stepper->inputs, stepper->recorder.values));
}

/* Each work-item pays to find its run and open a context, so there are only enough to fill the device. */
static uint64_t items_to_launch(const struct device_study *device_study, const struct launch_target *target,
                                uint64_t items_each)
{
    const struct device_info *info = &device_study->device->info;
    uint64_t enough = info->compute_units * (info->is_gpu ? LAUNCHED_PER_GPU_UNIT : DROVE_LARGEST_GROUP);
    return smaller(items_in(device_study, target->room) / items_each, enough / (uint64_t)target->rows);
}

static void launch_phase(const struct device_study *device_study, struct launch_target *target, int kernel,
                         struct drove_phase_launch launch)
{
    drove_phase_set phase = DROVE_PHASE_BIT(launch.phase);
    uint64_t items =
        items_to_launch(device_study, target, phase == DROVE_PHASE_BIT(DROVE_PHASE_TALLY) ? ITEMS_BETWEEN_BARRIERS : 1);
    /* The two kernels of a scan must have as many work-groups, though a driver may allow them different sizes. */
    if (phase & PHASES_OF_SCANS)
        items = (items / ITEMS_BETWEEN_BARRIERS / DROVE_LARGEST_GROUP + 1) * device_study->group_sizes[kernel];
    device_study_launch(device_study, kernel, phase & DROVE_PHASES_OF_ONE_ITEM ? 1 : items, target,
                        (struct argument){sizeof launch, &launch}, NULL);
}

static void start(const struct device_study *device_study, struct launch_target *target)
{
    const struct drove_phased_driver *driver = driver_of(device_study);
    bool is_given = device_study->given == DROVE_GIVEN_ALL;
    device_study_launch(device_study, KERNEL_START, is_given ? 1 : items_to_launch(device_study, target, 1), target,
                        (struct argument){0}, NULL);
    if (is_given)
        return;
    if (driver->cells.count)
        launch_phase(device_study, target, KERNEL_POPULATE, (struct drove_phase_launch){.phase = DROVE_PHASE_CELLS});
    for (drove_phase_set phases = phased_members_start_phases(driver) | phased_closing_start_phases(driver); phases;
         phases &= phases - 1)
        launch_phase(device_study, target, KERNEL_POPULATE,
                     (struct drove_phase_launch){.phase = drove_first_phase(phases)});
}

static void persistent(const struct device_study *device_study, struct launch_target *target)
{
    device_study_launch(device_study, KERNEL_PERSISTENT, 1, target, (struct argument){0}, NULL);
}

static void launch_stage(const struct device_study *device_study, struct launch_target *target,
                         struct drove_phase_launch launch, drove_phase_set phases)
{
    for (; phases; phases &= phases - 1) {
        enum drove_phase phase = drove_first_phase(phases);
        launch.phase = phase;
        bool acts = launch.stage != DROVE_STAGE_STEP && (phase == DROVE_PHASE_MEMBERS || phase == DROVE_PHASE_CELLS);
        launch_phase(device_study, target, acts ? KERNEL_ACT : KERNEL_OF_PHASES + (int)phase, launch);
    }
}

static void turn(const struct device_study *device_study, struct launch_target *target, uint32_t number, struct due due)
{
    const struct drove_phased_driver *driver = driver_of(device_study);
    for (uint32_t stage = 0; due.step && stage < driver->stages; stage++)
        launch_stage(device_study, target,
                     (struct drove_phase_launch){number, DROVE_STAGE_STEP, .stage_of_step = stage},
                     step_phases_of(device_study, stage));
    for (uint32_t action = 0; action < due.actions; action++)
        launch_stage(device_study, target,
                     (struct drove_phase_launch){.turn = number, .stage = DROVE_STAGE_FIRST_ACTION + action},
                     driver->action_phases | rewiring_of(device_study));
    if (due.sample || driver->reads_stats)
        launch_stage(device_study, target, (struct drove_phase_launch){.turn = number, .stage = DROVE_STAGE_STATS},
                     LAUNCHED_STATS);
}

static void finish(const struct device_study *device_study, struct launch_target *target, cl_event *event)
{
    device_study_launch(device_study, KERNEL_FINISH, items_to_launch(device_study, target, ITEMS_PER_DIGEST_ATOMIC),
                        target, (struct argument){0}, event);
}

const struct device_study_kind phased_device_study = {.lay_out = lay_out,
                                                      .room = room_for,
                                                      .items = items_in,
                                                      .build = build,
                                                      .configure = configure,
                                                      .start_on_host = start_on_host,
                                                      .write_image = write_image,
                                                      .save_image = save_image,
                                                      .start = start,
                                                      .persistent = persistent,
                                                      .turn = turn,
                                                      .finish = finish,
                                                      .describe = device_study_describe_diagnostics,
                                                      .has_table_in_planes = true};
