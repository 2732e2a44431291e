#include "gpu/config.h"

#include <stdlib.h>
#include <string.h>

struct device_config *device_config_create(const struct device_study *device_study)
{
    const struct study *study = device_study->study;
    struct device_config *config = alloc_zeroed(1, sizeof *config);
    config->device_study = device_study;
    config->world = kind_of(study->model)->create(study->model, &study->plan, study->inputs);
    config->id = UINT64_MAX;
    config->words =
        alloc_zeroed(device_study->options.config_end - device_study->options.values_at, sizeof *config->words);
    return config;
}

void device_config_destroy(struct device_config *config)
{
    kind_of(config->device_study->study->model)->destroy(config->world);
    free(config->words);
    free(config);
}

void device_config_load(struct device_config *config, uint64_t id)
{
    if (id == config->id)
        return;
    const struct device_study *device_study = config->device_study;
    const struct study *study = device_study->study;
    const struct plan *plan = &study->plan;
    double values[MAX_COLUMNS];
    int order[MAX_SCHEDULED];
    plan_config(plan, id, values);
    plan_order_actions(plan, values, order);
    memcpy(config->words, values, (size_t)plan->param_count * sizeof *values);
    for (int at = 0; at < plan->scheduled_count; at++)
        device_config_schedule(config)[at] =
            (struct drove_slot_action){.tick = (uint32_t)values[plan->param_count + order[at]],
                                       .table = (uint32_t)(1 + plan->schedule[order[at]].action),
                                       .stream = plan->schedule[order[at]].stream};
    config->id = id;
    config->effort = kind_of(study->model)->effort(study->model, study->inputs, values);
    config->fails = !device_study->kind->configure(
        device_study, config->world, values,
        config->words + (device_study->options.tables_at - device_study->options.values_at), &config->slot,
        &config->note);
}
