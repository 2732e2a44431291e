#include "run/frames.h"

#include "base/number.h"
#include "model/automaton/automaton.h"
#include "model/phased/graph.h"
#include "model/phased/store.h"
#include "run/sequential_frames.h"

#include <stdlib.h>

bool frames_vary(const struct drove_model *model)
{
    return model->kind == DROVE_KIND_SEQUENTIAL ||
           (model_is_phased(model) && (phased_has_births(model->driver) || phased_edits_edges(model->driver)));
}

static void add_field(struct frame_shape *shape, const char *name, enum drove_field_type type, enum frame_form form)
{
    shape->fields[shape->field_count++] = (struct frame_field){.name = name, .type = type, .form = form};
}

static void add_fields(struct frame_shape *shape, struct drove_field_list list, enum frame_form form)
{
    for (int at = 0; at < list.count; at++)
        shape->fields[shape->field_count++] = frame_field_of(&list.fields[at], form);
}

/* They come in the order in which read_store() gives them. */
static void list_fields_of_store(const struct drove_model *model, struct frame_shape *shape)
{
    const struct drove_phased_driver *driver = model->driver;
    add_fields(shape, driver->cells, FRAME_CELLS);
    if (phased_has_births(driver))
        add_field(shape, "id", DROVE_FIELD_INT, FRAME_AGENTS);
    add_fields(shape, driver->members, FRAME_AGENTS);
    if (model->kind == DROVE_KIND_NETWORK) {
        add_field(shape, "from", DROVE_FIELD_INT, FRAME_EDGES);
        add_field(shape, "to", DROVE_FIELD_INT, FRAME_EDGES);
        if (driver->edge_layer_names) {
            add_field(shape, "layer", DROVE_FIELD_BYTE, FRAME_EDGES);
            shape->fields[shape->field_count - 1].labels = driver->edge_layer_names;
        }
        add_field(shape, "weight", DROVE_FIELD_DOUBLE, FRAME_EDGES);
        add_fields(shape, driver->edges, FRAME_EDGES);
    }
}

/* A serial model's state cannot be seen, so its stats stand for it. */
void frames_list_fields(const struct study *study, struct frame_shape *shape)
{
    const struct drove_model *model = study->model;
    const struct measure *measure = &study->measure;
    shape->field_count = 0;
    if (model->kind == DROVE_KIND_SEQUENTIAL)
        sequential_frames_list_fields(model->driver, shape);
    if (model_is_phased(model))
        list_fields_of_store(model, shape);
    for (int at = 0; model->kind == DROVE_KIND_SERIAL && at < measure->stat_count && at < MAX_FRAME_FIELDS; at++) {
        add_field(shape, measure->stats[at].name, DROVE_FIELD_DOUBLE, FRAME_NUMBER);
        shape->fields[at].about = measure->stats[at].declared->help;
    }
    if (model->kind == DROVE_KIND_AUTOMATON) {
        add_field(shape, "state", DROVE_FIELD_BYTE, FRAME_CELLS);
        shape->fields->labels = ((const struct drove_automaton_driver *)model->driver)->state_names;
    }
}

static void measure_automaton(const double *values, struct frame_shape *shape)
{
    shape->width = (uint64_t)values[AUTOMATON_WIDTH];
    shape->height = (uint64_t)values[AUTOMATON_HEIGHT];
}

static void measure_box(const struct phased_world *world, struct frame_shape *shape)
{
    const double *values = world->store->values;
    shape->space = "volume";
    shape->dimensions = 3;
    shape->sides[0] = values[VALUE_WORLD_WIDTH];
    shape->sides[1] = values[VALUE_WORLD_HEIGHT];
    shape->sides[2] = values[phased_value_at(world->model, "world_depth")];
}

void frames_measure(const struct stepper *stepper, struct frame_shape *shape)
{
    const struct drove_model *model = stepper->study->model;
    if (model->kind == DROVE_KIND_SEQUENTIAL)
        sequential_frames_measure(sequential_of(stepper->world), shape);
    if (model->kind == DROVE_KIND_AUTOMATON)
        measure_automaton(stepper->recorder.values, shape);
    if (!model_is_phased(model))
        return;
    const struct phased_world *world = phased_of(stepper->world);
    const struct drove_store *store = world->store;
    if (model->kind == DROVE_KIND_AGENTS && world->driver->has_depth)
        measure_box(world, shape);
    shape->depth = store->depth;
    shape->width = store->width;
    shape->height = store->height;
    shape->agents = larger(shape->agents, store->members);
    shape->edges = larger(shape->edges, model->kind == DROVE_KIND_NETWORK ? graph_read(world, GRAPH_FROM, NULL) : 0);
}

void frames_bound(const struct study *study, struct frame_shape *shape)
{
    const struct drove_model *model = study->model;
    double highest[MAX_COLUMNS] = {0};
    for (int at = 0; at < plan_column_count(&study->plan); at++)
        highest[at] = study->plan.columns[at].high;
    if (model->kind == DROVE_KIND_SEQUENTIAL)
        sequential_frames_bound(study, highest, shape);
    if (model->kind == DROVE_KIND_AUTOMATON)
        measure_automaton(highest, shape);
    if (!model_is_phased(model))
        return;
    struct drove_store head = {0};
    store_lay_out(model, study->inputs, highest, &head);
    shape->depth = head.depth;
    shape->width = head.width;
    shape->height = head.height;
    shape->agents = head.capacity;
    shape->edges = model->kind == DROVE_KIND_NETWORK ? larger(head.links / 2, 1) : 0;
}

static int read_edges(const struct phased_world *world, struct frame_sink sink, int field, double *numbers,
                      struct error *err)
{
    int rc = 0;
    for (int column = 0; column < GRAPH_FIRST_FIELD + world->driver->edges.count && rc == 0; column++)
        if (column != GRAPH_LAYER || world->driver->edge_layer_names)
            rc = sink.take(sink.context, field++, graph_read(world, column, numbers), DROVE_FIELD_DOUBLE, numbers, err);
    return rc;
}

static int read_store(const struct phased_world *world, const struct frame_shape *shape, struct frame_sink sink,
                      struct error *err)
{
    uint64_t cells = shape->width * shape->height;
    double *numbers = alloc_zeroed(larger(larger(cells, shape->agents), shape->edges) + 1, sizeof *numbers);
    int rc = 0, field = 0;
    for (int at = 0; at < world->driver->cells.count && rc == 0; at++) {
        store_read_cells(world, at, numbers);
        rc = sink.take(sink.context, field++, cells, DROVE_FIELD_DOUBLE, numbers, err);
    }
    for (int at = phased_has_births(world->driver) ? -1 : 0; at < world->driver->members.count && rc == 0; at++) {
        store_read_members(world, at, numbers);
        rc = sink.take(sink.context, field++, world->store->members, DROVE_FIELD_DOUBLE, numbers, err);
    }
    if (rc == 0 && world->model->kind == DROVE_KIND_NETWORK)
        rc = read_edges(world, sink, field, numbers, err);
    free(numbers);
    return rc;
}

int frames_read(struct stepper *stepper, const struct frame_shape *shape, struct frame_sink sink, struct error *err)
{
    const struct drove_model *model = stepper->study->model;
    double stats[DROVE_MAX_STATS];
    int rc = 0;
    if (model->kind == DROVE_KIND_SEQUENTIAL)
        return sequential_frames_read(sequential_of(stepper->world), shape, sink, err);
    if (model_is_phased(model))
        return read_store(phased_of(stepper->world), shape, sink, err);
    if (model->kind == DROVE_KIND_AUTOMATON) {
        uint8_t *cells = alloc_zeroed(shape->width, shape->height);
        automaton_read_cells(stepper->world, cells);
        rc = sink.take(sink.context, 0, shape->width * shape->height, DROVE_FIELD_BYTE, cells, err);
        free(cells);
        return rc;
    }
    stepper->kind->measure(stepper->world, stepper->cursor.tick, stats);
    for (int at = 0; at < shape->field_count && rc == 0; at++)
        rc = sink.take(sink.context, at, 1, DROVE_FIELD_DOUBLE, &stats[at], err);
    return rc;
}
