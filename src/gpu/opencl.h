/* What the files of this folder share about an open device. */
#ifndef GPU_OPENCL_H
#define GPU_OPENCL_H

#include "base/text.h"
#include "gpu/device.h"

#include <stdatomic.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

enum notice { NOTICE_NONE, NOTICE_BEING_WRITTEN, NOTICE_STANDS };

struct device {
    struct device_info info;
    cl_device_id id;
    cl_context context;
    cl_kernel probe;
    const char *float_flaw; /* which keeps all but automata off it, or NULL */
    /* Kept, so that a device with nothing to spare can still show that it is well. */
    cl_command_queue probe_queue;
    cl_mem probe_sheet;
    _Atomic enum notice notice;
    struct error notice_text;
    uint64_t launches;
};

/* 0 for CL_SUCCESS; otherwise a failure of the machine. `doing` completes "failed while ...". */
int device_check(const struct device *device, cl_int status, const char *doing, struct error *err);

/* Build a program, or load it from the cache, and make its kernels. The caller releases any that are not NULL. */
int program_build(const struct device *device, const struct text *source, const char *const *names, int count,
                  cl_kernel *kernels, struct error *err);

/* The first builds the probe, and the second runs it and compares. */
int probe_prepare(struct device *device, struct error *err);
int probe_run(struct device *device, struct error *err);

#endif
