#include "replay/frames.h"

#include "base/number.h"
#include "model/automaton/automaton.h"
#include "model/phased/graph.h"
#include "model/phased/store.h"
#include "replay/sequential_frames.h"

#include <stdlib.h>

bool frames_vary(const struct drove_model *model)
{
    return model->kind == DROVE_KIND_SEQUENTIAL || (model_is_phased(model) && phased_has_births(model->driver));
}

struct states_field frames_field(const struct drove_state_field *field, enum frame_form form)
{
    enum cell_type type = field->type == DROVE_FIELD_INT    ? CELL_I32
                          : field->type == DROVE_FIELD_BYTE ? CELL_U8
                                                            : CELL_REAL;
    return (struct states_field){field->name, field->help, type, form, NULL, 0};
}

static int add_fields(struct states_field *fields, struct drove_field_list list, enum frame_form form)
{
    for (int at = 0; at < list.count; at++)
        fields[at] = frames_field(&list.fields[at], form);
    return list.count;
}

/* The fields come in the order in which write_store() takes them. */
static void describe_store(const struct phased_world *world, struct states_field *fields, struct states_shape *shape)
{
    int count = add_fields(fields, world->driver->cells, FRAME_CELLS);
    if (frames_vary(world->model))
        fields[count++] = (struct states_field){"id", NULL, CELL_I32, FRAME_AGENTS, NULL, 0};
    count += add_fields(fields + count, world->driver->members, FRAME_AGENTS);
    if (world->model->kind == DROVE_KIND_NETWORK) {
        fields[count++] = (struct states_field){"from", NULL, CELL_I32, FRAME_EDGES, NULL, 0};
        fields[count++] = (struct states_field){"to", NULL, CELL_I32, FRAME_EDGES, NULL, 0};
        fields[count++] = (struct states_field){"weight", NULL, CELL_REAL, FRAME_EDGES, NULL, 0};
        shape->edges = graph_read(world->store, NULL);
    }
    shape->field_count = count;
    shape->width = world->store->width;
    shape->height = world->store->height;
    shape->agents = larger(shape->agents, world->store->members);
}

/* A serial model's state cannot be seen, so its stats stand for it. */
void frames_describe(struct stepper *stepper, struct states_field fields[MAX_FRAME_FIELDS], struct states_shape *shape)
{
    const struct drove_model *model = stepper->study->model;
    const struct measure *measure = &stepper->study->measure;
    shape->fields = fields;
    shape->field_count = 0;
    if (model->kind == DROVE_KIND_SEQUENTIAL)
        sequential_frames_describe(sequential_of(stepper->world), fields, shape);
    if (model_is_phased(model))
        describe_store(phased_of(stepper->world), fields, shape);
    for (int at = 0; model->kind == DROVE_KIND_SERIAL && at < measure->stat_count && at < MAX_FRAME_FIELDS; at++)
        fields[shape->field_count++] = (struct states_field){
            measure->stats[at].name, measure->stats[at].declared->help, CELL_REAL, FRAME_NUMBER, NULL, 0};
    if (model->kind == DROVE_KIND_AUTOMATON) {
        const struct drove_automaton_driver *driver = model->driver;
        fields[shape->field_count++] =
            (struct states_field){"state", NULL, CELL_U8, FRAME_CELLS, driver->state_names, 0};
        shape->width = (uint64_t)stepper->recorder.values[AUTOMATON_WIDTH];
        shape->height = (uint64_t)stepper->recorder.values[AUTOMATON_HEIGHT];
    }
}

static int write_edges(struct drove_store *store, struct states *states, int first_field, uint64_t frame,
                       double *numbers, struct error *err)
{
    struct drove_edge_ends *edges = alloc_zeroed(graph_read(store, NULL) + 1, sizeof *edges);
    size_t count = graph_read(store, edges);
    int rc = 0;
    for (int column = 0; column < EDGE_COLUMNS && rc == 0; column++) {
        for (size_t at = 0; at < count; at++)
            numbers[at] = column == EDGE_WEIGHT ? (double)edges[at].weight
                          : column == EDGE_TO   ? edges[at].to
                                                : edges[at].from;
        rc = states_write(states, first_field + column, frame, count, CELL_REAL, numbers, err);
    }
    free(edges);
    return rc;
}

static int write_store(const struct phased_world *world, const struct states_shape *shape, struct states *states,
                       uint64_t frame, struct error *err)
{
    uint64_t cells = shape->width * shape->height;
    double *numbers = alloc_zeroed(larger(larger(cells, shape->agents), shape->edges) + 1, sizeof *numbers);
    int rc = 0, field = 0;
    for (int at = 0; at < world->driver->cells.count && rc == 0; at++) {
        store_read_cells(world, at, numbers);
        rc = states_write(states, field++, frame, cells, CELL_REAL, numbers, err);
    }
    for (int at = frames_vary(world->model) ? -1 : 0; at < world->driver->members.count && rc == 0; at++) {
        store_read_members(world, at, numbers);
        rc = states_write(states, field++, frame, world->store->members, CELL_REAL, numbers, err);
    }
    if (rc == 0 && world->model->kind == DROVE_KIND_NETWORK)
        rc = write_edges(world->store, states, field, frame, numbers, err);
    free(numbers);
    return rc;
}

int frames_write(struct stepper *stepper, const struct states_shape *shape, struct states *states, uint64_t frame,
                 struct error *err)
{
    const struct drove_model *model = stepper->study->model;
    double stats[DROVE_MAX_STATS];
    int rc = 0;
    if (model->kind == DROVE_KIND_SEQUENTIAL)
        return sequential_frames_write(sequential_of(stepper->world), shape, states, frame, err);
    if (model_is_phased(model))
        return write_store(phased_of(stepper->world), shape, states, frame, err);
    if (model->kind == DROVE_KIND_AUTOMATON) {
        uint8_t *cells = alloc_zeroed(shape->width, shape->height);
        automaton_read_cells(stepper->world, cells);
        rc = states_write(states, 0, frame, shape->width * shape->height, CELL_U8, cells, err);
        free(cells);
        return rc;
    }
    stepper->kind->measure(stepper->world, stepper->cursor.tick, stats);
    for (int at = 0; at < shape->field_count && rc == 0; at++)
        rc = states_write(states, at, frame, 1, CELL_REAL, &stats[at], err);
    return rc;
}
