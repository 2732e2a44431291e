#include "tests/unit/landscapes.h"

#include "base/number.h"
#include "drove/maths.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Of condition 10^6, and turned off the axes by a reflection. */
static double ellipsoid(const double *values, int factors)
{
    double along = 0, squares = 0, sum = 0, ratio = power(1e6, 1.0 / (factors - 1));
    for (int at = 0; at < factors; at++) {
        along += (at + 3) * (values[at] - 1.5);
        squares += (at + 3) * (at + 3);
    }
    for (int at = 0; at < factors; at++)
        sum += power(ratio, at) * power(values[at] - 1.5 - 2 * along * (at + 3) / squares, 2);
    return sum;
}

/* Until a height below 10^-10 has been told, or infinity. */
static double evaluations_to_solve(const struct landscape *landscape, struct contender contender, int seed)
{
    struct study *study = landscape_study(landscape, contender, seed);
    struct search *search = search_create(&study->search);
    double *heights = alloc_zeroed(study->search.batch_size, sizeof *heights), evaluations = INFINITY;
    for (struct range batch;
         isinf(evaluations) && !search->validation.asked && (batch = search_awaited(search)).count;) {
        for (uint64_t at = 0; at < batch.count; at++) {
            heights[at] = landscape->height(search->history.candidates[batch.first + at].values, landscape->factors);
            evaluations = fmin(evaluations, heights[at] < 1e-10 ? (double)(batch.first + at + 1) : INFINITY);
        }
        search_tell(search, (const double *const[OUTPUTS]){heights});
    }
    free(heights);
    search_destroy(search);
    study_destroy(study);
    return evaluations;
}

static double median_to_solve(const struct landscape *landscape, const char *keys)
{
    double counts[21];
    int seeds = unit_is_full() ? 21 : 3;
    for (int seed = 0; seed < seeds; seed++)
        counts[seed] = evaluations_to_solve(landscape, (struct contender){"cma_es", 200000, keys}, seed);
    number_sort(counts, (size_t)seeds);
    return counts[seeds / 2];
}

/* The bounds are about a third above what is measured. With a population of 10, pycma needs 4,970 and 5,760. */
static void hard_valleys_take_the_usual_number_of_evaluations(void)
{
    const struct landscape hard[] = {{"Rotated ellipsoid, 10", ellipsoid, NULL, 10, 5, NULL},
                                     {"Rosenbrock, 10", landscapes[ROSENBROCK_5].height, NULL, 10, 5, NULL}};
    for (int at = 0; at < COUNT_OF(hard); at++) {
        double plain = median_to_solve(&hard[at], "batch_size = 10\nlookahead = 0"),
               usual = median_to_solve(&hard[at], "");
        CU_ASSERT(plain < (at ? 8000 : 6500) && usual < (at ? 12500 : 7500));
        if (unit_is_full())
            printf("\n%s: %.0f in batches of 10, %.0f by default", hard[at].name, plain, usual);
    }
}

static void it_beats_random_search(void)
{
    for (int at = 0; at < LANDSCAPES; at++) {
        int budget = unit_is_full() ? 2000 : 400;
        if (!unit_is_full() && at != ROSENBROCK_5 && at < NOISY_SPHERE_5)
            continue;
        struct scores ours = landscape_scores(&landscapes[at], (struct contender){"cma_es", budget, NULL});
        struct scores random = landscape_scores(&landscapes[at], (struct contender){"random", budget, NULL});
        CU_ASSERT(scores_below(ours, random) >= 15 && scores_median(ours) < scores_median(random) / 3);
        if (unit_is_full())
            printf("\n%s: %.2g against %.2g, lower on %d seeds", landscapes[at].name, scores_median(ours),
                   scores_median(random), scores_below(ours, random));
    }
}

static void any_batch_size_and_lookahead_converge(void)
{
    static const char *const keys[] = {"batch_size = 1\nlookahead = 0",
                                       "batch_size = 1\nlookahead = 40",
                                       "batch_size = 7\ncma_es.population = 10",
                                       "batch_size = 5\nlookahead = 3",
                                       "batch_size = 2000\ncma_es.population = 4",
                                       "batch_size = 1000"};
    for (int at = 0; at < COUNT_OF(keys); at++)
        CU_ASSERT(evaluations_to_solve(&landscapes[SPHERE_2], (struct contender){"cma_es", 30000, keys[at]}, 0) <
                  (at == COUNT_OF(keys) - 1 ? 30000 : 2000));
}

static double slope(const double *values, int factors)
{
    (void)factors;
    return (5 - values[0]) + (values[1] + 5) + power(values[2] - 4.999, 2);
}

static void a_best_value_at_a_bound_is_found_as_fast_as_any(void)
{
    CU_ASSERT(median_to_solve(&(struct landscape){"Slope", slope, NULL, 3, 5, NULL}, "") < 2000);
}

/* The reals settle long before the coarse factors' slight pull is felt, by when a plain CMA-ES has frozen those. */
static double lopsided(const double *values, int factors)
{
    (void)factors;
    return 1e4 * (power(values[0] - 1, 2) + power(values[1] - 2, 2)) +
           1e-6 * (fabs(values[2] - 7) + fabs(values[3] - 2) + fabs(values[4] - 30));
}

static void discrete_factors_keep_moving_without_a_restart(void)
{
    const struct landscape mixed = {
        "Lopsided",
        lopsided,
        NULL,
        5,
        0,
        "[{ param = 'x0', range = { min = -5, max = 5 } }, { param = 'x1', range = { min = -5, max = 5 } },"
        " { param = 'n0', range = { min = 0, max = 7 } }, { param = 'x2', values = [1, 2, 4, 8] },"
        " { param = 'n1', range = { min = 1, max = 100 }, scale = 'log' }]"};
    for (int seed = 0; seed < 8; seed++)
        CU_ASSERT(evaluations_to_solve(&mixed, (struct contender){"cma_es", 4000, "cma_es.restarts = 0"}, seed) < 4000);
}

static void restarts_grow_and_end_and_are_tabled(void)
{
    struct study *study = landscape_study(
        &landscapes[SPHERE_2], (struct contender){"cma_es", 99999, "cma_es = { restarts = 2, tolerance = 1e-4 }"}, 0);
    struct search *search = function_search_run(study, landscapes[SPHERE_2].run);
    double *generations = function_search_table(search, "generations"),
           *population = function_search_table(search, "population");
    double *sigma = function_search_table(search, "sigma"), *centre = function_search_table(search, "centre");
    size_t last = (size_t)*generations - 1;
    CU_ASSERT_EQUAL(search->ending, ENDING_CONVERGED);
    CU_ASSERT(population[0] == 16 && population[last] == 64 && population[last + 1] == -1);
    CU_ASSERT(sigma[last] < 1e-4 && sigma[last - 1] >= 1e-4);
    CU_ASSERT(landscapes[SPHERE_2].height(centre + 2 * last, 2) < 1e-5);
    free(generations), free(population), free(sigma), free(centre);
    search_destroy(search);
    study_destroy(study);
}

SUITE(cma_es, TEST(hard_valleys_take_the_usual_number_of_evaluations), TEST(it_beats_random_search),
      TEST(any_batch_size_and_lookahead_converge), TEST(a_best_value_at_a_bound_is_found_as_fast_as_any),
      TEST(discrete_factors_keep_moving_without_a_restart), TEST(restarts_grow_and_end_and_are_tabled));
