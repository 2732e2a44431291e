/* What the files of this folder share about an open device. */
#ifndef GPU_OPENCL_H
#define GPU_OPENCL_H

#include "gpu/device.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

struct device {
    struct device_info info;
    cl_device_id id;
    cl_context context;
    cl_program program;
    cl_uint compute_units;
};

/* 0 for CL_SUCCESS; otherwise a failure of the machine. `doing` completes "failed while ...". */
int device_check(const struct device *device, cl_int status, const char *doing, struct error *err);

#endif
