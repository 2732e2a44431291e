#include "gpu/config.h"

#include "model/automaton/automaton.h"
#include "model/values.h"

#include <stdlib.h>
#include <string.h>

struct device_config *device_config_create(const struct device_study *device_study)
{
    const struct study *study = device_study->study;
    struct device_config *config = alloc_zeroed(1, sizeof *config);
    config->device_study = device_study;
    config->world = study_create_world(study, config->inputs);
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

/* The first values are followed by those that each action which sets parameters leaves. */
static void write_values_and_schedule(struct device_config *config, const double *columns)
{
    const struct study *study = config->device_study->study;
    const struct plan *plan = &study->plan;
    size_t bytes = (size_t)values_count(&study->model->schema) * sizeof(double);
    double values[DROVE_MAX_VALUES];
    int order[MAX_SCHEDULED];
    uint32_t values_at = 0;
    plan_order_actions(plan, columns, order);
    values_write_for_device(&study->model->schema, config->inputs, columns, values);
    memcpy(config->words, values, bytes);
    for (int at = 0; at < plan->scheduled_count; at++) {
        const struct scheduled_action *scheduled = &plan->schedule[order[at]];
        struct drove_slot_action *action = &device_config_schedule(config)[at];
        *action = (struct drove_slot_action){.tick = (uint32_t)columns[plan->param_count + order[at]],
                                             .table = study->model->kind == DROVE_KIND_AUTOMATON
                                                          ? automaton_table_index(plan, scheduled)
                                                          : (uint32_t)(1 + scheduled->action),
                                             .stream = scheduled->stream};
        if (!scheduled->setting_count)
            continue;
        plan_apply_settings(scheduled, columns, values);
        action->values_at = values_at += (uint32_t)(bytes / sizeof *config->words);
        memcpy(config->words + values_at, values, bytes);
    }
}

void device_config_load(struct device_config *config, uint64_t id)
{
    if (id == config->id)
        return;
    const struct device_study *device_study = config->device_study;
    const struct study *study = device_study->study;
    double values[MAX_COLUMNS];
    plan_config(&study->plan, id, values);
    inputs_choose(study->inputs, values, config->inputs);
    write_values_and_schedule(config, values);
    config->id = id;
    config->effort = kind_of(study->model)->effort(study->model, study->inputs, values);
    config->fails = !device_study->kind->configure(
        device_study, config->world, values,
        config->words + (device_study->options.tables_at - device_study->options.values_at), &config->slot,
        &config->note);
}
