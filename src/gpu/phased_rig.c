/* Grids, agents and networks on a device. kernels/phased/driver.cl has the one kernel. */
#include "gpu/rig_kernels.h"

#include "base/number.h"
#include "gpu/source.h"
#include "model/phased.h"

#include <string.h>

/* Up to this, a launch for each phase would cost more than one work-group loses by being alone on the run. */
enum { MAX_RIDING_WORDS = 1 << 17 };

/* A store has about this many words for each member or cell. A work-item that finds more to do loops. */
enum { WORDS_PER_MEMBER = 16, WORDS_PER_CELL = 4 };

/* Twice what a compute unit holds at once. */
enum { ITEMS_PER_GPU_UNIT = 4096 };

/* For a work-item that ends in global atomics. */
enum { ITEMS_PER_DIGESTER = 16 };

static const struct phased_driver *driver_of(const struct rig *rig)
{
    return rig->study->model->driver;
}

static void lay_out(struct rig *rig)
{
    rig->tally_words = (uint32_t)rig->study->measure.stat_count * WORDS_OF(double);
    rig->trouble_words = WORDS_OF(struct trouble);
}

static uint64_t room_for(const struct rig *rig, const double *values)
{
    const struct study *study = rig->study;
    return kind_of(study->model)->memory(study->model, study->inputs, values) / sizeof(uint32_t);
}

static uint64_t items_in(const struct rig *rig, uint32_t room)
{
    return room / (driver_of(rig)->members.count ? WORDS_PER_MEMBER : WORDS_PER_CELL);
}

static int build(struct rig *rig, struct text *warnings, struct error *err)
{
    (void)warnings;
    const struct device *device = rig->device;
    const char *flaw = device->info.has_doubles ? device->float_flaw : "it has no double precision";
    if (flaw)
        return error_of_machine(err, "the device %s cannot run %s: %s", device->info.name, rig->study->entry->name,
                                flaw);
    struct text source = {0};
    source_add_model(&source, rig->study->entry);
    source_add(&source, "driver", "#include \"phased/driver.cl\"");
    int rc = rig_build(rig, &source, (const char *[]){"phased_ride"}, 1, err);
    text_free(&source);
    rig->judges = true;
    rig->riding_room = MAX_RIDING_WORDS;
    return rc ? rc
              : device_check(device, rig_size_group(rig, 0, items_in(rig, rig->largest_room) / ITEMS_PER_RIDER),
                             "giving its limits", err);
}

static struct seat board(const struct rig *rig, struct world *any, uint32_t *words)
{
    const struct phased_world *world = phased_of(any);
    memcpy(words + rig->orders.planes_at, world->store, world->bytes);
    return (struct seat){.seed = world->store->seed};
}

/* Each work-item pays to find its bearings, so there are only enough to fill the device. */
static void launch(const struct rig *rig, const struct launch_target *target, const struct pack_orders *orders,
                   struct errand errand, uint64_t items, cl_event *event)
{
    const struct device_info *info = &rig->device->info;
    uint64_t enough = info->compute_units * (info->is_gpu ? ITEMS_PER_GPU_UNIT : rig->group_sizes[0]);
    rig_launch(rig, 0, smaller(items, enough / (uint64_t)target->seat_count), target, orders,
               (struct argument){sizeof errand, &errand}, event);
}

static void ride(const struct rig *rig, const struct launch_target *target, const struct pack_orders *orders,
                 cl_event *event)
{
    launch(rig, target, orders, (struct errand){STAGE_ALL, UINT32_MAX}, 1, event);
}

/* A phase of one item has one work-group, whose barriers keep the others from reading what that item writes. */
static void launch_stage(const struct rig *rig, const struct launch_target *target, const struct pack_orders *orders,
                         uint32_t stage, uint32_t phases)
{
    for (; phases; phases &= phases - 1) {
        uint32_t phase = phases & -phases;
        uint64_t items = phase == PHASE_BIT(PHASE_GATHER) ? (uint64_t)SUM_ROPES * driver_of(rig)->sums
                         : phase & PHASES_OF_BLOCKS       ? items_in(rig, target->room) / SUM_STRANDS
                                                          : items_in(rig, target->room);
        launch(rig, target, orders, (struct errand){stage, phase}, phase & PHASES_OF_ONE ? 1 : items, NULL);
    }
}

static void turn(const struct rig *rig, const struct launch_target *target, const struct pack_orders *orders,
                 struct due due)
{
    const struct phased_driver *driver = driver_of(rig);
    uint32_t rewiring = rig->study->model->kind == KIND_NETWORK ? PHASES_OF_REWIRING : 0;
    bool keeps_rewiring = rewiring && rig->study->plan.columns[VALUE_KEEP_REWIRING].high != 0;
    if (due.step)
        launch_stage(rig, target, orders, STAGE_STEP, driver->step_phases | (keeps_rewiring ? rewiring : 0));
    for (uint32_t firing = 0; firing < due.firings; firing++)
        launch_stage(rig, target, orders, STAGE_FIRST_ACTION + firing, driver->action_phases | rewiring);
    if (due.sample || driver->reads_stats)
        launch_stage(rig, target, orders, STAGE_STATS, PHASES_OF_STATS);
}

static void sign_off(const struct rig *rig, const struct launch_target *target, const struct pack_orders *orders,
                     cl_event *event)
{
    launch(rig, target, orders, (struct errand){STAGE_SIGN_OFF, UINT32_MAX},
           items_in(rig, target->room) / ITEMS_PER_DIGESTER, event);
}

static const char *stats_from(const struct rig *rig, const double *values, uint32_t tick, const uint32_t *tally,
                              double *stats)
{
    (void)values, (void)tick;
    memcpy(stats, tally, rig->tally_words * sizeof *tally);
    return NULL;
}

const struct rig_kind phased_rig = {lay_out, room_for, items_in, build, board, ride, turn, sign_off, stats_from, NULL};
