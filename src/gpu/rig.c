/* A rig's life, and its kernels. */
#include "gpu/rig_kernels.h"

#include "base/number.h"

#include <math.h>
#include <stdlib.h>

/* Places in a seat are 32-bit counts of words. */
#define MAX_SEAT_BYTES 16e9

/* NVIDIA's compiler takes more registers than a kernel needs, to hide latency that more work-items would hide better.
 * The built-in models fit in 64. One whose rules are far from fitting is built again with no limit. */
#define HALF_OCCUPANCY_OPTION "-cl-nv-maxrregcount=64"
enum { MAX_SPILLED_BYTES = 256 };

/* A kernel keeps its arguments, so most launches set only the last. */
void rig_launch(const struct rig *rig, int kernel, uint64_t items, struct launch_target *target, struct argument extra,
                cl_event *event)
{
    size_t group = rig->group_sizes[kernel];
    struct launch launch = {
        rig->kernels[kernel], round_up(larger(items, 1), group), (size_t)target->rows, group, {{0}}};
    if (!(target->bound >> kernel & 1U)) {
        launch.arguments[0] = (struct argument){sizeof(cl_mem), &target->seats};
        launch.arguments[1] = (struct argument){sizeof(cl_mem), &target->traffic};
        launch.arguments[2] = (struct argument){sizeof *target->orders, target->orders};
    }
    launch.arguments[3] = extra;
    queue_launch(target->queue, &launch, event);
    target->bound |= 1U << kernel;
}

static void release_kernels(struct rig *rig, int first)
{
    for (int at = first; at < MAX_KERNELS; at++) {
        if (rig->kernels[at])
            clReleaseKernel(rig->kernels[at]);
        rig->kernels[at] = NULL;
    }
}

static int build_with(struct rig *rig, const struct text *source, const char *options, const char *const *names,
                      struct error *err)
{
    release_kernels(rig, KERNEL_RIDE);
    return program_build(rig->device, source, options, names + KERNEL_RIDE, MAX_KERNELS - KERNEL_RIDE,
                         rig->kernels + KERNEL_RIDE, err);
}

static bool spills_much(const struct rig *rig)
{
    for (int at = KERNEL_RIDE; at < MAX_KERNELS; at++) {
        cl_ulong bytes = 0;
        if (rig->kernels[at])
            clGetKernelWorkGroupInfo(rig->kernels[at], rig->device->id, CL_KERNEL_PRIVATE_MEM_SIZE, sizeof bytes,
                                     &bytes, NULL);
        if (bytes > MAX_SPILLED_BYTES)
            return true;
    }
    return false;
}

int rig_build(struct rig *rig, const struct text *source, const char *const names[MAX_KERNELS], struct error *err)
{
    if (device_offers(rig->device->id, "cl_nv_compiler_options") &&
        build_with(rig, source, HALF_OCCUPANCY_OPTION, names, err) == 0 && !spills_much(rig))
        return 0;
    return build_with(rig, source, "", names, err);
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
    while (size < smaller(items, DROVE_LARGEST_GROUP))
        size *= 2;
    rig->group_sizes[kernel] = smaller(smaller(size, most), DROVE_LARGEST_GROUP);
    return status;
}

static int prepare(struct rig *rig, struct text *warnings, struct error *err)
{
    const struct device_info *info = &rig->device->info;
    rig->has_rules = true;
    rig_lay_out(rig);
    double bytes = sizeof(uint32_t) * (double)rig_seat_needs(rig, rig->largest_room).lasting;
    double most = fmin((double)info->largest_buffer, MAX_SEAT_BYTES);
    if (bytes > most)
        return error_of_machine(err, "the device %s is too small: a run needs %s%s, and it allows %s in one piece",
                                info->name, rig->largest_room == UINT32_MAX ? "over " : "", number_as_size(bytes).text,
                                number_as_size(most).text);
    int rc = rig->kind->build(rig, warnings, err);
    if (rc)
        return rc;
    rig_lay_out(rig);
    if (rig->has_rules && (rc = reduction_prepare(rig, err)))
        return rc;
    return rehearse(rig, warnings, err);
}

int rig_create(struct device *device, const struct study *study, struct rig **out, struct text *warnings,
               struct error *err)
{
    struct rig *rig = *out = alloc_zeroed(1, sizeof *rig);
    *rig = (struct rig){
        .device = device, .study = study, .kind = study->model->kind == KIND_AUTOMATON ? &automaton_rig : &phased_rig};
    int rc = prepare(rig, warnings, err);
    /* A build that failed, or a binary that was refused, may have left one. */
    device_take_notice(device);
    return rc;
}

void rig_destroy(struct rig *rig)
{
    if (!rig)
        return;
    release_kernels(rig, KERNEL_REDUCE);
    if (rig->reduce_plan)
        clReleaseMemObject(rig->reduce_plan);
    free(rig);
}

void rig_shun_riding(struct rig *rig)
{
    rig->riding_room = 0;
}
