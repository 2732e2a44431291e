#include "gpu/rig_kernels.h"

#include "base/number.h"
#include "drove/maths.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SEATS = 1024,
    MAX_OUTCOME_BYTES = 64 << 20, /* of a pack's runs, with their series */
    ITEM_TICKS_PER_LAUNCH = 1 << 21,
    MAX_SAMPLES = 256,
    TALLY_WORDS_PER_LANDING = 4096,
    ALIGNMENT_WORDS = 32
};

/* Places in a seat are 32-bit counts of words. */
#define MAX_SEAT_BYTES 16e9

static uint64_t room_at_extreme(const struct rig *rig, bool is_high)
{
    const struct plan *plan = &rig->study->plan;
    double values[MAX_PARAMS];
    for (int at = 0; at < plan->param_count; at++)
        values[at] = is_high ? plan->columns[at].high : plan->columns[at].low;
    return rig->kind->room(rig, values);
}

static void lay_out(struct rig *rig)
{
    const struct plan *plan = &rig->study->plan;
    const struct measure *measure = &rig->study->measure;
    struct condition stop = measure->stop.condition;
    struct pack_orders *orders = &rig->orders;
    *orders = (struct pack_orders){
        .firings_at = WORDS_OF(struct seat) + (uint32_t)plan->param_count * WORDS_OF(double),
        .firing_count = (uint32_t)plan->firing_count,
        .warmup = measure->warmup,
        .last_tick = measure->last_tick,
        .stats_every = measure->stats_every,
        .stop_threshold_bits = (union maths_bits){.real = stop.threshold}.bits,
        .stop_stat = (uint32_t)measure->stop.stat,
        .stop_min_tick = measure->stop.min_tick,
    };
    if (measure->stop.set)
        orders->stop_ways = (condition_holds(stop, -INFINITY) ? STAT_BELOW : 0U) |
                            (condition_holds(stop, stop.threshold) ? STAT_LEVEL : 0U) |
                            (condition_holds(stop, INFINITY) ? STAT_ABOVE : 0U);
    rig->kind->lay_out(rig);
    rig->smallest_room = (uint32_t)room_at_extreme(rig, false);
    rig->largest_room = (uint32_t)room_at_extreme(rig, true);
    rig->most_samples = (uint32_t)smaller(smaller(TALLY_WORDS_PER_LANDING / rig->tally_words, MAX_SAMPLES),
                                          (measure->last_tick - measure->warmup) / measure->stats_every + 2);
    orders->tables_at = orders->firings_at + orders->firing_count * WORDS_OF(struct seat_firing);
    orders->planes_at = (uint32_t)round_up(orders->tables_at + rig->tables * orders->table_words, ALIGNMENT_WORDS);
}

struct pack_orders rig_orders(const struct rig *rig, uint32_t room, uint32_t samples)
{
    struct pack_orders orders = rig->orders;
    orders.seat_words = orders.planes_at + (uint32_t)round_up(room, ALIGNMENT_WORDS);
    orders.samples = samples;
    orders.trouble_at = WORDS_OF(struct landing) + samples * rig->tally_words;
    orders.landing_words = orders.trouble_at + rig->trouble_words;
    return orders;
}

/* Any more would only delay each other, and a stop would lose them all. A GPU's compute unit works on many groups at
 * once, and a CPU's on one. Short runs need enough to be worth their launch. */
static uint64_t seats_to_keep_busy(const struct rig *rig, uint32_t room)
{
    const struct device_info *info = &rig->device->info;
    uint64_t items = rig->kind->items(rig, room), ticks = (uint64_t)rig->orders.last_tick + 1;
    uint64_t at_once = info->is_gpu ? info->largest_group : LARGEST_GROUP;
    uint64_t busy = room <= rig->riding_room ? smaller(items, rig->group_sizes[0] * ITEMS_PER_RIDER) : items;
    return larger(info->compute_units * at_once / busy, ITEM_TICKS_PER_LAUNCH / (items * ticks));
}

/* Rooms are the largest and its halves, with one more where riding ends. */
struct size_class rig_class_of(const struct rig *rig, uint64_t config)
{
    double values[MAX_COLUMNS];
    plan_config(&rig->study->plan, config, values);
    const struct device_info *info = &rig->device->info;
    uint32_t needed = (uint32_t)rig->kind->room(rig, values), room = rig->largest_room;
    room = needed <= rig->riding_room && rig->riding_room < room ? rig->riding_room : room;
    while (room / 2 >= needed)
        room /= 2;
    struct pack_orders orders = rig_orders(rig, room, rig->most_samples);
    uint64_t bytes = sizeof(uint32_t) * ((uint64_t)orders.seat_words + (uint64_t)PACK_DEPTH * orders.landing_words);
    uint64_t outcome = outcome_size(&rig->study->measure);
    uint64_t most = smaller(smaller(info->largest_buffer / bytes, plan_runs(&rig->study->plan)), MAX_CONCURRENT);
    uint64_t seats = smaller(smaller(seats_to_keep_busy(rig, room), MAX_OUTCOME_BYTES / outcome), MAX_SEATS);
    return (struct size_class){room, bytes, bytes + outcome, (int)larger(seats, 1), (int)larger(most, 1)};
}

void rig_launch(const struct rig *rig, int kernel, uint64_t items, const struct launch_target *target,
                const struct pack_orders *orders, struct argument extra, cl_event *event)
{
    size_t group = rig->group_sizes[kernel];
    struct launch launch = {
        rig->kernels[kernel],
        round_up(larger(items, 1), group),
        (size_t)target->seat_count,
        group,
        {{sizeof(cl_mem), &target->seats}, {sizeof(cl_mem), &target->landings}, {sizeof *orders, orders}, extra}};
    queue_launch(target->queue, &launch, event);
}

static void release_kernels(struct rig *rig)
{
    for (int at = 0; at < MAX_KERNELS; at++)
        if (rig->kernels[at])
            clReleaseKernel(rig->kernels[at]);
    memset(rig->kernels, 0, sizeof rig->kernels);
}

int rig_build(struct rig *rig, const struct text *source, const char *const *names, int count, struct error *err)
{
    release_kernels(rig);
    return program_build(rig->device, source, names, count, rig->kernels, err);
}

/* A kernel has one size of group for the whole study, since some drivers compile it again for each. */
cl_int rig_size_group(struct rig *rig, int kernel, uint64_t items)
{
    size_t most = 1, unit = 1;
    cl_int status = clGetKernelWorkGroupInfo(rig->kernels[kernel], rig->device->id, CL_KERNEL_WORK_GROUP_SIZE,
                                             sizeof most, &most, NULL);
    clGetKernelWorkGroupInfo(rig->kernels[kernel], rig->device->id, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                             sizeof unit, &unit, NULL);
    size_t size = larger(unit, 1);
    while (size < smaller(items, LARGEST_GROUP))
        size *= 2;
    rig->group_sizes[kernel] = smaller(size, most);
    return status;
}

int rig_create(struct device *device, const struct study *study, struct rig **out, struct text *warnings,
               struct error *err)
{
    struct rig *rig = *out = alloc_zeroed(1, sizeof *rig);
    *rig = (struct rig){
        .device = device, .study = study, .kind = study->model->kind == KIND_AUTOMATON ? &automaton_rig : &phased_rig};
    lay_out(rig);
    double bytes = sizeof(uint32_t) * (double)(rig->orders.planes_at + room_at_extreme(rig, true) + ALIGNMENT_WORDS);
    double most = fmin((double)device->info.largest_buffer, MAX_SEAT_BYTES);
    if (bytes > most)
        return error_of_machine(err, "the device %s is too small: a run needs %s, and it allows %s in one piece",
                                device->info.name, number_as_size(bytes).text, number_as_size(most).text);
    int rc = rig->kind->build(rig, warnings, err);
    rc = rc ? rc : rehearse(rig, warnings, err);
    /* A build that failed, or a binary that was refused, may have left one. */
    device_take_notice(device);
    return rc;
}

void rig_destroy(struct rig *rig)
{
    if (rig)
        release_kernels(rig);
    free(rig);
}

void rig_shun_riding(struct rig *rig)
{
    rig->riding_room = 0;
}

uint64_t rig_launches(const struct rig *rig)
{
    return rig->device->launches;
}
