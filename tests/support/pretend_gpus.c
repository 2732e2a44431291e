/* Preloaded into the program, to show it the first real device as several GPUs. PRETEND_GPUS has a digit for each, and
 * GPU n sits on PCI bus n + 1. With PRETEND_KIND=amd it gives bus 1 by AMD's query, and with mig it is a slice of the
 * GPU there. With nvidia, platforms other than PoCL's list their own devices. /sys and /dev are listed from
 * the working folder, and a cgroup forbids the files of GPUs that are not shown. The cgroups' own files are read from
 * the working folder too, with the file that PRETEND_CGROUPS names for /proc/self/cgroup. */
#define CL_TARGET_OPENCL_VERSION 120
#include "tests/support/next_opencl.h"

#include <CL/cl.h>
#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PCI_BUS_INFO = 0x410F, TOPOLOGY_AMD = 0x4037 };

static char handles[10];
static cl_device_id real;

static bool is_kind(const char *kind)
{
    const char *given = getenv("PRETEND_KIND");
    return given && strcmp(given, kind) == 0;
}

static bool is_pocl(cl_platform_id platform)
{
    char name[256] = "";
    NEXT(clGetPlatformInfo)(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    return strcmp(name, "Portable Computing Language") == 0;
}

static bool is_pretended(cl_device_id device)
{
    return (uintptr_t)device - (uintptr_t)handles < sizeof handles;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries, cl_device_id *devices,
                      cl_uint *num_devices)
{
    const char *visible = getenv("PRETEND_GPUS");
    if (is_kind("nvidia") && !is_pocl(platform))
        return NEXT(clGetDeviceIDs)(platform, device_type, num_entries, devices, num_devices);
    for (*num_devices = 0; visible && visible[*num_devices] && *num_devices < num_entries; ++*num_devices)
        devices[*num_devices] = (cl_device_id)&handles[visible[*num_devices] - '0'];
    return NEXT(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &real, NULL);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved */
int glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found)
{
    bool is_local = strncmp(pattern, "/sys/", 5) == 0 || strncmp(pattern, "/dev/", 5) == 0;
    return NEXT(glob)(pattern + is_local, flags, on_error, found);
}

FILE *fopen(const char *path, const char *mode)
{
    const char *groups = getenv("PRETEND_CGROUPS");
    if (groups && strcmp(path, "/proc/self/cgroup") == 0)
        return NEXT(fopen)(groups, mode);
    return NEXT(fopen)(path + (strncmp(path, "/sys/fs/cgroup/", 15) == 0), mode);
}

int access(const char *path, int mode)
{
    const char *visible = getenv("PRETEND_GPUS");
    if (visible && strncmp(path, "dev/", 4) == 0 && !strchr(visible, path[strlen(path) - 1]))
        return -1;
    return NEXT(access)(path, mode);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static cl_int answer(const void *bytes, size_t size, void *value, size_t *size_out)
{
    if (value)
        memcpy(value, bytes, size);
    if (size_out)
        *size_out = size;
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size, void *param_value,
                       size_t *param_value_size_ret)
{
    const char *name = is_kind("mig") ? "Pretend GPU MIG 1g.5gb" : "Pretend GPU";
    const char *extensions = is_kind("amd") ? "cl_amd_device_attribute_query" : "cl_khr_pci_bus_info";
    const cl_uint address[4] = {0, is_kind("mig") ? 1 : (cl_uint)((char *)device - handles) + 1, 0, 0};
    const struct {
        cl_uint type;
        cl_uchar unused[17], bus, device, function;
    } topology = {.type = 1, .bus = 1};
    const cl_uint vendor = is_kind("amd") ? 0x1002 : 0x10DE;
    if (!is_pretended(device))
        return NEXT(clGetDeviceInfo)(device, param_name, param_value_size, param_value, param_value_size_ret);
    if (param_name == CL_DEVICE_VENDOR_ID)
        return answer(&vendor, sizeof vendor, param_value, param_value_size_ret);
    if (param_name == CL_DEVICE_NAME)
        return answer(name, strlen(name) + 1, param_value, param_value_size_ret);
    if (param_name == CL_DEVICE_EXTENSIONS)
        return answer(extensions, strlen(extensions) + 1, param_value, param_value_size_ret);
    if (param_name == TOPOLOGY_AMD)
        return answer(&topology, sizeof topology, param_value, param_value_size_ret);
    if (param_name == PCI_BUS_INFO)
        return answer(address, sizeof address, param_value, param_value_size_ret);
    return NEXT(clGetDeviceInfo)(real, param_name, param_value_size, param_value, param_value_size_ret);
}

/* The rest only put the real device in the pretended one's place. */

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices, const cl_device_id *devices,
                           void(CL_CALLBACK *pfn_notify)(const char *, const void *, size_t, void *), void *user_data,
                           cl_int *errcode_ret)
{
    (void)devices;
    return NEXT(clCreateContext)(properties, num_devices, &real, pfn_notify, user_data, errcode_ret);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int *errcode_ret)
{
    (void)device;
    return NEXT(clCreateCommandQueue)(context, real, properties, errcode_ret);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                                     const size_t *lengths, const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret)
{
    (void)device_list;
    return NEXT(clCreateProgramWithBinary)(context, num_devices, &real, lengths, binaries, binary_status, errcode_ret);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list, const char *options,
                      void(CL_CALLBACK *pfn_notify)(cl_program, void *), void *user_data)
{
    (void)device_list;
    return NEXT(clBuildProgram)(program, num_devices, &real, options, pfn_notify, user_data);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info param_name,
                                size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    (void)device;
    return NEXT(clGetKernelWorkGroupInfo)(kernel, real, param_name, param_value_size, param_value,
                                          param_value_size_ret);
}
