/* The [inputs] table. A file also gives the default of the size or count that it implies. */
#include "io/spec/spec.h"

#include "base/number.h"
#include "io/inputs/raster.h"
#include "model/automaton/automaton.h"

#include <math.h>
#include <string.h>

static struct input_use use_of(const struct drove_model *model, int index)
{
    struct input_use use = {.form = INPUT_FORM_STATES, .param = -1};
    if (kind_of(model)->describe_input)
        kind_of(model)->describe_input(model, index, &use);
    return use;
}

static struct names keys_of(enum input_form form)
{
    static const char *const raster[] = {"file",  "nodata", "missing", "not_missing", "header",
                                         "index", "digits", "pad",     "trim",        "ignore"};
    static const char *const members[] = {"file", "nodata", "missing", "not_missing", "ignore"};
    static const char *const edges[] = {"file",   "first_node", "named",       "simplify", "header",
                                        "nodata", "missing",    "not_missing", "ignore"};
    static const char *const ticks[] = {"file", "missing", "not_missing", "ignore"};
    const struct names keys[] = {NAMES_OF(raster), NAMES_OF(raster), NAMES_OF(members), NAMES_OF(edges),
                                 NAMES_OF(ticks)};
    return keys[form];
}

/* A model's rule is C, so Life's is the only one that a pattern's can be told from. */
static int check_rule(const struct study *study, const struct input *input, const struct file_keys *keys,
                      struct error *err)
{
    int length, line;
    const char *rule = raster_other_rule(input->text, &length, &line);
    if (!rule || study->bundle.length || keys->is_recorded || names_find(keys->ignore, "rule") >= 0)
        return 0;
    return error_at(err, ((struct place){input->path, line}),
                    "this pattern is for the rule %.*s, which is not that of %s; write a model with that rule, or give "
                    "the key ignore = [\"rule\"] to take only its cells",
                    length, rule, study->entry->name);
}

static int read_states(struct study *study, struct input *input, const struct table_options *options, struct error *err)
{
    const struct drove_automaton_driver *driver = study->model->driver;
    int rc = raster_read(input, (int)driver->states, options, err);
    if (rc == 0 && !input->raster.is_pattern) {
        study->plan.columns[AUTOMATON_WIDTH].fixed = input->raster.width;
        study->plan.columns[AUTOMATON_HEIGHT].fixed = input->raster.height;
    }
    return rc ? rc : check_rule(study, input, &options->keys, err);
}

/* What the list settled for itself goes into the keys, as the resolved spec sets num_agents and could not tell. */
static int read_edges(const struct node *root, struct study *study, struct input *input, int count_param,
                      struct table_options *options, struct error *err)
{
    /* Nodes that one parameter counts are in the first input. */
    const struct input *initial = count_param >= 0 && study->inputs[0].path ? &study->inputs[0] : NULL;
    const struct node *set = count_param >= 0 ? node_child(root, "set") : NULL;
    const struct node *count =
        set && set->kind == NODE_TABLE ? node_child(set, study->plan.columns[count_param].param.id) : NULL;
    uint64_t nodes = 0;
    if (!count || count->kind != NODE_VALUE || !number_parse_count(count->text, &nodes))
        nodes = 0;
    options->members = initial ? &initial->table : NULL;
    options->node_count = initial ? initial->table.height : (uint32_t)smaller(nodes, MAX_MEMBERS);
    int rc = table_read_edges(input, options, err);
    if (rc == 0 && input->table.drops_first_row)
        options->keys.header = SAID_YES;
    if (rc == 0 && input->table.first_node >= 0) {
        options->keys.has_first_node = true;
        options->keys.first_node = (uint64_t)input->table.first_node;
    }
    return rc;
}

static int read_text(const struct node *root, struct study *study, struct input *input, const struct input_use *use,
                     struct table_options *options, struct error *err)
{
    options->fields = use->fields;
    options->field_count = use->field_count;
    if (use->form == INPUT_FORM_STATES)
        return read_states(study, input, options, err);
    if (use->form == INPUT_FORM_EDGES)
        return read_edges(root, study, input, use->param, options, err);
    if (use->form == INPUT_FORM_RASTER)
        return table_read_raster(input, options, err);
    if (use->field_count == 0)
        return error_at(err, input->place, "the model %s has no field that %s could give", study->model->schema.name,
                        input->path);
    return (use->form == INPUT_FORM_TICKS ? table_read_table : table_read_members)(input, options, err);
}

/* The largest raster gives the sides. A table of members gives their count, or else an edge list does. */
static void take_defaults_from_tables(struct study *study)
{
    bool has_sides = false, has_members = false;
    for (int at = 0; at < study->model->schema.input_count; at++) {
        const struct input_table *table = &study->inputs[at].table;
        const struct input_use use = use_of(study->model, at);
        if (!study->inputs[at].path || study->inputs[at].raster.is_pattern || use.param < 0)
            continue;
        struct column *column = &study->plan.columns[use.param];
        if (use.form == INPUT_FORM_RASTER) {
            column[0].fixed = has_sides ? fmax(table->width, column[0].fixed) : table->width;
            column[1].fixed = has_sides ? fmax(table->height, column[1].fixed) : table->height;
            has_sides = true;
        } else if (use.form == INPUT_FORM_MEMBERS) {
            column->fixed = table->height;
            has_members = true;
        } else if (!has_members) {
            column->fixed = table->nodes;
        }
    }
}

static int find_text(const struct spec_source *source, const struct node *file, const char *name, struct arena *arena,
                     struct input *input, struct error *err)
{
    char *text = NULL;
    *input = (struct input){.path = file->text, .place = file->place};
    int rc = source->kept_inputs ? 0 : spec_read_file(source, file, arena, &input->path, &text, err);
    input->text = text ? text : "";
    for (const struct kept_input *kept = source->kept_inputs; kept && kept->name; kept++)
        input->text = strcmp(kept->name, name) == 0 ? kept->text : input->text;
    return rc;
}

/* `node` is the file's name, or a table that has it under the key file. */
static int read_input(const struct spec_source *source, const struct node *node, int index, struct study *study,
                      struct error *err)
{
    struct input *input = &study->inputs[index];
    struct table_options options = {
        .arena = &study->arena, .warnings = &study->warnings, .keys.is_recorded = source->kept_inputs != NULL};
    const struct input_use use = use_of(study->model, index);
    const struct node *file = node;
    int rc =
        node->kind == NODE_TABLE ? node_expect_keys(node, keys_of(use.form), err) : node_expect(node, NODE_VALUE, err);
    if (rc == 0 && node->kind == NODE_TABLE && (rc = node_require(node, "file", &file, err)) == 0)
        rc = file_keys_read(node, &study->arena, &options.keys, err);
    if (rc || (rc = find_text(source, file, node->key, &study->arena, input, err)))
        return rc;
    if ((rc = read_text(source->root, study, input, &use, &options, err)))
        return rc;
    struct text keys = {0};
    file_keys_write(&options.keys, &keys);
    input->keys = keys.length ? arena_printf(&study->arena, "%s", keys.chars) : NULL;
    input->may_be_padded = options.keys.pad == SAID_YES || options.keys.is_recorded;
    text_free(&keys);
    return 0;
}

int spec_read_inputs(const struct spec_source *source, struct study *study, struct error *err)
{
    const struct drove_schema *schema = &study->model->schema;
    const struct node *inputs = node_child(source->root, "inputs");
    int rc = node_expect(inputs, NODE_TABLE, err), index;
    for (const struct node *node = inputs ? inputs->first : NULL; node && rc == 0; node = node->next)
        rc = names_require(NAMES(schema->inputs, schema->input_count), node->key, "input", node->place, &index, err);
    /* In the model's order, which has the nodes before their edges. */
    for (index = 0; index < schema->input_count && rc == 0; index++) {
        const struct node *node = node_child(inputs, schema->inputs[index].name);
        rc = node ? read_input(source, node, index, study, err) : 0;
    }
    if (rc == 0)
        take_defaults_from_tables(study);
    return rc;
}
