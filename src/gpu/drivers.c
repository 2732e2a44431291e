/* Finding NVIDIA's driver where it is not registered, and saying what is missing where no driver lists a GPU. */
#include "gpu/drivers.h"

#include "base/alloc.h"
#include "gpu/hardware.h"

#include <dlfcn.h>
#include <stdlib.h>

#define NVIDIA_LIBRARY "libnvidia-opencl.so.1"

/* What came of looking for it, once that has been tried. */
static const char *nvidia_advice;

static bool lists_gpu_of(enum vendor vendor, const struct device_info *found, int count)
{
    for (const struct device_info *info = found; info < found + count; info++) {
        cl_uint id = 0;
        if (info->is_gpu && ASK(info->handle, CL_DEVICE_VENDOR_ID, id) && id == vendor)
            return true;
    }
    return false;
}

/* The variable by which the user has chosen the drivers, or NULL. */
static const char *users_choice(void)
{
    static const char *const variables[] = {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"};
    for (int at = 0; at < COUNT_OF(variables); at++) {
        const char *value = getenv(variables[at]);
        if (value && *value)
            return variables[at];
    }
    return NULL;
}

/* This asks the library as a loader would. Under cl_khr_icd every OpenCL object carries its driver's table of
 * functions, so any loader passes calls on to a platform that it did not find itself. Telling the loader instead would
 * take a folder of .icd files, in place of a registered one whose path depends on how the loader was built. */
static cl_platform_id load_nvidia(void)
{
    void *library = dlopen(NVIDIA_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    union {
        void *address;
        void *(*call)(const char *name);
    } look_up = {library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL};
    if (!look_up.address) {
        nvidia_advice = "install NVIDIA's OpenCL driver, " NVIDIA_LIBRARY " (nvidia-opencl-icd on Debian), or start "
                        "the container with NVIDIA_DRIVER_CAPABILITIES=compute,utility";
        return NULL;
    }
    /* From version 2 of cl_khr_icd, the loader may keep the table, and has none for a driver that it did not load. */
    if (look_up.call("clIcdSetPlatformDispatchDataKHR")) {
        nvidia_advice = "check it with nvidia-smi, and register the driver: write " NVIDIA_LIBRARY
                        " in /etc/OpenCL/vendors/nvidia.icd, or in an .icd file of a folder that OCL_ICD_VENDORS names";
        return NULL;
    }
    nvidia_advice = NVIDIA_LIBRARY " is installed but offers no device, so check the GPU with nvidia-smi, and that the "
                                   "library has the kernel driver's version";
    union {
        void *address;
        cl_int (*call)(cl_uint most, cl_platform_id *platforms, cl_uint *count);
    } list = {look_up.call("clIcdGetPlatformIDsKHR")};
    cl_platform_id platform = NULL;
    cl_uint count = 0;
    return list.address && list.call(1, &platform, &count) == CL_SUCCESS && count ? platform : NULL;
}

cl_platform_id drivers_find_nvidia(const struct device_info *found, int count)
{
    if (users_choice() || lists_gpu_of(VENDOR_NVIDIA, found, count) || !hardware_has_gpu(VENDOR_NVIDIA))
        return NULL;
    return load_nvidia();
}

static void advise_on(enum vendor vendor, struct text *advice)
{
    bool is_nvidia = vendor == VENDOR_NVIDIA, has_gpu = hardware_has_gpu(vendor);
    if (!has_gpu && !hardware_lacks_kernel_driver(vendor))
        return;
    text_printf(advice, "%sa node has an %s GPU that OpenCL does not list; ", advice->length ? "; and " : "",
                is_nvidia ? "NVIDIA" : "AMD");
    if (!has_gpu)
        text_puts(advice, is_nvidia ? "install NVIDIA's kernel driver, with its OpenCL library"
                                    : "install the amdgpu kernel driver, and ROCm's OpenCL runtime");
    else if (users_choice())
        text_printf(advice, "unset %s, or add the GPU's driver to those that it names", users_choice());
    else if (is_nvidia)
        text_puts(advice, nvidia_advice ? nvidia_advice : "check it with nvidia-smi");
    else
        text_puts(advice, "install ROCm's OpenCL runtime (rocm-opencl-runtime), and check that the job may open "
                          "/dev/kfd");
}

struct error device_advice(const struct device_info *found, int count)
{
    struct text advice = {0};
    struct error line;
    if (!lists_gpu_of(VENDOR_NVIDIA, found, count))
        advise_on(VENDOR_NVIDIA, &advice);
    if (!lists_gpu_of(VENDOR_AMD, found, count))
        advise_on(VENDOR_AMD, &advice);
    text_fit(line.text, sizeof line.text, text_string(&advice));
    text_free(&advice);
    return line;
}

struct error device_none_found(void)
{
    struct error advice = device_advice(NULL, 0), line;
    error_describe(&line, NOWHERE, "no OpenCL device was found; %s",
                   *advice.text ? advice.text : "install a driver or PoCL");
    return line;
}
