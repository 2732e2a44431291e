/* Sequential models on a device, where a run is one work-item. kernels/sequential/driver.cl has the kernels.
 *
 * A slot cannot grow. Its size comes from a few pilot runs on the host, and a run that outgrows it all the same is
 * done again on the host. */
#include "gpu/device_study_kernels.h"

#include "base/clock.h"
#include "base/number.h"
#include "gpu/source.h"
#include "model/examples.h"
#include "model/sequential/sequential.h"
#include "model/sequential/store.h"
#include "run/stepper.h"

#include <string.h>

enum { PILOTS = 4, SPARE_RECORDS = 128 };
#define PILOT_S 0.25

static void lay_out(struct device_study *device_study)
{
    const struct study *study = device_study->study;
    const struct drove_sequential_driver *driver = study->model->driver;
    bool needs_host = driver->degree_param >= 0;
    for (int at = 0; at < study->model->schema.input_count; at++)
        needs_host |= study->inputs[at].path != NULL;
    device_study->given = needs_host ? DROVE_GIVEN_ALL : DROVE_GIVEN_NOTHING;
    device_study->tables = 1;
    device_study->diagnostics_words = DROVE_WORDS_OF(struct drove_diagnostics);
    device_study->options.table_words = DROVE_WORDS_OF(struct drove_sequential_store);
}

static void choose_capacities(const struct device_study *device_study, const double *values,
                              uint32_t capacities[DROVE_PARTS])
{
    const struct study *study = device_study->study;
    uint64_t sizes[DROVE_PARTS];
    sequential_first_sizes(study->model, study->inputs, values, sizes);
    for (int part = 0; part < DROVE_PARTS; part++) {
        if (sequential_part_grows(study->model->driver, part))
            sizes[part] += sizes[part] / 4 + device_study->growth[part] + SPARE_RECORDS;
        capacities[part] = (uint32_t)smaller(sizes[part], UINT32_MAX);
    }
}

static uint64_t room_for(const struct device_study *device_study, const double *values)
{
    uint32_t capacities[DROVE_PARTS];
    choose_capacities(device_study, values, capacities);
    return sequential_lay_out(device_study->study->model->driver, capacities, &(struct drove_sequential_store){0}) /
           sizeof(uint32_t);
}

static uint64_t items_in(const struct device_study *device_study, uint32_t room)
{
    (void)device_study, (void)room;
    return 1;
}

/* Leave room for twice the most that the run is seen to grow. One that fails, as by exploding, counts for nothing. */
static void make_pilot_run(struct device_study *device_study, uint64_t config)
{
    const struct study *study = device_study->study;
    struct study pilot = *study;
    struct block block;
    double values[MAX_COLUMNS], deadline = clock_thread_seconds() + PILOT_S;
    uint64_t sizes[DROVE_PARTS], peaks[DROVE_PARTS] = {0};
    plan_example(&study->plan, config, values);
    examples_make_single(&pilot.plan, &block, values);
    sequential_first_sizes(study->model, study->inputs, values, sizes);
    struct stepper *stepper = stepper_create(&pilot);
    struct error unused;
    bool started = false;
    stepper_set_cancellation(stepper, (struct drove_cancellation){clock_thread_is_past, &deadline});
    enum stop_reason reason = stepper_begin(stepper, 0, &started, &unused) == 0 && started ? STOP_NONE : STOP_FAULT;
    while (reason == STOP_NONE) {
        for (int part = 0; part < DROVE_PARTS; part++)
            peaks[part] = larger(peaks[part], sequential_of(stepper->world)->store->parts[part].used);
        reason = clock_thread_is_past(&deadline) ? STOP_TIMEOUT : stepper_advance(stepper, 1);
    }
    for (int part = 0; part < DROVE_PARTS && reason != STOP_FAULT; part++) {
        uint64_t peak = larger(peaks[part], sequential_of(stepper->world)->store->parts[part].used);
        if (peak > sizes[part])
            device_study->growth[part] =
                (uint32_t)larger(device_study->growth[part], smaller(2 * peak - sizes[part], UINT32_MAX));
    }
    stepper_destroy(stepper);
}

static int build(struct device_study *device_study, struct text *warnings, struct error *err)
{
    static const char *const names[MAX_KERNELS] = {
        [KERNEL_PERSISTENT] = "drove_persistent", [KERNEL_START] = "drove_start_runs"};
    (void)warnings;
    int rc = device_study_check_arithmetic(device_study, err);
    if (rc)
        return rc;
    struct text source = {0};
    source_add_model(&source, device_study->study->entry);
    source_add(&source, "driver", "#include \"sequential/driver.cl\"");
    rc = device_study_build(device_study, &source, names, err);
    text_free(&source);
    if (rc)
        return rc;
    uint64_t configs = device_study->study->plan.configs, pilots = smaller(configs, PILOTS);
    for (uint64_t pilot = 0; pilot < pilots; pilot++)
        make_pilot_run(device_study, pilot * (configs - 1) / larger(pilots - 1, 1));
    device_study->persistent_room = UINT32_MAX;
    cl_int status = device_study_size_group(device_study, KERNEL_PERSISTENT, 1);
    if (status == CL_SUCCESS)
        status = device_study_size_group(device_study, KERNEL_START, 1);
    return device_check(device_study->device, status, "giving its limits", err);
}

static void write_head(const struct device_study *device_study, const double *values,
                       struct drove_sequential_store *head)
{
    const struct study *study = device_study->study;
    uint32_t capacities[DROVE_PARTS];
    choose_capacities(device_study, values, capacities);
    sequential_write_head(study->model, study->inputs, values, head);
    sequential_lay_out(study->model->driver, capacities, head);
}

static bool configure(const struct device_study *device_study, struct world *world, const double *values,
                      uint32_t *tables, struct drove_slot *slot, struct note *note)
{
    (void)world, (void)slot, (void)note;
    struct drove_sequential_store head;
    write_head(device_study, values, &head);
    memcpy(tables, &head, sizeof head);
    return true;
}

/* Returns false, and copies nothing, if the run is too large for its slot. */
static bool copy_to_image(const struct device_study *device_study, const struct sequential_world *world,
                          const double *values, struct drove_sequential_store *image)
{
    uint32_t capacities[DROVE_PARTS];
    choose_capacities(device_study, values, capacities);
    for (int part = 0; part < DROVE_PARTS; part++)
        if (world->store->parts[part].used > capacities[part])
            return false;
    sequential_copy(world->driver, world->store, capacities, image);
    return true;
}

/* A run that is too large already is sent as a head that says so, and comes back as any other that outgrows its slot.
 */
static enum start start_on_host(const struct device_study *device_study, struct world *any, const double *values,
                                uint64_t seed, uint32_t *planes, struct upload *upload, struct note *note)
{
    struct drove_sequential_store *image = (struct drove_sequential_store *)planes;
    enum start start = sequential_kind.start(any, values, seed, note);
    if (start != START_OK)
        return start;
    if (!copy_to_image(device_study, sequential_of(any), values, image)) {
        write_head(device_study, values, image);
        image->outgrown = image->diagnostics.failure.after_tick = 1;
        *upload = (struct upload){.end = DROVE_WORDS_OF(*image)};
        return START_OK;
    }
    *upload = (struct upload){.end = (uint32_t)room_for(device_study, values)};
    return START_OK;
}

static bool write_image(const struct device_study *device_study, struct stepper *stepper, struct slot_image *image)
{
    struct drove_sequential_store *store = (struct drove_sequential_store *)image->planes;
    image->values = store->values;
    image->next_tick = stepper->cursor.tick + 1;
    return copy_to_image(device_study, sequential_of(stepper->world), stepper->recorder.values, store);
}

static void save_image(const struct stepper *stepper, const struct slot_image *image, FILE *stream)
{
    sequential_save_store(stepper->study->model->driver, (const struct drove_sequential_store *)image->planes, stream);
}

/* The runs lie along the first dimension, which is the one that a GPU's work-items share instructions in. */
static void launch(const struct device_study *device_study, int kernel, struct launch_target *target)
{
    uint32_t runs = (uint32_t)target->rows;
    target->rows = 1;
    device_study_launch(device_study, kernel, runs, target, (struct argument){sizeof runs, &runs}, NULL);
    target->rows = (int)runs;
}

static void start(const struct device_study *device_study, struct launch_target *target)
{
    launch(device_study, KERNEL_START, target);
}

static void persistent(const struct device_study *device_study, struct launch_target *target)
{
    launch(device_study, KERNEL_PERSISTENT, target);
}

const struct device_study_kind sequential_device_study = {.lay_out = lay_out,
                                                          .room = room_for,
                                                          .items = items_in,
                                                          .build = build,
                                                          .configure = configure,
                                                          .start_on_host = start_on_host,
                                                          .write_image = write_image,
                                                          .save_image = save_image,
                                                          .start = start,
                                                          .persistent = persistent,
                                                          .describe = device_study_describe_diagnostics,
                                                          .has_table_in_planes = true,
                                                          .has_item_for_each_run = true};
