/* Whether a plan and its input files suit a grid, agent or network model. */
#include "model/phased/check.h"

#include "base/alloc.h"
#include "base/names.h"
#include "model/examples.h"
#include "model/phased/store.h"

#include <math.h>
#include <string.h>

/* A cell's place in a plane is an int. */
enum { MAX_CELLS_WITH_HALOS = 2000000000 };

/* Inputs are named after cells' fields, and a replay has a dataset for every field beside its axes. */
static int check_names(const struct checking *checking)
{
    static const char *const for_cells[] = {"initial", "table", "tick", "x", "y"};
    static const char *const for_members[] = {"tick", "agent", "layers", "edges"}, *const for_columns[] = {"tick"};
    static const char *const for_edges[] = {"tick", "edge", "from", "to", "layer"};
    const struct drove_phased_driver *driver = checking->model->driver;
    const struct drove_field_list lists[] = {driver->cells, driver->members, driver->columns, driver->edges};
    const struct names taken[] = {NAMES_OF(for_cells), NAMES_OF(for_members), NAMES_OF(for_columns),
                                  NAMES_OF(for_edges)};
    if (driver->has_depth && names_find(NAMES(driver->cells.fields, driver->cells.count), "z") >= 0)
        return error_at(checking->err, NOWHERE, "the model %s cannot call a field z, as that name is taken",
                        checking->model->schema.name);
    for (int list = 0; list < COUNT_OF(lists); list++)
        for (int at = 0; at < lists[list].count; at++)
            if (names_find(taken[list], lists[list].fields[at].name) >= 0)
                return error_at(checking->err, NOWHERE, "the model %s cannot call a field %s, as that name is taken",
                                checking->model->schema.name, lists[list].fields[at].name);
    return 0;
}

/* The slices of a grid in three dimensions are the rows of one raster. */
static int find_sides(const struct checking *checking, struct column sides[2])
{
    const struct drove_phased_driver *driver = checking->model->driver;
    memcpy(sides, &checking->columns[phased_width_at(checking->model)], 2 * sizeof *sides);
    if (!driver->has_depth || !driver->cells.count)
        return 0;
    sides[1].param.id = "grid_height times grid_depth";
    sides[1].low *= checking->columns[VALUE_GRID_DEPTH].low;
    sides[1].high *= checking->columns[VALUE_GRID_DEPTH].high;
    if (sides[1].high * (sides[0].high + 3 * DROVE_MAX_REACH) <= MAX_CELLS_WITH_HALOS)
        return 0;
    return error_at(checking->err, NOWHERE,
                    "a grid in three dimensions is too large unless (grid_width + %d) times grid_height times "
                    "grid_depth is at most %d; lower them",
                    3 * DROVE_MAX_REACH, MAX_CELLS_WITH_HALOS);
}

static int check_rasters(const struct checking *checking)
{
    const struct drove_phased_driver *driver = checking->model->driver;
    const struct input *inputs = checking->inputs;
    bool is_grid = checking->model->kind == DROVE_KIND_GRID;
    struct column sides[2];
    int rc = find_sides(checking, sides), rasters = driver->cells.count - driver->occupancies;
    if (is_grid && inputs[INPUT_INITIAL].path && inputs[INPUT_FIRST_RASTER].path)
        return error_at(checking->err, inputs[INPUT_INITIAL].place, "the inputs initial and %s give the same field",
                        driver->cells.fields[0].name);
    for (int at = is_grid ? 0 : INPUT_FIRST_RASTER; at < INPUT_FIRST_RASTER + rasters && rc == 0; at++)
        rc = kind_check_raster(&inputs[at], inputs[at].table.width, inputs[at].table.height, sides, checking->err);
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
    if (rc || (rc = check_positions(checking, "y", VALUE_WORLD_HEIGHT)))
        return rc;
    const struct drove_phased_driver *driver = checking->model->driver;
    return driver->has_depth ? check_positions(checking, "z", phased_value_at(checking->model, "world_depth")) : 0;
}

/* `outline` has s and c for rules that sense and claim, M for one that updates members, and X for any other. */
static const char *fault_of_stages(const char *outline)
{
    int depth = 0;
    for (const char *at = outline; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth > 1)
            return "ROUNDS cannot hold another ROUNDS";
        if (*at == '(' && at[1] == ')')
            return "ROUNDS needs at least one entry";
        if ((*at == 's' && at[1] != 'c' && at[1] != 'M') || (*at == 'c' && at[1] != 'M'))
            return "a stage is SENSING, then CLAIMING, and then the EACH_AGENT or EACH_NODE that uses them, each at "
                   "most once, and all in the same ROUNDS";
    }
    return NULL;
}

static int check_stages(const struct checking *checking)
{
    const struct drove_phased_driver *driver = checking->model->driver;
    const char *fault = driver->stage_outline ? fault_of_stages(driver->stage_outline) : NULL;
    return fault ? error_at(checking->err, NOWHERE, "in the TICK_STAGES of %s, %s", checking->model->schema.name, fault)
                 : 0;
}

static int check_messages(const struct checking *checking)
{
    double highest[DROVE_MAX_PARAMS];
    check_find_highest(checking, highest);
    if (!((const struct drove_phased_driver *)checking->model->driver)->message_bytes ||
        store_message_room(checking->model, highest) <= MAX_MESSAGES)
        return 0;
    return error_at(checking->err, NOWHERE, "a stage may have room for at most %d messages; lower max_mean_messages",
                    MAX_MESSAGES);
}

void check_find_highest(const struct checking *checking, double values[DROVE_MAX_PARAMS])
{
    for (int at = 0; at < checking->model->schema.param_count; at++)
        values[at] = checking->columns[at].high;
}

int phased_check(const struct drove_model *model, const struct plan *plan, const struct input *inputs,
                 struct text *warnings, struct error *err)
{
    const struct checking checking = {model, plan, plan->columns, inputs, warnings, err};
    int rc = check_names(&checking);
    if (rc || (rc = check_stages(&checking)) || (rc = check_messages(&checking)))
        return rc;
    rc = check_rasters(&checking);
    if (rc || model->kind == DROVE_KIND_GRID)
        return rc;
    rc = check_members(&checking);
    if (rc || model->kind != DROVE_KIND_NETWORK)
        return rc;
    return check_network(&checking);
}
