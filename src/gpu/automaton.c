/* Automata on a device. kernels/automaton/driver.cl has the kernels. */
#include "gpu/device_study_kernels.h"

#include "base/number.h"
#include "base/stream.h"
#include "gpu/source.h"
#include "model/automaton/automaton.h"
#include "model/automaton/moves.h"
#include "run/stepper.h"

#include <string.h>

enum { KERNEL_STEP = KERNELS_OF_ALL_KINDS, KERNELS };

enum {
    /* A run that took more would be alone on its compute unit, with nothing to hide its barriers behind. */
    MAX_LOCAL_BYTES = 64 << 10,
    LOCAL_SLACK_BYTES = 256,
    /* For a work-item of the persistent kernel, which pays for a barrier at each tick; and for one that ends in global
       atomics. */
    WORDS_PER_PERSISTENT_ITEM = 2,
    WORDS_PER_LAUNCHED_ITEM = 8
};

static const struct drove_automaton_driver *driver_of(const struct device_study *device_study)
{
    return device_study->study->model->driver;
}

static struct drove_lattice_shape shape_of(double width, double height)
{
    return drove_lattice_shape_of((uint32_t)width, (uint32_t)height);
}

static uint64_t planes_of(const struct device_study *device_study)
{
    return drove_side_planes(driver_of(device_study)->states, driver_of(device_study)->counted);
}

static void lay_out(struct device_study *device_study)
{
    const struct drove_automaton_driver *driver = driver_of(device_study);
    bool is_drawn = device_study->has_rules && !device_study->study->inputs[AUTOMATON_INITIAL].path;
    device_study->given = is_drawn ? DROVE_GIVEN_NOTHING : DROVE_GIVEN_ALL;
    device_study->tables = automaton_table_count(&device_study->study->model->schema, &device_study->study->plan);
    device_study->launches_per_turn = 1;
    device_study->options.tally_words =
        drove_tally_length(driver->states, driver->counted, driver->neighbours, driver->census);
    device_study->options.table_words = moves_bytes(driver) / (uint32_t)sizeof(uint32_t);
}

static uint64_t room_for(const struct device_study *device_study, const double *values)
{
    struct drove_lattice_shape shape = shape_of(values[AUTOMATON_WIDTH], values[AUTOMATON_HEIGHT]);
    const struct drove_automaton_driver *driver = driver_of(device_study);
    return drove_device_words(driver->states, driver->counted, driver->update, shape) +
           automaton_tree_words(driver, shape);
}

static uint64_t items_in(const struct device_study *device_study, uint32_t room)
{
    const struct drove_automaton_driver *driver = driver_of(device_study);
    uint64_t trees = driver->census & DROVE_BY_CLUSTERS ? 32 : 0;
    return room / (planes_of(device_study) * (1 + drove_automaton_step_passes(driver)) + trees) /
           WORDS_PER_LAUNCHED_ITEM;
}

static int build(struct device_study *device_study, struct error *err)
{
    static const char *const names[MAX_KERNELS] = {[KERNEL_PERSISTENT] = "drove_persistent",
                                                   [KERNEL_START] = "drove_start_runs",
                                                   [KERNEL_FINISH] = "drove_finish",
                                                   [KERNEL_STEP] = "drove_step"};
    const struct drove_automaton_driver *driver = driver_of(device_study);
    const struct stop_rule *stop = &device_study->study->measure.stop;
    bool checks_stop = device_study->has_rules && stop->set;
    struct text source = {0};
    text_printf(&source,
                "#define DROVE_HAS_RULES %d\n#define DROVE_CHECKS_STOP %d\n#define DROVE_STOP_STAT %d\n"
                "#define DROVE_COUNTED_STATES %u\n#define DROVE_COUNTED_SET %uU\n",
                device_study->has_rules, checks_stop, checks_stop ? stop->stat : 0,
                drove_state_set_size(driver->counted), driver->counted);
    text_printf(&source, "#define DROVE_SETS_PARAMS %d\n", device_study->study->plan.setting_count > 0);
    if (device_study->has_rules)
        source_add_model(&source, device_study->study->entry);
    else
        text_printf(&source,
                    "#define STATES %u\n#define NEIGHBOURS %u\n#define BOUNDARY %u\n"
                    "#define UPDATE %u\n#define CENSUS %u\n",
                    driver->states, driver->neighbours, driver->boundary, driver->update, driver->census);
    if (!device_study->has_rules && driver->census & DROVE_BY_CLUSTERS)
        text_printf(&source, "#define CLUSTERED_STATE %u\n", driver->clustered);
    source_add(&source, "driver", "#include \"automaton/driver.cl\"");
    int rc = device_study_build(device_study, &source, names, err);
    text_free(&source);
    return rc;
}

static int build_best(struct device_study *device_study, struct text *warnings, struct error *err)
{
    struct error why;
    const char *flaw = device_flaw(device_study->device);
    if (flaw)
        error_describe(&why, NOWHERE, "the device %s cannot run the model's rules: %s", device_study->device->info.name,
                       flaw);
    device_study->has_rules = !flaw;
    if (device_study->has_rules && build(device_study, &why) == 0)
        return 0;
    device_study->has_rules = false;
    int rc = build(device_study, err);
    if (rc == 0)
        text_printf(warnings, "the host starts and measures the device's runs, which is slower: %.*s\n",
                    (int)strcspn(why.text, "\n"), why.text);
    return rc;
}

static cl_int ask_sizes(struct device_study *device_study)
{
    const struct column *columns = device_study->study->plan.columns;
    struct drove_lattice_shape shape = shape_of(columns[AUTOMATON_WIDTH].high, columns[AUTOMATON_HEIGHT].high);
    cl_ulong taken = 0;
    cl_int status = clGetKernelWorkGroupInfo(device_study->kernels[KERNEL_PERSISTENT], device_study->device->id,
                                             CL_KERNEL_LOCAL_MEM_SIZE, sizeof taken, &taken, NULL);
    uint64_t local = smaller(device_study->device->info.local_memory, MAX_LOCAL_BYTES);
    device_study->persistent_room = (uint32_t)((local - smaller(local, taken + LOCAL_SLACK_BYTES)) / sizeof(uint32_t));
    for (int at = KERNEL_PERSISTENT; at < KERNELS && status == CL_SUCCESS; at++)
        status =
            device_study_size_group(device_study, at, (uint64_t)shape.rows * shape.width / WORDS_PER_PERSISTENT_ITEM);
    return status;
}

static int build_and_size(struct device_study *device_study, struct text *warnings, struct error *err)
{
    int rc = build_best(device_study, warnings, err);
    if (rc)
        return rc;
    return device_check(device_study->device, ask_sizes(device_study), "giving its limits", err);
}

static bool configure(const struct device_study *device_study, struct world *any, const double *values,
                      uint32_t *tables, struct drove_slot *slot, struct note *note)
{
    struct automaton_world *world = automaton_of(any);
    if (!automaton_tabulate(world, values, note))
        return false;
    memcpy(tables, world->tables, device_study->tables * world->table_bytes);
    slot->width = (uint32_t)values[AUTOMATON_WIDTH];
    slot->height = (uint32_t)values[AUTOMATON_HEIGHT];
    return true;
}

static enum start start_on_host(const struct device_study *device_study, struct world *world, const double *values,
                                uint64_t seed, uint32_t *planes, struct upload *upload, struct note *note)
{
    (void)device_study;
    enum start start = automaton_kind.start(world, values, seed, note);
    if (start == START_OK && !automaton_kind.halt(world))
        upload->end = (uint32_t)automaton_copy_side(automaton_of(world), planes);
    return start;
}

static size_t side_words(const struct stepper *stepper)
{
    const struct drove_automaton_driver *driver = stepper->study->model->driver;
    const double *values = stepper->recorder.values;
    struct drove_lattice_shape shape = shape_of(values[AUTOMATON_WIDTH], values[AUTOMATON_HEIGHT]);
    return (size_t)drove_side_planes(driver->states, driver->counted) * shape.rows * shape.width;
}

/* A turn begins with its tick's sample. So a run that has had that is taken on to just before the next. */
static void step_past_sample(struct stepper *stepper)
{
    uint64_t until = stepper->cursor.tick + 1ULL;
    if (stepper->cursor.next_sample == stepper->cursor.tick)
        return;
    for (struct cursor next = stepper->cursor;; stepper->cursor = next) {
        enum event event = stepper_next(stepper, &next, until);
        if (event == EVENT_STEP)
            automaton_kind.step(stepper->world, next.tick);
        else if (event == EVENT_ACTION)
            automaton_kind.act(stepper->world, next.scheduled, next.tick);
        else
            return;
    }
}

static bool write_image(const struct device_study *device_study, struct stepper *stepper, struct slot_image *image)
{
    (void)device_study;
    step_past_sample(stepper);
    image->next_tick = stepper->cursor.tick;
    automaton_copy_side(automaton_of(stepper->world), image->planes + image->next_tick % 2 * side_words(stepper));
    return !automaton_kind.halt(stepper->world);
}

static void save_image(const struct stepper *stepper, const struct slot_image *image, FILE *stream)
{
    stream_put(stream, image->planes + image->next_tick % 2 * side_words(stepper),
               side_words(stepper) * sizeof(uint32_t));
}

static void start(const struct device_study *device_study, struct launch_target *target)
{
    device_study_launch(device_study, KERNEL_START, items_in(device_study, target->room), target, (struct argument){0},
                        NULL);
}

static void persistent(const struct device_study *device_study, struct launch_target *target)
{
    device_study_launch(device_study, KERNEL_PERSISTENT, 1, target,
                        (struct argument){target->room * sizeof(uint32_t), NULL}, NULL);
}

static void turn(const struct device_study *device_study, struct launch_target *target, uint32_t number, struct due due)
{
    (void)due;
    device_study_launch(device_study, KERNEL_STEP, items_in(device_study, target->room), target,
                        (struct argument){sizeof number, &number}, NULL);
}

static void finish(const struct device_study *device_study, struct launch_target *target, cl_event *event)
{
    device_study_launch(device_study, KERNEL_FINISH, items_in(device_study, target->room), target, (struct argument){0},
                        event);
}

static void describe(const struct drove_readback *readback, const struct drove_slot *slot, struct note *note)
{
    if (!readback->bad_cell)
        return;
    uint32_t word = ~readback->bad_cell / 32, bit = ~readback->bad_cell % 32;
    automaton_describe_bad_cell(
        word % slot->width, bit * drove_lattice_shape_of(slot->width, slot->height).rows + word / slot->width, note);
}

/* Two rows of words, of which neither is full; two strips; and fewer words than fill a work-group. */
static void shrink(double *values)
{
    values[AUTOMATON_WIDTH] = DROVE_STRIP_COLUMNS + 1;
    values[AUTOMATON_HEIGHT] = 35;
}

const struct device_study_kind automaton_device_study = {.lay_out = lay_out,
                                                         .room = room_for,
                                                         .items = items_in,
                                                         .build = build_and_size,
                                                         .configure = configure,
                                                         .start_on_host = start_on_host,
                                                         .write_image = write_image,
                                                         .save_image = save_image,
                                                         .start = start,
                                                         .persistent = persistent,
                                                         .turn = turn,
                                                         .finish = finish,
                                                         .describe = describe,
                                                         .shrink = shrink,
                                                         .steps_ahead = true};
