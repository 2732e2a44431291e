#include "model/sequential/store.h"

#include "base/alloc.h"
#include "base/number.h"
#include "model/network/network.h"
#include "model/sequential/inputs.h"
#include "model/values.h"

#include <math.h>
#include <string.h>

/* Where the model's max_agents and the like are 0, a run may have so many, or so many times what it starts with.
 * A population that explodes then fails its run before it takes a node's memory. */
enum { USUAL_LIMIT = 10000000, USUAL_GROWTH = 4 };

/* An agent's list of edges starts with room for 4, and leaves that behind when it doubles. */
enum { LINKS_PER_AGENT = 4, LINKS_PER_EDGE = 4 };

enum { MARKS_READ_AT_ONCE = 8 };

uint64_t sequential_first_agents(const struct drove_sequential_driver *driver, const double *values)
{
    uint64_t agents = 0;
    for (int type = 0; type < driver->counts; type++)
        agents += (uint64_t)values[type];
    return agents;
}

uint64_t sequential_first_edges(const struct drove_model *model, const struct input *inputs, const double *values)
{
    const struct drove_sequential_driver *driver = model->driver;
    const struct input *list = sequential_edge_list(model, inputs);
    return list ? network_most_edges(list, network_sequence_of(&model->schema, inputs),
                                     (double)sequential_first_agents(driver, values),
                                     driver->degree_param < 0 ? 0 : values[driver->degree_param])
                : 0;
}

static uint64_t cells_of(const struct drove_sequential_driver *driver, const double *values)
{
    return driver->has_cells ? (uint64_t)values[driver->counts] * (uint64_t)values[driver->counts + 1] : 0;
}

uint64_t sequential_likely_agents(const struct drove_sequential_driver *driver, const double *values)
{
    return driver->counts == 0 && driver->has_one_per_cell ? cells_of(driver, values) / 2
                                                           : sequential_first_agents(driver, values);
}

static uint32_t table_rows(const struct drove_model *model, const struct input *inputs)
{
    const struct input *table = sequential_table(model, inputs);
    return 1 + (table ? table->table.height : 0);
}

void sequential_first_sizes(const struct drove_model *model, const struct input *inputs, const double *values,
                            uint64_t sizes[DROVE_PARTS])
{
    const struct drove_sequential_driver *driver = model->driver;
    uint64_t agents = sequential_likely_agents(driver, values), cells = cells_of(driver, values);
    uint64_t edges = sequential_first_edges(model, inputs, values);
    const uint64_t shared[DROVE_ROSTERS] = {[DROVE_WORLD] = 1,
                                            [DROVE_STATS] = 1,
                                            [DROVE_TABLE] = table_rows(model, inputs),
                                            [DROVE_CELLS] = driver->has_cells ? cells : agents + 1,
                                            [DROVE_EMPTIES] = cells,
                                            [DROVE_MARKS] = cells + MARKS_READ_AT_ONCE,
                                            [DROVE_AGENTS] = agents + 1,
                                            [DROVE_EDGES] = edges + 1,
                                            [DROVE_LINKS] = LINKS_PER_AGENT * agents + LINKS_PER_EDGE * edges + 1,
                                            [DROVE_EVENTS] = agents + 1,
                                            [DROVE_HEAP] = agents + 1,
                                            [DROVE_LISTS] = 2 * agents + cells + 1,
                                            [DROVE_VALUES] = agents};
    for (int part = 0; part < DROVE_PARTS; part++)
        sizes[part] = !driver->record_bytes[part]             ? 0
                      : part < DROVE_ROSTERS                  ? shared[part]
                      : part - DROVE_ROSTERS < driver->counts ? (uint64_t)values[part - DROVE_ROSTERS] + 1
                      : driver->counts                        ? 1
                                                              : agents + 1;
}

bool sequential_part_grows(const struct drove_sequential_driver *driver, int part)
{
    return driver->record_bytes[part] && part >= (driver->has_cells ? DROVE_AGENTS : DROVE_CELLS);
}

static uint32_t limit_of(const double *values, int param, uint64_t at_the_start)
{
    return (uint32_t)(param >= 0 && values[param] > 0
                          ? (uint64_t)values[param]
                          : smaller(larger(USUAL_GROWTH * at_the_start, USUAL_LIMIT), MAX_MEMBERS));
}

void sequential_write_head(const struct drove_model *model, const struct input *inputs, const double *values,
                           struct drove_sequential_store *head)
{
    const struct drove_sequential_driver *driver = model->driver;
    uint64_t agents = sequential_first_agents(driver, values), edges = sequential_first_edges(model, inputs, values);
    memset(head, 0, sizeof *head);
    values_write(&model->schema, inputs, values, head->values);
    head->most_agents = limit_of(values, driver->max_agents_param, agents);
    head->most_edges = limit_of(values, driver->max_edges_param, larger(agents, edges));
    head->most_events = limit_of(values, driver->max_events_param, agents + edges + cells_of(driver, values));
    for (int type = 0; type < driver->counts; type++) {
        head->is_listed |= inputs[type].path != NULL;
        head->placed_types |= (uint32_t)(driver->dimensions && (inputs[type].table.given & 1U)) << type;
    }
    /* Slot 0 of most parts stands for none. */
    for (int part = DROVE_AGENTS; part < DROVE_PARTS; part++)
        head->parts[part].used = head->parts[part].oldest =
            driver->record_bytes[part] && part != DROVE_LISTS && part != DROVE_VALUES;
    head->parts[DROVE_WORLD].used = 1;
    head->parts[DROVE_MARKS].used =
        driver->has_one_per_cell ? (uint32_t)cells_of(driver, values) + MARKS_READ_AT_ONCE : 0;
    head->parts[DROVE_TABLE].used = table_rows(model, inputs);
    head->parts[DROVE_CELLS].used = head->parts[DROVE_EMPTIES].used = (uint32_t)cells_of(driver, values);
}

uint64_t sequential_lay_out(const struct drove_sequential_driver *driver, const uint32_t capacities[DROVE_PARTS],
                            struct drove_sequential_store *head)
{
    uint64_t bytes = round_up(sizeof *head, LINE_BYTES);
    for (int part = 0; part < DROVE_PARTS; part++) {
        head->parts[part].at = bytes;
        head->parts[part].capacity = capacities[part];
        head->parts[part].ample = capacities[part] / 2;
        bytes += round_up((uint64_t)capacities[part] * driver->record_bytes[part], LINE_BYTES);
    }
    head->wants_room = false;
    return bytes;
}

size_t sequential_live_records(const struct drove_sequential_store *store, int part)
{
    return part == DROVE_LISTS || part == DROVE_VALUES ? 0
           : part == DROVE_EMPTIES                     ? store->parts[part].count
                                                       : store->parts[part].used;
}

void sequential_copy(const struct drove_sequential_driver *driver, const struct drove_sequential_store *from,
                     const uint32_t capacities[DROVE_PARTS], struct drove_sequential_store *to)
{
    *to = *from;
    sequential_lay_out(driver, capacities, to);
    for (int part = 0; part < DROVE_PARTS; part++)
        memcpy(sequential_record(driver, to, part, 0), sequential_record(driver, from, part, 0),
               sequential_live_records(from, part) * driver->record_bytes[part]);
}

double sequential_read_field(const char *record, const struct drove_record_field *field, uint32_t element)
{
    const void *numbers = record + field->offset;
    switch (field->field.type) {
    case DROVE_FIELD_FLOAT:
        return ((const float *)numbers)[element];
    case DROVE_FIELD_DOUBLE:
        return ((const double *)numbers)[element];
    case DROVE_FIELD_INT:
        return ((const int *)numbers)[element];
    case DROVE_FIELD_BYTE:
        return ((const unsigned char *)numbers)[element];
    }
    return NAN;
}

void sequential_write_field(char *record, const struct drove_record_field *field, double value)
{
    void *number = record + field->offset;
    switch (field->field.type) {
    case DROVE_FIELD_FLOAT:
        *(float *)number = (float)value;
        break;
    case DROVE_FIELD_DOUBLE:
        *(double *)number = value;
        break;
    case DROVE_FIELD_INT:
        *(int *)number = (int)value;
        break;
    case DROVE_FIELD_BYTE:
        *(unsigned char *)number = (unsigned char)value;
        break;
    }
}

double sequential_read_position(const struct drove_sequential_driver *driver, const char *agent, int axis)
{
    const void *position = agent + driver->position_at;
    return driver->has_lattice ? ((const short *)position)[axis] : ((const double *)position)[axis];
}

void sequential_write_position(const struct drove_sequential_driver *driver, char *agent, int axis, double value)
{
    void *position = agent + driver->position_at;
    if (driver->has_lattice)
        ((short *)position)[axis] = (short)value;
    else
        ((double *)position)[axis] = value;
}
