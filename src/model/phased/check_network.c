/* Whether a plan and its edge lists suit a network. */
#include "model/phased/check.h"

#include "base/alloc.h"
#include "base/names.h"
#include "model/examples.h"
#include "model/network/check.h"
#include "model/network/network.h"
#include "model/phased/graph.h"

#include <string.h>

/* A row that the list also has the other way with another value of some field, whose name it gives; or NULL. */
static const double *find_unequal_fields(const struct input_table *list, struct drove_field_list fields,
                                         const char **name)
{
    for (size_t at = 0; at < list->height && list->edge_fields; at++) {
        const double *row = list->numbers + at * EDGE_COLUMNS,
                     *back = network_find_edge(list, row[EDGE_TO], row[EDGE_FROM]);
        size_t back_at = back ? (size_t)(back - list->numbers) / EDGE_COLUMNS : at, width = (size_t)fields.count;
        for (size_t field = 0; field < width; field++) {
            *name = fields.fields[field].name;
            if (list->edge_fields[at * width + field] != list->edge_fields[back_at * width + field])
                return row;
        }
    }
    return NULL;
}

static int check_both_ways(const struct checking *checking, const struct input *list)
{
    const struct drove_phased_driver *driver = checking->model->driver;
    const char *name = "weight";
    const double *row = network_find_unequal_pair(&list->table);
    if (!row && !(row = find_unequal_fields(&list->table, driver->edges, &name)))
        return 0;
    return error_at(checking->err, list->place,
                    "%s joins nodes %.0f and %.0f with a different %s each way; set directed = true", list->path,
                    row[EDGE_FROM], row[EDGE_TO], name);
}

static int check_unused(const struct checking *checking, const struct input *list, int at)
{
    const struct column *column = &checking->columns[at];
    if (column_varies(column))
        return error_at(checking->err, list->place,
                        "%s shapes only a generated network, so varying it would seem to have no effect on that of "
                        "%s; leave out the factor, or the input %s",
                        column->param.id, list->path, checking->model->schema.inputs[list - checking->inputs].name);
    if (column->low != column->param.preset)
        text_printf(checking->warnings, "%s shapes only a generated network, and not that of %s\n", column->param.id,
                    list->path);
    return 0;
}

/* The plane is that of every layer that is generated. */
static int check_edge_list(const struct checking *checking, struct graph_layer layer, bool needs_plane)
{
    const struct input *list = layer.list;
    const struct column *columns = checking->columns;
    if (list->table.nodes > columns[VALUE_MEMBERS].low)
        return error_at(checking->err, list->place, "%s has %u nodes, but num_agents is %.0f", list->path,
                        list->table.nodes, columns[VALUE_MEMBERS].low);
    int rc = columns[graph_directed_at(checking->model)].low == 0 ? check_both_ways(checking, list) : 0;
    const int unused[] = {VALUE_WORLD_WIDTH, VALUE_WORLD_HEIGHT, layer.degree_at, layer.generator_at};
    for (int at = needs_plane ? 2 : 0; at < COUNT_OF(unused) && rc == 0; at++)
        rc = check_unused(checking, list, unused[at]);
    return rc;
}

/* Each list is read alone, so two could give one number to different nodes. */
static int check_same_nodes(const struct checking *checking, const struct input *first, const struct input *second)
{
    if (first->table.numbers_names || second->table.numbers_names)
        return error_at(checking->err, second->place,
                        "%s and %s must mean the same nodes, and one has names; give the input initial, with a column "
                        "id that lists every name",
                        first->path, second->path);
    if (checking->inputs[INPUT_INITIAL].table.ids || (first->table.first_node > 0 ? first->table.first_node : 0) ==
                                                         (second->table.first_node > 0 ? second->table.first_node : 0))
        return 0;
    return error_at(checking->err, second->place,
                    "%s and %s seem to count their nodes from different numbers; give both the same key first_node",
                    first->path, second->path);
}

struct degree {
    int at, directed_at;
};

/* A directed network has twice as many pairs. */
static double highest_degree(const struct degree *degree, const double *values)
{
    return (values[VALUE_MEMBERS] - 1) * (values[degree->directed_at] != 0 ? 2 : 1);
}

static bool lacks_pairs(const void *degree, const double *values)
{
    return values[((const struct degree *)degree)->at] > highest_degree(degree, values);
}

static int check_generator(const struct checking *checking, struct graph_layer layer)
{
    const struct column *nodes = &checking->columns[VALUE_MEMBERS], *column = &checking->columns[layer.degree_at];
    const struct degree degree = {layer.degree_at, graph_directed_at(checking->model)};
    const char *id = column->param.id;
    const struct drove_schema *schema = &checking->model->schema;
    const struct input *sequence = network_sequence_of(schema, checking->inputs);
    int rc = network_check_generator(
        checking->plan, (struct network_columns){1, layer.degree_at, layer.generator_at, network_shape_at(schema)},
        sequence, checking->err);
    if (rc || checking->columns[layer.generator_at].low > GENERATOR_GEOMETRIC)
        return rc;
    double values[MAX_COLUMNS];
    if (column->high <= nodes->low - 1 || !examples_find(checking->plan, lacks_pairs, &degree, values))
        return 0;
    /* Nobody asked for the default, and the complete graph is the nearest to it. */
    if (column_varies(column) || column->low != column->param.preset)
        return error_at(checking->err, NOWHERE,
                        "%.0f nodes have too few pairs for %s %s of %g; lower that to %g, or raise num_agents",
                        values[VALUE_MEMBERS], strchr("aeiou", *id) ? "an" : "a", id, values[degree.at],
                        highest_degree(&degree, values));
    text_printf(checking->warnings, "%.0f nodes have too few pairs for the default %s of %g, so they are all joined\n",
                values[VALUE_MEMBERS], id, values[degree.at]);
    return 0;
}

static int check_room(const struct checking *checking)
{
    const struct drove_model *model = checking->model;
    const struct drove_phased_driver *driver = model->driver;
    double highest[DROVE_MAX_PARAMS];
    check_find_highest(checking, highest);
    if (graph_most_edges(model, checking->inputs, highest) > DROVE_MAX_EDGES)
        return error_at(checking->err, NOWHERE, "a network may have at most %d edges; lower num_agents or %s",
                        DROVE_MAX_EDGES, driver->edge_layer_names ? "the layers' degrees" : "average_node_degree");
    if (graph_edge_room(model, highest) > MAX_EDITED_EDGES)
        return error_at(checking->err, NOWHERE,
                        "a network that rules change may have room for at most %d edges; lower num_agents or "
                        "max_mean_degree",
                        MAX_EDITED_EDGES);
    return 0;
}

/* Each layer is an input, so it cannot share another's name. */
static int check_layer_names(const struct checking *checking)
{
    const struct drove_schema *schema = &checking->model->schema;
    for (int at = 1; at < schema->input_count; at++)
        if (names_find(NAMES(schema->inputs, at), schema->inputs[at].name) >= 0)
            return error_at(checking->err, NOWHERE, "the model %s cannot call a layer %s, as that name is taken",
                            schema->name, schema->inputs[at].name);
    return 0;
}

int check_network(const struct checking *checking)
{
    const struct drove_phased_driver *driver = checking->model->driver;
    const struct input *first_list = NULL;
    bool needs_plane = false;
    int rc = check_layer_names(checking);
    if (rc == 0)
        rc = check_room(checking);
    for (int at = 0; at < driver->edge_layers; at++)
        needs_plane |= !checking->inputs[INPUT_EDGES + at].path;
    for (int at = 0; at < driver->edge_layers && rc == 0; at++) {
        struct graph_layer layer = graph_layer_of(checking->model, checking->inputs, at);
        if (!layer.list->path)
            rc = check_generator(checking, layer);
        else if (!first_list || (rc = check_same_nodes(checking, first_list, layer.list)) == 0)
            rc = check_edge_list(checking, layer, needs_plane || first_list);
        first_list = first_list || !layer.list->path ? first_list : layer.list;
    }
    return rc;
}
