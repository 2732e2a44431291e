/* Joins one model file to the host's driver of grids, agents and networks. It is compiled once for each model and
 * instruction set, with the macros that automaton/driver.c describes. */
#ifndef __clang__
/* The first two turn a rule's conditions into forms that cannot be vectorised, and the third spills a lane's senses.
 * GCC's costs leave out mispredicted branches, so that version 15 would keep the loop over links scalar, and slower.
 * Before version 12, GCC forgets the command line's options here, so those that matter are given again. */
#pragma GCC optimize("no-tree-pre", "no-thread-jumps", "no-loop-unroll-and-jam", "vect-cost-model=unlimited")
#pragma GCC optimize("fp-contract=off", "no-trapping-math", "no-math-errno")
#endif

#include MODEL_FILE /* NOLINT(bugprone-suspicious-include): its rules must be inlined here */

#include "phased/driver.h"
#include "phased/perform.h"

#define a_field_is_float_double_int_or_byte_not_float FIELD_FLOAT
#define a_field_is_float_double_int_or_byte_not_double FIELD_DOUBLE
#define a_field_is_float_double_int_or_byte_not_int FIELD_INT
#define a_field_is_float_double_int_or_byte_not_byte FIELD_BYTE

#ifndef MEMBER_FIELDS
#define MEMBER_FIELDS
#endif
#ifndef HAS_LINKS
_Static_assert((BOUNDARY) == TORUS || (BOUNDARY) == BOUNDED, "BOUNDARY must be TORUS or BOUNDED");
#endif
#define LARGEST(layer) \
    _Static_assert(_Generic(((Cell *)0)->layer, float : 1, default : 0), "LARGEST(" #layer ") needs a float layer");
#define ADDED(layer)
DEPOSITS
#undef LARGEST
#undef ADDED
#ifdef CELL_FIELDS
/* NOLINTNEXTLINE(misc-redundant-expression): a grid has one reach under both names */
_Static_assert(_Generic((REACH) + (CELL_REACH), float : 0, double : 0, default : 1) && REACH >= 0 && CELL_REACH >= 0 &&
                   +HALO <= +MAX_REACH,
               "REACH and LAYER_REACH are whole numbers: a rule may look up to 16 cells away");
#else
#define CELL_FIELDS
#define CELL_REACH 0
#define HALO 0
#endif
#ifndef SENSES
#define SENSES
#endif
#ifdef TABLE
#define TABLE_INPUT {"table", "Values by tick: a CSV file with the column tick, and any of the model's own"},
#else
#define TABLE
#define TABLE_INPUT
#endif

/* C has no empty arrays, so each ends in a blank. */
#define FIELD(type, name, help) {#name, help, a_field_is_float_double_int_or_byte_not_##type, 0},
#define SENSE(type, name) {#name, "", a_field_is_float_double_int_or_byte_not_##type, 0},
#define COLUMN(name, preset, help) {#name, help, FIELD_DOUBLE, preset},
static const struct state_field phased_members[] = {MEMBER_FIELDS{0}}, phased_cells[] = {CELL_FIELDS{0}};
static const struct state_field phased_senses[] = {SENSES{0}}, phased_columns[] = {TABLE{0}};
#undef FIELD

#define FIELD_COUNT(list) (sizeof(list) / sizeof *(list)-1)
_Static_assert(FIELD_COUNT(phased_members) <= MAX_FIELDS && FIELD_COUNT(phased_cells) <= MAX_FIELDS &&
                   FIELD_COUNT(phased_columns) <= MAX_FIELDS,
               "FIELDS, LAYERS and TABLE each have at most 16 entries");

#define FIELD(type, name, help) {#name, "A raster of this field: " help},
static const struct named phased_inputs[] = {
#if defined(HAS_LINKS)
    {"initial", "Starting nodes: a CSV file with a column for any of the fields"},
    {"edges", "An edge list, in place of a generated network: from, to, and optionally weight"},
#elif defined(HAS_POSITIONS)
    {"initial", "Starting agents: a CSV file with a column for any of the fields"},
#else
    {"initial", "A raster of the first field"},
#endif
    CELL_FIELDS TABLE_INPUT};
#undef FIELD

static void phased_perform(struct store *store, enum phase phase, struct cue cue)
{
    phase_perform(store, phase, &cue);
}

static uint64_t phased_digest(struct store *store, struct cue cue)
{
    struct scene scene;
    scene_open(&scene, store, &cue);
    return digest_share(&scene);
}

static const struct phased_driver phased_driver = {
    .members = {phased_members, FIELD_COUNT(phased_members)},
    .cells = {phased_cells, FIELD_COUNT(phased_cells)},
    .senses = {phased_senses, FIELD_COUNT(phased_senses)},
    .columns = {phased_columns, FIELD_COUNT(phased_columns)},
    .step_phases = STEP_PHASES,
    .action_phases = ACTION_PHASES,
    .halo = HALO,
    .sums = SUM_COUNT,
    .deposits = DEPOSIT_SORTS,
    .heaps = HEAP_SORTS,
    .cells_have_spare = CELL_REACH > 0,
    .reads_stats = IS_MEASURED_AT_EVERY_TICK,
#ifdef HAS_POSITIONS
    .positions_wrap = BOUNDARY == TORUS,
#endif
    .perform = phased_perform,
    .digest = phased_digest,
};

const struct model MODEL_SYMBOL = {
    .schema = {DECLARED_SCHEMA, .inputs = phased_inputs, .input_count = sizeof phased_inputs / sizeof *phased_inputs},
    .kind = MODEL_KIND,
    .driver = &phased_driver,
};
