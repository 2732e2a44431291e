/* OpenCL devices, as the rest of the program sees them. */
#ifndef GPU_DEVICE_H
#define GPU_DEVICE_H

#include "base/error.h"
#include "base/pci.h"

#include <stdbool.h>
#include <stdint.h>

enum { MAX_DEVICES = 64 };

struct device;

struct device_info {
    void *handle;
    char name[160], driver[160];
    bool is_gpu; /* false for a CPU that offers OpenCL, such as PoCL */
    bool has_doubles;
    uint64_t identity; /* equal wherever a node's ranks see one and the same device, under whatever index */
    struct pci_address pci;
    uint64_t memory, largest_buffer, local_memory, compute_units, largest_group;
};

/* List the devices that can be seen: GPUs first, then the rest unless `gpus_only`. No OpenCL at all gives 0.
 * NVIDIA's driver is found even if it is not registered with the loader. Such a device's context must be made without
 * CL_CONTEXT_PLATFORM, which ocl-icd checks against its own list. */
int device_list(struct device_info found[MAX_DEVICES], bool gpus_only);

/* One line on what to install, if the job has an NVIDIA or AMD GPU and such a list has none of that vendor's.
 * Otherwise it is empty. */
struct error device_advice(const struct device_info *found, int count);

/* The error for an empty list, with that advice. */
struct error device_none_found(void);

/* Find one in such a list, by its index or part of its name. */
int device_find(const struct device_info *found, int count, const char *wanted, int *index, struct error *err);

/* Open a device, and refuse it if its arithmetic differs from the host's. Destroy `*out` whether or not this fails. */
int device_open(const struct device_info *info, struct device **out, struct error *err);
void device_destroy(struct device *device);

/* Whether it can still run a kernel and give the right answer. */
bool device_is_well(struct device *device);

/* A driver may report an error without saying which command had it. The first such notice stands until it is taken. */
bool device_has_notice(struct device *device);
struct error device_take_notice(struct device *device);

#endif
