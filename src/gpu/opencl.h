/* What the files of this folder share about an open device. */
#ifndef GPU_OPENCL_H
#define GPU_OPENCL_H

#include "base/text.h"
#include "gpu/device.h"

#include <stdatomic.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

enum notice { NOTICE_NONE, NOTICE_BEING_WRITTEN, NOTICE_STANDS };

/* Since it was opened. */
struct device_usage {
    uint64_t launches, bytes_sent, bytes_read;
    double busy_s; /* of the CPU, in the polls of its thread that moved something */
    double pool_s; /* and of its pools, once they have ended */
};

struct device {
    struct device_info info;
    cl_device_id id;
    cl_context context;
    cl_kernel probe;
    const char *float_flaw; /* or NULL */
    /* Kept, so that a device with nothing to spare can still show that it is well. */
    cl_command_queue probe_queue;
    cl_mem probe_buffer;
    _Atomic enum notice notice;
    struct error notice_text;
    struct device_usage usage;
    double timer_tick_s; /* a nanosecond, unless a benchmark is simulating another device */
};

/* Why a model's rules would not give the host's results there, or NULL. */
static inline const char *device_flaw(const struct device *device)
{
    return device->info.has_doubles ? device->float_flaw : "it has no double precision";
}

#define ASK(id, query, answer) (clGetDeviceInfo(id, query, sizeof(answer), &(answer), NULL) == CL_SUCCESS)

static inline uint64_t pci_number(struct pci_address pci)
{
    return (uint64_t)pci.domain << 16 | pci.bus << 8 | pci.device << 3 | pci.function;
}

bool device_offers(cl_device_id id, const char *extension);

/* The second needs the rest of `info`, and the device's index on its platform. */
struct pci_address identity_address(cl_device_id id);
uint64_t identity_of(const struct device_info *info, cl_uint index);

/* 0 for CL_SUCCESS; otherwise a failure of the machine. `doing` completes "failed while ...". */
int device_check(const struct device *device, cl_int status, const char *doing, struct error *err);

/* Build a program, or load it from the cache, and make a kernel for each name that is not NULL. The caller
 * releases them. */
int program_build(const struct device *device, const struct text *source, const char *more_options,
                  const char *const *names, int count, cl_kernel *kernels, struct error *err);

/* The first builds the probe, and the second runs it and compares. */
int probe_prepare(struct device *device, struct error *err);
int probe_run(struct device *device, struct error *err);

#endif
