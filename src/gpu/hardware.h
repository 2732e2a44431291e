/* The GPUs that Linux shows this job, whether or not OpenCL lists them. No driver is started. A GPU does not count if
 * it is hidden from the job by a variable such as CUDA_VISIBLE_DEVICES, a cgroup, a container or a file's mode. */
#ifndef GPU_HARDWARE_H
#define GPU_HARDWARE_H

#include <stdbool.h>
#include <stdint.h>

/* As both PCI and OpenCL number them. */
enum vendor { VENDOR_NVIDIA = 0x10DE, VENDOR_AMD = 0x1002 };

/* Whether there is one that the vendor's kernel driver has, and that this process may open. */
bool hardware_has_gpu(enum vendor vendor);

/* Those that this process may open, whatever the variables say. Gives a hash of each one's device file, and their
 * count. */
int hardware_list_gpus(enum vendor vendor, uint64_t *identities, int most);

/* Whether there is one that no kernel driver has, or only nouveau. This reads a file for each PCI device. */
bool hardware_lacks_kernel_driver(enum vendor vendor);

#endif
