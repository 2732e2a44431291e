/* Hill climbing, the genetic algorithm, and the variation that they share. */
#include "search/variation.h"
#include "tests/unit/landscapes.h"

#include <math.h>
#include <stdio.h>

static const char *const optimisers[] = {"hill_climb", "genetic"};

static void check_beat_random(int landscape, int budget, const char *keys)
{
    struct scores blind = landscape_scores(&landscapes[landscape], (struct contender){"random", budget, NULL});
    for (int at = 0; at < COUNT_OF(optimisers); at++) {
        struct scores scores =
            landscape_scores(&landscapes[landscape], (struct contender){optimisers[at], budget, keys});
        if (scores_below(scores, blind) < 17 || !(scores_median(scores) < scores_median(blind) / 2)) {
            fprintf(stderr, "%s on %s with '%s': %g against %g, and %d wins\n", optimisers[at],
                    landscapes[landscape].name, keys, scores_median(scores), scores_median(blind),
                    scores_below(scores, blind));
            CU_FAIL("it does not beat random search");
        }
    }
}

static void optimisers_beat_random_search(void)
{
    for (int landscape = 0; landscape < LANDSCAPES; landscape++)
        check_beat_random(landscape, unit_is_full() ? 4000 : 1000, "");
}

static void any_batch_size_and_lookahead_will_do(void)
{
    check_beat_random(MIXED_6, 400, "batch_size = 1\nlookahead = 0");
    check_beat_random(MIXED_6, 600, "batch_size = 1\nlookahead = 50");
    check_beat_random(MIXED_6, 1500, "batch_size = 150");
    if (unit_is_full())
        check_beat_random(SPHERE_10, 30000, "batch_size = 2000\nlookahead = 2");
}

static void an_optimum_is_refined_along_a_valley(void)
{
    for (int at = 0; at < COUNT_OF(optimisers); at++)
        CU_ASSERT(scores_median(landscape_scores(&landscapes[ROSENBROCK_2],
                                                 (struct contender){optimisers[at], 2000, NULL})) < 1e-6);
}

static uint64_t count_of_origin(const struct landscape *landscape, struct contender contender, enum origin origin)
{
    struct study *study = landscape_study(landscape, contender, 0);
    struct search *search = function_search_run(study, landscape->run);
    uint64_t count = 0;
    for (uint64_t config = 0; config < search->history.told; config++)
        count += search->history.candidates[config].origin == origin;
    search_destroy(search);
    study_destroy(study);
    return count;
}

/* A broad hollow at x0 = -3, and a deeper one at 4 that no step of the first reaches. */
static void two_hollows(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    (void)factors, (void)seed;
    outputs[OUTPUT_OBJECTIVE] = fmin(1 + fabs(values[0] + 3), 10 * fabs(values[0] - 4)) + fabs(values[1]);
}

static int escapes_with(const char *keys)
{
    int escapes = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        struct study *study =
            landscape_study(&landscapes[SPHERE_2], (struct contender){"hill_climb", 1200, keys}, seed);
        struct search *search = function_search_run(study, two_hollows);
        uint64_t best;
        escapes += search_best(search, &best, 1) && search->history.candidates[best].cost < 1;
        search_destroy(search);
        study_destroy(study);
    }
    return escapes;
}

static void restarts_get_out_of_a_hollow(void)
{
    int restless = escapes_with("lookahead = 0\nhill_climb = { mutation_scale = 0.05, patience = 1 }");
    int patient = escapes_with("lookahead = 0\nhill_climb = { mutation_scale = 0.05, patience = 1000 }");
    CU_ASSERT(restless >= 15 && restless > patient + 3);
    /* The first climb starts from two batches. */
    CU_ASSERT(count_of_origin(&landscapes[RASTRIGIN_2], (struct contender){"hill_climb", 4000, NULL}, ORIGIN_RANDOM) >=
              3 * UINT64_C(32));
}

/* Means over the seeds: the true height of the answer, and how much better it was reported to be. */
struct verdict {
    double height, flattery;
};

static struct verdict verdict_under_noise(const char *algorithm, const char *keys)
{
    const struct landscape *noisy = &landscapes[NOISY_SPHERE_5];
    struct verdict verdict = {0};
    for (int seed = 0; seed < SEEDS; seed++) {
        struct study *study = landscape_study(noisy, (struct contender){algorithm, 3000, keys}, seed);
        struct search *search = function_search_run(study, noisy->run);
        uint64_t best = 0;
        CU_ASSERT_EQUAL(search_best(search, &best, 1), 1);
        double height = noisy->height(search->history.candidates[best].values, noisy->factors);
        verdict.height += height / SEEDS;
        verdict.flattery += (height - search->history.candidates[best].cost) / SEEDS;
        search_destroy(search);
        study_destroy(study);
    }
    return verdict;
}

static void reevaluation_sees_through_luck(void)
{
    const char *const with[] = {"hill_climb.reevaluate = true", ""};
    const char *const without[] = {"", "genetic.reevaluate_fraction = 0"};
    for (int at = 0; at < COUNT_OF(optimisers); at++) {
        struct verdict wary = verdict_under_noise(optimisers[at], with[at]);
        struct verdict naive = verdict_under_noise(optimisers[at], without[at]);
        CU_ASSERT(wary.height < 0.8 * naive.height);
        CU_ASSERT(wary.flattery < 0.75 && naive.flattery > 2.5);
    }
}

static void reevaluation_takes_its_share_only_under_noise(void)
{
    const struct contender genetic = {"genetic", 2000, NULL}, climber = {"hill_climb", 2000, NULL};
    uint64_t noisy = count_of_origin(&landscapes[NOISY_SPHERE_5], genetic, ORIGIN_REEVALUATION);
    CU_ASSERT(noisy > 450 && noisy <= 500);
    CU_ASSERT(count_of_origin(&landscapes[SPHERE_10], genetic, ORIGIN_REEVALUATION) < 100);
    CU_ASSERT_EQUAL(count_of_origin(&landscapes[NOISY_SPHERE_5], climber, ORIGIN_REEVALUATION), 0);
}

static void mostly_failing(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    outputs[OUTPUT_OBJECTIVE] = seed % 10 < 7 ? NAN : landscapes[SPHERE_2].height(values, factors);
}

static void runs_that_fail_by_chance_do_not_stop_a_search(void)
{
    struct landscape flaky = landscapes[FAILING_SPHERE_5];
    flaky.run = mostly_failing;
    for (int at = 0; at < COUNT_OF(optimisers); at++)
        CU_ASSERT(scores_median(landscape_scores(
                      &flaky, (struct contender){optimisers[at], 2000, "hill_climb.reevaluate = true"})) < 0.1);
}

static void elites_must_leave_room(void)
{
    struct error err;
    CU_ASSERT_PTR_NULL(unit_try_study("model = 'knobs'\n[search]\nalgorithm = 'genetic'\nmax_evaluations = 9\n"
                                      "objective.column = 'Bowl:final'\nspace = [{ param = 'x0', values = [1, 2] }]\n"
                                      "genetic = { population = 4, elite_count = 4 }",
                                      NULL, &err));
    CU_ASSERT(strstr(err.text, "spec:7") && strstr(err.text, "elite_count (4) must be below population (4)"));
}

enum { MUTATIONS = 600 };

/* The values that mutations of one factor give. Returns the value that they start from. */
static double mutate(const char *factor, double from, double step, int attempt, double values[MUTATIONS])
{
    struct study *study = unit_study("model = 'knobs'\n[search]\nalgorithm = 'genetic'\nmax_evaluations = 1\n"
                                     "objective.column = 'Bowl:final'\nspace = [{ param = 'x9', values = [7] }, %s]",
                                     factor);
    const struct block *space = study->search.space;
    struct variation *variation = variation_create(space);
    for (uint64_t at = 0; at < MUTATIONS; at++) {
        double point[] = {0.5, from};
        variation_mutate(variation, &(struct proposal){.rng.config = at, .attempt = attempt, .point = point}, step, 0,
                         true);
        values[at] = factor_at(&space->factors[1], point[1]);
    }
    double start = factor_at(&space->factors[1], from);
    variation_destroy(variation);
    study_destroy(study);
    return start;
}

static int count_between(const double values[MUTATIONS], double low, double high)
{
    int count = 0;
    for (int at = 0; at < MUTATIONS; at++)
        count += values[at] >= low && values[at] <= high;
    return count;
}

static void the_least_mutation_reaches_a_neighbouring_value(void)
{
    const struct {
        const char *factor;
        double from, start, one, other;
    } cases[] = {
        {"{ param = 'x0', values = [8, 1, 16, 4, 2, 4] }", 0.55, 4, 2, 8},
        {"{ param = 'x0', range = { min = 0, max = 1, step = 0.25 } }", 0.5, 0.5, 0.25, 0.75},
        {"{ param = 'x0', range = { min = 1, max = 100, step = 10, scale = 'log' } }", 0.5, 10, 1, 100},
        {"{ param = 'n0', range = { min = -5, max = 5 } }", 0.5, 0, -1, 1},
        {"{ param = 'n0', range = { min = 1, max = 999, scale = 'log' } }", 0.5, 31, 30, 32},
        {"{ param = 'n0', range = { min = -5, max = 5 } }", 0.99, 5, 4, 4},
        {"{ param = 'colour', levels = 'all' }", 0.1, 0, 1, 2},
    };
    for (int at = 0; at < COUNT_OF(cases); at++) {
        double values[MUTATIONS];
        CU_ASSERT_EQUAL(mutate(cases[at].factor, cases[at].from, 1e-9, 0, values), cases[at].start);
        int ones = count_between(values, cases[at].one, cases[at].one);
        int others = count_between(values, cases[at].other, cases[at].other);
        CU_ASSERT(ones > MUTATIONS * 0.4 && others > MUTATIONS * 0.4);
        CU_ASSERT_EQUAL(cases[at].one == cases[at].other ? ones : ones + others, MUTATIONS);
    }
}

static void steps_reflect_keep_the_scale_and_widen(void)
{
    const char *const unit = "{ param = 'x0', range = { min = 0, max = 1 } }";
    double values[MUTATIONS];
    /* 68% lie within one deviation. */
    mutate(unit, 0, 0.1, 0, values);
    CU_ASSERT(count_between(values, 0, 0) == 0 && fabs(count_between(values, 0, 0.1) - 0.68 * MUTATIONS) < 40);
    mutate("{ param = 'x0', range = { min = 1e-5, max = 1e5, scale = 'log' } }", 0.5, 0.1, 0, values);
    CU_ASSERT(fabs(count_between(values, 0.1, 10) - 0.68 * MUTATIONS) < 40);
    mutate(unit, 0.5, 1e-12, MAX_ATTEMPTS - 1, values);
    CU_ASSERT(count_between(values, 0.25, 0.75) < 0.6 * MUTATIONS);
}

SUITE(evolution, TEST(optimisers_beat_random_search), TEST(any_batch_size_and_lookahead_will_do),
      TEST(an_optimum_is_refined_along_a_valley), TEST(restarts_get_out_of_a_hollow),
      TEST(reevaluation_sees_through_luck), TEST(reevaluation_takes_its_share_only_under_noise),
      TEST(runs_that_fail_by_chance_do_not_stop_a_search), TEST(elites_must_leave_room),
      TEST(the_least_mutation_reaches_a_neighbouring_value), TEST(steps_reflect_keep_the_scale_and_widen));
