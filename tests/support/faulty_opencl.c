#include "tests/support/faulty_opencl.h"

#include "common/pack.h"
#include "tests/support/next_opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct mischief mischief;
struct record record;

/* Handles that have been marked, until they are released. */
struct marks {
    const void *each[64];
};

static struct marks failed_events, doomed_queues, unbacked_buffers;
/* The latest to be mapped. */
static struct span {
    const char *first;
    size_t size;
} pinned[64];
static size_t pinned_count;

static cl_context lost_context;
static void(CL_CALLBACK *on_notice)(const char *, const void *, size_t, void *);
static void *notice_context;
static _Thread_local uint32_t turns;

static const void **find(struct marks *marks, const void *handle)
{
    for (size_t at = 0; at < sizeof marks->each / sizeof *marks->each; at++)
        if (marks->each[at] == handle)
            return &marks->each[at];
    return NULL;
}

static void mark(struct marks *marks, const void *handle)
{
    if (!find(marks, handle))
        *find(marks, NULL) = handle;
}

static bool unmark(struct marks *marks, const void *handle)
{
    const void **found = find(marks, handle);
    if (found)
        *found = NULL;
    return found != NULL;
}

static long setting(const char *name)
{
    const char *value = getenv(name);
    return value ? strtol(value, NULL, 10) : 0;
}

__attribute__((constructor)) static void read_settings(void)
{
    mischief = (struct mischief){.lost_at = setting("FAULT_LOST_AT"),
                                 .fails_at = setting("FAULT_FAILS_AT"),
                                 .hangs_at = setting("FAULT_HANGS_AT"),
                                 .stalls_at = setting("FAULT_STALLS_AT"),
                                 .spoiled_read_at = setting("FAULT_SPOILED_READ_AT"),
                                 .spoiled_word = setting("FAULT_SPOILED_WORD"),
                                 .has_no_doubles = setting("FAULT_HAS_NO_DOUBLES"),
                                 .refuses_binaries = setting("FAULT_REFUSES_BINARIES"),
                                 .is_nvidia = setting("FAULT_IS_NVIDIA"),
                                 .private_bytes = setting("FAULT_PRIVATE_BYTES"),
                                 .tells = setting("FAULT_TELLS"),
                                 .shows_source = setting("FAULT_SHOWS_SOURCE")};
}

void faulty_opencl_reset(void)
{
    mischief = (struct mischief){0};
    memset(&record, 0, sizeof record);
    failed_events = doomed_queues = unbacked_buffers = (struct marks){{0}};
    lost_context = NULL;
}

void faulty_opencl_give_notice(void)
{
    on_notice("a page fault", NULL, 0, notice_context);
}

static cl_context context_of(cl_command_queue queue)
{
    cl_context context = NULL;
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    return context;
}

/* What a call returns in place of being made, or CL_SUCCESS. */
static cl_int refusal(cl_context context, cl_mem buffer)
{
    if (context == lost_context)
        return CL_OUT_OF_RESOURCES;
    if (buffer && find(&unbacked_buffers, buffer))
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return ++record.calls == mischief.call_at ? CL_INVALID_OPERATION : CL_SUCCESS;
}

static void *refused(cl_int status, cl_int *out)
{
    *out = status;
    return NULL;
}

static void note(struct call call)
{
    if (record.count < (int)(sizeof record.each / sizeof *record.each))
        record.each[record.count++] = call;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices, const cl_device_id *devices,
                           void(CL_CALLBACK *pfn_notify)(const char *, const void *, size_t, void *), void *user_data,
                           cl_int *errcode_ret)
{
    on_notice = pfn_notify;
    notice_context = user_data;
    return NEXT(clCreateContext)(properties, num_devices, devices, pfn_notify, user_data, errcode_ret);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size, void *param_value,
                       size_t *param_value_size_ret)
{
    static const char extensions[] = "cl_nv_compiler_options";
    if (param_name == CL_DEVICE_EXTENSIONS && mischief.is_nvidia) {
        if (param_value)
            memcpy(param_value, extensions, sizeof extensions);
        if (param_value_size_ret)
            *param_value_size_ret = sizeof extensions;
        return CL_SUCCESS;
    }
    cl_int status = NEXT(clGetDeviceInfo)(device, param_name, param_value_size, param_value, param_value_size_ret);
    if (param_name == CL_DEVICE_DOUBLE_FP_CONFIG && mischief.has_no_doubles)
        *(cl_device_fp_config *)param_value = 0;
    return status;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                     cl_int *errcode_ret)
{
    const char *broken = "#error this model is not OpenCL C\n";
    if (mischief.tells)
        fprintf(stderr, "built the %s\n",
                strstr(*strings, "void reduce(")        ? "reducers"
                : strstr(*strings, "drove_persistent(") ? "kernels"
                                                        : "probe");
    if (mischief.shows_source && --mischief.shows_source == 0) {
        fputs(*strings, stdout);
        _Exit(fflush(stdout));
    }
    if (mischief.fails_builds_of_models && strstr(*strings, "#define DROVE_HAS_RULES 1"))
        strings = &broken;
    return NEXT(clCreateProgramWithSource)(context, count, strings, lengths, errcode_ret);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                                     const size_t *lengths, const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret)
{
    if (mischief.refuses_binaries)
        return NULL;
    return NEXT(clCreateProgramWithBinary)(context, num_devices, device_list, lengths, binaries, binary_status,
                                           errcode_ret);
}

/* NVIDIA's option comes last, and PoCL would refuse it. */
cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list, const char *options,
                      void(CL_CALLBACK *pfn_notify)(cl_program, void *), void *user_data)
{
    char kept[256];
    const char *nvidias = mischief.is_nvidia ? strstr(options, "-cl-nv-") : NULL;
    snprintf(kept, sizeof kept, "%.*s", (int)(nvidias ? (size_t)(nvidias - options) : strlen(options)), options);
    if (mischief.tells && mischief.is_nvidia)
        fprintf(stderr, "with options '%s'\n", nvidias ? nvidias : "");
    return NEXT(clBuildProgram)(program, num_devices, device_list, kept, pfn_notify, user_data);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info param_name,
                                size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    cl_int status =
        NEXT(clGetKernelWorkGroupInfo)(kernel, device, param_name, param_value_size, param_value, param_value_size_ret);
    if (param_name == CL_KERNEL_PRIVATE_MEM_SIZE)
        *(cl_ulong *)param_value = (cl_ulong)mischief.private_bytes;
    return status;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int *errcode_ret)
{
    bool is_too_many = mischief.most_queues && record.queues == mischief.most_queues;
    cl_int status = is_too_many ? CL_OUT_OF_HOST_MEMORY : refusal(context, NULL);
    record.queues += status == CL_SUCCESS;
    return status ? refused(status, errcode_ret) : NEXT(clCreateCommandQueue)(context, device, properties, errcode_ret);
}

cl_int clReleaseCommandQueue(cl_command_queue command_queue)
{
    unmark(&doomed_queues, command_queue);
    record.queues--;
    return NEXT(clReleaseCommandQueue)(command_queue);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr, cl_int *errcode_ret)
{
    size_t held = flags & CL_MEM_ALLOC_HOST_PTR ? 0 : size;
    bool fits = !mischief.memory || record.bytes + (long)held <= mischief.memory;
    cl_int status = fits || mischief.is_lazy ? refusal(context, NULL) : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (status)
        return refused(status, errcode_ret);
    cl_mem buffer = NEXT(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
    if (!fits)
        mark(&unbacked_buffers, buffer);
    record.bytes += fits ? (long)held : 0;
    record.most_bytes = record.bytes > record.most_bytes ? record.bytes : record.most_bytes;
    return buffer;
}

cl_int clReleaseMemObject(cl_mem memobj)
{
    size_t size = 0;
    clGetMemObjectInfo(memobj, CL_MEM_SIZE, sizeof size, &size, NULL);
    cl_mem_flags flags = 0;
    clGetMemObjectInfo(memobj, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    record.bytes -= unmark(&unbacked_buffers, memobj) || flags & CL_MEM_ALLOC_HOST_PTR ? 0 : (long)size;
    return NEXT(clReleaseMemObject)(memobj);
}

void *clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map, cl_map_flags map_flags,
                         size_t offset, size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                         cl_event *event, cl_int *errcode_ret)
{
    char *bytes = NEXT(clEnqueueMapBuffer)(command_queue, buffer, blocking_map, map_flags, offset, size,
                                           num_events_in_wait_list, event_wait_list, event, errcode_ret);
    pinned[pinned_count++ % (sizeof pinned / sizeof *pinned)] = (struct span){bytes, size};
    return bytes;
}

static bool is_pinned(const void *bytes, size_t size)
{
    for (size_t at = 0; at < sizeof pinned / sizeof *pinned; at++)
        if ((uintptr_t)bytes >= (uintptr_t)pinned[at].first &&
            (uintptr_t)bytes + size <= (uintptr_t)pinned[at].first + pinned[at].size)
            return true;
    return false;
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write, size_t offset,
                            size_t size, const void *ptr, cl_uint num_events_in_wait_list,
                            const cl_event *event_wait_list, cl_event *event)
{
    cl_int status = refusal(context_of(command_queue), buffer);
    record.writes++;
    record.pageable_writes += !is_pinned(ptr, size);
    bool is_poisoned = mischief.poison && memmem(ptr, size, &mischief.poison, sizeof mischief.poison);
    if (is_poisoned && mischief.poison_gives_notice)
        faulty_opencl_give_notice();
    else if (is_poisoned)
        mark(&doomed_queues, command_queue);
    return status ? status
                  : NEXT(clEnqueueWriteBuffer)(command_queue, buffer, blocking_write, offset, size, ptr,
                                               num_events_in_wait_list, event_wait_list, event);
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    cl_int status = refusal(context_of(command_queue), buffer);
    return status ? status
                  : NEXT(clEnqueueFillBuffer)(command_queue, buffer, pattern, pattern_size, offset, size,
                                              num_events_in_wait_list, event_wait_list, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read, size_t offset,
                           size_t size, void *ptr, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    cl_int status = refusal(context_of(command_queue), buffer);
    if (status)
        return status;
    bool spoils = ++record.reads == mischief.spoiled_read_at;
    note((struct call){.kind = CALL_READ, .queue = command_queue});
    status = NEXT(clEnqueueReadBuffer)(command_queue, buffer, blocking_read || spoils, offset, size, ptr,
                                       num_events_in_wait_list, event_wait_list, event);
    if (spoils)
        ((uint32_t *)ptr)[mischief.spoiled_word] ^= 1;
    if (record.reads == mischief.read_fails_at)
        mark(&failed_events, *event);
    return status;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
    record.arguments++;
    if (arg_index == 2)
        turns = ((const struct drove_pack_options *)arg_value)->turns;
    cl_int status = ++record.calls == mischief.call_at ? CL_INVALID_KERNEL : CL_SUCCESS;
    return status ? status : NEXT(clSetKernelArg)(kernel, arg_index, arg_size, arg_value);
}

static cl_int meddle_with_launch(struct call call)
{
    long number = ++record.launches;
    note(call);
    while (number == mischief.hangs_at)
        pause();
    if (number == mischief.lost_at)
        lost_context = context_of(call.queue);
    if (number == mischief.notice_at)
        faulty_opencl_give_notice();
    if (number == mischief.fails_at || mischief.fails_every_launch)
        mark(&doomed_queues, call.queue);
    return number == mischief.refused_at ? CL_INVALID_OPERATION : CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    struct call call = {CALL_LAUNCH, command_queue, "", turns, global_work_size[1]};
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof call.kernel, call.kernel, NULL);
    record.all_launches++;
    bool makes_turns =
        strstr(call.kernel, "_persistent") || strstr(call.kernel, "_step") || strstr(call.kernel, "_measure");
    cl_int status = makes_turns ? meddle_with_launch(call) : CL_SUCCESS;
    status = status ? status : refusal(context_of(command_queue), NULL);
    status = status
                 ? status
                 : NEXT(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset, global_work_size,
                                                local_work_size, num_events_in_wait_list, event_wait_list, event);
    if (status == CL_SUCCESS && event && find(&doomed_queues, command_queue))
        mark(&failed_events, *event);
    return status;
}

cl_int clFlush(cl_command_queue command_queue)
{
    cl_int status = refusal(context_of(command_queue), NULL);
    return status ? status : NEXT(clFlush)(command_queue);
}

/* Unless it is held, a command is waited for, so that a test's course does not depend on the device's speed. */
cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    if (mischief.cannot_be_asked)
        return CL_OUT_OF_RESOURCES;
    clWaitForEvents(1, &event);
    cl_int status = NEXT(clGetEventInfo)(event, param_name, param_value_size, param_value, param_value_size_ret);
    if (++record.questions <= mischief.held_for || (mischief.stalls_at && record.launches >= mischief.stalls_at))
        *(cl_int *)param_value = CL_RUNNING;
    else if (find(&failed_events, event))
        *(cl_int *)param_value = CL_INVALID_COMMAND_QUEUE;
    return status;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    if (!mischief.fake_ns)
        return NEXT(clGetEventProfilingInfo)(event, param_name, param_value_size, param_value, param_value_size_ret);
    *(cl_ulong *)param_value = param_name == CL_PROFILING_COMMAND_END ? (cl_ulong)mischief.fake_ns : 0;
    return CL_SUCCESS;
}

cl_int clReleaseEvent(cl_event event)
{
    unmark(&failed_events, event);
    return NEXT(clReleaseEvent)(event);
}
