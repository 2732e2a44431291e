/* Whether a plan and its input files suit a sequential model. */
#include "model/sequential/sequential.h"

#include "base/alloc.h"
#include "base/names.h"
#include "model/examples.h"
#include "model/network/check.h"
#include "model/network/network.h"
#include "model/sequential/inputs.h"
#include "model/sequential/store.h"

#include <math.h>

struct checking {
    const struct drove_model *model;
    const struct drove_sequential_driver *driver;
    const struct plan *plan;
    const struct input *inputs;
    struct error *err;
};

/* A replay has a dataset for every field beside its axes and groups, and inputs are named after fields and types. */
static int check_names(const struct checking *checking)
{
    static const char *const for_agents[] = {"tick", "agent", "layers", "edges", "world"};
    static const char *const for_cells[] = {"tick", "x", "y", "edges", "world"};
    static const char *const for_edges[] = {"tick", "edge", "from", "to"}, *const for_world[] = {"tick"};
    const struct drove_sequential_driver *driver = checking->driver;
    const struct drove_schema *schema = &checking->model->schema;
    const struct drove_record_fields lists[] = {driver->agents, driver->cells, driver->edges, driver->world};
    const struct names taken[] = {NAMES_OF(for_agents), NAMES_OF(for_cells), NAMES_OF(for_edges), NAMES_OF(for_world)};
    const char *name = NULL;
    for (int list = 0; list < COUNT_OF(lists); list++)
        for (int at = 0; at < lists[list].count; at++)
            if (names_find(taken[list], lists[list].fields[at].field.name) >= 0)
                name = lists[list].fields[at].field.name;
    for (int at = 0; at < schema->input_count; at++)
        if (names_find(NAMES(schema->inputs, at), schema->inputs[at].name) >= 0)
            name = schema->inputs[at].name;
    return name ? error_at(checking->err, NOWHERE, "the model %s cannot call a field %s, as that name is taken",
                           schema->name, name)
                : 0;
}

static int check_agents_file(const struct checking *checking, int type)
{
    const struct drove_sequential_driver *driver = checking->driver;
    const struct input *input = &checking->inputs[type];
    const struct input_table *table = &input->table;
    const struct column *count = &checking->plan->columns[type], *sides = &checking->plan->columns[driver->counts];
    uint32_t all_axes = (1U << driver->dimensions) - 1, axes = table->given & all_axes;
    if (count->low != table->height || column_varies(count))
        return error_at(checking->err, input->place, "%s has %u rows, which sets %s; leave that out", input->path,
                        table->height, count->param.id);
    if (axes && axes != all_axes)
        return error_at(checking->err, input->place, "%s has no column %c; give all of a position, or none of it",
                        input->path, 'x' + __builtin_ctz(~axes));
    for (size_t row = 0; row < table->height && axes; row++)
        for (int axis = 0; axis < driver->dimensions; axis++) {
            double position = table->numbers[row * table->width + (size_t)axis];
            if (position < 0 || position >= sides[axis].low)
                return error_at(checking->err, input->place,
                                "agent %zu of %s has %c = %g, which must be at least 0 and below %s, %g", row,
                                input->path, 'x' + axis, position, sides[axis].param.id, sides[axis].low);
        }
    return 0;
}

static int check_edge_list(const struct checking *checking, const struct input *list)
{
    const struct drove_sequential_driver *driver = checking->driver;
    double lowest[DROVE_MAX_TYPES];
    for (int type = 0; type < driver->counts; type++)
        lowest[type] = checking->plan->columns[type].low;
    if (sequential_first_agents(driver, lowest) < list->table.nodes)
        return error_at(checking->err, list->place, "%s has %u nodes, but a run starts with %.0f agents", list->path,
                        list->table.nodes, (double)sequential_first_agents(driver, lowest));
    const double *row = driver->is_directed ? NULL : network_find_unequal_pair(&list->table);
    if (row)
        return error_at(checking->err, list->place,
                        "%s joins nodes %.0f and %.0f with a different weight each way, but the model's NETWORK is "
                        "UNDIRECTED",
                        list->path, row[EDGE_FROM], row[EDGE_TO]);
    for (int at = 0; at < 2 && driver->degree_param >= 0; at++) {
        const struct column *column = &checking->plan->columns[driver->degree_param + at];
        if (column_varies(column) || column->low != column->param.preset)
            return error_at(checking->err, list->place,
                            "%s shapes only a generated network, and not that of %s; leave out one of them",
                            column->param.id, list->path);
    }
    return 0;
}

static int check_input(const struct checking *checking, int index)
{
    const struct input *input = &checking->inputs[index];
    struct input_use use;
    sequential_describe_input(checking->model, index, &use);
    if (use.form == INPUT_FORM_MEMBERS && index < checking->driver->counts)
        return check_agents_file(checking, index);
    if (use.form == INPUT_FORM_EDGES)
        return check_edge_list(checking, input);
    if (use.form != INPUT_FORM_RASTER)
        return 0;
    for (int at = 0; at < checking->driver->cells.count; at++) {
        const struct drove_record_field *field = &checking->driver->cells.fields[at];
        if (field->field.name == use.fields[0].name && field->length == 0)
            return error_at(checking->err, input->place, "%s holds an Event, which no file can give",
                            field->field.name);
    }
    return kind_check_raster(input, input->table.width, input->table.height, &checking->plan->columns[use.param],
                             checking->err);
}

static bool has_odd_height(const void *context, const double *values)
{
    return fmod(values[((const struct drove_sequential_driver *)context)->counts + 1], 2) != 0;
}

static bool lacks_pairs(const void *context, const double *values)
{
    const struct drove_sequential_driver *driver = context;
    double agents = (double)sequential_first_agents(driver, values);
    return agents > 0 && values[driver->degree_param + 1] <= GENERATOR_GEOMETRIC &&
           values[driver->degree_param] > (agents - 1) * (driver->is_directed ? 2 : 1);
}

static bool has_too_many_edges(const void *context, const double *values)
{
    const struct checking *checking = context;
    return sequential_first_edges(checking->model, checking->inputs, values) > MAX_MEMBERS;
}

static bool is_geometric(const void *context, const double *values)
{
    return values[((const struct drove_sequential_driver *)context)->degree_param + 1] == GENERATOR_GEOMETRIC;
}

static int check_generator(const struct checking *checking)
{
    const struct drove_sequential_driver *driver = checking->driver;
    const struct column *degree = &checking->plan->columns[driver->degree_param];
    double values[MAX_COLUMNS];
    int rc = network_check_generator(checking->plan,
                                     (struct network_columns){driver->counts, driver->degree_param,
                                                              driver->degree_param + 1, driver->degree_param + 2},
                                     network_sequence_of(&checking->model->schema, checking->inputs), checking->err);
    if (rc)
        return rc;
    if (driver->dimensions && examples_find(checking->plan, is_geometric, driver, values))
        return error_at(checking->err, NOWHERE,
                        "a Geometric network has points of its own, which are not where the agents are; in a model "
                        "with a SPACE, join neighbours in setup");
    if (examples_find(checking->plan, has_too_many_edges, checking, values))
        return error_at(checking->err, NOWHERE, "a network may have at most %d edges; lower average_node_degree",
                        MAX_MEMBERS);
    if (!examples_find(checking->plan, lacks_pairs, driver, values))
        return 0;
    return error_at(checking->err, NOWHERE,
                    "%.0f agents have too few pairs for an %s of %g; lower that, or start with more agents",
                    (double)sequential_first_agents(driver, values), degree->param.id, values[driver->degree_param]);
}

int sequential_check(const struct drove_model *model, const struct plan *plan, const struct input *inputs,
                     struct text *warnings, struct error *err)
{
    const struct drove_sequential_driver *driver = model->driver;
    const struct checking checking = {model, driver, plan, inputs, err};
    (void)warnings;
    double values[MAX_COLUMNS];
    int rc = check_names(&checking);
    for (int at = 0; at < model->schema.input_count && rc == 0; at++)
        rc = inputs[at].path ? check_input(&checking, at) : 0;
    if (rc)
        return rc;
    if (driver->has_hexagons && driver->is_torus && examples_find(plan, has_odd_height, driver, values))
        return error_at(err, NOWHERE, "a torus of hexagons needs an even number of rows, and %s is %.0f",
                        plan->columns[driver->counts + 1].param.id, values[driver->counts + 1]);
    return driver->degree_param < 0 || sequential_edge_list(model, inputs)->path ? 0 : check_generator(&checking);
}
