/* Where a device sits, and telling it from those that a node's other ranks see. */
#include "base/alloc.h"
#include "base/hash.h"
#include "gpu/opencl.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Queries from extensions, which older headers lack. */
enum {
    UUID_KHR = 0x106A,
    PCI_BUS_INFO_KHR = 0x410F,
    PCI_BUS_NV = 0x4008,
    PCI_SLOT_NV = 0x4009,
    PCI_DOMAIN_NV = 0x400A,
    TOPOLOGY_AMD = 0x4037
};

bool device_offers(cl_device_id id, const char *extension)
{
    size_t size = 0;
    clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, 0, NULL, &size);
    char *all = alloc_zeroed(size + 1, 1);
    bool is_offered =
        clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, size, all, NULL) == CL_SUCCESS && strstr(all, extension);
    free(all);
    return is_offered;
}

/* AMD's query leaves the domain out, and a node's MI300As differ in nothing else. So the address is known only if
 * Linux has no second GPU that fits it. */
static struct pci_address with_amd_domain(struct pci_address pci)
{
    char pattern[64];
    glob_t found = {0};
    snprintf(pattern, sizeof pattern, "/sys/bus/pci/drivers/amdgpu/*:%02x:%02x.0", pci.bus, pci.device);
    if (glob(pattern, 0, NULL, &found) == 0)
        pci.domain = (unsigned)strtoul(strrchr(found.gl_pathv[0], '/') + 1, NULL, 16);
    pci.is_known = found.gl_pathc <= 1;
    globfree(&found);
    return pci;
}

struct pci_address identity_address(cl_device_id id)
{
    cl_uint standard[4], bus, slot, domain = 0;
    struct {
        cl_uint type;
        cl_uchar unused[17], bus, device, function;
    } amd;
    if (device_offers(id, "cl_khr_pci_bus_info") && ASK(id, PCI_BUS_INFO_KHR, standard))
        return (struct pci_address){true, standard[0], standard[1], standard[2], standard[3]};
    if (device_offers(id, "cl_nv_device_attribute_query") && ASK(id, PCI_BUS_NV, bus) && ASK(id, PCI_SLOT_NV, slot))
        return (struct pci_address){true, ASK(id, PCI_DOMAIN_NV, domain) ? domain : 0, bus & 255, slot >> 3, slot & 7};
    if (device_offers(id, "cl_amd_device_attribute_query") && ASK(id, TOPOLOGY_AMD, amd) && amd.type == 1)
        return with_amd_domain((struct pci_address){true, 0, amd.bus, amd.device, amd.function});
    return (struct pci_address){0};
}

/* All that decides which GPUs a rank is shown. Where a cgroup hides the others, each rank's mask says 0. */
static uint64_t hash_view(uint64_t hash)
{
    static const char *const masks[] = {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
                                        "ZE_AFFINITY_MASK"};
    glob_t files = {0};
    for (int at = 0; at < COUNT_OF(masks); at++) {
        const char *mask = getenv(masks[at]);
        hash = hash_bytes(hash, mask, mask ? strlen(mask) : 0);
    }
    glob("/dev/{dri/renderD,nvidia,nvidia-caps/nvidia-cap}[0-9]*", GLOB_BRACE, NULL, &files);
    for (size_t at = 0; at < files.gl_pathc; at++)
        if (access(files.gl_pathv[at], R_OK) == 0)
            hash = hash_bytes(hash, files.gl_pathv[at], strlen(files.gl_pathv[at]));
    globfree(&files);
    return hash;
}

/* An index means nothing to a rank with another view. Tiles of one GPU share an address, some drivers give several
 * devices one UUID, and NVIDIA's slices may have both from the whole GPU. */
uint64_t identity_of(const struct device_info *info, cl_uint index)
{
    cl_uchar uuid[16];
    uint64_t identity = hash_bytes(pci_number(info->pci), info->name, strlen(info->name));
    if (device_offers(info->handle, "cl_khr_device_uuid") && ASK(info->handle, UUID_KHR, uuid))
        identity = hash_bytes(identity, uuid, sizeof uuid);
    if (info->pci.is_known && !strstr(info->name, " MIG "))
        return identity;
    return drove_hash_mix((info->is_gpu ? hash_view(identity) : identity) + index);
}
