/* Building a program once for each kind of device. */
#include "base/alloc.h"
#include "base/cache.h"
#include "gpu/opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A device that cannot round floats correctly refuses to be asked. */
static void write_options(const struct device *device, const char *more, char *options, size_t size)
{
    cl_device_fp_config floats = 0;
    (void)ASK(device->id, CL_DEVICE_SINGLE_FP_CONFIG, floats);
    snprintf(options, size, "-cl-std=CL1.2 -w %s %s",
             floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ? "-cl-fp32-correctly-rounded-divide-sqrt" : "", more);
}

static void add_identity(struct text *identity, const struct device *device, const struct text *source,
                         const char *options)
{
    char version[512] = "";
    (void)ASK(device->id, CL_DEVICE_VERSION, version);
    text_printf(identity, "%s\n%s\n%s\n%s\n%s", device->info.name, device->info.driver, version, options,
                source->chars);
}

static cl_program load(const struct device *device, const char *options, struct cache_entry *entry)
{
    struct text binary = {0};
    cl_program program = NULL;
    if (cache_fetch(entry, &binary)) {
        const unsigned char *bytes = (const unsigned char *)binary.chars;
        program = clCreateProgramWithBinary(device->context, 1, &device->id, &binary.length, &bytes, NULL, NULL);
    }
    text_free(&binary);
    if (!program || clBuildProgram(program, 1, &device->id, options, NULL, NULL) == CL_SUCCESS)
        return program;
    clReleaseProgram(program);
    return NULL;
}

static void store(cl_program program, const struct cache_entry *entry)
{
    struct text binary = {0};
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary.length, &binary.length, NULL) ||
        binary.length == 0)
        return;
    binary.chars = alloc_zeroed(binary.length, 1);
    if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary.chars, &binary.chars, NULL) == CL_SUCCESS)
        cache_store(entry, &binary);
    text_free(&binary);
}

static int build_failure(const struct device *device, cl_program program, struct error *err)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = alloc_zeroed(size + 1, 1);
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    for (char *at = log; (at = strchr(at, '\n'));)
        *at = ' ';
    error_describe(err, NOWHERE, "the device %s cannot build the kernels: %.700s", device->info.name, text_trim(log));
    free(log);
    return EXIT_MACHINE;
}

static int compile(const struct device *device, const char *source, const char *options, cl_program *program,
                   struct error *err)
{
    cl_int status;
    *program = clCreateProgramWithSource(device->context, 1, &source, NULL, &status);
    status = status ? status : clBuildProgram(*program, 1, &device->id, options, NULL, NULL);
    if (status == CL_BUILD_PROGRAM_FAILURE)
        return build_failure(device, *program, err);
    return device_check(device, status, "building the kernels", err);
}

int program_build(const struct device *device, const struct text *source, const char *more_options,
                  const char *const *names, int count, cl_kernel *kernels, struct error *err)
{
    struct text identity = {0};
    struct cache_entry entry;
    int rc = 0;
    char options[256];
    write_options(device, more_options, options, sizeof options);
    add_identity(&identity, device, source, options);
    cache_open(&entry, &identity);
    cl_program program = load(device, options, &entry);
    if (!program && (rc = compile(device, source->chars, options, &program, err)) == 0)
        store(program, &entry);
    cache_close(&entry);
    text_free(&identity);
    for (int at = 0; at < count && rc == 0; at++) {
        cl_int status = CL_SUCCESS;
        kernels[at] = names[at] ? clCreateKernel(program, names[at], &status) : NULL;
        rc = device_check(device, status, "loading the kernels", err);
    }
    if (program)
        clReleaseProgram(program);
    return rc;
}
