/* The load generator, and the executor under it. */
#include "tests/unit/unit.h"

#include "load/breaking_point.h"
#include "load/jobs.h"
#include "load/trial.h"

static struct recipe random_recipe(uint64_t *seed)
{
    struct recipe recipe = {"random", 1 + (uint32_t)unit_random(seed, unit_random(seed, 2) ? 600 : 12), {{0, 0}}};
    for (int id = 0; id < RULES; id++)
        recipe.rules[id] = (struct rule){(double)unit_random(seed, 11) / 10, 1 + (uint32_t)unit_random(seed, 9)};
    recipe.rules[RULE_PRUNING].chance /= 2;
    return unit_random(seed, 2) ? recipe : graph_presets[unit_random(seed, GRAPH_PRESETS)];
}

static int times_linked(const struct links *links, uint32_t node, uint32_t other)
{
    int times = 0;
    for (uint32_t edge = links->starts[node]; edge < links->starts[node + 1]; edge++)
        times += links->nodes[edge] == other;
    return times;
}

static bool node_is_sound(const struct graph *graph, uint32_t node)
{
    uint32_t level = graph->level_of[node];
    bool is_sound = graph->level_starts[level] <= node && node < graph->level_starts[level + 1];
    for (uint32_t edge = graph->before.starts[node]; edge < graph->before.starts[node + 1]; edge++) {
        uint32_t from = graph->before.nodes[edge];
        is_sound &= graph->level_of[from] + 1 == level && times_linked(&graph->after, from, node) == 1;
    }
    return is_sound;
}

static void every_edge_joins_one_level_to_the_next(void)
{
    for (uint64_t round = 0, seed = 1; round < 300; round++) {
        struct recipe recipe = random_recipe(&seed);
        uint32_t nodes = 1 + (uint32_t)unit_random(&seed, 800), sound = 0;
        struct graph *graph = graph_grow(&recipe, nodes, round);
        for (uint32_t node = 0; node < nodes; node++)
            sound += node_is_sound(graph, node);
        CU_ASSERT(sound == nodes && graph->level_starts[graph->levels] == nodes && graph->widest <= recipe.width);
        CU_ASSERT(graph->after.starts[nodes] == graph->edges && graph->before.starts[nodes] == graph->edges);
        graph_destroy(graph);
    }
}

struct shape {
    uint32_t seeds, exits, joins, forks, levels, widest;
    uint64_t weight;
};

static struct shape shape_of(const struct recipe *recipe)
{
    struct graph *graph = graph_grow(recipe, 10000, 5);
    struct shape shape = {.levels = graph->levels, .widest = graph->widest, .weight = graph->weight};
    for (uint32_t node = 0; node < graph->nodes; node++) {
        shape.seeds += links_count(&graph->before, node) == 0;
        shape.joins += links_count(&graph->before, node) > 1;
        shape.exits += links_count(&graph->after, node) == 0;
        shape.forks += links_count(&graph->after, node) > 1;
    }
    graph_destroy(graph);
    return shape;
}

static void rules_and_presets_give_their_shapes(void)
{
    struct shape chain = shape_of(&graph_presets[0]), apart = shape_of(&graph_presets[2]);
    struct shape trees = shape_of(&graph_presets[3]), bursts = shape_of(&graph_presets[5]);
    CU_ASSERT(chain.levels == 10000 && chain.seeds == 1 && chain.exits == 1 && chain.weight == 10000);
    CU_ASSERT(apart.seeds == 10000 && apart.exits == 10000);
    CU_ASSERT(trees.forks == 0 && trees.joins > 1000 && trees.seeds > 3000 && trees.exits > 2000);
    CU_ASSERT(bursts.forks > 500 && bursts.joins > 5000 && bursts.widest > 2 * 10000 / bursts.levels);
    /* A weight is 1 + 0.3 x 2 on average with a deviation of 1.02, and a quarter of a chain's nodes end it. */
    CU_ASSERT_DOUBLE_EQUAL((double)bursts.weight, 16000, 4 * 102);
    struct recipe pruned = graph_presets[0];
    pruned.rules[RULE_PRUNING].chance = 0.25;
    CU_ASSERT_DOUBLE_EQUAL(shape_of(&pruned).exits, 2500, 4 * 43.3);
}

enum fault { LOST, REPEATED, EARLY, SHORT, FAULTS };

static uint64_t hash_with_fault(const struct graph *graph, enum fault fault, uint32_t victim)
{
    struct jobs jobs = jobs_for(graph, 10), hasty = jobs;
    uint32_t last_needed = graph->before.nodes[graph->before.starts[victim + 1] - 1];
    hasty.rounds--;
    for (uint32_t node = 0; node < graph->nodes; node++) {
        if (fault == EARLY ? node == last_needed : fault == REPEATED && node == victim)
            jobs_do(&jobs, victim);
        if (node != victim || fault == REPEATED || fault == SHORT)
            jobs_do(node == victim && fault == SHORT ? &hasty : &jobs, node);
    }
    uint64_t hash = jobs_exit_hash(&jobs);
    jobs_free(&jobs);
    return hash;
}

static void the_exit_hash_catches_any_lost_repeated_early_or_short_job(void)
{
    struct graph *graph = graph_grow(&graph_presets[5], 400, 3), *other = graph_grow(&graph_presets[5], 400, 4);
    uint64_t serial = jobs_serial_hash(graph, 0);
    CU_ASSERT(jobs_serial_hash(graph, 10) == serial && jobs_serial_hash(other, 0) != serial);
    for (uint32_t victim = 0; victim < graph->nodes; victim++)
        for (int fault = 0; fault < FAULTS && links_count(&graph->before, victim); fault++)
            CU_ASSERT_NOT_EQUAL(hash_with_fault(graph, (enum fault)fault, victim), serial);
    graph_destroy(graph);
    graph_destroy(other);
}

/* Half of the graphs keep a timetable, and half of those have no pre-roll. */
static void seeded_graphs_give_the_serial_hash_on_1_to_130_workers(void)
{
    uint64_t seed = 2, steals = 0, overflows = 0;
    for (int workers = 1; workers <= 130; workers += UNIT_SHRINKAGE > 1 && workers > 4 ? 25 : 1) {
        struct executor *executor = unit_executor(workers);
        for (int round = 0; round < (unit_is_full() ? 200 : UNIT_SHRINKAGE > 1 ? 4 : 16); round++) {
            struct recipe recipe = random_recipe(&seed);
            struct graph *graph = graph_grow(&recipe, 1 + (uint32_t)unit_random(&seed, 1000), seed);
            struct trial_options options = {.job_s = 1e-9 * (double)unit_random(&seed, 2000),
                                            .rounds_per_s = 1e9,
                                            .chunk = 1 + (uint32_t)unit_random(&seed, 700),
                                            .has_timetable = round % 2,
                                            .spacing_s = 1e-6 * (double)unit_random(&seed, 3000) / graph->levels,
                                            .pre_roll_s = round % 4 == 1 ? 0 : 1e-4};
            struct trial_report report;
            struct error err;
            CU_ASSERT_EQUAL(trial_run(executor, graph, &options, &report, &err), 0);
            CU_ASSERT_EQUAL(report.hash, jobs_serial_hash(graph, 0));
            steals += report.counts.steals;
            overflows += report.counts.overflows;
            graph_destroy(graph);
        }
        executor_destroy(executor);
    }
    CU_ASSERT(steals > 0 && overflows > 0);
}

struct pretend {
    double needed_s;
    int trials;
};

/* Every third trial meets a hiccup. */
static int pretend_trial(void *context, double spacing_s, double *lateness_s, struct error *err)
{
    (void)err;
    struct pretend *pretend = context;
    *lateness_s = ++pretend->trials % 3 == 0 ? 1e3 : spacing_s < pretend->needed_s ? 2 * spacing_s : spacing_s / 2;
    return 0;
}

static void bisection_finds_the_breaking_point_from_either_side(void)
{
    struct breaking_point point;
    struct error err;
    for (int far = -3; far <= 3; far++) {
        struct pretend pretend = {1e-3 * (far < 0 ? 1.0 / (1 - 100 * far) : 1 + 100 * far), 0};
        CU_ASSERT_EQUAL(breaking_point_find(pretend_trial, &pretend, 1e-3, &point, &err), 0);
        CU_ASSERT(point.spacing_s >= pretend.needed_s && point.spacing_s <= 1.02 * pretend.needed_s);
    }
    CU_ASSERT_EQUAL(breaking_point_find(pretend_trial, &(struct pretend){0, 0}, 1e-3, &point, &err), EXIT_MACHINE);
}

SUITE(load, TEST(every_edge_joins_one_level_to_the_next), TEST(rules_and_presets_give_their_shapes),
      TEST(the_exit_hash_catches_any_lost_repeated_early_or_short_job),
      TEST(seeded_graphs_give_the_serial_hash_on_1_to_130_workers),
      TEST(bisection_finds_the_breaking_point_from_either_side));
