/* The [inputs] table. A file also gives the default of the size or count that it implies. */
#include "io/spec/spec.h"

#include "base/number.h"
#include "io/inputs/raster.h"
#include "model/automaton/automaton.h"
#include "model/phased/phased.h"

#include <string.h>

enum form { FORM_RASTER, FORM_MEMBERS, FORM_EDGES, FORM_TICKS };

static enum form form_of(const struct drove_model *model, int index)
{
    if (!model_is_phased(model))
        return FORM_RASTER;
    const struct drove_phased_driver *driver = model->driver;
    if (driver->columns.count && index == model->schema.input_count - 1)
        return FORM_TICKS;
    if (index == INPUT_INITIAL && driver->members.count)
        return FORM_MEMBERS;
    return model->kind == DROVE_KIND_NETWORK ? FORM_EDGES : FORM_RASTER;
}

static struct names keys_of(enum form form)
{
    static const char *const raster[] = {"file",  "nodata", "missing", "not_missing", "header",
                                         "index", "digits", "pad",     "trim",        "ignore"};
    static const char *const members[] = {"file", "nodata", "missing", "not_missing", "ignore"};
    static const char *const edges[] = {"file",   "first_node", "named",       "simplify", "header",
                                        "nodata", "missing",    "not_missing", "ignore"};
    static const char *const ticks[] = {"file", "missing", "not_missing", "ignore"};
    const struct names keys[] = {NAMES_OF(raster), NAMES_OF(members), NAMES_OF(edges), NAMES_OF(ticks)};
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
static int read_edges(const struct node *root, struct study *study, struct table_options *options, struct error *err)
{
    const struct input *initial = &study->inputs[INPUT_INITIAL];
    const struct node *set = node_child(root, "set");
    const struct node *count =
        set && set->kind == NODE_TABLE ? node_child(set, study->plan.columns[VALUE_MEMBERS].param.id) : NULL;
    uint64_t nodes = 0;
    if (!count || count->kind != NODE_VALUE || !number_parse_count(count->text, &nodes))
        nodes = 0;
    options->members = initial->path ? &initial->table : NULL;
    options->node_count = initial->path ? initial->table.height : (uint32_t)smaller(nodes, MAX_MEMBERS);
    struct input *input = &study->inputs[INPUT_EDGES];
    int rc = table_read_edges(input, options, err);
    if (rc == 0 && input->table.drops_first_row)
        options->keys.header = SAID_YES;
    if (rc == 0 && input->table.first_node >= 0) {
        options->keys.has_first_node = true;
        options->keys.first_node = (uint64_t)input->table.first_node;
    }
    return rc;
}

static int read_text(const struct node *root, struct study *study, int index, struct table_options *options,
                     struct error *err)
{
    struct input *input = &study->inputs[index];
    if (!model_is_phased(study->model))
        return read_states(study, input, options, err);
    const struct drove_phased_driver *driver = study->model->driver;
    enum form form = form_of(study->model, index);
    if (form == FORM_EDGES)
        return read_edges(root, study, options, err);
    if (form == FORM_RASTER) {
        options->fields = &driver->cells.fields[index == INPUT_INITIAL ? 0 : index - INPUT_FIRST_RASTER];
        options->field_count = 1;
        return table_read_raster(input, options, err);
    }
    struct drove_field_list list = form == FORM_TICKS ? driver->columns : driver->members;
    options->fields = list.fields;
    options->field_count = list.count;
    return (form == FORM_TICKS ? table_read_table : table_read_members)(input, options, err);
}

static void take_defaults_from_tables(struct study *study)
{
    const struct drove_phased_driver *driver = study->model->driver;
    const struct input *inputs = study->inputs;
    struct column *columns = study->plan.columns, *sides = &columns[phased_width_at(study->model)];
    bool is_first = true;
    for (int at = driver->members.count ? INPUT_FIRST_RASTER : 0; at < INPUT_FIRST_RASTER + driver->cells.count; at++) {
        const struct input_table *raster = &inputs[at].table;
        if (!inputs[at].path || inputs[at].raster.is_pattern)
            continue;
        sides[0].fixed = is_first || raster->width > sides[0].fixed ? raster->width : sides[0].fixed;
        sides[1].fixed = is_first || raster->height > sides[1].fixed ? raster->height : sides[1].fixed;
        is_first = false;
    }
    if (study->model->kind == DROVE_KIND_NETWORK && inputs[INPUT_EDGES].path)
        columns[VALUE_MEMBERS].fixed = inputs[INPUT_EDGES].table.nodes;
    if (driver->members.count && inputs[INPUT_INITIAL].path)
        columns[VALUE_MEMBERS].fixed = inputs[INPUT_INITIAL].table.height;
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
    const struct node *file = node;
    int rc = node->kind == NODE_TABLE ? node_expect_keys(node, keys_of(form_of(study->model, index)), err)
                                      : node_expect(node, NODE_VALUE, err);
    if (rc == 0 && node->kind == NODE_TABLE && (rc = node_require(node, "file", &file, err)) == 0)
        rc = file_keys_read(node, &study->arena, &options.keys, err);
    if (rc || (rc = find_text(source, file, node->key, &study->arena, input, err)))
        return rc;
    if ((rc = read_text(source->root, study, index, &options, err)))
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
    if (rc == 0 && model_is_phased(study->model))
        take_defaults_from_tables(study);
    return rc;
}
