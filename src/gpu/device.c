#include "base/alloc.h"
#include "gpu/opencl.h"
#include "gpu/watchdog.h"

#include <stdlib.h>

int device_check(const struct device *device, cl_int status, const char *doing, struct error *err)
{
    if (status == CL_SUCCESS)
        return 0;
    return error_of_machine(err, "the device %s failed while %s (OpenCL error %d)", device->info.name, doing, status);
}

/* The driver calls this, on any thread. Oclgrind sometimes leaves the context out. */
static void CL_CALLBACK on_notice(const char *text, const void *binary, size_t size, void *context)
{
    struct device *device = context;
    enum notice none = NOTICE_NONE;
    (void)binary, (void)size;
    if (device && atomic_compare_exchange_strong(&device->notice, &none, NOTICE_BEING_WRITTEN)) {
        error_describe(&device->notice_text, NOWHERE, "%.150s", text ? text : "");
        atomic_store(&device->notice, NOTICE_STANDS);
    }
}

bool device_has_notice(struct device *device)
{
    return atomic_load(&device->notice) == NOTICE_STANDS;
}

struct error device_take_notice(struct device *device)
{
    struct error notice = {{0}};
    if (device_has_notice(device)) {
        notice = device->notice_text;
        atomic_store(&device->notice, NOTICE_NONE);
    }
    return notice;
}

int device_open(const struct device_info *info, struct device **out, struct error *err)
{
    struct device *device = *out = alloc_zeroed(1, sizeof *device);
    cl_int status;
    device->info = *info;
    device->id = info->handle;
    device->timer_tick_s = 1e-9;
    watchdog_begin(info->name);
    device->context = clCreateContext(NULL, 1, &device->id, on_notice, device, &status);
    int rc = device_check(device, status, "starting", err);
    if (rc == 0)
        rc = probe_prepare(device, err);
    if (rc == 0)
        rc = probe_run(device, err);
    watchdog_end();
    return rc;
}

bool device_is_well(struct device *device)
{
    struct error unused;
    return probe_run(device, &unused) == 0;
}

void device_destroy(struct device *device)
{
    if (!device)
        return;
    watchdog_begin(device->info.name);
    if (device->probe_buffer)
        clReleaseMemObject(device->probe_buffer);
    if (device->probe_queue)
        clReleaseCommandQueue(device->probe_queue);
    if (device->probe)
        clReleaseKernel(device->probe);
    if (device->context)
        clReleaseContext(device->context);
    watchdog_end();
    free(device);
}
