#include "workers/program_gpus.h"

#include "base/alloc.h"
#include "base/hash.h"
#include "base/number.h"
#include "gpu/hardware.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The first that is set gives the list. AMD's ROCR comes last, since the others count within the GPUs that it leaves.
 */
enum { HIP, CUDA, ORDINAL, LEVEL_ZERO, ROCR, VARIABLES };
static const char *const names[VARIABLES] = {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
                                             "ZE_AFFINITY_MASK", "ROCR_VISIBLE_DEVICES"};

struct list {
    int count;
    char entries[MAX_VISIBLE_DEVICES][128];
};

/* A driver reads only up to an entry that names no GPU, such as -1 or Slurm's NoDevFiles. `text` may be NULL. */
static void read_list(const char *text, struct list *list)
{
    for (list->count = 0; text && list->count < MAX_VISIBLE_DEVICES; list->count++) {
        text += strspn(text, ", ");
        size_t length = strcspn(text, ", ");
        if (length >= sizeof *list->entries ||
            !(isdigit((unsigned char)*text) || strncmp(text, "GPU-", 4) == 0 || strncmp(text, "MIG-", 4) == 0))
            return;
        *(char *)mempcpy(list->entries[list->count], text, length) = 0;
        text += length;
    }
}

/* Or VARIABLES if none is set. */
static int leading_variable(void)
{
    int at = 0;
    while (at < VARIABLES && !getenv(names[at]))
        at++;
    return at;
}

static int list_device_files(uint64_t identities[MAX_VISIBLE_DEVICES], enum vendor *vendor)
{
    int count = hardware_list_gpus(*vendor = VENDOR_NVIDIA, identities, MAX_VISIBLE_DEVICES);
    return count ? count : hardware_list_gpus(*vendor = VENDOR_AMD, identities, MAX_VISIBLE_DEVICES);
}

/* Where a cgroup shows each rank its own GPU, they all call it 0. So a number stands for the device file that it counts
 * to. */
static uint64_t identity_of(const char *entry, int leader, const uint64_t *files, int file_count)
{
    uint64_t number;
    struct list outer = {0};
    if (leader < LEVEL_ZERO)
        read_list(getenv(names[ROCR]), &outer);
    if (hardware_has_gpu(VENDOR_AMD) && number_parse_count(entry, &number) && number < (uint64_t)outer.count)
        entry = outer.entries[number];
    if (number_parse_count(entry, &number) && number < (uint64_t)file_count)
        return files[number];
    return hash_bytes(0, entry, strlen(entry));
}

void program_gpus_list(struct visible_devices *gpus)
{
    uint64_t files[MAX_VISIBLE_DEVICES];
    enum vendor vendor;
    int file_count = list_device_files(files, &vendor), leader = leading_variable();
    struct list list = {.count = file_count};
    if (leader < VARIABLES)
        read_list(getenv(names[leader]), &list);
    for (gpus->count = 0; gpus->count < list.count; gpus->count++)
        gpus->identities[gpus->count] =
            leader < VARIABLES ? identity_of(list.entries[gpus->count], leader, files, file_count) : files[gpus->count];
}

/* With no list, the GPUs go by their numbers. */
static void show(const char *name, const struct list *list, uint64_t chosen, struct text *variables)
{
    text_printf(variables, "%s=", name);
    for (; chosen; chosen &= chosen - 1) {
        int at = __builtin_ctzll(chosen);
        if (list)
            text_puts(variables, list->entries[at]);
        else
            text_printf(variables, "%d", at);
        text_puts(variables, chosen & (chosen - 1) ? "," : "\n");
    }
}

void program_gpus_show(uint64_t chosen, struct text *variables)
{
    int leader = leading_variable();
    if (leader == VARIABLES) {
        uint64_t files[MAX_VISIBLE_DEVICES];
        enum vendor vendor;
        list_device_files(files, &vendor);
        show(names[vendor == VENDOR_NVIDIA ? CUDA : ROCR], NULL, chosen, variables);
        return;
    }
    /* Slurm sets several, with the same GPUs in each. */
    struct list list;
    for (int at = leader, count = 0; at < (leader < LEVEL_ZERO ? ROCR : VARIABLES); at++) {
        read_list(getenv(names[at]), &list);
        count = at == leader ? list.count : count;
        if (list.count == count)
            show(names[at], &list, chosen, variables);
    }
}
