#include "io/spec/input_file.h"

#include "base/number.h"
#include "formats/text_file.h"
#include "io/inputs/data.h"
#include "io/inputs/raster.h"
#include "model/automaton/automaton.h"
#include "run/shared_data.h"

#include <string.h>

struct input_use input_use_of(const struct drove_model *model, int index)
{
    struct input_use use = {.form = index < FIRST_DATA_INPUT ? INPUT_FORM_STATES : INPUT_FORM_DATA, .param = -1};
    if (index < FIRST_DATA_INPUT && kind_of(model)->describe_input)
        kind_of(model)->describe_input(model, index, &use);
    return use;
}

static struct names keys_of(enum input_form form)
{
    static const char *const raster[] = {"file",   "nodata", "missing", "not_missing", "header",   "index",
                                         "digits", "pad",    "trim",    "ignore",      "comments", "label"};
    static const char *const members[] = {"file",   "nodata", "missing",  "not_missing",
                                          "ignore", "trim",   "comments", "label"};
    static const char *const edges[] = {"file",    "first_node",  "named",  "simplify", "header", "nodata",
                                        "missing", "not_missing", "ignore", "comments", "label"};
    static const char *const ticks[] = {"file", "missing", "not_missing", "ignore", "comments", "label"};
    static const char *const data[] = {"file",  "dataset",  "nodata", "missing", "not_missing", "header",
                                       "index", "in_order", "trim",   "ignore",  "comments",    "label"};
    const struct names keys[] = {NAMES_OF(raster), NAMES_OF(raster), NAMES_OF(members),
                                 NAMES_OF(edges),  NAMES_OF(ticks),  NAMES_OF(data)};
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
    return rc ? rc : check_rule(study, input, &options->keys, err);
}

/* What the list settled for itself goes into the keys, as the resolved spec sets num_agents and could not tell. */
static int read_edges(const struct node *root, struct study *study, struct input *input, int count_param,
                      struct table_options *options, struct error *err)
{
    const struct node *set = count_param >= 0 ? node_child(root, "set") : NULL;
    const struct node *count =
        set && set->kind == NODE_TABLE ? node_child(set, study->plan.columns[count_param].param.id) : NULL;
    uint64_t nodes = 0;
    if (!count || count->kind != NODE_VALUE || !number_parse_count(count->text, &nodes))
        nodes = 0;
    options->node_count = options->members ? options->members->height : (uint32_t)smaller(nodes, MAX_MEMBERS);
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

static const char *axis_name(const struct drove_schema *schema, int axis)
{
    return axis < 0 ? NULL : schema->axes[axis].name;
}

/* A recorded input has become CSV, and keeps the key dataset for whoever gives the first file in its place. */
static int read_dataset(const struct spec_source *source, const struct input_file *file, struct study *study,
                        struct input *input, struct file_keys *keys, struct error *err)
{
    const struct drove_schema *schema = &study->model->schema;
    const struct drove_data_input *data = &schema->data[file->index - FIRST_DATA_INPUT];
    const struct dataset_request request = {
        .path = input->path,
        .place = input->place,
        .name = data->name,
        .dataset = keys->dataset,
        .columns = data_columns(data, &study->arena),
        .axes = {axis_name(schema, data->axes[0]), axis_name(schema, data->axes[1])},
        .may_have_gaps = keys->has_nodata};
    char *text = NULL;
    int rc = source->read_dataset ? source->read_dataset(&request, &study->arena, &text, err) : 0;
    input->text = text;
    if (text)
        keys->header = keys->index = SAID_YES;
    return rc;
}

static int find_text(const struct spec_source *source, const struct input_file *file, const struct node *path,
                     struct study *study, struct input *input, struct file_keys *keys, struct error *err)
{
    const struct kept_input *kept = source->kept_inputs;
    while (kept && kept->name && strcmp(kept->name, file->name) != 0)
        kept++;
    if (kept && !kept->path) {
        input->text = kept->name ? kept->text : "";
        return 0;
    }
    input->path = kept ? kept->path : input->path;
    input->place = kept ? kept->place : input->place;
    int rc = kept ? 0 : spec_locate(source, path, &study->arena, &input->path, err);
    if (rc || (input->is_data && (rc = read_dataset(source, file, study, input, keys, err))) || input->text)
        return rc;
    char *text = NULL;
    rc = text_file_read(input->path, input->place, &study->arena, &text, err);
    input->text = text;
    if (rc == 0 && keys->dataset && strncmp(path->text, INPUT_PREFIX, strlen(INPUT_PREFIX)) != 0)
        return error_at(err, input->place, "%s is text, and the key dataset is for HDF5 and netCDF files", input->path);
    return rc;
}

int input_file_read(const struct spec_source *source, const struct input_file *file, struct study *study,
                    struct input *input, struct error *err)
{
    const struct drove_schema *schema = &study->model->schema;
    struct table_options options = {.arena = &study->arena,
                                    .warnings = &study->warnings,
                                    .keys.is_recorded = source->kept_inputs != NULL,
                                    .members = file->members ? &file->members->table : NULL};
    const struct input_use use = input_use_of(study->model, file->index);
    const struct node *node = file->node, *path = node;
    int rc =
        node->kind == NODE_TABLE ? node_expect_keys(node, keys_of(use.form), err) : node_expect(node, NODE_VALUE, err);
    if (rc == 0 && node->kind == NODE_TABLE && (rc = node_require(node, "file", &path, err)) == 0)
        rc = file_keys_read(node, &study->arena, &options.keys, err);
    if (rc)
        return rc;
    *input = (struct input){
        .path = path->text, .place = path->place, .name = file->name, .is_data = use.form == INPUT_FORM_DATA};
    if ((rc = find_text(source, file, path, study, input, &options.keys, err)))
        return rc;
    if (study->mapped_data)
        input->table = shared_data_table(study, input->text);
    else
        rc = input->is_data ? data_read(input, schema, &schema->data[file->index - FIRST_DATA_INPUT], &options, err)
                            : read_text(source->root, study, input, &use, &options, err);
    if (rc)
        return rc;
    struct text keys = {0};
    file_keys_write(&options.keys, &keys);
    if (file->label) {
        text_puts(&keys, ", label = ");
        text_quote(&keys, file->label);
    }
    input->keys = keys.length ? arena_printf(&study->arena, "%s", keys.chars) : NULL;
    input->may_be_padded = options.keys.pad == SAID_YES || options.keys.is_recorded;
    text_free(&keys);
    return 0;
}

void input_file_keep(struct study *study, struct input *input)
{
    struct input **end = &study->files;
    while (*end)
        end = &(*end)->next;
    *end = input;
    input->data_at = study->data_length;
    study->data_length += input->is_data ? (uint64_t)input->table.width * input->table.height : 0;
}
