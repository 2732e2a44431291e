/* OpenCL devices, as the rest of the program sees them. */
#ifndef GPU_DEVICE_H
#define GPU_DEVICE_H

#include "base/error.h"
#include "drove/model.h"

enum { MAX_DEVICES = 64 };

struct device;

struct device_info {
    void *handle;
    char name[160];
    bool is_gpu; /* false for a CPU that offers OpenCL, such as PoCL */
    uint64_t memory;
};

/* List the devices that can be seen: GPUs first, then the rest unless `gpus_only`. No OpenCL at all gives 0. */
int device_list(struct device_info found[MAX_DEVICES], bool gpus_only);

/* Open a device and build the model's kernels for it.
 * Destroy `*out` whether or not this fails. */
int device_open(const struct device_info *info, const struct model *model, struct device **out, struct error *err);
void device_destroy(struct device *device);

#endif
