/* Automata on a device. kernels/automaton/driver.cl has the kernels. */
#include "gpu/rig_kernels.h"

#include "base/number.h"
#include "gpu/source.h"
#include "model/automaton.h"
#include "model/moves.h"

#include <string.h>

enum { KERNEL_STEP = KERNELS_OF_ALL_KINDS, KERNELS };

enum {
    /* A run that took more would be alone on its compute unit, with nothing to hide its barriers behind. */
    MAX_LOCAL_BYTES = 64 << 10,
    LOCAL_SLACK_BYTES = 256,
    /* For a work-item that rides, and so pays for a barrier at each tick; and for one that ends in global atomics. */
    WORDS_PER_RIDER = 2,
    WORDS_PER_SUMMER = 8
};

static const struct automaton_driver *driver_of(const struct rig *rig)
{
    return rig->study->model->driver;
}

static struct lattice_shape shape_of(double width, double height)
{
    return lattice_shape_of((uint32_t)width, (uint32_t)height);
}

static uint64_t planes_of(const struct rig *rig)
{
    return drove_side_planes(driver_of(rig)->states, driver_of(rig)->counted);
}

static void lay_out(struct rig *rig)
{
    const struct automaton_driver *driver = driver_of(rig);
    bool is_drawn = rig->has_rules && !rig->study->inputs[AUTOMATON_INITIAL].path;
    rig->given = is_drawn ? DROVE_GIVEN_NOTHING : DROVE_GIVEN_ALL;
    rig->tables = 1 + (rig->study->plan.firing_count ? (uint32_t)rig->study->model->schema.action_count : 0);
    rig->launches_per_turn = 1;
    rig->orders.tally_words = tally_length(driver->states, driver->counted, driver->neighbours, driver->census);
    rig->orders.table_words = moves_bytes(driver) / (uint32_t)sizeof(uint32_t);
}

static uint64_t room_for(const struct rig *rig, const double *values)
{
    struct lattice_shape shape = shape_of(values[AUTOMATON_WIDTH], values[AUTOMATON_HEIGHT]);
    uint64_t between = driver_of(rig)->update == TWO_COLOUR ? drove_strips(shape.width) * (DROVE_STRIP_COLUMNS + 2) : 0;
    return planes_of(rig) * shape.rows * (2 * (uint64_t)shape.width + between);
}

static uint64_t items_in(const struct rig *rig, uint32_t room)
{
    return room / planes_of(rig) / (1 + automaton_step_passes(driver_of(rig))) / WORDS_PER_SUMMER;
}

static int build(struct rig *rig, struct error *err)
{
    static const char *const names[MAX_KERNELS] = {[KERNEL_RIDE] = "automaton_ride",
                                                   [KERNEL_START] = "drove_start_runs",
                                                   [KERNEL_SIGN_OFF] = "automaton_sign_off",
                                                   [KERNEL_STEP] = "automaton_step"};
    const struct automaton_driver *driver = driver_of(rig);
    const struct stop_rule *stop = &rig->study->measure.stop;
    bool judges = rig->has_rules && stop->set;
    struct text source = {0};
    text_printf(&source,
                "#define DROVE_HAS_RULES %d\n#define JUDGES %d\n#define DROVE_STOP_STAT %d\n"
                "#define COUNTED_STATES %u\n#define COUNTED_SET %uU\n",
                rig->has_rules, judges, judges ? stop->stat : 0, state_set_size(driver->counted), driver->counted);
    if (rig->has_rules)
        source_add_model(&source, rig->study->entry);
    else
        text_printf(&source,
                    "#define STATES %u\n#define NEIGHBOURS %u\n#define BOUNDARY %u\n"
                    "#define UPDATE %u\n#define CENSUS %u\n",
                    driver->states, driver->neighbours, driver->boundary, driver->update, driver->census);
    source_add(&source, "driver", "#include \"automaton/driver.cl\"");
    int rc = rig_build(rig, &source, names, err);
    text_free(&source);
    return rc;
}

static int build_best(struct rig *rig, struct text *warnings, struct error *err)
{
    struct error why;
    const char *flaw = device_flaw(rig->device);
    if (flaw)
        error_describe(&why, NOWHERE, "the device %s cannot run the model's rules: %s", rig->device->info.name, flaw);
    rig->has_rules = !flaw;
    if (rig->has_rules && build(rig, &why) == 0)
        return 0;
    rig->has_rules = false;
    int rc = build(rig, err);
    if (rc == 0)
        text_printf(warnings, "the host starts and measures the device's runs, which is slower: %.*s\n",
                    (int)strcspn(why.text, "\n"), why.text);
    return rc;
}

static cl_int ask_sizes(struct rig *rig)
{
    const struct column *columns = rig->study->plan.columns;
    struct lattice_shape shape = shape_of(columns[AUTOMATON_WIDTH].high, columns[AUTOMATON_HEIGHT].high);
    cl_ulong taken = 0;
    cl_int status = clGetKernelWorkGroupInfo(rig->kernels[KERNEL_RIDE], rig->device->id, CL_KERNEL_LOCAL_MEM_SIZE,
                                             sizeof taken, &taken, NULL);
    uint64_t local = smaller(rig->device->info.local_memory, MAX_LOCAL_BYTES);
    rig->riding_room = (uint32_t)((local - smaller(local, taken + LOCAL_SLACK_BYTES)) / sizeof(uint32_t));
    for (int at = KERNEL_RIDE; at < KERNELS && status == CL_SUCCESS; at++)
        status = rig_size_group(rig, at, (uint64_t)shape.rows * shape.width / WORDS_PER_RIDER);
    return status;
}

static int build_and_size(struct rig *rig, struct text *warnings, struct error *err)
{
    int rc = build_best(rig, warnings, err);
    return rc ? rc : device_check(rig->device, ask_sizes(rig), "giving its limits", err);
}

static bool configure(const struct rig *rig, struct world *any, const double *values, uint32_t *tables,
                      struct seat *seat, struct note *note)
{
    struct automaton_world *world = automaton_of(any);
    if (!automaton_tabulate(world, values, note))
        return false;
    memcpy(tables, world->tables, rig->tables * world->table_bytes);
    seat->width = (uint32_t)values[AUTOMATON_WIDTH];
    seat->height = (uint32_t)values[AUTOMATON_HEIGHT];
    return true;
}

static enum start start_on_host(const struct rig *rig, struct world *world, const double *values, uint64_t seed,
                                uint32_t *planes, struct upload *upload, struct note *note)
{
    (void)rig;
    enum start start = automaton_kind.start(world, values, seed, note);
    if (start == START_OK && !automaton_kind.halt(world))
        upload->end = (uint32_t)automaton_copy_side(automaton_of(world), planes);
    return start;
}

static void start(const struct rig *rig, struct launch_target *target)
{
    rig_launch(rig, KERNEL_START, items_in(rig, target->room), target, (struct argument){0}, NULL);
}

static void ride(const struct rig *rig, struct launch_target *target)
{
    rig_launch(rig, KERNEL_RIDE, 1, target, (struct argument){target->room * sizeof(uint32_t), NULL}, NULL);
}

static void turn(const struct rig *rig, struct launch_target *target, uint32_t number, struct due due)
{
    (void)due;
    rig_launch(rig, KERNEL_STEP, items_in(rig, target->room), target, (struct argument){sizeof number, &number}, NULL);
}

static void sign_off(const struct rig *rig, struct launch_target *target, cl_event *event)
{
    rig_launch(rig, KERNEL_SIGN_OFF, items_in(rig, target->room), target, (struct argument){0}, event);
}

static void describe(const struct landing *landing, const struct seat *seat, struct note *note)
{
    if (!landing->bad_cell)
        return;
    uint32_t word = ~landing->bad_cell / 32, bit = ~landing->bad_cell % 32;
    automaton_describe_bad_cell(word % seat->width,
                                bit * lattice_shape_of(seat->width, seat->height).rows + word / seat->width, note);
}

/* Two rows of words, of which neither is full; two strips; and fewer words than fill a work-group. */
static void shrink(double *values)
{
    values[AUTOMATON_WIDTH] = DROVE_STRIP_COLUMNS + 1;
    values[AUTOMATON_HEIGHT] = 35;
}

const struct rig_kind automaton_rig = {.lay_out = lay_out,
                                       .room = room_for,
                                       .items = items_in,
                                       .build = build_and_size,
                                       .configure = configure,
                                       .start_on_host = start_on_host,
                                       .start = start,
                                       .ride = ride,
                                       .turn = turn,
                                       .sign_off = sign_off,
                                       .describe = describe,
                                       .shrink = shrink};
