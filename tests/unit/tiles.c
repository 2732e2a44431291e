/* Runs in tiles, against the same runs whole. */
#include "tests/unit/lanes_fixture.h"

#include "base/hash.h"
#include "base/number.h"
#include "cpu/tiling.h"

#include <stdlib.h>

static _Atomic uint64_t choices, cuts; /* calls to choose, and those about a run that was in tiles */

static int keep_whole(int present, int most, double tick_s, int workers, int runs)
{
    (void)present, (void)most, (void)tick_s, (void)workers, (void)runs;
    return 1;
}

/* Cuts at once, and then now and again joins or cuts anew. */
static int cut_at_random(int present, int most, double tick_s, int workers, int runs)
{
    (void)tick_s, (void)workers, (void)runs;
    uint64_t draw = drove_hash_mix(++choices);
    int wanted = present <= 1 || draw % 8 == 0 ? 1 + (int)(draw / 8 % (uint64_t)most) : present;
    cuts += present > 1;
    return wanted;
}

static const struct outcome *find_run(const struct outcome_list *list, uint64_t run)
{
    const struct outcome *outcome = list->first;
    while (outcome && outcome->run != run)
        outcome = outcome->next;
    return outcome;
}

static bool are_alike(const struct measure *measure, const struct outcome *a, const struct outcome *b)
{
    return a && b && a->digest == b->digest && a->ticks == b->ticks && a->status == b->status &&
           a->stop_reason == b->stop_reason &&
           memcmp((const void *)a->numbers, b->numbers, measure_number_count(measure) * sizeof *a->numbers) == 0;
}

/* Frees the study. Returns how many runs a condition stopped. */
static int compare_with_whole(struct study *study, int workers)
{
    uint64_t runs = plan_runs(&study->plan), cuts_before = cuts;
    struct lanes_fixture whole = {study, .choose_tiles = keep_whole}, tiled = {study, .choose_tiles = cut_at_random};
    int stopped = 0;
    lanes_fixture_run(&whole, 1, (struct range){0, runs}, runs);
    lanes_fixture_run(&tiled, workers, (struct range){0, runs}, runs);
    CU_ASSERT(cuts > cuts_before);
    for (uint64_t run = 0; run < runs; run++) {
        const struct outcome *outcome = find_run(&whole.outcomes, run);
        CU_ASSERT(are_alike(&study->measure, outcome, find_run(&tiled.outcomes, run)));
        stopped += outcome && outcome->stop_reason == STOP_CONDITION;
    }
    outcome_list_free(&whole.outcomes);
    outcome_list_free(&tiled.outcomes);
    study_destroy(study);
    return stopped;
}

/* Heights put the grid's last row in the first, a middle and the final band. Widths make a tick last a slice or so. */
static void any_cut_gives_the_results_of_none(void)
{
    static const char *const models[] = {"sir", "game_of_life", "ising", "forest_fire", "cyclic", "ladder", "rivals"};
    uint64_t seed = 1;
    for (int round = 0; round < (unit_is_full() ? 10 : 1); round++) {
        for (int model = 0; model < COUNT_OF(models); model++) {
            int every = 1 + (int)unit_random(&seed, 2) * 11, height = 33 + (int)unit_random(&seed, 400);
            /* Two colours need even sides. */
            int mask = strstr("ising ladder", models[model]) ? ~1 : ~0;
            compare_with_whole(unit_study("model='%s'\nrun={steps=60, warmup=%d}\nmeasure={stats_every=%d}\n"
                                          "set={grid_width=%d}\n"
                                          "[[block]]\nfactors=[{param='grid_height', values=[%d, 64, 226, 320, %d]}]",
                                          models[model], round, every, (1001 / UNIT_SHRINKAGE + round) & mask,
                                          mask == ~0 ? 33 : 34, height & mask),
                               1 + (round + model) % 5);
        }
    }
}

#define CROWD(agents, side) "num_agents=" #agents ", world_width=" #side ", world_height=" #side

static void any_share_of_a_grid_agents_or_a_network_gives_the_results_of_none(void)
{
    static const char *const studies[] = {
        "model='moss'\nset={grid_width=300, grid_height=37}\naction=[{id='stir', tick=7}, {id='sulk', tick=7}]\n"
        "[[block]]\nfactors=[{param='fault', values=['none', 'fail']}, {param='fault_tick', values=[9, 13]}]",
        "model='herd'\nset={" CROWD(500, 50) ", crowd=500}\naction=[{id='thin', tick=9}, {id='flood', tick=12}]\n"
                                             "[[block]]\nfactors=[{param='max_agents', values=[700, 5000]}]",
        "model='boids'\nset={" CROWD(501, 300) "}\naction=[{id='randomise_headings', tick=15}]",
        "model='gossip'\nset={num_agents=777, keep_rewiring=true}\naction=[{id='rewire', tick=5}, {id='forget', "
        "tick=8}]",
        "model='couriers'\nset={" CROWD(400, 20) ", max_agents=2000}\naction=[{id='thin', tick=9}]",
        "model='ties'\nset={num_agents=150, max_mean_degree=150}\naction=[{id='gather', tick=5}]\n"
        "[[block]]\nfactors=[{param='directed', values=[false, true]}]",
        "model='whispers'\nset={num_agents=1500}\n"
        "action=[{id='rouse', tick=21}, {name='rest', tick=30, set={talkers=0, zeal=0.01}}]\n"
        "[[block]]\nfactors=[{param='directed', values=[false, true]}, {param='zeal', values=[0.03, 0.1]}]",
        "model='beacons'\nset={num_agents=700}",
        "model='crystal'\nset={grid_width=300, grid_height=7, grid_depth=20}\naction=[{id='lift', tick=5}]",
    };
    for (int round = 0; round < (unit_is_full() ? 10 : 1); round++)
        for (int at = 0; at < COUNT_OF(studies); at++)
            compare_with_whole(unit_study("run={steps=45, replicates=2}\nmeasure={stats_every=%d}\nseeds={root=%d}\n%s",
                                          3 - round % 3, round, studies[at]),
                               2 + (round + at) % 3);
}

/* Over several units of a route, in worlds so small that many agents write to each cell and its images. */
static void crowds_are_routed_to_tiles_with_the_results_of_none(void)
{
    static const char *const studies[] = {
        "model='herd'\nset={" CROWD(2500, 23) ", crowd=2500, range=0.7, max_agents=6000}",
        "model='couriers'\nset={" CROWD(2100, 30) ", max_agents=6000}",
        "model='beacons'\nset={num_agents=3073, range=1}",
    };
    for (int at = 0; at < COUNT_OF(studies); at++)
        compare_with_whole(unit_study("run={steps=12, replicates=2}\n%s", studies[at]), 2 + at);
}

static void actions_fall_between_the_same_steps(void)
{
    compare_with_whole(unit_study("model='sir'\nrun={steps=60, replicates=4}\n"
                                  "set={grid_width=%d, grid_height=250, infection_rate=0.02}\n"
                                  "action=[{id='seed_outbreak', tick=20}, {id='seed_outbreak', name='b', tick=20},"
                                  "{id='seed_outbreak', name='c', tick=33}, {id='seed_outbreak', name='d', tick=60}]",
                                  2000 / UNIT_SHRINKAGE),
                       3);
}

static void a_stop_condition_leaves_every_tile_at_its_tick(void)
{
    for (int every = 1; every <= 21; every += 10) {
        struct study *study =
            unit_study("model='sir'\nmeasure={stats_every=%d}\n"
                       "set={grid_width=%d, grid_height=250, infection_rate=0.02}\n"
                       "run={steps=500, replicates=3, stop={condition='Recovered > %d', min_tick=%d}}",
                       every, 2000 / UNIT_SHRINKAGE, 50000 / UNIT_SHRINKAGE, 5 * every);
        CU_ASSERT_EQUAL(compare_with_whole(study, 4), 3);
    }
}

static int cut_fully(int present, int most, double tick_s, int workers, int runs)
{
    (void)tick_s, (void)workers, (void)runs;
    cuts += present > 1;
    return most;
}

#define LIFE "model='game_of_life'\nset={grid_width=500, grid_height=200}\nmeasure={series_every=0}\n"

static void a_timeout_ends_all_tiles_at_one_tick(void)
{
    struct lanes_fixture tiled = {unit_study(LIFE "run={steps=2000000000}"), .timeout_s = 0.02,
                                  .choose_tiles = cut_fully};
    for (uint64_t cuts_before = cuts; cuts == cuts_before;) {
        tiled.timeout_s *= 2;
        outcome_list_free(&tiled.outcomes);
        lanes_fixture_run(&tiled, 3, (struct range){0, 1}, 1);
    }
    const struct outcome *late = tiled.outcomes.first;
    if (!late)
        abort();
    struct lanes_fixture whole = {unit_study(LIFE "run={steps=%d}", (int)late->ticks), .choose_tiles = keep_whole};
    lanes_fixture_run(&whole, 1, (struct range){0, 1}, 1);
    CU_ASSERT(late->status == STATUS_TIMED_OUT && late->digest == whole.outcomes.first->digest);
    outcome_list_free(&tiled.outcomes);
    outcome_list_free(&whole.outcomes);
    study_destroy(tiled.study);
    study_destroy(whole.study);
}

/* One worker, so the second run ends only if the tiles of the first let it in. */
static void endless_tiles_hide_no_other_run_and_yield_to_a_stop(void)
{
    struct study *study = unit_study("model='probe'\nrun={steps=2000000000, stop='Clock >= 0'}\n"
                                     "set={grid_width=500, grid_height=200}\nmeasure={series_every=0}\n"
                                     "[[block]]\nfactors=[{param='offset', values=[-1e12, %d]}]",
                                     -3000 / UNIT_SHRINKAGE);
    struct run_queue *run_queue = run_queue_create((struct capacity){2, 2});
    struct lanes *lanes =
        lanes_start(&(struct lane_options){study, run_queue, NULL, 1, 2, 0, cut_fully, 0, NULL, NULL}, NULL, NULL);
    run_queue_add(run_queue, (struct range){0, 2});
    while (run_queue_state(run_queue).done == 0)
        run_queue_wait_for_change(run_queue, 0.005);
    run_queue_close(run_queue);
    lanes_destroy(lanes);
    CU_ASSERT(run_queue_state(run_queue).done == 1 && run_queue_state(run_queue).taken == 1);
    run_queue_destroy(run_queue);
    study_destroy(study);
}

static void tiles_are_for_large_runs_with_workers_to_spare(void)
{
    CU_ASSERT_EQUAL(tiling_choose(1, 128, 1e-3, 2, 1), 8);
    CU_ASSERT_EQUAL(tiling_choose(1, 512, 1e-2, 64, 4), 64);
    CU_ASSERT_EQUAL(tiling_choose(1, 5, 1e-2, 64, 1), 5);
    CU_ASSERT_EQUAL(tiling_choose(1, 128, 1e-3, 1, 1), 1);
    CU_ASSERT_EQUAL(tiling_choose(1, 128, 1e-3, 64, 63), 1);
    CU_ASSERT_EQUAL(tiling_choose(1, 128, 25e-6, 64, 1), 1);
    /* A small change leaves the cut alone, and new runs or cheap ticks undo it. */
    CU_ASSERT_EQUAL(tiling_choose(8, 128, 65e-6, 2, 1), 8);
    CU_ASSERT_EQUAL(tiling_choose(8, 128, 1e-3, 2, 2), 1);
    CU_ASSERT_EQUAL(tiling_choose(8, 128, 5e-6, 2, 1), 1);
}

SUITE(tiles, TEST(any_cut_gives_the_results_of_none),
      TEST(any_share_of_a_grid_agents_or_a_network_gives_the_results_of_none),
      TEST(crowds_are_routed_to_tiles_with_the_results_of_none), TEST(actions_fall_between_the_same_steps),
      TEST(a_stop_condition_leaves_every_tile_at_its_tick), TEST(a_timeout_ends_all_tiles_at_one_tick),
      TEST(endless_tiles_hide_no_other_run_and_yield_to_a_stop), TEST(tiles_are_for_large_runs_with_workers_to_spare));
