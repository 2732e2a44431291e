/* OpenCL drivers that the loader does not know. */
#ifndef GPU_DRIVERS_H
#define GPU_DRIVERS_H

#include "gpu/opencl.h"

/* The platform of NVIDIA's driver, if the job has an NVIDIA GPU, none of `found` is one, and the user has not chosen
 * the drivers. Otherwise NULL. The library stays loaded. */
cl_platform_id drivers_find_nvidia(const struct device_info *found, int count);

#endif
