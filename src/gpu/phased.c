/* Grids, agents and networks on a device. kernels/phased/driver.cl has the kernels. */
#include "gpu/device_study_kernels.h"

#include "base/number.h"
#include "gpu/source.h"
#include "model/phased/phased.h"

#include <string.h>

enum {
    KERNEL_POPULATE = KERNELS_OF_ALL_KINDS,
    KERNEL_ACT,
    KERNEL_OF_PHASES, /* plus the phase */
    KERNELS = KERNEL_OF_PHASES + PHASE_MEASURE + 1
};
_Static_assert(+KERNELS <= +MAX_KERNELS, "a device study has room for a kernel for each phase");

/* The measuring kernel gathers too, and no device mirrors. */
static const char *const phase_kernels[PHASE_MEASURE + 1] = {
    [PHASE_CHOOSE_SPLICE] = "drove_choose_splice",
    [PHASE_SPLICE] = "drove_splice",
    [PHASE_CLEAR_BINS] = "drove_clear_bins",
    [PHASE_COUNT_BINS] = "drove_count_bins",
    [PHASE_SUM_BINS] = "drove_sum",
    [PHASE_SCAN_BINS] = "drove_scan",
    [PHASE_FILL_BINS] = "drove_fill_bins",
    [PHASE_ORDER_BINS] = "drove_order_bins",
    [PHASE_SENSE] = "drove_sense",
    [PHASE_CLAIM] = "drove_claim",
    [PHASE_CONTEST] = "drove_contest",
    [PHASE_MEMBERS] = "drove_members",
    [PHASE_RELEASE] = "drove_release",
    [PHASE_DEPOSIT] = "drove_deposit",
    [PHASE_ABSORB] = "drove_absorb",
    [PHASE_CELLS] = "drove_cells",
    [PHASE_SUM_FATES] = "drove_sum",
    [PHASE_SCAN_FATES] = "drove_scan",
    [PHASE_SETTLE_FATES] = "drove_settle_fates",
    [PHASE_MOVE_MEMBERS] = "drove_move_members",
    [PHASE_TALLY] = "drove_tally",
    [PHASE_MEASURE] = "drove_measure",
};

#define LAUNCHED_STATS (PHASE_BIT(PHASE_TALLY) | PHASE_BIT(PHASE_MEASURE))
#define PHASES_OF_SCANS (PHASES_FROM(PHASE_SUM_BINS, PHASE_SCAN_BINS) | PHASES_FROM(PHASE_SUM_FATES, PHASE_SCAN_FATES))

/* Up to this, a launch for each phase would cost more than one work-group loses by being alone on the run. */
enum { MAX_RIDING_WORDS = 1 << 17 };

/* A store has about this many words for each member or cell. A work-item that finds more to do loops. */
enum { WORDS_PER_MEMBER = 16, WORDS_PER_CELL = 4 };

/* Twice what a compute unit holds at once. */
enum { LAUNCHED_PER_GPU_UNIT = 4096 };

/* For a work-item that waits at barriers, and for one that ends in global atomics. */
enum { ITEMS_PER_COOPERATOR = 4, ITEMS_PER_DIGESTER = 16 };

static const struct phased_driver *driver_of(const struct device_study *device_study)
{
    return device_study->study->model->driver;
}

static uint32_t rewiring_of(const struct device_study *device_study)
{
    return device_study->study->model->kind == KIND_NETWORK ? PHASES_OF_REWIRING : 0;
}

static uint32_t step_phases_of(const struct device_study *device_study)
{
    bool keeps_rewiring = rewiring_of(device_study) && device_study->study->plan.columns[VALUE_KEEP_REWIRING].high != 0;
    return driver_of(device_study)->step_phases | (keeps_rewiring ? PHASES_OF_REWIRING : 0);
}

static void lay_out(struct device_study *device_study)
{
    const struct study *study = device_study->study;
    bool is_network = study->model->kind == KIND_NETWORK;
    device_study->given = is_network ? DROVE_GIVEN_LINKS : DROVE_GIVEN_NOTHING;
    for (int at = 0; at < study->model->schema.input_count; at++)
        if (study->inputs[at].path && !(is_network && at == INPUT_EDGES))
            device_study->given = DROVE_GIVEN_ALL;
    device_study->tables = 1;
    device_study->trouble_words = WORDS_OF(struct trouble);
    device_study->launches_per_turn = (uint32_t)__builtin_popcount(step_phases_of(device_study) | LAUNCHED_STATS);
    device_study->options.table_words = WORDS_OF(struct store);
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
    bool launches = device_study->largest_room > device_study->riding_room;
    const char *names[MAX_KERNELS] = {[KERNEL_RIDE] = "phased_ride",
                                      [KERNEL_START] = "drove_start_runs",
                                      [KERNEL_SIGN_OFF] = "drove_sign_off",
                                      [KERNEL_POPULATE] = "drove_populate",
                                      [KERNEL_ACT] = launches ? "drove_act" : NULL};
    uint32_t phases = launches ? driver_of(device_study)->step_phases | rewiring_of(device_study) | LAUNCHED_STATS : 0;
    for (; phases; phases &= phases - 1)
        names[KERNEL_OF_PHASES + __builtin_ctz(phases)] = phase_kernels[__builtin_ctz(phases)];
    struct text source = {0};
    text_printf(&source, "#define DROVE_LAUNCHES %d\n", launches);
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
    const char *flaw = device_flaw(device);
    if (flaw)
        return error_of_machine(err, "the device %s cannot run %s: %s", device->info.name,
                                device_study->study->entry->name, flaw);
    device_study->riding_room = MAX_RIDING_WORDS;
    device_study->full_packs_ride = true;
    int rc = build_kernels(device_study, err);
    if (rc)
        return rc;
    cl_int status = CL_SUCCESS;
    for (int at = KERNEL_RIDE; at < KERNELS && status == CL_SUCCESS; at++)
        if (device_study->kernels[at])
            status = device_study_size_group(device_study, at,
                                             items_in(device_study, device_study->largest_room) / ITEMS_PER_COOPERATOR);
    return device_check(device, status, "giving its limits", err);
}

static bool configure(const struct device_study *device_study, struct world *world, const double *values,
                      uint32_t *tables, struct slot *slot, struct note *note)
{
    (void)device_study, (void)slot;
    struct store head;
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
    const struct store *store = world->store;
    *upload = (struct upload){0, (uint32_t)(world->bytes / sizeof *planes), store->links};
    if (!is_whole) {
        upload->first = (uint32_t)(store->parts[PART_LINKS] / sizeof *planes);
        upload->end = upload->first + store->slots + 2 * store->links;
    }
    memcpy(planes + upload->first, (const uint32_t *)store + upload->first,
           (upload->end - upload->first) * sizeof *planes);
    return START_OK;
}

/* Each work-item pays to find its bearings, so there are only enough to fill the device. */
static uint64_t items_to_launch(const struct device_study *device_study, const struct launch_target *target,
                                uint64_t items_each)
{
    const struct device_info *info = &device_study->device->info;
    uint64_t enough = info->compute_units * (info->is_gpu ? LAUNCHED_PER_GPU_UNIT : DROVE_LARGEST_GROUP);
    return smaller(items_in(device_study, target->room) / items_each, enough / (uint64_t)target->rows);
}

static void launch_errand(const struct device_study *device_study, struct launch_target *target, int kernel,
                          struct errand errand)
{
    uint32_t phase = PHASE_BIT(errand.phase);
    uint64_t items = items_to_launch(device_study, target, phase == PHASE_BIT(PHASE_TALLY) ? ITEMS_PER_COOPERATOR : 1);
    /* The two kernels of a scan must have as many work-groups, though a driver may allow them different sizes. */
    if (phase & PHASES_OF_SCANS)
        items = (items / ITEMS_PER_COOPERATOR / DROVE_LARGEST_GROUP + 1) * device_study->group_sizes[kernel];
    device_study_launch(device_study, kernel, phase & PHASES_OF_ONE ? 1 : items, target,
                        (struct argument){sizeof errand, &errand}, NULL);
}

static void start(const struct device_study *device_study, struct launch_target *target)
{
    const struct phased_driver *driver = driver_of(device_study);
    bool is_given = device_study->given == DROVE_GIVEN_ALL;
    device_study_launch(device_study, KERNEL_START, is_given ? 1 : items_to_launch(device_study, target, 1), target,
                        (struct argument){0}, NULL);
    if (is_given)
        return;
    if (driver->cells.count)
        launch_errand(device_study, target, KERNEL_POPULATE, (struct errand){.phase = PHASE_CELLS});
    for (uint32_t phases = phased_members_start_phases(driver); phases; phases &= phases - 1)
        launch_errand(device_study, target, KERNEL_POPULATE, (struct errand){.phase = (uint32_t)__builtin_ctz(phases)});
}

static void ride(const struct device_study *device_study, struct launch_target *target)
{
    device_study_launch(device_study, KERNEL_RIDE, 1, target, (struct argument){0}, NULL);
}

static void launch_stage(const struct device_study *device_study, struct launch_target *target, uint32_t turn,
                         uint32_t stage, uint32_t phases)
{
    for (; phases; phases &= phases - 1) {
        int phase = __builtin_ctz(phases);
        bool acts = stage != STAGE_STEP && (phase == PHASE_MEMBERS || phase == PHASE_CELLS);
        launch_errand(device_study, target, acts ? KERNEL_ACT : KERNEL_OF_PHASES + phase,
                      (struct errand){turn, stage, (uint32_t)phase});
    }
}

static void turn(const struct device_study *device_study, struct launch_target *target, uint32_t number, struct due due)
{
    const struct phased_driver *driver = driver_of(device_study);
    if (due.step)
        launch_stage(device_study, target, number, STAGE_STEP, step_phases_of(device_study));
    for (uint32_t scheduled = 0; scheduled < due.schedule; scheduled++)
        launch_stage(device_study, target, number, STAGE_FIRST_ACTION + scheduled,
                     driver->action_phases | rewiring_of(device_study));
    if (due.sample || driver->reads_stats)
        launch_stage(device_study, target, number, STAGE_STATS, LAUNCHED_STATS);
}

static void sign_off(const struct device_study *device_study, struct launch_target *target, cl_event *event)
{
    device_study_launch(device_study, KERNEL_SIGN_OFF, items_to_launch(device_study, target, ITEMS_PER_DIGESTER),
                        target, (struct argument){0}, event);
}

static void describe(const struct readback *readback, const struct slot *slot, struct note *note)
{
    (void)slot;
    kind_describe_trouble((const struct trouble *)(readback + 1), note);
}

const struct device_study_kind phased_device_study = {.lay_out = lay_out,
                                                      .room = room_for,
                                                      .items = items_in,
                                                      .build = build,
                                                      .configure = configure,
                                                      .start_on_host = start_on_host,
                                                      .start = start,
                                                      .ride = ride,
                                                      .turn = turn,
                                                      .sign_off = sign_off,
                                                      .describe = describe,
                                                      .has_table_in_planes = true};
