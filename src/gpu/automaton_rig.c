/* Automata on a device. kernels/automaton/driver.cl has the kernels. */
#include "gpu/rig_kernels.h"

#include "base/number.h"
#include "gpu/source.h"
#include "model/automaton.h"
#include "model/moves.h"

#include <string.h>

enum kernel { KERNEL_RIDE, KERNEL_STEP, KERNEL_ACT, KERNEL_TALLY, KERNEL_JUDGE, KERNEL_SIGN_OFF, KERNELS };

enum {
    /* A run that took more would be alone on its compute unit, with nothing to hide its barriers behind. */
    MAX_LOCAL_BYTES = 64 << 10,
    LOCAL_SLACK_BYTES = 256,
    /* For a work-item that ends in global atomics. */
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

static uint32_t planes_of(const struct rig *rig)
{
    return lattice_planes(driver_of(rig)->states, driver_of(rig)->counted);
}

static void lay_out(struct rig *rig)
{
    const struct automaton_driver *driver = driver_of(rig);
    rig->tables = 1 + (rig->study->plan.firing_count ? (uint32_t)rig->study->model->schema.action_count : 0);
    rig->tally_words = tally_length(driver->states, driver->counted, driver->neighbours, driver->census);
    rig->orders.table_words = moves_bytes(driver) / (uint32_t)sizeof(uint32_t);
}

static uint64_t room_for(const struct rig *rig, const double *values)
{
    return (uint64_t)planes_of(rig) * shape_of(values[AUTOMATON_WIDTH], values[AUTOMATON_HEIGHT]).plane_words;
}

static uint64_t words_in(const struct rig *rig, uint32_t room)
{
    return room / planes_of(rig);
}

static int build(struct rig *rig, struct error *err)
{
    static const char *const names[KERNELS] = {"automaton_ride",  "automaton_step",  "automaton_act",
                                               "automaton_tally", "automaton_judge", "automaton_sign_off"};
    const struct automaton_driver *driver = driver_of(rig);
    struct text source = {0};
    text_printf(&source, "#define JUDGES %d\n#define COUNTED_STATES %u\n#define COUNTED_SET %uU\n", rig->judges,
                state_set_size(driver->counted), driver->counted);
    if (rig->judges)
        source_add_model(&source, rig->study->entry);
    else
        text_printf(&source,
                    "#define STATES %u\n#define NEIGHBOURS %u\n#define BOUNDARY %u\n"
                    "#define UPDATE %u\n#define CENSUS %u\n",
                    driver->states, driver->neighbours, driver->boundary, driver->update, driver->census);
    source_add(&source, "driver", "#include \"automaton/driver.cl\"");
    int rc = rig_build(rig, &source, names, KERNELS, err);
    text_free(&source);
    return rc;
}

static int build_best(struct rig *rig, struct text *warnings, struct error *err)
{
    struct error why;
    if (!rig->study->measure.stop.set)
        return build(rig, err);
    error_describe(&why, NOWHERE, "the device %s has no double precision", rig->device->info.name);
    rig->judges = rig->device->info.has_doubles;
    if (rig->judges && build(rig, &why) == 0)
        return 0;
    rig->judges = false;
    int rc = build(rig, err);
    if (rc == 0)
        text_printf(warnings, "the host judges the stop condition, so runs that meet it are stepped twice: %.*s\n",
                    (int)strcspn(why.text, "\n"), why.text);
    return rc;
}

static cl_int ask_sizes(struct rig *rig)
{
    const struct column *columns = rig->study->plan.columns;
    struct lattice_shape shape = shape_of(columns[AUTOMATON_WIDTH].high, columns[AUTOMATON_HEIGHT].high);
    uint64_t words = (uint64_t)shape.rows * shape.width;
    cl_ulong taken = 0;
    cl_int status = clGetKernelWorkGroupInfo(rig->kernels[KERNEL_RIDE], rig->device->id, CL_KERNEL_LOCAL_MEM_SIZE,
                                             sizeof taken, &taken, NULL);
    uint64_t local = smaller(rig->device->info.local_memory, MAX_LOCAL_BYTES);
    rig->riding_room = (uint32_t)((local - smaller(local, taken + LOCAL_SLACK_BYTES)) / sizeof(uint32_t));
    for (int at = 0; at < KERNELS && status == CL_SUCCESS; at++)
        status = rig_size_group(rig, at, at == KERNEL_RIDE ? words / ITEMS_PER_RIDER : words);
    rig->group_sizes[KERNEL_JUDGE] = 1;
    return status;
}

static int build_and_size(struct rig *rig, struct text *warnings, struct error *err)
{
    int rc = build_best(rig, warnings, err);
    return rc ? rc : device_check(rig->device, ask_sizes(rig), "giving its limits", err);
}

static struct seat board(const struct rig *rig, struct world *any, uint32_t *words)
{
    const struct automaton_world *world = automaton_of(any);
    const struct pack_orders *orders = &rig->orders;
    const struct lattice *lattice = &world->lattice;
    memcpy(words + orders->tables_at, world->tables, rig->tables * world->table_bytes);
    memcpy(words + orders->planes_at, lattice->words, world->plane_bytes);
    return (struct seat){.seed = lattice->seed, .width = lattice->shape.width, .height = lattice->shape.height};
}

static void ride(const struct rig *rig, const struct launch_target *target, const struct pack_orders *orders,
                 cl_event *event)
{
    rig_launch(rig, KERNEL_RIDE, 1, target, orders, (struct argument){target->room * sizeof(uint32_t), NULL}, event);
}

static void turn(const struct rig *rig, const struct launch_target *target, const struct pack_orders *orders,
                 struct due due)
{
    const struct argument none = {0};
    uint64_t words = words_in(rig, target->room);
    for (uint32_t pass = 0; pass < automaton_step_passes(driver_of(rig)) && due.step; pass++)
        rig_launch(rig, KERNEL_STEP, words, target, orders, (struct argument){sizeof pass, &pass}, NULL);
    if (due.firings)
        rig_launch(rig, KERNEL_ACT, words, target, orders, none, NULL);
    if (due.sample)
        rig_launch(rig, KERNEL_TALLY, words / WORDS_PER_SUMMER + 1, target, orders, none, NULL);
    if (due.sample && rig->judges)
        rig_launch(rig, KERNEL_JUDGE, 1, target, orders, none, NULL);
}

static void sign_off(const struct rig *rig, const struct launch_target *target, const struct pack_orders *orders,
                     cl_event *event)
{
    rig_launch(rig, KERNEL_SIGN_OFF, words_in(rig, target->room) / WORDS_PER_SUMMER + 1, target, orders,
               (struct argument){0}, event);
}

static const char *stats_from(const struct rig *rig, const double *values, uint32_t tick, const uint32_t *tally,
                              double *stats)
{
    return automaton_stats(driver_of(rig), values, tick, tally, stats, (struct leash){0}).why;
}

/* Two rows of words, of which neither is full, and fewer words than fill a work-group. */
static void shrink(double *values)
{
    values[AUTOMATON_WIDTH] = 19;
    values[AUTOMATON_HEIGHT] = 35;
}

const struct rig_kind automaton_rig = {lay_out, room_for, words_in, build_and_size, board,
                                       ride,    turn,     sign_off, stats_from,     shrink};
