/* Whether a plan and its input files suit a grid, agent or network model. */
#include "model/phased/phased.h"

#include "base/alloc.h"
#include "base/names.h"
#include "model/examples.h"
#include "model/network/network.h"
#include "model/phased/graph.h"

#include <math.h>
#include <string.h>

struct checking {
    const struct drove_model *model;
    const struct plan *plan;
    const struct column *columns;
    const struct input *inputs;
    struct text *warnings;
    struct error *err;
};

/* Inputs are named after cells' fields, and a replay has a dataset for every field beside its axes. */
static int check_names(const struct checking *checking)
{
    static const char *const for_cells[] = {"initial", "table", "tick", "x", "y"};
    static const char *const for_members[] = {"tick", "agent", "layers", "edges"}, *const for_columns[] = {"tick"};
    const struct drove_phased_driver *driver = checking->model->driver;
    const struct drove_field_list lists[] = {driver->cells, driver->members, driver->columns};
    const struct names taken[] = {NAMES_OF(for_cells), NAMES_OF(for_members), NAMES_OF(for_columns)};
    for (int list = 0; list < COUNT_OF(lists); list++)
        for (int at = 0; at < lists[list].count; at++)
            if (names_find(taken[list], lists[list].fields[at].name) >= 0)
                return error_at(checking->err, NOWHERE, "the model %s cannot call a field %s, as that name is taken",
                                checking->model->schema.name, lists[list].fields[at].name);
    return 0;
}

static int check_rasters(const struct checking *checking)
{
    const struct drove_phased_driver *driver = checking->model->driver;
    const struct input *inputs = checking->inputs;
    bool is_grid = checking->model->kind == DROVE_KIND_GRID;
    int rc = 0;
    if (is_grid && inputs[INPUT_INITIAL].path && inputs[INPUT_FIRST_RASTER].path)
        return error_at(checking->err, inputs[INPUT_INITIAL].place, "the inputs initial and %s give the same field",
                        driver->cells.fields[0].name);
    for (int at = is_grid ? 0 : INPUT_FIRST_RASTER; at < INPUT_FIRST_RASTER + driver->cells.count && rc == 0; at++)
        rc = kind_check_raster(&inputs[at], inputs[at].table.width, inputs[at].table.height,
                               &checking->columns[phased_width_at(checking->model)], checking->err);
    return rc;
}

static bool is_fractional(const void *side, const double *values)
{
    return fmod(values[*(const int *)side], 1) != 0;
}

static bool spoils_a_byte(const void *side, const double *values)
{
    return is_fractional(side, values) || fmod(256, values[*(const int *)side]) != 0;
}

/* A byte has wrapped at 256 before the driver sees it, so a step below 0 cannot be told from a leap to 255. */
static int check_position_type(const struct checking *checking, const struct drove_state_field *position, int side,
                               const char *side_name)
{
    const struct drove_phased_driver *driver = checking->model->driver;
    const char *model = checking->model->schema.name;
    double values[MAX_COLUMNS];
    if (position->type == DROVE_FIELD_BYTE &&
        (!driver->positions_wrap || examples_find(checking->plan, spoils_a_byte, &side, values)))
        return error_at(checking->err, NOWHERE,
                        "the model %s has a byte for %s, which wraps at 256, and so suits only a torus whose %s "
                        "divides 256; make it an int in FIELDS",
                        model, position->name, side_name);
    if (position->type == DROVE_FIELD_INT && driver->positions_wrap &&
        examples_find(checking->plan, is_fractional, &side, values))
        return error_at(checking->err, NOWHERE,
                        "the model %s has an int for %s, which cannot wrap at a %s of %.10g; give whole numbers, or "
                        "make it a float in FIELDS",
                        model, position->name, side_name, values[side]);
    return 0;
}

static int check_positions(const struct checking *checking, const char *name, int side_at)
{
    const struct drove_phased_driver *driver = checking->model->driver;
    const struct input *initial = &checking->inputs[INPUT_INITIAL];
    const struct column *side = &checking->columns[side_at];
    int field = names_find(NAMES(driver->members.fields, driver->members.count), name);
    for (size_t row = 0; row < initial->table.height; row++) {
        double position = initial->table.numbers[row * initial->table.width + (size_t)field];
        if (position < 0 || position >= side->low)
            return error_at(checking->err, initial->place,
                            "agent %zu of %s has %s = %g, which must be at least 0 and below %s, %g", row,
                            initial->path, name, position, side->param.id, side->low);
    }
    return check_position_type(checking, &driver->members.fields[field], side_at, side->param.id);
}

static int check_members(const struct checking *checking)
{
    const struct input *initial = &checking->inputs[INPUT_INITIAL];
    const struct column *columns = checking->columns, *count = &columns[VALUE_MEMBERS];
    if (initial->path && (count->low != initial->table.height || column_varies(count)))
        return error_at(checking->err, initial->place, "%s has %u rows, which sets num_agents; leave that out",
                        initial->path, initial->table.height);
    if (checking->model->kind != DROVE_KIND_AGENTS)
        return 0;
    if (phased_has_births(checking->model->driver) && count->low > columns[VALUE_MAX_AGENTS].high)
        return error_at(checking->err, NOWHERE, "num_agents is %.0f, which outgrows max_agents, %.0f; raise that",
                        count->low, columns[VALUE_MAX_AGENTS].high);
    int rc = check_positions(checking, "x", VALUE_WORLD_WIDTH);
    if (rc)
        return rc;
    return check_positions(checking, "y", VALUE_WORLD_HEIGHT);
}

static int check_edge_list(const struct checking *checking)
{
    const struct input *list = &checking->inputs[INPUT_EDGES];
    const struct column *columns = checking->columns;
    if (list->table.nodes > columns[VALUE_MEMBERS].low)
        return error_at(checking->err, list->place, "%s has %u nodes, but num_agents is %.0f", list->path,
                        list->table.nodes, columns[VALUE_MEMBERS].low);
    const double *row = columns[VALUE_DIRECTED].low == 0 ? network_find_unequal_pair(&list->table) : NULL;
    if (row)
        return error_at(checking->err, list->place,
                        "%s joins nodes %.0f and %.0f with a different weight each way; set directed = true",
                        list->path, row[EDGE_FROM], row[EDGE_TO]);
    for (int at = VALUE_WORLD_WIDTH; at <= VALUE_GENERATOR; at++) {
        if (at != VALUE_DIRECTED && column_varies(&columns[at]))
            return error_at(checking->err, list->place,
                            "%s shapes only a generated network, so varying it would seem to have no effect on that of "
                            "%s; leave out the factor, or the input edges",
                            columns[at].param.id, list->path);
        if (at != VALUE_DIRECTED && columns[at].low != columns[at].param.preset)
            text_printf(checking->warnings, "%s shapes only a generated network, and not that of %s\n",
                        columns[at].param.id, list->path);
    }
    return 0;
}

/* A directed network has twice as many pairs. */
static double highest_degree(const double *values)
{
    return (values[VALUE_MEMBERS] - 1) * (values[VALUE_DIRECTED] != 0 ? 2 : 1);
}

static bool lacks_pairs(const void *unused, const double *values)
{
    (void)unused;
    return values[VALUE_DEGREE] > highest_degree(values);
}

static int check_generator(const struct checking *checking)
{
    const struct column *nodes = &checking->columns[VALUE_MEMBERS], *degree = &checking->columns[VALUE_DEGREE];
    double highest[] = {[VALUE_MEMBERS] = nodes->high, [VALUE_DEGREE] = degree->high};
    if (graph_most_edges(&checking->inputs[INPUT_EDGES], highest) > DROVE_MAX_EDGES)
        return error_at(checking->err, NOWHERE,
                        "a network may have at most %d edges; lower num_agents or average_node_degree",
                        DROVE_MAX_EDGES);
    double values[MAX_COLUMNS];
    if (degree->high <= nodes->low - 1 || !examples_find(checking->plan, lacks_pairs, NULL, values))
        return 0;
    /* Nobody asked for the default, and the complete graph is the nearest to it. */
    if (column_varies(degree) || degree->low != degree->param.preset)
        return error_at(checking->err, NOWHERE,
                        "%.0f nodes have too few pairs for an average_node_degree of %g; lower that to %g, or raise "
                        "num_agents",
                        values[VALUE_MEMBERS], values[VALUE_DEGREE], highest_degree(values));
    text_printf(checking->warnings,
                "%.0f nodes have too few pairs for the default average_node_degree of %g, so they are all joined\n",
                values[VALUE_MEMBERS], values[VALUE_DEGREE]);
    return 0;
}

int phased_check(const struct drove_model *model, const struct plan *plan, const struct input *inputs,
                 struct text *warnings, struct error *err)
{
    const struct checking checking = {model, plan, plan->columns, inputs, warnings, err};
    int rc = check_names(&checking);
    if (rc)
        return rc;
    rc = check_rasters(&checking);
    if (rc || model->kind == DROVE_KIND_GRID)
        return rc;
    rc = check_members(&checking);
    if (rc || model->kind != DROVE_KIND_NETWORK)
        return rc;
    return inputs[INPUT_EDGES].path ? check_edge_list(&checking) : check_generator(&checking);
}
