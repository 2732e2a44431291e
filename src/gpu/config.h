/* A config in the form that a device takes. Replicates share it, so the latest is kept. */
#ifndef GPU_CONFIG_H
#define GPU_CONFIG_H

#include "gpu/device_study_kernels.h"

struct device_config {
    const struct device_study *device_study;
    struct world *world; /* in which its tables are made */
    struct input inputs[MAX_INPUTS];
    uint64_t id;
    bool fails; /* its runs, at their start */
    struct note note;
    struct drove_slot slot; /* with only its size */
    uint64_t effort;
    uint32_t *words; /* as they lie in a slot, from its values on */
};

struct device_config *device_config_create(const struct device_study *device_study);
void device_config_destroy(struct device_config *config);

void device_config_load(struct device_config *config, uint64_t id);

static inline struct drove_slot_action *device_config_schedule(const struct device_config *config)
{
    return (struct drove_slot_action *)(config->words + (config->device_study->options.schedule_at -
                                                         config->device_study->options.values_at));
}

#endif
