/* `drove models`. */
#include "base/number.h"
#include "base/terminal.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/table.h"
#include "io/inputs/data.h"
#include "jit/bundle.h"
#include "model/axes.h"
#include "plan/value.h"

static void print_list(void)
{
    struct table table = {0};
    for (int at = 0; at < catalogue_size; at++) {
        const struct drove_model *model = catalogue[at].builds[ISA_LEVEL_BASELINE];
        table_row(&table, (const char *[]){model->schema.name, kind_of(model)->name, model->schema.about, NULL});
    }
    table_print(&table);
    puts("\n'drove models MODEL' lists a model's parameters, stats, actions and inputs.\n"
         "'drove model new' starts one of your own.");
}

static void print_named(const char *heading, const struct drove_named *items, int count)
{
    struct table table = {0};
    if (count)
        terminal_printf(stdout, "\n%s:\n", heading);
    for (int at = 0; at < count; at++)
        table_row(&table, (const char *[]){items[at].name, items[at].help, NULL});
    table_print(&table);
}

static void print_stats(const struct drove_schema *schema)
{
    struct arena arena = {0};
    struct drove_named *shown = arena_zeroed(&arena, (size_t)schema->stat_count, sizeof *shown);
    for (int at = 0; at < schema->stat_count; at++) {
        const struct drove_named_axis *axis = axes_of_stat(schema, at);
        shown[at] = schema->stats[at];
        shown[at].name = axis ? arena_printf(&arena, "%s[%s]", shown[at].name, axis->name) : shown[at].name;
    }
    print_named("Stats", shown, schema->stat_count);
    shown = arena_zeroed(&arena, (size_t)schema->axis_count + 1, sizeof *shown);
    for (int at = 0; at < schema->axis_count; at++) {
        const struct drove_named_axis *axis = &schema->axes[at];
        const char **labels = axis_labels(axis, &arena);
        shown[at].name = axis->name;
        shown[at].help = axis->labels ? axis->labels
                                      : arena_printf(&arena, "%s to %s in steps of %s", labels[0],
                                                     labels[axis->length - 1], number_text(axis->step).text);
    }
    print_named("Axes", shown, schema->axis_count);
    arena_free(&arena);
}

/* The model's data come first, since a spec must give them. */
static const struct drove_named *inputs_of(const struct drove_schema *schema, struct arena *arena)
{
    struct drove_named *inputs = arena_zeroed(arena, MAX_INPUTS, sizeof *inputs), *next = inputs;
    for (const struct drove_data_input *data = schema->data; next < inputs + schema->data_count; data++)
        *next++ =
            (struct drove_named){data->name, arena_printf(arena, "%s%sNeeds %s", data->help, *data->help ? ". " : "",
                                                          data_describe(schema, data, arena))};
    for (int at = 0; at < schema->input_count; at++)
        *next++ = schema->inputs[at];
    return inputs;
}

static void print_model(const struct drove_model *model)
{
    const struct drove_schema *schema = &model->schema;
    struct table table = {0};
    terminal_printf(stdout, "%s (%s): %s\n\nParameters:\n", schema->name, kind_of(model)->name, schema->about);
    table_row(&table, (const char *[]){"id", "type", "default", "values", NULL});
    for (const struct drove_param *param = schema->params; param < schema->params + schema->param_count; param++) {
        struct text preset = {0}, values = {0};
        value_write(param, param->preset, &preset);
        if (value_labels(param))
            text_puts(&values, value_labels(param));
        else
            text_printf(&values, "%s to %s", number_text(param->min).text, number_text(param->max).text);
        table_row(&table,
                  (const char *[]){param->id, value_type_name(param), preset.chars, values.chars, param->help, NULL});
        text_free(&preset);
        text_free(&values);
    }
    table_print(&table);
    print_stats(schema);
    print_named("Actions", schema->actions, schema->action_count);
    struct arena arena = {0};
    print_named("Inputs", inputs_of(schema, &arena), schema->input_count + schema->data_count);
    arena_free(&arena);
}

static void json_of_param(struct json *json, const struct drove_param *param)
{
    json_open(json, NULL, '{');
    json_string(json, "id", param->id);
    json_string(json, "type", value_type_name(param));
    value_write_literal(param, param->preset, json_value(json, "default"));
    if (param->type == DROVE_PARAM_CHOICE) {
        json_open(json, "choices", '[');
        for (int at = 0; at < value_label_count(param); at++)
            value_write_literal(param, at, json_value(json, NULL));
        json_close(json, ']');
    } else if (param->type != DROVE_PARAM_BOOL) {
        json_number(json, "min", param->min);
        json_number(json, "max", param->max);
    }
    json_string(json, "help", param->help);
    json_close(json, '}');
}

static void json_of_named(struct json *json, const char *key, const struct drove_named *items, int count)
{
    json_open(json, key, '[');
    for (int at = 0; at < count; at++) {
        json_open(json, NULL, '{');
        json_string(json, "name", items[at].name);
        json_string(json, "help", items[at].help);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void json_of_axes(struct json *json, const struct drove_schema *schema)
{
    struct arena arena = {0};
    json_open(json, "axes", '[');
    for (const struct drove_named_axis *axis = schema->axes; axis < schema->axes + schema->axis_count; axis++) {
        const char **labels = axis_labels(axis, &arena);
        json_open(json, NULL, '{');
        json_string(json, "name", axis->name);
        json_open(json, "labels", '[');
        for (int at = 0; at < axis->length; at++)
            json_string(json, NULL, labels[at]);
        json_close(json, ']');
        json_open(json, "stats", '[');
        for (int at = 0; at < schema->stat_count; at++)
            if (axes_of_stat(schema, at) == axis)
                json_string(json, NULL, schema->stats[at].name);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
    arena_free(&arena);
}

static void json_of_model(struct json *json, const struct drove_model *model)
{
    const struct drove_schema *schema = &model->schema;
    json_open(json, NULL, '{');
    json_string(json, "name", schema->name);
    json_string(json, "kind", kind_of(model)->name);
    json_string(json, "about", schema->about);
    json_open(json, "params", '[');
    for (int at = 0; at < schema->param_count; at++)
        json_of_param(json, &schema->params[at]);
    json_close(json, ']');
    json_of_named(json, "stats", schema->stats, schema->stat_count);
    if (schema->axis_count)
        json_of_axes(json, schema);
    json_of_named(json, "actions", schema->actions, schema->action_count);
    struct arena arena = {0};
    json_of_named(json, "inputs", inputs_of(schema, &arena), schema->input_count + schema->data_count);
    arena_free(&arena);
    json_close(json, '}');
}

static int find_model(const char *name, struct study *study, struct error *err)
{
    if (!bundle_is_path(name)) {
        int rc = catalogue_find(name, NOWHERE, &study->entry, err);
        study->model = rc ? NULL : study->entry->builds[ISA_LEVEL_BASELINE];
        return rc;
    }
    int rc = bundle_from_file((struct compilation){.path = name, .isas = 1U << isa_best()}, &study->bundle, err);
    return rc ? rc : bundle_open(study, isa_best(), NOWHERE, err);
}

int command_models(const struct arguments *arguments, struct error *err)
{
    struct study *study = alloc_zeroed(1, sizeof *study);
    int rc = arguments->operand_count ? find_model(arguments->operands[0], study, err) : 0;
    const struct drove_model *model = study->model;
    study_destroy(study);
    if (rc)
        return rc;
    struct json json = {0};
    bool as_json = arguments_find(arguments, OPTION_JSON) != NULL;
    if (!as_json && !model) {
        print_list();
    } else if (!as_json) {
        print_model(model);
    } else if (model) {
        json_of_model(&json, model);
    } else {
        json_open(&json, NULL, '[');
        for (int at = 0; at < catalogue_size; at++)
            json_of_model(&json, catalogue[at].builds[ISA_LEVEL_BASELINE]);
        json_close(&json, ']');
    }
    json_print(&json);
    return 0;
}
