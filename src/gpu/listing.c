/* Finding the devices. */
#include "base/number.h"
#include "gpu/drivers.h"
#include "gpu/watchdog.h"

#include <stdio.h>
#include <string.h>

enum { MAX_PLATFORMS = 16 };

static struct device_info describe(cl_platform_id platform, cl_device_id id, bool is_gpu, cl_uint index)
{
    char name[1024] = "unnamed device", platform_name[256] = "", version[256] = "";
    cl_device_fp_config doubles = 0;
    cl_uint units = 1;
    size_t group = 1;
    struct device_info info = {.handle = id, .is_gpu = is_gpu, .pci = identity_address(id)};
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL);
    (void)ASK(id, CL_DEVICE_NAME, name);
    (void)ASK(id, CL_DRIVER_VERSION, version);
    (void)ASK(id, CL_DEVICE_GLOBAL_MEM_SIZE, info.memory);
    (void)ASK(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, info.largest_buffer);
    (void)ASK(id, CL_DEVICE_LOCAL_MEM_SIZE, info.local_memory);
    info.compute_units = ASK(id, CL_DEVICE_MAX_COMPUTE_UNITS, units) ? units : 1;
    info.largest_group = ASK(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, group) ? group : 1;
    info.has_doubles = ASK(id, CL_DEVICE_DOUBLE_FP_CONFIG, doubles) && doubles;
    snprintf(info.name, sizeof info.name, "%.120s%s", name, is_gpu ? "" : " (not a GPU)");
    snprintf(info.driver, sizeof info.driver, "%.70s %.80s", platform_name, version);
    info.identity = identity_of(&info, index);
    return info;
}

/* Two drivers may offer one GPU. The first `others` that were found came from other platforms. */
static bool is_listed(const struct device_info *info, const struct device_info *found, int others)
{
    for (const struct device_info *other = found; other < found + others; other++)
        if (other->handle == info->handle ||
            (other->pci.is_known && info->pci.is_known && pci_number(other->pci) == pci_number(info->pci)))
            return true;
    return false;
}

static int add_devices(cl_platform_id platform, bool gpus, struct device_info *found, int others)
{
    cl_device_id ids[MAX_DEVICES];
    cl_uint listed = 0;
    int count = others;
    if (clGetDeviceIDs(platform, gpus ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &listed))
        return count;
    for (cl_uint at = 0; at < listed && at < MAX_DEVICES && count < MAX_DEVICES; at++) {
        found[count] = describe(platform, ids[at], gpus, at);
        for (int earlier = 0; earlier < count; earlier++)
            found[count].identity += found[earlier].identity == found[count].identity;
        count += !is_listed(&found[count], found, others);
    }
    return count;
}

int device_list(struct device_info found[MAX_DEVICES], bool gpus_only)
{
    cl_platform_id platforms[MAX_PLATFORMS + 1];
    cl_uint platform_count = 0;
    int count = 0;
    watchdog_begin("an OpenCL driver");
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    platform_count = (cl_uint)smaller(platform_count, MAX_PLATFORMS);
    for (cl_uint at = 0; at < platform_count; at++)
        count = add_devices(platforms[at], true, found, count);
    cl_platform_id unregistered = drivers_find_nvidia(found, count);
    if (unregistered) {
        platforms[platform_count++] = unregistered;
        count = add_devices(unregistered, true, found, count);
    }
    for (cl_uint at = 0; at < platform_count && !gpus_only; at++)
        count = add_devices(platforms[at], false, found, count);
    watchdog_end();
    return count;
}

int device_find(const struct device_info *found, int count, const char *wanted, int *index, struct error *err)
{
    uint64_t number;
    bool is_number = number_parse_count(wanted, &number);
    for (*index = 0; *index < count; ++*index)
        if (is_number ? number == (uint64_t)*index : strcasestr(found[*index].name, wanted) != NULL)
            return 0;
    struct text all = {0};
    for (int at = 0; at < count; at++)
        text_printf(&all, "%s%d is %s", at ? ", " : "", at, found[at].name);
    struct error advice = device_advice(found, count);
    if (*advice.text)
        text_printf(&all, "; %s", advice.text);
    error_describe(err, NOWHERE, "--device %.80s: no such OpenCL device; %s", wanted, text_string(&all));
    text_free(&all);
    return EXIT_INPUT;
}
