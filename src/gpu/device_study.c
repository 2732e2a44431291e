/* A device study's life, and its kernels. */
#include "gpu/device_study_kernels.h"

#include "base/number.h"

#include <math.h>
#include <stdlib.h>

/* Places in a slot are 32-bit counts of words. */
#define MAX_SLOT_BYTES 16e9

/* NVIDIA's compiler takes more registers than a kernel needs, to hide latency that more work-items would hide better.
 * The built-in models fit in 64. One whose rules are far from fitting is built again with no limit. */
#define HALF_OCCUPANCY_OPTION "-cl-nv-maxrregcount=64"
enum { MAX_SPILLED_BYTES = 256 };

/* A kernel keeps its arguments, so most launches set only the last. */
void device_study_launch(const struct device_study *device_study, int kernel, uint64_t items,
                         struct launch_target *target, struct argument extra, cl_event *event)
{
    size_t group = device_study->group_sizes[kernel];
    struct launch launch = {
        device_study->kernels[kernel], round_up(larger(items, 1), group), (size_t)target->rows, group, {{0}}};
    if (!target->is_bound[kernel]) {
        launch.arguments[0] = (struct argument){sizeof(cl_mem), &target->slots};
        launch.arguments[1] = (struct argument){sizeof(cl_mem), &target->transfer};
        launch.arguments[2] = (struct argument){sizeof *target->options, target->options};
    }
    launch.arguments[3] = extra;
    queue_launch(target->queue, &launch, event);
    target->is_bound[kernel] = true;
}

static void release_kernels(struct device_study *device_study, int first)
{
    for (int at = first; at < MAX_KERNELS; at++) {
        if (device_study->kernels[at])
            clReleaseKernel(device_study->kernels[at]);
        device_study->kernels[at] = NULL;
    }
}

static int build_with(struct device_study *device_study, const struct text *source, const char *options,
                      const char *const *names, struct error *err)
{
    release_kernels(device_study, KERNEL_PERSISTENT);
    return program_build(device_study->device, source, options, names + KERNEL_PERSISTENT,
                         MAX_KERNELS - KERNEL_PERSISTENT, device_study->kernels + KERNEL_PERSISTENT, err);
}

static bool spills_much(const struct device_study *device_study)
{
    for (int at = KERNEL_PERSISTENT; at < MAX_KERNELS; at++) {
        cl_ulong bytes = 0;
        if (device_study->kernels[at])
            clGetKernelWorkGroupInfo(device_study->kernels[at], device_study->device->id, CL_KERNEL_PRIVATE_MEM_SIZE,
                                     sizeof bytes, &bytes, NULL);
        if (bytes > MAX_SPILLED_BYTES)
            return true;
    }
    return false;
}

int device_study_build(struct device_study *device_study, const struct text *source,
                       const char *const names[MAX_KERNELS], struct error *err)
{
    if (device_offers(device_study->device->id, "cl_nv_compiler_options") &&
        build_with(device_study, source, HALF_OCCUPANCY_OPTION, names, err) == 0 && !spills_much(device_study))
        return 0;
    return build_with(device_study, source, "", names, err);
}

/* A kernel has one size of group for the whole study, since some drivers compile it again for each. */
cl_int device_study_size_group(struct device_study *device_study, int kernel, uint64_t items)
{
    size_t most = 1, unit = 1;
    cl_int status = clGetKernelWorkGroupInfo(device_study->kernels[kernel], device_study->device->id,
                                             CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    clGetKernelWorkGroupInfo(device_study->kernels[kernel], device_study->device->id,
                             CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof unit, &unit, NULL);
    size_t size = larger(unit, 1);
    while (size < smaller(items, DROVE_LARGEST_GROUP))
        size *= 2;
    device_study->group_sizes[kernel] = smaller(smaller(size, most), DROVE_LARGEST_GROUP);
    return status;
}

void device_study_describe_diagnostics(const struct drove_readback *readback, const struct drove_slot *slot,
                                       struct note *note)
{
    (void)slot;
    kind_describe_diagnostics((const struct drove_diagnostics *)(readback + 1), note);
}

int device_study_check_arithmetic(const struct device_study *device_study, struct error *err)
{
    const char *flaw = device_flaw(device_study->device);
    return flaw ? error_of_machine(err, "the device %s cannot run %s: %s", device_study->device->info.name,
                                   device_study->study->entry->name, flaw)
                : 0;
}

static int prepare(struct device_study *device_study, struct text *warnings, struct error *err)
{
    const struct device_info *info = &device_study->device->info;
    device_study->has_rules = true;
    device_study_lay_out(device_study);
    double bytes =
        sizeof(uint32_t) * (double)(device_study_slot_needs(device_study, device_study->largest_room).resident +
                                    device_study_data_words(device_study));
    double most = fmin((double)info->largest_buffer, MAX_SLOT_BYTES);
    if (bytes > most)
        return error_of_machine(err, "the device %s is too small: a run needs %s%s, and it allows %s in one piece",
                                info->name, device_study->largest_room == UINT32_MAX ? "over " : "",
                                number_as_size(bytes).text, number_as_size(most).text);
    int rc = device_study->kind->build(device_study, warnings, err);
    if (rc)
        return rc;
    device_study_lay_out(device_study);
    if (device_study->has_rules && (rc = reduction_prepare(device_study, err)))
        return rc;
    return trial_run_check(device_study, warnings, err);
}

static const struct device_study_kind *kind_on_devices(const struct drove_model *model)
{
    if (model->kind == DROVE_KIND_AUTOMATON)
        return &automaton_device_study;
    return model->kind == DROVE_KIND_SEQUENTIAL ? &sequential_device_study : &phased_device_study;
}

int device_study_create(struct device *device, const struct study *study, struct device_study **out,
                        struct text *warnings, struct error *err)
{
    struct device_study *device_study = *out = alloc_zeroed(1, sizeof *device_study);
    *device_study = (struct device_study){.device = device, .study = study, .kind = kind_on_devices(study->model)};
    int rc = prepare(device_study, warnings, err);
    /* A build that failed, or a binary that was refused, may have left one. */
    device_take_notice(device);
    return rc;
}

void device_study_destroy(struct device_study *device_study)
{
    if (!device_study)
        return;
    release_kernels(device_study, KERNEL_REDUCE);
    if (device_study->reduce_plan)
        clReleaseMemObject(device_study->reduce_plan);
    free(device_study);
}

void device_study_forbid_persistent(struct device_study *device_study)
{
    device_study->persistent_room = 0;
}
