#include "model/sequential/inputs.h"

#include "model/network/network.h"
#include "model/sequential/store.h"

#include <stdlib.h>
#include <string.h>

static bool has_edge_list(const struct drove_sequential_driver *driver)
{
    return driver->counts && driver->record_bytes[DROVE_EDGES];
}

static int first_raster(const struct drove_sequential_driver *driver)
{
    return driver->counts + has_edge_list(driver) + (driver->degree_param >= 0);
}

const struct input *sequential_edge_list(const struct drove_model *model, const struct input *inputs)
{
    const struct drove_sequential_driver *driver = model->driver;
    return has_edge_list(driver) ? &inputs[driver->counts] : NULL;
}

const struct input *sequential_table(const struct drove_model *model, const struct input *inputs)
{
    const struct drove_sequential_driver *driver = model->driver;
    return driver->column_count ? &inputs[model->schema.input_count - 1] : NULL;
}

/* The fields that a file may give to a type: those that all share and its own, if they are one number. */
static int fields_of_type(const struct drove_sequential_driver *driver, int type,
                          const struct drove_record_field *fields[MAX_INPUT_FIELDS])
{
    int count = 0, owner = -1;
    for (int at = 0; at < driver->agents.count && driver->dimensions + count < MAX_INPUT_FIELDS; at++) {
        const struct drove_record_field *field = &driver->agents.fields[at];
        owner += field->begins_type;
        if (field->length && !field->is_array && (owner < 0 || owner == type))
            fields[count++] = field;
    }
    return count;
}

static const struct drove_record_field *field_of_raster(const struct drove_sequential_driver *driver, int input)
{
    const struct drove_record_field *field = driver->cells.fields;
    for (int before = input - first_raster(driver); field->is_array || before-- > 0;)
        field++;
    return field;
}

void sequential_describe_input(const struct drove_model *model, int index, struct input_use *use)
{
    static const char *const axes[] = {"x", "y", "z"};
    const struct drove_sequential_driver *driver = model->driver;
    if (network_describe_sequence(&model->schema, index, driver->counts == 1 ? 0 : -1, use))
        return;
    if (index < driver->counts) {
        const struct drove_record_field *fields[MAX_INPUT_FIELDS];
        *use = (struct input_use){.form = INPUT_FORM_MEMBERS, .param = index};
        for (int axis = 0; axis < driver->dimensions; axis++)
            use->fields[use->field_count++] = (struct drove_state_field){
                axes[axis], "", driver->has_lattice ? DROVE_FIELD_INT : DROVE_FIELD_DOUBLE, 0};
        for (int at = 0, count = fields_of_type(driver, index, fields); at < count; at++)
            use->fields[use->field_count++] = fields[at]->field;
    } else if (index == driver->counts && has_edge_list(driver)) {
        *use = (struct input_use){.form = INPUT_FORM_EDGES, .param = driver->counts == 1 ? 0 : -1};
    } else if (driver->column_count && index == model->schema.input_count - 1) {
        *use = (struct input_use){.form = INPUT_FORM_TICKS, .param = -1};
        for (; use->field_count < driver->column_count; use->field_count++)
            use->fields[use->field_count] = driver->columns[use->field_count];
    } else {
        *use = (struct input_use){INPUT_FORM_RASTER, {field_of_raster(driver, index)->field}, 1, driver->counts};
    }
}

static void place_agents(const struct sequential_world *world, int type, size_t first_slot)
{
    const struct drove_sequential_driver *driver = world->driver;
    const struct input_table *table = &world->inputs[type].table;
    const struct drove_record_field *fields[MAX_INPUT_FIELDS];
    int columns = driver->dimensions + fields_of_type(driver, type, fields);
    for (size_t row = 0; row < table->height; row++) {
        char *agent = sequential_record(driver, world->store, DROVE_AGENTS, first_slot + row);
        const double *numbers = table->numbers + row * table->width;
        for (int column = 0; column < columns; column++) {
            if (!(table->given >> column & 1U))
                continue;
            if (column < driver->dimensions)
                sequential_write_position(driver, agent, column, numbers[column]);
            else
                sequential_write_field(agent, fields[column - driver->dimensions], numbers[column]);
        }
    }
}

/* Cells beyond a small raster are 0. */
static void place_raster(const struct sequential_world *world, int index)
{
    const struct drove_sequential_driver *driver = world->driver;
    const struct input_table *raster = &world->inputs[index].table;
    const struct drove_record_field *field = field_of_raster(driver, index);
    size_t width = (size_t)world->store->values[driver->counts],
           height = (size_t)world->store->values[driver->counts + 1];
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            sequential_write_field(sequential_record(driver, world->store, DROVE_CELLS, y * width + x), field,
                                   x < raster->width && y < raster->height ? raster->numbers[y * raster->width + x]
                                                                           : 0);
}

void sequential_place_inputs(const struct sequential_world *world)
{
    const struct drove_sequential_driver *driver = world->driver;
    bool has_table = driver->column_count > 0;
    size_t slot = 1;
    for (int type = 0; type < driver->counts; slot += (size_t)world->store->values[type++])
        if (world->inputs[type].path)
            place_agents(world, type, slot);
    for (int at = first_raster(driver); at < world->model->schema.input_count - has_table; at++)
        if (world->inputs[at].path)
            place_raster(world, at);
}

void sequential_place_table(const struct sequential_world *world)
{
    const struct input *table = sequential_table(world->model, world->inputs);
    if (table && table->path)
        memcpy(sequential_record(world->driver, world->store, DROVE_TABLE, 1), table->table.numbers,
               (size_t)table->table.height * world->driver->record_bytes[DROVE_TABLE]);
}

bool sequential_join_first_edges(struct sequential_world *world)
{
    const struct drove_sequential_driver *driver = world->driver;
    const struct drove_sequential_store *store = world->store;
    const struct input *list = sequential_edge_list(world->model, world->inputs);
    if (!list || (!list->path && driver->degree_param < 0) || store->first_agents == 0)
        return true;
    struct generation asked = {
        store->seed, store->first_agents, driver->is_directed,
        .width = 1,  .height = 1,         .sequence = network_sequence_of(&world->model->schema, world->inputs)};
    if (!list->path) {
        const double *values = store->values + driver->degree_param;
        asked.degree = values[0];
        asked.generator = (enum generator)values[1];
        asked.shape = values + 2;
    }
    if (network_find_flaw(&asked, world->note)) {
        struct drove_diagnostic *failure = &world->store->diagnostics.failure;
        failure->after_tick = 1;
        text_fit(failure->text, sizeof failure->text, world->note->text);
        return true;
    }
    size_t count;
    struct drove_edge_ends *edges = network_make_edges(list, &asked, &count);
    if (!edges)
        return false;
    sequential_execute(world, (struct drove_task_args){DROVE_TASK_JOIN, .edges = edges, .edge_count = count});
    free(edges);
    return true;
}
