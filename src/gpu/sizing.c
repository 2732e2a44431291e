/* Which runs share a pack, and how many. */
#include "gpu/device_study_kernels.h"

#include "base/number.h"
#include "run/outcome.h"

#include <math.h>

/* The work-items that a compute unit holds at once. OpenCL has no query for it: the largest work-group is 1,024 under
 * NVIDIA's driver and 256 under AMD's, and both makers' units hold about 2,048. A CPU's works on one group. */
enum { ITEMS_PER_GPU_UNIT = 2048 };

/* With so many runs for each compute unit, the usual tracks fill a device with a work-group for each run. */
enum { PERSISTENT_RUNS_PER_UNIT = 2 };

/* A launch, or any other command, costs about 6 us, and should bring 32 times that in work. */
#define WORK_PER_LAUNCH_S (32 * 6e-6)
enum { COMMANDS_PER_SUBMISSION = 7 };

/* Of one pack's runs: their outcomes with series, and the pinned images of those that the host starts. */
enum { MAX_OUTCOME_BYTES = 64 << 20, MAX_IMAGE_BYTES = 256 << 20 };

bool device_study_is_persistent(const struct device_study *device_study, uint32_t room, int runs)
{
    return room <= device_study->persistent_room ||
           (device_study->full_packs_persist &&
            (uint64_t)runs >= PERSISTENT_RUNS_PER_UNIT * device_study->device->info.compute_units);
}

/* Rooms are the largest and its halves, with one more where the persistent kernel's limit lies. */
static struct size_class class_of(const struct device_study *device_study, const double *values)
{
    const struct study *study = device_study->study;
    uint32_t needed = (uint32_t)device_study->kind->room(device_study, values), room = device_study->largest_room;
    room = needed <= device_study->persistent_room && device_study->persistent_room < room
               ? device_study->persistent_room
               : room;
    while (room / 2 >= needed)
        room /= 2;
    struct slot_needs needs = device_study_slot_needs(device_study, room);
    uint64_t transfer = slot_transfer_words(needs);
    uint64_t bytes = sizeof(uint32_t) * (needs.resident + PACK_DEPTH * transfer);
    uint64_t pinned = sizeof(uint32_t) * slot_pinned_words(needs);
    uint64_t shared = device_study_data_words(device_study), shared_bytes = sizeof(uint32_t) * shared;
    uint64_t most = smaller((device_study->device->info.largest_buffer - shared_bytes) / bytes,
                            (UINT32_MAX - shared) / larger(transfer, needs.resident));
    return (struct size_class){room,
                               bytes,
                               pinned + outcome_size(&study->measure),
                               shared_bytes,
                               (int)larger(smaller(smaller(most, plan_runs(&study->plan)), MAX_CONCURRENT), 1),
                               (double)kind_of(study->model)->effort(study->model, study->inputs, values) * 1e-9};
}

struct size_class device_study_class_of(const struct device_study *device_study, uint64_t config)
{
    double values[MAX_COLUMNS];
    plan_config(&device_study->study->plan, config, values);
    return class_of(device_study, values);
}

struct size_class device_study_example_class(const struct device_study *device_study)
{
    double values[MAX_COLUMNS];
    plan_example(&device_study->study->plan, 0, values);
    return class_of(device_study, values);
}

/* A GPU's compute unit is taken to be worth a core. A CPU's runs these kernels without the lanes' vectors. */
double device_study_untimed_pace(const struct device_info *info)
{
    return (info->is_gpu ? 1.0 : 8.0) / (double)info->compute_units;
}

/* Enough to fill the device, and to be worth their launches. Short runs get as many as one submission can finish. Any
 * more would only delay each other, and a stop would lose them all. */
int device_study_pack_size(const struct device_study *device_study, struct size_class class, double pace)
{
    const struct device_info *info = &device_study->device->info;
    bool is_persistent = device_study_is_persistent(device_study, class.room, 0);
    double tick_s = class.core_tick_s * pace, ticks = (double)device_study->options.last_tick + 1;
    double at_once = (double)info->compute_units * (info->is_gpu ? ITEMS_PER_GPU_UNIT : DROVE_LARGEST_GROUP);
    double to_fill = at_once / (double)(is_persistent && !device_study->kind->has_item_for_each_run
                                            ? device_study->group_sizes[KERNEL_PERSISTENT]
                                            : larger(device_study->kind->items(device_study, class.room), 1));
    double commands_per_turn = (double)COMMANDS_PER_SUBMISSION / device_study_most_turns(device_study, is_persistent) +
                               (is_persistent ? 0 : device_study->launches_per_turn);
    double wanted = fmax(to_fill, fmax(commands_per_turn * WORK_PER_LAUNCH_S, SUBMISSION_S / ticks) / tick_s);
    /* A power of two, so that the timer's noise seldom changes it. */
    uint64_t slots = 1;
    while ((double)slots < wanted && slots < MAX_CONCURRENT)
        slots *= 2;
    slots = smaller(slots, MAX_OUTCOME_BYTES / outcome_size(&device_study->study->measure));
    if (device_study->given != DROVE_GIVEN_NOTHING)
        slots = smaller(slots, MAX_IMAGE_BYTES / sizeof(uint32_t) / class.room);
    return (int)larger(slots, 1);
}
