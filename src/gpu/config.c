#include "gpu/config.h"

#include <stdlib.h>
#include <string.h>

struct device_config *device_config_create(const struct rig *rig)
{
    const struct study *study = rig->study;
    struct device_config *config = alloc_zeroed(1, sizeof *config);
    config->rig = rig;
    config->world = kind_of(study->model)->create(study->model, &study->plan, study->inputs);
    config->id = UINT64_MAX;
    config->words = alloc_zeroed(rig->orders.config_end - rig->orders.values_at, sizeof *config->words);
    return config;
}

void device_config_destroy(struct device_config *config)
{
    kind_of(config->rig->study->model)->destroy(config->world);
    free(config->words);
    free(config);
}

void device_config_load(struct device_config *config, uint64_t id)
{
    if (id == config->id)
        return;
    const struct rig *rig = config->rig;
    const struct study *study = rig->study;
    const struct plan *plan = &study->plan;
    double values[MAX_COLUMNS];
    int order[MAX_FIRINGS];
    plan_config(plan, id, values);
    plan_order_firings(plan, values, order);
    memcpy(config->words, values, (size_t)plan->param_count * sizeof *values);
    for (int at = 0; at < plan->firing_count; at++)
        device_config_firings(config)[at] =
            (struct seat_firing){.tick = (uint32_t)values[plan->param_count + order[at]],
                                 .table = (uint32_t)(1 + plan->firings[order[at]].action),
                                 .stream = plan->firings[order[at]].stream};
    config->id = id;
    config->effort = kind_of(study->model)->effort(study->model, study->inputs, values);
    config->fails = !rig->kind->configure(rig, config->world, values,
                                          config->words + (rig->orders.tables_at - rig->orders.values_at),
                                          &config->seat, &config->note);
}
