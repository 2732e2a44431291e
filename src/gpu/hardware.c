#include "gpu/hardware.h"

#include "base/files.h"
#include "base/hash.h"

#include <ctype.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CLASS_VGA = 0x0300, CLASS_3D = 0x0302, CLASS_OTHER_DISPLAY = 0x0380, CLASS_ACCELERATOR = 0x1200 };

struct found_gpus {
    uint64_t *identities;
    int count, most;
};

static int by_version(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* Linux asks the cgroup for access() as for open(), which would start the GPU. */
static void add_allowed(const char *pattern, struct found_gpus *found)
{
    glob_t files = {0};
    if (glob(pattern, 0, NULL, &files) == 0)
        qsort(files.gl_pathv, files.gl_pathc, sizeof *files.gl_pathv, by_version);
    for (size_t at = 0; at < files.gl_pathc && found->count < found->most; at++)
        if (access(files.gl_pathv[at], R_OK | W_OK) == 0)
            found->identities[found->count++] = hash_bytes(0, files.gl_pathv[at], strlen(files.gl_pathv[at]));
    globfree(&files);
}

/* Every vendor's GPUs have render nodes, so only /sys can say which are AMD's. */
static void add_allowed_amd(struct found_gpus *found)
{
    glob_t nodes = {0};
    glob("/sys/bus/pci/drivers/amdgpu/*:*/drm/renderD*", 0, NULL, &nodes);
    for (size_t at = 0; at < nodes.gl_pathc; at++) {
        char path[64];
        snprintf(path, sizeof path, "/dev/dri%s", strrchr(nodes.gl_pathv[at], '/'));
        add_allowed(path, found);
    }
    globfree(&nodes);
}

int hardware_list_gpus(enum vendor vendor, uint64_t *identities, int most)
{
    struct found_gpus found = {.most = most};
    found.identities = identities;
    if (vendor == VENDOR_NVIDIA)
        add_allowed("/dev/nvidia[0-9]*", &found);
    else
        add_allowed_amd(&found);
    return found.count;
}

/* A driver reads the list only up to an entry that names no GPU, such as -1 or Slurm's NoDevFiles. */
static bool hides_all(const char *variable, size_t gpus)
{
    const char *list = getenv(variable);
    if (!list || strncmp(list, "GPU-", 4) == 0 || strncmp(list, "MIG-", 4) == 0)
        return false;
    return !isdigit((unsigned char)*list) || strtoul(list, NULL, 10) >= gpus;
}

static bool are_all_hidden(enum vendor vendor, size_t gpus)
{
    if (vendor == VENDOR_NVIDIA)
        return hides_all("CUDA_VISIBLE_DEVICES", gpus);
    return hides_all("ROCR_VISIBLE_DEVICES", gpus) || hides_all("GPU_DEVICE_ORDINAL", gpus);
}

static unsigned long hex_after(const char *facts, const char *key)
{
    const char *line = strstr(facts, key);
    return line ? strtoul(line + strlen(key), NULL, 16) : 0;
}

/* AMD's VGA class is left out, since it holds the console chips of servers. */
static bool lacks_kernel_driver(const char *facts, enum vendor vendor)
{
    unsigned long class = hex_after(facts, "PCI_CLASS=") >> 8;
    if (hex_after(facts, "PCI_ID=") != vendor || (strstr(facts, "DRIVER=") && !strstr(facts, "DRIVER=nouveau\n")))
        return false;
    if (vendor == VENDOR_NVIDIA)
        return class == CLASS_VGA || class == CLASS_3D;
    return class == CLASS_OTHER_DISPLAY || class == CLASS_ACCELERATOR;
}

static size_t count_without_kernel_driver(enum vendor vendor)
{
    glob_t devices = {0};
    struct text facts = {0};
    size_t count = 0;
    glob("/sys/bus/pci/devices/*/uevent", GLOB_NOSORT, NULL, &devices);
    for (size_t at = 0; at < devices.gl_pathc; at++) {
        text_clear(&facts);
        count += file_load(devices.gl_pathv[at], &facts) && lacks_kernel_driver(text_string(&facts), vendor);
    }
    text_free(&facts);
    globfree(&devices);
    return count;
}

bool hardware_has_gpu(enum vendor vendor)
{
    enum { MOST_GPUS = 256 };
    uint64_t identities[MOST_GPUS];
    size_t gpus = (size_t)hardware_list_gpus(vendor, identities, MOST_GPUS);
    return gpus > 0 && !are_all_hidden(vendor, gpus);
}

bool hardware_lacks_kernel_driver(enum vendor vendor)
{
    size_t gpus = count_without_kernel_driver(vendor);
    return gpus > 0 && !are_all_hidden(vendor, gpus);
}
