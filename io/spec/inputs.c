/* The [inputs] table, and the files of inputs that are factors. A file also gives the default of the size or count that
 * it implies. */
#include "io/spec/input_file.h"

#include "io/inputs/data.h"
#include "model/automaton/automaton.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool have_same_edges(const struct input_table *a, const struct input_table *b)
{
    return a->height == b->height && a->nodes == b->nodes &&
           (a->height == 0 || memcmp(a->numbers, b->numbers, sizeof(double) * a->width * a->height) == 0) &&
           (!a->edge_fields ||
            memcmp(a->edge_fields, b->edge_fields, sizeof(double) * a->edge_field_count * a->height) == 0);
}

/* An edge list may call its nodes by the ids in their own file, so it is read with each such file that it meets. */
static int read_with_members(const struct spec_source *source, const struct input_files lists[MAX_INPUTS], int index,
                             int level, struct study *study, struct input *input, struct error *err)
{
    const struct input *members = study->inputs[0].choices ? study->inputs[0].choices : &study->inputs[0],
                       *first = NULL;
    struct input_file file = lists[index].files[level];
    for (int at = 0; at < lists[0].count; at++) {
        if (!input_files_meet(&study->plan, &lists[0], at, &lists[index], level))
            continue;
        struct input again;
        file.members = &members[at];
        int rc = input_file_read(source, &file, study, first ? &again : input, err);
        if (rc)
            return rc;
        if (first && !have_same_edges(&input->table, &again.table))
            return error_at(err, input->place,
                            "%.200s joins other rows of %.200s than of %.200s; list the same nodes in the same order, "
                            "or zip each file of nodes with its own edges",
                            input->path, members[at].path, first->path);
        first = first ? first : &members[at];
    }
    return 0;
}

static uint64_t size_of(const struct input *input)
{
    return (uint64_t)input->table.width * input->table.height;
}

static int read_input(const struct spec_source *source, const struct input_files lists[MAX_INPUTS], int index,
                      struct study *study, struct error *err)
{
    const struct input_files *list = &lists[index];
    const struct input_use use = input_use_of(study->model, index);
    /* Nodes that one parameter counts are in the first input. */
    bool has_members = use.form == INPUT_FORM_EDGES && use.param >= 0 && lists[0].count;
    struct input *files = arena_zeroed(&study->arena, (size_t)list->count, sizeof *files), *largest = files;
    for (int level = 0; level < list->count; level++) {
        int rc = has_members ? read_with_members(source, lists, index, level, study, &files[level], err)
                             : input_file_read(source, &list->files[level], study, &files[level], err);
        input_file_keep(study, &files[level]);
        if (rc)
            return rc;
        largest = size_of(&files[level]) > size_of(largest) ? &files[level] : largest;
    }
    struct input *input = &study->inputs[index];
    *input = *largest;
    if (list->column >= 0) {
        input->choices = files;
        input->choice_count = list->count;
        input->column = list->column;
    }
    return 0;
}

/* What a file implies for a parameter, or 0. */
static double implied_by(const struct input *input, const struct input_use *use, int param)
{
    bool is_states = use->form == INPUT_FORM_STATES, is_grid = is_states || use->form == INPUT_FORM_RASTER;
    int first = is_states ? AUTOMATON_WIDTH : use->param;
    if (!input->path || input->raster.is_pattern || first < 0 || param < first || param > first + is_grid)
        return 0;
    if (is_states)
        return param == first ? input->raster.width : input->raster.height;
    if (is_grid && param == first)
        return input->table.width;
    return use->form == INPUT_FORM_EDGES ? input->table.nodes : input->table.height;
}

static bool implies(const struct input *input, const struct input_use *use, int param)
{
    bool does = implied_by(input, use, param) > 0;
    for (int at = 0; at < input->choice_count; at++)
        does |= implied_by(&input->choices[at], use, param) > 0;
    return does;
}

/* The largest raster gives the sides. A table of members gives their count, or else an edge list does. */
static void take_default(struct study *study, const struct input_use *uses, int param, struct implication *implications)
{
    struct plan *plan = &study->plan;
    const struct block *analysed = plan_analysed_block(plan);
    bool has_base_point = analysed && analysed->design->analysis == ANALYSIS_OAT && plan_find_factor(analysed, param);
    bool has_members = false;
    int first = plan->implication_count;
    double least = 0;
    for (int index = 0; index < study->model->schema.input_count; index++) {
        const struct input *input = &study->inputs[index];
        if (has_members || !implies(input, &uses[index], param))
            continue;
        has_members = uses[index].form == INPUT_FORM_MEMBERS;
        if (!input->choices || has_base_point) {
            const struct input *file =
                input->choices ? &input->choices[(int)plan->columns[input->column].fixed] : input;
            least = fmax(least, implied_by(file, &uses[index], param));
            continue;
        }
        double *by_file = arena_zeroed(&study->arena, (size_t)input->choice_count, sizeof *by_file);
        for (int at = 0; at < input->choice_count; at++)
            by_file[at] = implied_by(&input->choices[at], &uses[index], param);
        implications[plan->implication_count++] = (struct implication){param, input->column, by_file, 0};
    }
    for (int at = first; at < plan->implication_count; at++)
        implications[at].least = least;
    if (least > 0)
        plan->columns[param].fixed = least;
}

static void take_defaults(const struct node *set, struct study *study)
{
    const struct drove_schema *schema = &study->model->schema;
    struct plan *plan = &study->plan;
    struct input_use *uses = alloc_zeroed((size_t)schema->input_count, sizeof *uses);
    struct implication *implications = arena_zeroed(&study->arena, 2 * (size_t)plan->input_count, sizeof *implications);
    plan->implications = implications;
    for (int index = 0; index < schema->input_count; index++)
        uses[index] = input_use_of(study->model, index);
    for (int param = 0; param < plan->param_count; param++)
        if (!node_child(set, plan->columns[param].param.id))
            take_default(study, uses, param, implications);
    free(uses);
}

int spec_find_input(const struct study *study, const char *name, struct place place, int *index, struct error *err)
{
    const char *names[MAX_INPUTS];
    int count = 0;
    for (int at = 0; at < MAX_INPUTS; at++)
        if ((names[count] = input_name(&study->model->schema, at)))
            count++;
    int rc = names_require(NAMES(names, count), name, "input", place, index, err);
    *index = input_find(&study->model->schema, name);
    return rc;
}

static bool is_listed(const struct input_files lists[MAX_INPUTS], const struct node *node)
{
    for (const struct input_files *list = lists; list < lists + MAX_INPUTS; list++)
        for (int at = 0; at < list->count; at++)
            if (list->files[at].node == node)
                return true;
    return false;
}

static int refuse_lack(const struct spec_source *source, struct study *study, int index, struct error *err)
{
    const struct drove_schema *schema = &study->model->schema;
    const struct drove_data_input *data = &schema->data[index - FIRST_DATA_INPUT];
    const char *what = data_describe(schema, data, &study->arena);
    if (source->path)
        return error_at(err, ((struct place){source->path, 0}),
                        "the model %s needs the input %s, %.400s; add %s = \"FILE.csv\" under [inputs]", schema->name,
                        data->name, what, data->name);
    return error_at(err, NOWHERE, "the model %s needs the input %s, %.400s; add --input %s=FILE.csv", schema->name,
                    data->name, what, data->name);
}

int spec_read_inputs(const struct spec_source *source, struct study *study, struct error *err)
{
    const struct drove_schema *schema = &study->model->schema;
    const struct node *inputs = node_child(source->root, "inputs");
    struct input_files lists[MAX_INPUTS] = {{0}};
    int rc = node_expect(inputs, NODE_TABLE, err), index;
    for (index = 0; index < MAX_INPUTS && rc == 0; index++)
        rc = input_name(schema, index) ? input_files_list(source->root, index, study, &lists[index], err) : 0;
    for (const struct node *node = inputs ? inputs->first : NULL; node && rc == 0; node = node->next)
        rc = is_listed(lists, node) ? 0 : spec_find_input(study, node->key, node->place, &index, err);
    /* In the model's order, which has the nodes before their edges. */
    for (index = 0; index < MAX_INPUTS && rc == 0; index++) {
        if (lists[index].count)
            rc = read_input(source, lists, index, study, err);
        else if (index >= FIRST_DATA_INPUT && input_name(schema, index))
            rc = refuse_lack(source, study, index, err);
    }
    if (rc == 0)
        take_defaults(node_child(source->root, "set"), study);
    return rc;
}
