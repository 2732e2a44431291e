/* Joins one model file to the host's driver of sequential models. It is compiled once for each model and instruction
 * set, with the macros that automaton/driver.c describes. */
#include DROVE_MODEL_FILE /* NOLINT(bugprone-suspicious-include): its rules must be inlined here */

#include "sequential/driver.h"
#include "sequential/digest.h"
#include "sequential/ticks.h"

#include <setjmp.h>

static _Thread_local jmp_buf *drove_way_out;

static void drove_abandon(void)
{
    longjmp(*drove_way_out, 1); /* NOLINT(cert-err52-cpp): a rule holds no lock and no memory */
}

static void drove_sequential_span(drove_store *store, struct drove_tick_span *span)
{
    while (drove_tick_span_goes_on(span) && !store->wants_room) {
        uint32_t tick = span->tick + 1;
        span->tick = tick;
        drove_step(store, tick);
        if (tick == span->next_sample) {
            drove_measure(store);
            drove_tick_span_give_sample(span, DROVE_PART(store, double, DROVE_STATS));
        }
    }
}

static void drove_sequential_join(drove_store *store, const struct drove_task_args *args)
{
#ifdef NETWORK
    Run run;
    drove_run_open(&run, store);
    for (const struct drove_edge_ends *edge = args->edges; edge < args->edges + args->edge_count; edge++)
        drove_edges(&run)[drove_join(store, edge->from + 1, edge->to + 1)].weight = edge->weight;
#endif
}

DROVE_APART void drove_sequential_do(drove_store *store, const struct drove_task_args *args)
{
    switch (args->task) {
    case DROVE_TASK_POPULATE:
        drove_populate(store);
        break;
    case DROVE_TASK_JOIN:
        drove_sequential_join(store, args);
        break;
    case DROVE_TASK_SET_UP:
        drove_set_up(store);
        break;
    case DROVE_TASK_SETTLE:
        drove_settle(store);
        break;
    case DROVE_TASK_STEP:
        drove_step(store, args->tick);
        break;
    case DROVE_TASK_SPAN:
        drove_sequential_span(store, args->span);
        break;
    case DROVE_TASK_ACT:
        drove_act(store, args->action, args->stream);
        break;
    case DROVE_TASK_MEASURE:
        drove_measure(store);
        break;
    }
}

static void drove_sequential_execute(drove_store *store, const struct drove_task_args *args)
{
    jmp_buf way_out;
    drove_way_out = &way_out;
    if (setjmp(way_out) == 0) /* NOLINT(cert-err52-cpp): likewise */
        drove_sequential_do(store, args);
    drove_way_out = NULL;
}

#define drove_a_field_is_float_double_int_byte_or_Event_not_float DROVE_FIELD_FLOAT
#define drove_a_field_is_float_double_int_byte_or_Event_not_double DROVE_FIELD_DOUBLE
#define drove_a_field_is_float_double_int_byte_or_Event_not_int DROVE_FIELD_INT
#define drove_a_field_is_float_double_int_byte_or_Event_not_byte DROVE_FIELD_BYTE
#define drove_a_field_is_float_double_int_byte_or_Event_not_Event DROVE_FIELD_INT

/* C has no empty arrays, so each ends in a blank. */
#define DROVE_RECORD_FIELD(sort, name, length, is_array, help)                     \
    {{#name, help, drove_a_field_is_float_double_int_byte_or_Event_not_##sort, 0}, \
     offsetof(DROVE_RECORD, name),                                                 \
     _Generic((sort){0}, Event : 0, default                                        \
              : (length)),                                                         \
     is_array,                                                                     \
     false},
#define FIELD(type, name, help) DROVE_RECORD_FIELD(type, name, 1, false, help)
#define ARRAY(type, name, length, help) DROVE_RECORD_FIELD(type, name, length, true, help)
#define TYPE(name, count, preset) {{#name, "", DROVE_FIELD_INT, 0}, 0, 0, false, true},
#define DROVE_RECORD struct drove_agent
static const struct drove_record_field drove_agent_fields[] = {DROVE_AGENT_FIELDS{.length = 0}};
#undef DROVE_RECORD
#define DROVE_RECORD struct drove_cell
static const struct drove_record_field drove_cell_fields[] = {CELL_FIELDS{.length = 0}};
#undef DROVE_RECORD
#define DROVE_RECORD struct drove_edge
static const struct drove_record_field drove_edge_fields[] = {EDGE_FIELDS{.length = 0}};
#undef DROVE_RECORD
#define DROVE_RECORD struct drove_world
static const struct drove_record_field drove_world_fields[] = {WORLD_FIELDS{.length = 0}};
#undef FIELD
#undef ARRAY
#undef TYPE

#ifdef TABLE
#define DROVE_TABLE_INPUT {"table", "Values by tick: a CSV file with the column tick, and any of the model's own"},
#else
#define TABLE
#define DROVE_TABLE_INPUT
#endif
#define COLUMN(name, preset, help) {#name, help, DROVE_FIELD_DOUBLE, preset},
static const struct drove_state_field drove_columns[] = {TABLE{0}};

/* The agents of each type, the edges, a raster for each field of the cells, and the table. */
static const struct drove_named drove_sequential_inputs[] = {
#define ARRAY(type, name, length, help)
#define FIELD(type, name, help)
#undef EMPTY_TYPE
#define EMPTY_TYPE(name)
#define TYPE(name, count, preset) \
    {#name, "Starting agents of this type: a CSV file with a column for any of its fields"},
#if defined(TYPES)
    TYPES
#elif defined(NUM_AGENTS)
    {"initial", "Starting agents: a CSV file with a column for any of the fields"},
#endif
#if defined(NETWORK) && defined(DROVE_HAS_COUNTS)
    {"edges", "An edge list among the starting agents: from, to, and optionally weight"},
#endif
#ifdef AVERAGE_DEGREE
    DROVE_SEQUENCE_INPUT
#endif
#undef FIELD
#define FIELD(type, name, help) {#name, "A raster of this field: " help},
        CELL_FIELDS DROVE_TABLE_INPUT{NULL, NULL}};
#undef FIELD
#undef TYPE

#define DROVE_DECLARE(c_type, type, id, preset, min, max, help, labels) DROVE_CHOSEN(DROVE_VALUE_, id),
#define TYPE(name, count, preset) DROVE_VALUE_##count,
#define FIELD(type, name, help)
enum { DROVE_KIND_PARAMS DROVE_KIND_VALUES };
#undef TYPE
#define TYPE(name, count, preset) \
    _Static_assert(+(name) == +DROVE_COUNT_OF_##name, "in TYPES, each EMPTY_TYPE comes after every TYPE");
DROVE_TYPE_LIST
#undef EMPTY_TYPE
#define EMPTY_TYPE(name) TYPE(name, , 0)

#define DROVE_LENGTH_OF(list) (sizeof(list) / sizeof *(list)-1)
_Static_assert(+DROVE_DECLARED_TYPES <= +DROVE_MAX_TYPES, "a model has at most 16 TYPES");
_Static_assert(DROVE_LENGTH_OF(drove_cell_fields) <= DROVE_MAX_FIELDS &&
                   DROVE_LENGTH_OF(drove_columns) <= DROVE_MAX_FIELDS,
               "CELL_FIELDS and TABLE each have at most 16 entries");

static const struct drove_sequential_driver drove_sequential_driver = {
    .record_bytes = {[DROVE_WORLD] = sizeof(World),
                     [DROVE_STATS] = sizeof(Stats),
                     [DROVE_TABLE] = sizeof(struct drove_table_row),
                     [DROVE_AGENTS] = sizeof(Agent),
                     [DROVE_LISTS] = sizeof(struct drove_entry),
                     [DROVE_VALUES] = sizeof(double),
#ifdef DROVE_HAS_SPACE
                     [DROVE_CELLS] = sizeof(struct drove_cell),
#endif
#ifdef DROVE_HAS_CELLS
                     [DROVE_EMPTIES] = sizeof(struct drove_entry),
#endif
#ifdef ONE_PER_CELL
                     [DROVE_MARKS] = 1,
#endif
#ifdef NETWORK
                     [DROVE_EDGES] = sizeof(Edge),
                     [DROVE_LINKS] = sizeof(struct drove_link),
#endif
#ifdef EVENTS
                     [DROVE_EVENTS] = sizeof(struct drove_event),
                     [DROVE_HEAP] = sizeof(struct drove_heap_entry),
#endif
#undef TYPE
#define TYPE(name, count, preset) [DROVE_ROSTERS + (name)] = sizeof(struct drove_entry),
                     DROVE_TYPE_LIST},
    .agents = {drove_agent_fields, DROVE_LENGTH_OF(drove_agent_fields)},
    .cells = {drove_cell_fields, DROVE_LENGTH_OF(drove_cell_fields)},
    .edges = {drove_edge_fields, DROVE_LENGTH_OF(drove_edge_fields)},
    .world = {drove_world_fields, DROVE_LENGTH_OF(drove_world_fields)},
    .columns = drove_columns,
    .column_count = DROVE_LENGTH_OF(drove_columns),
    .id_at = offsetof(Agent, id),
    .is_alive_at = offsetof(Agent, is_alive),
    .ends_at = offsetof(struct drove_edge, drove_ends),
    .weight_at = offsetof(struct drove_edge, weight),
    .counts = DROVE_COUNTS,
    .dimensions = DROVE_DIMENSIONS,
    .max_agents_param = DROVE_VALUE_max_agents,
#ifdef TYPES
#undef TYPE
#define TYPE(name, count, preset) "|" #name
    .type_names = &(TYPES)[1],
    .type_at = offsetof(Agent, type),
#endif
#ifdef DROVE_HAS_SPACE
    .position_at = offsetof(Agent, x),
    .is_torus = BOUNDARY == TORUS,
    .has_hexagons = DROVE_SPACE == DROVE_SPACE_HEXAGONS,
#endif
#ifdef DROVE_HAS_CELLS
    .has_cells = true,
#endif
#ifdef DROVE_HAS_LATTICE
    .has_lattice = true,
#endif
#ifdef ONE_PER_CELL
    .has_one_per_cell = true,
#endif
#ifdef NETWORK
    .is_directed = DROVE_LINK_LISTS == 2,
    .max_edges_param = DROVE_VALUE_max_edges,
#else
    .max_edges_param = -1,
#endif
#ifdef AVERAGE_DEGREE
    .degree_param = DROVE_VALUE_average_node_degree,
#else
    .degree_param = -1,
#endif
#ifdef EVENTS
    .max_events_param = DROVE_VALUE_max_events,
#else
    .max_events_param = -1,
#endif
    .execute = drove_sequential_execute,
    .digest = drove_digest,
};

const struct drove_model DROVE_MODEL_SYMBOL = {
    .schema = {DROVE_DECLARED_SCHEMA, .inputs = drove_sequential_inputs,
               .input_count = DROVE_LENGTH_OF(drove_sequential_inputs)},
    .kind = DROVE_KIND_SEQUENTIAL,
    .driver = &drove_sequential_driver,
};
