#include "tests/unit/landscapes.h"

#include "base/number.h"
#include "drove/maths.h"

#include <math.h>

#define TAU 6.283185307179586

static const double optimum[] = {1.7, -2.3, 0.6, 3.1, -1.2, -3.4, 2.2, -0.8, 1.1, -2.9};

static double offset(const double *values, int at)
{
    return values[at] - optimum[at];
}

static double square(double x)
{
    return x * x;
}

static double sphere(const double *values, int factors)
{
    double sum = 0;
    for (int at = 0; at < factors; at++)
        sum += square(offset(values, at));
    return sum;
}

static double rosenbrock(const double *values, int factors)
{
    double sum = 0;
    for (int at = 1; at < factors; at++)
        sum += 100 * square(values[at] - square(values[at - 1])) + square(1 - values[at - 1]);
    return sum;
}

static double rastrigin(const double *values, int factors)
{
    double sum = 0;
    for (int at = 0; at < factors; at++)
        sum += square(offset(values, at)) + 10 * (1 - cosine(TAU * offset(values, at)));
    return sum;
}

static double ackley(const double *values, int factors)
{
    double squares = 0, waves = 0;
    for (int at = 0; at < factors; at++) {
        double x = values[at] - 6 * optimum[at];
        squares += square(x);
        waves += cosine(TAU * x);
    }
    return 20 * (1 - natural_exp(-0.2 * sqrt(squares / factors))) + natural_exp(1) - natural_exp(waves / factors);
}

#define MIXED_SPACE                                                                                                 \
    "[{ param = 'x0', range = { min = -5, max = 5 } }, { param = 'x1', range = { min = 1e-6, max = 1 }, scale = "   \
    "'log' }, { param = 'x2', range = { min = 0, max = 5, step = 0.25 } }, { param = 'x3', values = [8, 1, 16, 2, " \
    "4] }, { param = 'n0', range = { min = -20, max = 40 } }, { param = 'colour', levels = 'all' }]"

/* The best x0 depends on the colour, so a search cannot change that alone without loss. */
static double mixed(const double *values, int factors)
{
    (void)factors;
    static const double colour_costs[] = {1, 2, 0};
    int colour = (int)values[5];
    return square(values[0] - 1 - colour / 2.0) + square(natural_log(values[1] / 2e-5)) / 4 + square(values[2] - 3.75) +
           square(natural_log(values[3] / 2)) + square(values[4] - 7) / 25 + colour_costs[colour];
}

static void give(double height, const double *values, double outputs[OUTPUTS])
{
    outputs[OUTPUT_OBJECTIVE] = outputs[OUTPUT_X] = height;
    outputs[OUTPUT_Y] = values[0];
}

#define EXACT(height)                                                                                   \
    static void run_##height(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS]) \
    {                                                                                                   \
        (void)seed;                                                                                     \
        give(height(values, factors), values, outputs);                                                 \
    }
EXACT(sphere)
EXACT(rosenbrock)
EXACT(rastrigin)
EXACT(ackley)
EXACT(mixed)

static void run_noisy_sphere(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    give(sphere(values, factors) + rng_normal(&(struct rng){.seed = seed}), values, outputs);
}

static void run_failing_sphere(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    (void)seed;
    give(sphere(values, factors) > 16 ? NAN : sphere(values, factors), values, outputs);
}

const struct landscape landscapes[LANDSCAPES] = {
    [SPHERE_2] = {"Sphere, 2", sphere, run_sphere, 2, 5.12, NULL},
    [SPHERE_10] = {"Sphere, 10", sphere, run_sphere, 10, 5.12, NULL},
    [ROSENBROCK_2] = {"Rosenbrock, 2", rosenbrock, run_rosenbrock, 2, 2.048, NULL},
    [ROSENBROCK_5] = {"Rosenbrock, 5", rosenbrock, run_rosenbrock, 5, 2.048, NULL},
    [RASTRIGIN_2] = {"Rastrigin, 2", rastrigin, run_rastrigin, 2, 5.12, NULL},
    [RASTRIGIN_10] = {"Rastrigin, 10", rastrigin, run_rastrigin, 10, 5.12, NULL},
    [ACKLEY_5] = {"Ackley, 5", ackley, run_ackley, 5, 32.768, NULL},
    [NOISY_SPHERE_5] = {"Noisy sphere, 5", sphere, run_noisy_sphere, 5, 5.12, NULL},
    [FAILING_SPHERE_5] = {"Failing sphere, 5", sphere, run_failing_sphere, 5, 5.12, NULL},
    [MIXED_6] = {"Mixed types, 6", mixed, run_mixed, 6, 0, MIXED_SPACE},
};

struct study *landscape_study(const struct landscape *landscape, struct contender contender, int seed)
{
    struct text space = {0};
    text_puts(&space, landscape->space ? landscape->space : "[");
    for (int at = 0; at < landscape->factors && !landscape->space; at++)
        text_printf(&space, "{ param = 'x%d', range = { min = %g, max = %g } }%s", at, -landscape->reach,
                    landscape->reach, at + 1 < landscape->factors ? ", " : "]");
    struct study *study =
        unit_study("model = 'knobs'\nseeds = { root = %d, scheme = 'independent' }\n[search]\nalgorithm = '%s'\n"
                   "max_evaluations = %d\nobjective = { column = 'Bowl:final', aggregate = 'mean' }\nspace = %s\n%s",
                   seed, contender.algorithm, contender.budget, space.chars, contender.keys ? contender.keys : "");
    text_free(&space);
    return study;
}

struct scores landscape_scores(const struct landscape *landscape, struct contender contender)
{
    struct scores scores;
    for (int seed = 0; seed < SEEDS; seed++) {
        struct study *study = landscape_study(landscape, contender, seed);
        struct search *search = function_search_run(study, landscape->run);
        uint64_t best;
        scores.of_seed[seed] = search_best(search, &best, 1)
                                   ? landscape->height(search->history.candidates[best].values, landscape->factors)
                                   : INFINITY;
        search_destroy(search);
        study_destroy(study);
    }
    return scores;
}

double scores_median(struct scores scores)
{
    number_sort(scores.of_seed, SEEDS);
    return (scores.of_seed[SEEDS / 2 - 1] + scores.of_seed[SEEDS / 2]) / 2;
}

int scores_below(struct scores one, struct scores other)
{
    int count = 0;
    for (int seed = 0; seed < SEEDS; seed++)
        count += one.of_seed[seed] < other.of_seed[seed];
    return count;
}
