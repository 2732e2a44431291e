/* Joins one model file to the host's driver of grids, agents and networks. It is compiled once for each model and
 * instruction set, with the macros that automaton/driver.c describes. */
#ifndef __clang__
/* The first two turn a rule's conditions into forms that cannot be vectorised, and the third spills a lane's senses.
 * GCC's costs leave out mispredicted branches, so that version 15 would keep the loop over links scalar, and slower.
 * Before version 12, GCC forgets the command line's options here, so those that matter are given again. */
#pragma GCC optimize("no-tree-pre", "no-thread-jumps", "no-loop-unroll-and-jam", "vect-cost-model=unlimited")
#pragma GCC optimize("fp-contract=off", "no-trapping-math", "no-math-errno")
#endif

#include DROVE_MODEL_FILE /* NOLINT(bugprone-suspicious-include): its rules must be inlined here */

#include "phased/driver.h"
#include "phased/dispatch.h"

#define drove_a_field_is_float_double_int_or_byte_not_float DROVE_FIELD_FLOAT
#define drove_a_field_is_float_double_int_or_byte_not_double DROVE_FIELD_DOUBLE
#define drove_a_field_is_float_double_int_or_byte_not_int DROVE_FIELD_INT
#define drove_a_field_is_float_double_int_or_byte_not_byte DROVE_FIELD_BYTE

#ifndef DROVE_MEMBER_FIELDS
#define DROVE_MEMBER_FIELDS
#endif
_Static_assert(+DROVE_ROLES_IN_USE <= +DROVE_MAX_ROLES, "a stream has five bits for the role");
_Static_assert(+DROVE_DECLARED_ACTIONS <= +DROVE_MAX_PHASED_ACTIONS, "a model has at most 16,128 actions");
#ifndef DROVE_HAS_LINKS
_Static_assert((BOUNDARY) == TORUS || (BOUNDARY) == BOUNDED, "BOUNDARY must be TORUS or BOUNDED");
#endif
#define LARGEST(layer) \
    _Static_assert(_Generic(((Cell *)0)->layer, float : 1, default : 0), "LARGEST(" #layer ") needs a float layer");
#define ADDED(layer)
DEPOSITS
#undef LARGEST
#undef ADDED
#ifdef DROVE_CELL_FIELDS
/* NOLINTBEGIN(misc-redundant-expression): a grid has one reach under both names */
_Static_assert(_Generic((REACH) + (DROVE_CELL_REACH), float : 0, double : 0, default : 1) && REACH >= 0 &&
                   DROVE_CELL_REACH >= 0 && +DROVE_HALO <= +DROVE_MAX_REACH,
               "REACH and LAYER_REACH are whole numbers: a rule may look up to 16 cells away");
/* NOLINTEND(misc-redundant-expression) */
#else
#define DROVE_CELL_FIELDS
#define DROVE_CELL_REACH 0
#define DROVE_HALO 0
#endif
#ifndef SENSES
#define SENSES
#endif
#ifndef DROVE_EDGE_FIELDS
#define DROVE_EDGE_FIELDS
#endif
#ifdef TABLE
#define DROVE_TABLE_INPUT {"table", "Values by tick: a CSV file with the column tick, and any of the model's own"},
#else
#define TABLE
#define DROVE_TABLE_INPUT
#endif

/* C has no empty arrays, so each ends in a blank. */
#define FIELD(type, name, help) {#name, help, drove_a_field_is_float_double_int_or_byte_not_##type, 0},
#define SENSE(type, name) {#name, "", drove_a_field_is_float_double_int_or_byte_not_##type, 0},
#define COLUMN(name, preset, help) {#name, help, DROVE_FIELD_DOUBLE, preset},
static const struct drove_state_field drove_phased_members[] = {DROVE_MEMBER_FIELDS{0}},
                                      drove_phased_cells[] = {DROVE_CELL_FIELDS{0}};
static const struct drove_state_field drove_phased_senses[] = {SENSES{0}}, drove_phased_columns[] = {TABLE{0}};
static const struct drove_state_field drove_phased_edges[] = {DROVE_EDGE_FIELDS{0}};
#ifdef DROVE_HAS_MESSAGES
/* Only so that their types are checked, since others could lie differently on a device. */
static const struct drove_state_field drove_phased_message[] __attribute__((unused)) = {MESSAGE_FIELDS{0}};
#endif
#undef FIELD

#define DROVE_FIELD_COUNT(list) (sizeof(list) / sizeof *(list)-1)
_Static_assert(DROVE_FIELD_COUNT(drove_phased_members) <= DROVE_MAX_FIELDS &&
                   DROVE_FIELD_COUNT(drove_phased_cells) <= DROVE_MAX_FIELDS &&
                   DROVE_FIELD_COUNT(drove_phased_columns) <= DROVE_MAX_FIELDS,
               "FIELDS, LAYERS and TABLE each have at most 16 entries");
_Static_assert(DROVE_FIELD_COUNT(drove_phased_edges) <= DROVE_MAX_FIELDS, "EDGE_FIELDS has at most 16 entries");

#if defined(DROVE_HAS_EDGES) && defined(EDGE_LAYERS)
_Static_assert(+DROVE_EDGE_LAYER_COUNT <= +DROVE_MAX_EDGE_LAYERS, "EDGE_LAYERS has at most 8 entries");
#undef EDGE_LAYER
#define EDGE_LAYER(constant, name, degree, help) "|" #name
static const char drove_phased_layer_names[] = EDGE_LAYERS;
#undef EDGE_LAYER
#define EDGE_LAYER(constant, name, degree, help) \
    {#name, "An edge list, in place of this layer's generated edges: " help},
#define DROVE_EDGE_INPUTS EDGE_LAYERS
#else
#define DROVE_EDGE_INPUTS {"edges", "An edge list, in place of a generated network: from, to, and optionally weight"},
#endif

/* A count of agents cannot come from a file. */
#ifdef DROVE_HAS_OCCUPANCY
#undef OCCUPANTS
#define OCCUPANTS(name, condition, help) +1 /* NOLINT(bugprone-macro-parentheses): one term of a sum */
enum { DROVE_OCCUPANCIES = 0 CELL_OCCUPANCY };
#undef OCCUPANTS
#define OCCUPANTS(name, condition, help)
#else
enum { DROVE_OCCUPANCIES = 0 };
#endif

#define FIELD(type, name, help) {#name, "A raster of this field: " help},
static const struct drove_named drove_phased_inputs[] = {
#if defined(DROVE_HAS_LINKS)
    {"initial", "Starting nodes: a CSV file with a column for any of the fields"},
    DROVE_EDGE_INPUTS DROVE_SEQUENCE_INPUT
#elif defined(DROVE_HAS_POSITIONS)
    {"initial", "Starting agents: a CSV file with a column for any of the fields"},
#else
    {"initial", "A raster of the first field"},
#endif
        DROVE_CELL_FIELDS DROVE_TABLE_INPUT};
#undef FIELD

static void drove_phased_execute(struct drove_store *store, enum drove_phase phase, struct drove_phase_args args)
{
    drove_phase_execute(store, phase, &args);
}

static drove_phase_set drove_phased_phases_of_stage(uint32_t stage)
{
    return drove_phases_of_stage(stage);
}

static uint64_t drove_phased_digest(struct drove_store *store, struct drove_phase_args args)
{
    struct drove_context context;
    drove_context_open(&context, store, &args);
    return drove_digest_all_but_links(&context);
}

static uint64_t drove_phased_digest_links(struct drove_store *store, struct drove_phase_args args)
{
    struct drove_context context;
    drove_context_open(&context, store, &args);
    return drove_digest_links(&context);
}

static const struct drove_phased_driver drove_phased_driver = {
    .members = {drove_phased_members, DROVE_FIELD_COUNT(drove_phased_members)},
    .cells = {drove_phased_cells, DROVE_FIELD_COUNT(drove_phased_cells)},
    .senses = {drove_phased_senses, DROVE_FIELD_COUNT(drove_phased_senses)},
    .columns = {drove_phased_columns, DROVE_FIELD_COUNT(drove_phased_columns)},
    .edges = {drove_phased_edges, DROVE_FIELD_COUNT(drove_phased_edges)},
    .step_phases = DROVE_STEP_PHASES,
    .action_phases = DROVE_ACTION_PHASES,
    .stages = DROVE_STEP_STAGES,
    .cell_updates = DROVE_CELL_UPDATES,
    .occupancies = DROVE_OCCUPANCIES,
#ifdef TICK_STAGES
    .stage_outline = drove_stage_outline,
#endif
#ifdef DROVE_HAS_MESSAGES
    .message_bytes = sizeof(Message),
#endif
#ifdef DROVE_HAS_EDGES
    .sees_edges = true,
#ifdef EDGE_LAYERS
    .edge_layer_names = drove_phased_layer_names + 1,
#endif
#endif
#ifdef DROVE_HAS_LINKS
    .edge_layers = DROVE_EDGE_LAYER_COUNT,
#endif
#ifdef DROVE_HIDES_MEMBERS
    .hides_members = true,
#endif
#ifdef DROVE_SKIPS_UPDATES
    .skips_updates = true,
#endif
#ifdef DROVE_HAS_REWIRING
    .rewires = true,
#endif
#if defined(THREE_DIMENSIONS) && !defined(DROVE_HAS_LINKS)
    .has_depth = true,
#endif
    .halo = DROVE_HALO,
    .sums = DROVE_SUM_COUNT,
    .measures = {DROVE_MEASURE_COUNTS, DROVE_MEASURE_RANGES, DROVE_MEASURE_PLANES},
    .deposits = DROVE_DEPOSIT_LAYERS,
    .accumulators = DROVE_ACCUMULATED_LAYERS,
    .cells_have_spare = DROVE_CELL_REACH > 0,
    .reads_stats = DROVE_IS_MEASURED_AT_EVERY_TICK,
#ifdef DROVE_HAS_POSITIONS
    .positions_wrap = BOUNDARY == TORUS,
#endif
    .phases_of_stage = drove_phased_phases_of_stage,
    .execute = drove_phased_execute,
    .digest = drove_phased_digest,
    .digest_links = drove_phased_digest_links,
};

const struct drove_model DROVE_MODEL_SYMBOL = {
    .schema = {DROVE_DECLARED_SCHEMA, .inputs = drove_phased_inputs,
               .input_count = sizeof drove_phased_inputs / sizeof *drove_phased_inputs},
    .kind = DROVE_MODEL_KIND,
    .driver = &drove_phased_driver,
};
