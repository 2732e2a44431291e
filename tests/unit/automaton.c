/* The bit-sliced driver against the plain oracle, cell for cell, in every build of it that can run here. */
#include "tests/unit/unit.h"

#include "model/automaton/automaton.h"
#include "model/automaton/moves.h"
#include "tests/oracle/oracle.h"

#include <stdio.h>
#include <stdlib.h>

#define MODELS X(sir) X(game_of_life) X(ising) X(forest_fire) X(cyclic) X(ladder) X(rivals)

#define X(name) extern const struct oracle oracle_##name;
MODELS
#undef X

/* The AVX-512 source on SIMDe's stand-ins, and the source with no intrinsics at all. */
extern const struct drove_model model_sir_emulated, model_cyclic_emulated, model_cyclic_portable;

static const struct {
    const char *name;
    const struct oracle *oracle;
} oracles[] = {
#define X(name) {#name, &oracle_##name},
    MODELS};

enum { MAX_BUILDS = ISA_LEVELS + 2 };

struct trial {
    struct study *study;
    const struct kind *kind;
    const struct oracle *oracle;
    struct board board;
    struct world *worlds[MAX_BUILDS];
    int count;
};

static void create_worlds(struct trial *trial)
{
    const struct drove_model *const extra[] = {&model_sir_emulated, &model_cyclic_emulated, &model_cyclic_portable};
    const struct study *study = trial->study;
    for (int isa = 0; isa < ISA_LEVELS; isa++)
        if (isa_is_usable((enum isa)isa))
            trial->worlds[trial->count++] = trial->kind->create(study->entry->builds[isa], &study->plan, study->inputs);
    for (int at = 0; at < COUNT_OF(extra); at++)
        if (strcmp(extra[at]->schema.name, study->entry->name) == 0)
            trial->worlds[trial->count++] = trial->kind->create(extra[at], &study->plan, study->inputs);
}

static bool worlds_match(const struct trial *trial, uint32_t tick)
{
    const struct board *board = &trial->board;
    double expected[DROVE_MAX_STATS], stats[DROVE_MAX_STATS];
    uint64_t digest = trial->oracle->digest(board);
    bool same = true;
    trial->oracle->measure(board, tick, expected);
    for (int at = 0; at < trial->count && same; at++) {
        trial->kind->measure(trial->worlds[at], tick, stats);
        for (int stat = 0; stat < trial->study->measure.stat_count; stat++)
            same &= stats[stat] == expected[stat];
        for (int cell = 0; cell < board->width * board->height; cell++)
            same &= unit_cell(trial->worlds[at], (uint32_t)(cell % board->width), (uint32_t)(cell / board->width)) ==
                    board->cells[cell];
        same &= trial->kind->digest(trial->worlds[at]) == digest;
        if (!same)
            printf("\n%s at %d by %d: build %d differs at tick %u\n", trial->study->entry->name, board->width,
                   board->height, at, tick);
    }
    return same;
}

/* The worlds are used again from one size to the next, as a lane would. */
static void check_run(struct trial *trial, double *values, uint64_t seed, uint32_t ticks)
{
    const struct plan *plan = &trial->study->plan;
    const struct drove_automaton_driver *driver = trial->study->model->driver;
    struct note note;
    /* Two colours on an odd torus fail the run, so those get the next even size. */
    for (int side = 0; side < 2 && driver->update == TWO_COLOUR && driver->boundary == TORUS; side++) {
        if ((int)values[side] % 2)
            CU_ASSERT_EQUAL(trial->kind->start(trial->worlds[0], values, seed, &note), START_FAILED);
        values[side] += (int)values[side] % 2;
    }
    trial->board =
        (struct board){(int)values[0], (int)values[1], seed, values, malloc((size_t)(values[0] * values[1]))};
    trial->oracle->start(&trial->board);
    for (int at = 0; at < trial->count; at++)
        CU_ASSERT_EQUAL(trial->kind->start(trial->worlds[at], values, seed, &note), START_OK);
    bool same = worlds_match(trial, 0);
    for (uint32_t tick = 1; tick <= ticks && same; tick++) {
        const struct scheduled_action *scheduled =
            tick % 3 == 0 && plan->scheduled_count ? &plan->schedule[(tick / 3 - 1) % (uint32_t)plan->scheduled_count]
                                                   : NULL;
        trial->oracle->step(&trial->board, tick);
        if (scheduled)
            trial->oracle->act(&trial->board, scheduled->action, scheduled->stream, tick);
        for (int at = 0; at < trial->count; at++) {
            trial->kind->step(trial->worlds[at], tick);
            if (scheduled)
                trial->kind->act(trial->worlds[at], scheduled, tick);
        }
        same = worlds_match(trial, tick);
    }
    CU_ASSERT(same);
    free(trial->board.cells);
}

static struct trial begin_trial(int model)
{
    const struct catalogue_entry *entry = &catalogue[names_find(NAMES(catalogue, catalogue_size), oracles[model].name)];
    const struct drove_schema *schema = &entry->builds[0]->schema;
    struct text actions = {0};
    for (int at = 0; at < schema->action_count; at++)
        text_printf(&actions, "{id='%s', tick=0},", schema->actions[at].name);
    struct trial trial = {.study = unit_study("model='%s'\naction=[%s]", entry->name, text_string(&actions))};
    text_free(&actions);
    trial.kind = kind_of(trial.study->model);
    trial.oracle = oracles[model].oracle;
    create_worlds(&trial);
    return trial;
}

static void end_trial(struct trial *trial)
{
    for (int at = 0; at < trial->count; at++)
        trial->kind->destroy(trial->worlds[at]);
    study_destroy(trial->study);
}

static void check_sizes(const int (*sizes)[2], int count, uint32_t ticks)
{
    for (int model = 0; model < COUNT_OF(oracles); model++) {
        struct trial trial = begin_trial(model);
        double values[MAX_COLUMNS];
        plan_config(&trial.study->plan, 0, values);
        for (int at = 0; at < count; at++) {
            values[0] = sizes[at][0];
            values[1] = sizes[at][1];
            check_run(&trial, values, plan_seed(&trial.study->plan, 0, (uint64_t)at), ticks);
        }
        end_trial(&trial);
    }
}

static void awkward_sizes_match_the_oracle(void)
{
    static const int sizes[][2] = {{1, 1},   {2, 2},   {33, 7}, {1, 67},  {3, 1},
                                   {16, 32}, {17, 33}, {8, 64}, {15, 97}, {7, 129}};
    check_sizes(sizes, COUNT_OF(sizes), 7);
    check_sizes((const int[][2]){{257, 130}}, 1, unit_is_full() ? 12 : 1);
}

static void the_longest_sides_match_the_oracle(void)
{
    check_sizes((const int[][2]){{16384, 1}, {1, 16384}}, 2, unit_is_full() ? 4 : 1);
    if (unit_is_full())
        check_sizes((const int[][2]){{16383, 34}, {18, 16383}}, 2, 1);
}

/* Chances of exactly 0 and 1 turn drawn moves into certain ones, so they come up often. */
static double random_value(const struct drove_param *param, uint64_t *random)
{
    double top = param->max < 10 ? param->max : 5, pick = (double)unit_random(random, 1400) / 1000 - 0.2;
    double value = pick < 0 ? 0 : pick > 1 ? top : pick * top;
    return param->type == DROVE_PARAM_REAL ? value : (int)value;
}

static void random_sizes_and_parameters_match_the_oracle(void)
{
    uint64_t random = 8;
    for (int model = 0; model < COUNT_OF(oracles); model++) {
        struct trial trial = begin_trial(model);
        for (int round = 0; round < (unit_is_full() ? 150 : 8); round++) {
            double values[MAX_COLUMNS] = {(double)(1 + unit_random(&random, 40)),
                                          (double)(1 + unit_random(&random, 140))};
            for (int at = 2; at < trial.study->plan.param_count; at++)
                values[at] = random_value(&trial.study->plan.columns[at].param, &random);
            check_run(&trial, values, unit_random(&random, UINT64_MAX), 4);
        }
        end_trial(&trial);
    }
}

static void an_initial_grid_is_placed_at_the_origin(void)
{
    struct error err;
    struct note note;
    double values[MAX_COLUMNS];
    struct trial trial = {.oracle = &oracle_cyclic};
    trial.study =
        unit_try_study("model='cyclic'\nset={grid_width=5, grid_height=40}\ninputs={initial='x'}", "104\n023", &err);
    CU_ASSERT_PTR_NOT_NULL(trial.study);
    if (!trial.study)
        return;
    trial.kind = kind_of(trial.study->model);
    plan_config(&trial.study->plan, 0, values);
    trial.board = (struct board){5, 40, 1, values, (uint8_t[200]){1, 0, 4, 0, 0, 0, 2, 3}};
    create_worlds(&trial);
    for (int at = 0; at < trial.count; at++) {
        trial.kind->start(trial.worlds[at], values, 1, &note);
        trial.kind->step(trial.worlds[at], 1);
    }
    trial.oracle->step(&trial.board, 1);
    CU_ASSERT(worlds_match(&trial, 1));
    end_trial(&trial);
}

/* A voter on four neighbours, whose chances are 0 / 0 if it is asked about a cell with none. */
static void copy_a_neighbour(const double *values, int state, const int *neighbours, double *chances)
{
    (void)values, (void)state;
    for (int to = 0; to < 3; to++)
        chances[to] = (double)neighbours[to] / (neighbours[0] + neighbours[1] + neighbours[2]);
}

static void a_rule_is_asked_only_about_counts_that_a_cell_can_have(void)
{
    struct drove_automaton_driver driver = {
        .states = 3, .neighbours = 4, .boundary = TORUS, .counted = 7, .transition = copy_a_neighbour};
    struct drove_move_table *table = alloc_zeroed(1, moves_bytes(&driver) + sizeof *table);
    struct moves_fault fault;
    CU_ASSERT(moves_tabulate(table, &driver, NULL, MOVES_OF_STEP, &fault));
    driver.boundary = BOUNDED;
    CU_ASSERT_FALSE(moves_tabulate(table, &driver, NULL, MOVES_OF_STEP, &fault));
    free(table);
}

static void impossible_chances_are_reported_with_every_count(void)
{
    struct study *study = unit_study("model='rivals'");
    struct world *world = automaton_kind.create(study->model, &study->plan, study->inputs);
    struct note note;
    CU_ASSERT_EQUAL(automaton_kind.start(world, (const double[]){4, 4, 1.2, 1}, 1, &note), START_FAILED);
    CU_ASSERT_PTR_NOT_NULL(strstr(note.text, "for state 0 with 0 neighbours in state 0, 3 in state 2, 1 in state 3"));
    automaton_kind.destroy(world);
    study_destroy(study);
}

SUITE(automaton, TEST(awkward_sizes_match_the_oracle), TEST(the_longest_sides_match_the_oracle),
      TEST(random_sizes_and_parameters_match_the_oracle), TEST(an_initial_grid_is_placed_at_the_origin),
      TEST(a_rule_is_asked_only_about_counts_that_a_cell_can_have),
      TEST(impossible_chances_are_reported_with_every_count));
