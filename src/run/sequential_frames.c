#include "run/sequential_frames.h"

#include "base/number.h"
#include "model/sequential/store.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ELEMENTS = 32 }; /* of one array */
enum { LIKELY_GROWTH = 10, LEAST_GUESS = 10000 };

/* Where a dataset's numbers come from. */
struct source {
    struct frame_field shown;
    int part;
    struct drove_record_field field;
    uint32_t element;
    int axis, end; /* of an agent's position, or of an edge; or -1 */
};

struct sources {
    struct source items[MAX_FRAME_FIELDS];
    int count;
};

static struct source *add(struct sources *sources, int part, struct drove_record_field field, uint32_t element)
{
    enum frame_form form = part == DROVE_AGENTS  ? FRAME_AGENTS
                           : part == DROVE_CELLS ? FRAME_CELLS
                           : part == DROVE_EDGES ? FRAME_EDGES
                                                 : FRAME_WORLD;
    struct source *source = &sources->items[sources->count++];
    *source = (struct source){frame_field_of(&field.field, form), part, field, element, -1, -1};
    source->shown.element = field.is_array ? element + 1 : 0;
    return source;
}

static struct source *add_own(struct sources *sources, int part, const char *name, enum drove_field_type type,
                              uint32_t offset)
{
    return add(sources, part, (struct drove_record_field){{name, NULL, type, 0}, offset, 1, false, false}, 0);
}

/* Each of the four lists may take a quarter of the datasets, less the driver's own. */
static void add_declared(struct sources *sources, int part, struct drove_record_fields list)
{
    int end = sources->count + MAX_FRAME_FIELDS / 4 - 8;
    for (int at = 0; at < list.count; at++)
        for (uint32_t element = 0; element < smaller(list.fields[at].length, MAX_ELEMENTS) && sources->count < end;
             element++)
            add(sources, part, list.fields[at], element);
}

/* A model that never has an agent, or an edge, shows nothing of them. */
static struct sources *find_sources(const struct drove_sequential_driver *driver, const struct frame_shape *shape)
{
    static const char *const axes[] = {"x", "y", "z"}, *const ends[] = {"from", "to"};
    struct sources *sources = alloc_zeroed(1, sizeof *sources);
    add_declared(sources, DROVE_WORLD, driver->world);
    add_declared(sources, DROVE_CELLS, driver->cells);
    if (shape->agents == 0)
        return sources;
    add_own(sources, DROVE_AGENTS, "id", DROVE_FIELD_INT, driver->id_at);
    if (driver->type_names)
        add_own(sources, DROVE_AGENTS, "type", DROVE_FIELD_BYTE, driver->type_at)->shown.labels = driver->type_names;
    for (int axis = 0; axis < driver->dimensions; axis++)
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): no space has more than three dimensions */
        add_own(sources, DROVE_AGENTS, axes[axis], driver->has_lattice ? DROVE_FIELD_INT : DROVE_FIELD_DOUBLE, 0)
            ->axis = axis;
    add_declared(sources, DROVE_AGENTS, driver->agents);
    if (shape->edges == 0)
        return sources;
    for (int end = 0; end < 2; end++)
        add_own(sources, DROVE_EDGES, ends[end], DROVE_FIELD_INT, 0)->end = end;
    add_own(sources, DROVE_EDGES, "weight", DROVE_FIELD_DOUBLE, driver->weight_at);
    add_declared(sources, DROVE_EDGES, driver->edges);
    return sources;
}

static const char *name_of_space(const struct drove_sequential_driver *driver)
{
    if (driver->has_lattice)
        return driver->has_hexagons ? "hexagons" : "cells";
    return driver->dimensions == 3 ? "volume" : driver->dimensions ? "plane" : "none";
}

static void measure_space(const struct drove_sequential_driver *driver, const double *values, struct frame_shape *shape)
{
    shape->space = name_of_space(driver);
    shape->dimensions = driver->dimensions;
    memcpy(shape->sides, values + driver->counts, (size_t)driver->dimensions * sizeof(double));
    shape->width = driver->has_cells ? (uint64_t)shape->sides[0] : 0;
    shape->height = driver->has_cells ? (uint64_t)shape->sides[1] : 0;
}

void sequential_frames_measure(const struct sequential_world *world, struct frame_shape *shape)
{
    measure_space(world->driver, world->store->values, shape);
    shape->agents = larger(shape->agents, world->store->parts[DROVE_AGENTS].count);
    shape->edges = larger(shape->edges, world->store->parts[DROVE_EDGES].count);
}

/* A model that never names the functions that add agents or edges keeps at most those that it starts with. */
void sequential_frames_bound(const struct study *study, const double *highest, struct frame_shape *shape)
{
    const struct drove_sequential_driver *driver = study->model->driver;
    const char *source = study->entry->source;
    measure_space(driver, highest, shape);
    shape->agents = sequential_first_agents(driver, highest);
    shape->edges = sequential_first_edges(study->model, study->inputs, highest);
    if (strstr(source, "add_agent") || strstr(source, "copy_agent"))
        shape->agents = driver->has_one_per_cell ? shape->width * shape->height
                                                 : larger(LIKELY_GROWTH * shape->agents, LEAST_GUESS);
    if (strstr(source, "add_edge"))
        shape->edges = LIKELY_GROWTH * larger(shape->edges, shape->agents);
}

void sequential_frames_list_fields(const struct drove_sequential_driver *driver, struct frame_shape *shape)
{
    struct sources *sources = find_sources(driver, shape);
    for (; shape->field_count < sources->count; shape->field_count++)
        shape->fields[shape->field_count] = sources->items[shape->field_count].shown;
    free(sources);
}

static uint32_t end_of(const struct drove_sequential_driver *driver, const char *edge, int end)
{
    return ((const uint32_t *)(edge + driver->ends_at))[end];
}

/* The living lie side by side in a frame, so an edge's ends are given as `places` there. Returns how many there are. */
static size_t read_source(const struct sequential_world *world, const struct source *source, const uint32_t *places,
                          double *numbers)
{
    const struct drove_sequential_driver *driver = world->driver;
    size_t count = 0;
    for (size_t slot = source->part >= DROVE_AGENTS; slot < world->store->parts[source->part].used; slot++) {
        const char *record = sequential_record(driver, world->store, source->part, slot);
        if ((source->part == DROVE_AGENTS && !record[driver->is_alive_at]) ||
            (source->part == DROVE_EDGES && !end_of(driver, record, 0)))
            continue;
        numbers[count++] = source->axis >= 0  ? sequential_read_position(driver, record, source->axis)
                           : source->end >= 0 ? places[end_of(driver, record, source->end)]
                                              : sequential_read_field(record, &source->field, source->element);
    }
    return count;
}

int sequential_frames_read(const struct sequential_world *world, const struct frame_shape *shape,
                           struct frame_sink sink, struct error *err)
{
    const struct drove_sequential_driver *driver = world->driver;
    struct sources *sources = find_sources(driver, shape);
    uint32_t slots = world->store->parts[DROVE_AGENTS].used, *places = alloc_zeroed(slots, sizeof *places);
    double *numbers =
        alloc_zeroed(larger(larger(shape->width * shape->height, shape->agents), shape->edges) + 1, sizeof *numbers);
    for (uint32_t slot = 1, place = 0; slot < slots; slot++) {
        places[slot] = place;
        place += sequential_record(driver, world->store, DROVE_AGENTS, slot)[driver->is_alive_at] != 0;
    }
    int rc = 0;
    for (int at = 0; at < sources->count && rc == 0; at++)
        rc = sink.take(sink.context, at, read_source(world, &sources->items[at], places, numbers), DROVE_FIELD_DOUBLE,
                       numbers, err);
    free(numbers);
    free(places);
    free(sources);
    return rc;
}
