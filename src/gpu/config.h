/* A config in the form that a device takes. Replicates share it, so the latest is kept. */
#ifndef GPU_CONFIG_H
#define GPU_CONFIG_H

#include "gpu/rig_kernels.h"

struct device_config {
    const struct rig *rig;
    struct world *world; /* in which its tables are made */
    uint64_t id;
    bool fails; /* its runs, at their start */
    struct note note;
    struct seat seat; /* with only its size */
    uint64_t effort;
    uint32_t *words; /* as they lie in a seat, from its values on */
};

struct device_config *device_config_create(const struct rig *rig);
void device_config_destroy(struct device_config *config);

void device_config_load(struct device_config *config, uint64_t id);

static inline struct seat_firing *device_config_firings(const struct device_config *config)
{
    return (struct seat_firing *)(config->words + (config->rig->orders.firings_at - config->rig->orders.values_at));
}

#endif
