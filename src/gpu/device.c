#include "gpu/opencl.h"

#include "automaton/driver.h"
#include "base/alloc.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_PLATFORMS = 16 };

/* The device's half of kernels/, embedded by the build. */
extern const char automaton_device_source[];

static void describe(cl_device_id id, bool is_gpu, struct device_info *info)
{
    char name[1024] = "unnamed device";
    cl_ulong memory = 0;
    clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof name, name, NULL);
    clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
    *info = (struct device_info){.handle = id, .is_gpu = is_gpu, .memory = memory};
    snprintf(info->name, sizeof info->name, "%.120s%s", name, is_gpu ? "" : " (not a GPU)");
}

static int add_devices(cl_platform_id platform, bool gpus, struct device_info *found, int count)
{
    cl_device_id ids[MAX_DEVICES];
    cl_uint listed = 0;
    cl_device_type type = gpus ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ALL;
    if (clGetDeviceIDs(platform, type, MAX_DEVICES, ids, &listed) != CL_SUCCESS)
        return count;
    for (cl_uint at = 0; at < listed && at < MAX_DEVICES && count < MAX_DEVICES; at++) {
        bool seen = false;
        for (int earlier = 0; earlier < count; earlier++)
            seen |= found[earlier].handle == ids[at];
        if (!seen)
            describe(ids[at], gpus, &found[count++]);
    }
    return count;
}

int device_list(struct device_info found[MAX_DEVICES], bool gpus_only)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    int count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return 0;
    for (int pass = 0; pass < (gpus_only ? 1 : 2); pass++)
        for (cl_uint at = 0; at < platform_count && at < MAX_PLATFORMS; at++)
            count = add_devices(platforms[at], pass == 0, found, count);
    return count;
}

int device_check(const struct device *device, cl_int status, const char *doing, struct error *err)
{
    if (status == CL_SUCCESS)
        return 0;
    bool is_memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
                     status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE;
    return error_of_machine(err, "the device %s failed while %s (OpenCL error %d); %s", device->info.name, doing,
                            status,
                            is_memory ? "it may be out of memory: lower --concurrent or --gpu-memory"
                                      : "--backend cpu gives the same results");
}

static int build_failure(const struct device *device, struct error *err)
{
    size_t size = 0;
    clGetProgramBuildInfo(device->program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = alloc_zeroed(size + 1, 1);
    clGetProgramBuildInfo(device->program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    error_describe(err, NOWHERE, "the device %s cannot build the kernels: %.700s", device->info.name, log);
    free(log);
    return EXIT_MACHINE;
}

int device_open(const struct device_info *info, const struct model *model, struct device **out, struct error *err)
{
    const struct automaton_driver *driver = model->driver;
    const char *source = automaton_device_source;
    struct device *device = *out = alloc_zeroed(1, sizeof *device);
    device->info = *info;
    device->id = info->handle;
    cl_int status = clGetDeviceInfo(device->id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof device->compute_units,
                                    &device->compute_units, NULL);
    if (status == CL_SUCCESS)
        device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &status);
    if (status == CL_SUCCESS)
        device->program = clCreateProgramWithSource(device->context, 1, &source, NULL, &status);
    if (status == CL_SUCCESS) {
        char options[256];
        snprintf(options, sizeof options,
                 "-cl-std=CL1.2 -w -DSTATES=%u -DCOUNTED=%u -DNEIGHBOURS=%u -DBOUNDARY=%u -DUPDATE=%u -DCENSUS=%u",
                 driver->states, driver->counted, driver->neighbours, driver->boundary, driver->update, driver->census);
        status = clBuildProgram(device->program, 1, &device->id, options, NULL, NULL);
    }
    if (status == CL_BUILD_PROGRAM_FAILURE)
        return build_failure(device, err);
    return device_check(device, status, "starting", err);
}

void device_destroy(struct device *device)
{
    if (!device)
        return;
    if (device->program)
        clReleaseProgram(device->program);
    if (device->context)
        clReleaseContext(device->context);
    free(device);
}
