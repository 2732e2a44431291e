/* The [inputs] table. A file also gives the default of the size or count that it implies. */
#include "io/spec/spec.h"

#include "io/inputs/raster.h"
#include "io/inputs/sheet.h"
#include "model/automaton.h"
#include "model/phased.h"

#include <string.h>

static int read_states(struct study *study, struct input *input, struct error *err)
{
    const struct automaton_driver *driver = study->model->driver;
    int rc = raster_read(input, (int)driver->states, &study->arena, &study->warnings, err);
    if (rc == 0 && !input->raster.is_pattern) {
        study->plan.columns[AUTOMATON_WIDTH].fixed = input->raster.width;
        study->plan.columns[AUTOMATON_HEIGHT].fixed = input->raster.height;
    }
    return rc;
}

static int read_sheet(struct study *study, int index, struct error *err)
{
    const struct model *model = study->model;
    const struct phased_driver *driver = model->driver;
    struct input *input = &study->inputs[index];
    struct sheet_orders orders = {driver->members.fields, driver->members.count, &study->arena, &study->warnings};
    if (driver->columns.count && index == model->schema.input_count - 1) {
        orders.fields = driver->columns.fields;
        orders.field_count = driver->columns.count;
        return sheet_read_table(input, &orders, err);
    }
    if (index == INPUT_INITIAL && driver->members.count)
        return sheet_read_members(input, &orders, err);
    if (model->kind == KIND_NETWORK)
        return sheet_read_edges(input, &orders, err);
    orders.fields = &driver->cells.fields[index == INPUT_INITIAL ? 0 : index - INPUT_FIRST_RASTER];
    orders.field_count = 1;
    return sheet_read_raster(input, &orders, err);
}

static void take_defaults_from_sheets(struct study *study)
{
    const struct phased_driver *driver = study->model->driver;
    const struct input *inputs = study->inputs;
    struct column *columns = study->plan.columns, *sides = &columns[phased_width_at(study->model)];
    bool is_first = true;
    for (int at = driver->members.count ? INPUT_FIRST_RASTER : 0; at < INPUT_FIRST_RASTER + driver->cells.count; at++) {
        const struct sheet *raster = &inputs[at].sheet;
        if (!inputs[at].path || inputs[at].raster.is_pattern)
            continue;
        sides[0].fixed = is_first || raster->width > sides[0].fixed ? raster->width : sides[0].fixed;
        sides[1].fixed = is_first || raster->height > sides[1].fixed ? raster->height : sides[1].fixed;
        is_first = false;
    }
    if (study->model->kind == KIND_NETWORK && inputs[INPUT_EDGES].path)
        columns[VALUE_MEMBERS].fixed = inputs[INPUT_EDGES].sheet.nodes;
    if (driver->members.count && inputs[INPUT_INITIAL].path)
        columns[VALUE_MEMBERS].fixed = inputs[INPUT_INITIAL].sheet.height;
}

static int read_input(const struct spec_source *source, const struct node *node, struct study *study, struct error *err)
{
    const struct schema *schema = &study->model->schema;
    int index,
        rc = names_require(NAMES(schema->inputs, schema->input_count), node->key, "input", node->place, &index, err);
    if (rc || (rc = node_expect(node, NODE_VALUE, err)))
        return rc;
    struct input *input = &study->inputs[index];
    char *text = NULL;
    *input = (struct input){.path = node->text, .place = node->place};
    if (!source->kept_inputs && (rc = spec_read_file(source, node, &study->arena, &input->path, &text, err)))
        return rc;
    input->text = text ? text : "";
    for (const struct kept_input *kept = source->kept_inputs; kept && kept->name; kept++)
        input->text = strcmp(kept->name, node->key) == 0 ? kept->text : input->text;
    return model_is_phased(study->model) ? read_sheet(study, index, err) : read_states(study, input, err);
}

int spec_read_inputs(const struct spec_source *source, struct study *study, struct error *err)
{
    const struct node *inputs = node_child(source->root, "inputs");
    int rc = node_expect(inputs, NODE_TABLE, err);
    for (const struct node *node = inputs ? inputs->first : NULL; node && rc == 0; node = node->next)
        rc = read_input(source, node, study, err);
    if (rc == 0 && model_is_phased(study->model))
        take_defaults_from_sheets(study);
    return rc;
}
