#include "drove/maths.h"
#include "search/gaussian_process.h"
#include "tests/unit/landscapes.h"

#include <math.h>

static double wave(const double *point)
{
    return sine(6 * point[0]);
}

static struct prediction predict(struct gaussian_process *process, const double *point)
{
    struct prediction prediction = gaussian_process_predict(process, point);
    for (struct prediction bound = prediction; gaussian_process_tighten(process, &prediction); bound = prediction)
        CU_ASSERT(prediction.sd <= bound.sd);
    return prediction;
}

/* The second factor does nothing, and the noise has a deviation of 0.1. */
static void a_process_sees_through_noise_and_its_intervals_cover_the_truth(void)
{
    enum { POINTS = 80, CHECKS = 50, ROUNDS = 8 };
    struct study *study = landscape_study(&landscapes[SPHERE_2], (struct contender){"bayes", POINTS, NULL}, 0);
    struct variation *variation = variation_create(study->search.space);
    struct rng rng = {1, 0, 0};
    double squares = 0, covered = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct gaussian_process *process = gaussian_process_create(variation, 2, POINTS + 1);
        double table[POINTS][2], values[POINTS];
        const double *points[POINTS];
        for (int at = 0; at < POINTS; at++) {
            table[at][0] = rng_uniform(&rng);
            table[at][1] = rng_uniform(&rng);
            values[at] = wave(points[at] = table[at]) + 0.1 * rng_normal(&rng);
        }
        CU_ASSERT_FATAL(gaussian_process_learn(process, points, values, POINTS));
        for (int at = 0; at < CHECKS; at++) {
            const double point[] = {(at + 0.5) / CHECKS, rng_uniform(&rng)};
            struct prediction prediction = predict(process, point);
            squares += pow(prediction.mean - wave(point), 2);
            covered += fabs(prediction.mean - wave(point)) < 1.96 * prediction.sd;
        }
        const double outside[] = {1.5, 0.5};
        struct prediction before = predict(process, outside);
        gaussian_process_expect(process, outside);
        struct prediction after = predict(process, outside);
        CU_ASSERT(after.mean == before.mean && after.sd < before.sd / 2);
        gaussian_process_destroy(process);
    }
    CU_ASSERT(sqrt(squares / CHECKS / ROUNDS) < 0.05);
    CU_ASSERT(covered / CHECKS / ROUNDS > 0.9);
    variation_destroy(variation);
    study_destroy(study);
}

static void it_beats_random_search_with_noise_failures_and_mixed_factors(void)
{
    const int problems[] = {MIXED_6, NOISY_SPHERE_5, FAILING_SPHERE_5};
    for (int at = 0; at < (unit_is_full() ? COUNT_OF(problems) : 1); at++) {
        const struct landscape *landscape = &landscapes[problems[at]];
        int budget = problems[at] == FAILING_SPHERE_5 ? 160 : 56;
        struct scores blind = landscape_scores(landscape, (struct contender){"random", budget, NULL});
        struct scores scores = landscape_scores(landscape, (struct contender){"bayes", budget, NULL});
        CU_ASSERT(scores_below(scores, blind) >= 15);
    }
}

SUITE(bayes, TEST(a_process_sees_through_noise_and_its_intervals_cover_the_truth),
      TEST(it_beats_random_search_with_noise_failures_and_mixed_factors));
