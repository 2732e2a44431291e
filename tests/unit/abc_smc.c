/* ABC-SMC against posteriors that are known exactly, tolerance and all. */
#include "tests/unit/function_search.h"

#include "drove/maths.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct problem {
    const char *name, *space, *keys;
    int budget;
    objective_function *run;
    /* Of the first factor: prior times chance of acceptance, on any scale, at `cells` values from `low` to `high`. */
    double (*density)(double value, double tolerance);
    double low, high;
    int cells;
};

static struct study *study_of(const struct problem *problem, int seed, const char *keys)
{
    return unit_study("model = 'knobs'\nseeds.root = %d\n[search]\nalgorithm = 'abc_smc'\nmax_evaluations = %d\n"
                      "objective.column = 'Bowl:final'\nspace = [%s]\n%s\n%s",
                      seed, problem->budget, problem->space, problem->keys, keys);
}

static double first_of(const struct search *search, const char *table)
{
    double *cells = function_search_table(search, table), first = cells[0];
    free(cells);
    return first;
}

static double chance_within(double offset, double sd, double tolerance)
{
    return gsl_cdf_gaussian_P(tolerance - fabs(offset), sd) - gsl_cdf_gaussian_P(-tolerance - fabs(offset), sd);
}

/* A reading of 2 with sd 0.5, under a prior that pulls it to 1 and is cut off at 0.8. */
static void read_two(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    (void)factors;
    outputs[OUTPUT_OBJECTIVE] = fabs(values[0] + 0.5 * rng_normal(&(struct rng){.seed = seed}) - 2);
}

static double density_of_two(double value, double tolerance)
{
    return gsl_ran_gaussian_pdf(value, 0.5) * chance_within(value - 2, 0.5, tolerance);
}

static void count_three(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    (void)factors;
    struct rng rng = {.seed = seed};
    int count = -1;
    for (double left = natural_exp(values[0]); left > 1; count++)
        left *= rng_uniform(&rng);
    outputs[OUTPUT_OBJECTIVE] = abs(count - 3);
}

static double density_of_three(double rate, double tolerance)
{
    return tolerance == 0 ? gsl_ran_poisson_pdf(3, rate) / rate : NAN;
}

/* Half the runs fail above 3, which is evidence against those values. */
static void read_level(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    (void)factors;
    struct rng rng = {.seed = seed};
    double reading = values[0] + 1.5 * rng_normal(&rng);
    outputs[OUTPUT_OBJECTIVE] = values[0] > 3 && rng_uniform(&rng) < 0.5 ? NAN : fabs(reading - 2);
}

static double density_of_level(double level, double tolerance)
{
    return (level > 3 ? 0.5 : 1) * chance_within(level - 2, 1.5, tolerance);
}

/* Six sd above the prior's mean, where it has one part in 10^9 of its mass. */
static void read_six(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    (void)factors;
    outputs[OUTPUT_OBJECTIVE] = fabs(values[0] + 0.02 * rng_normal(&(struct rng){.seed = seed}) - 6);
}

static double density_of_six(double value, double tolerance)
{
    return gsl_ran_ugaussian_pdf(value) * chance_within(value - 6, 0.02, tolerance);
}

/* Only the sum of two factors is seen, so the posterior is a ridge from edge to edge. A third does nothing. */
static void read_sum(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    (void)factors, (void)seed;
    outputs[OUTPUT_OBJECTIVE] = fabs(values[0] + values[1] - 1.4);
}

static double density_of_sum(double value, double tolerance)
{
    return fmax(fmin(1.4 + tolerance - value, 1) - fmax(1.4 - tolerance - value, 0), 0);
}

#define UNIT(name) "{ param = '" name "', range = { min = 0, max = 1 } }"
enum { NORMAL, POISSON, LEVELS, TAIL, RIDGE };
static const struct problem problems[] = {
    {"Truncated normal", "{ param = 'x0', range = { min = 0.8, max = 5 }, normal = { mean = 0, sd = 0.5 } }", "", 3000,
     read_two, density_of_two, 0.8005, 3.7995, 3000},
    {"Poisson", "{ param = 'x0', range = { min = 0.01, max = 100 }, scale = 'log' }", "", 9000, count_three,
     density_of_three, 0.015, 30.005, 3000},
    {"Integer", "{ param = 'n0', range = { min = 1, max = 40 } }", "", 3000, read_level, density_of_level, 1, 40, 40},
    {"Far tail", "{ param = 'x0', range = { min = -9, max = 9 }, normal = { mean = 0, sd = 1 } }",
     "abc_smc.target_tolerance = 0.02", 30000, read_six, density_of_six, 5.7, 6.3, 3000},
    {"Ridge", UNIT("x0") "," UNIT("x1") "," UNIT("x2"), "", 3000, read_sum, density_of_sum, 0.0005, 0.9995, 1000},
};

struct shape {
    double mean, variance, fourth;
};

static struct shape exact_shape(const struct problem *problem, double tolerance)
{
    double middle = (problem->low + problem->high) / 2, sums[5] = {0};
    for (int cell = 0; cell < problem->cells; cell++) {
        double value = problem->low + (problem->high - problem->low) * cell / (problem->cells - 1);
        double term = problem->density(value, tolerance);
        for (int order = 0; order < 5; order++)
            sums[order] += term * power(value - middle, order);
    }
    double m1 = sums[1] / sums[0], m2 = sums[2] / sums[0], m3 = sums[3] / sums[0], m4 = sums[4] / sums[0];
    return (struct shape){middle + m1, m2 - m1 * m1, m4 - 4 * m3 * m1 + 6 * m2 * m1 * m1 - 3 * m1 * m1 * m1 * m1};
}

static struct shape unweighted_shape(const struct search *search)
{
    double *configs = function_search_table(search, "particle_config"), count = 0, sum = 0, squares = 0;
    for (size_t at = 0; at < 2 * (size_t)search->history.options->settings[0] && configs[at] >= 0; at++) {
        count++;
        double value = search->history.candidates[(size_t)configs[at]].values[0];
        sum += value;
        squares += value * value;
    }
    free(configs);
    return (struct shape){sum / count, squares / count - sum * sum / (count * count), 0};
}

/* In standard errors, as the effective sample size gives them, summed over seeds. */
struct errors {
    double mean, variance, squares;
};

static void add_errors(struct errors *errors, struct shape found, struct shape exact, double ess)
{
    double error = (found.mean - exact.mean) / sqrt(exact.variance / ess);
    errors->mean += error;
    errors->squares += error * error;
    errors->variance +=
        (found.variance - exact.variance) / sqrt((exact.fourth - exact.variance * exact.variance) / ess);
}

static bool are_chance(struct errors errors, int seeds)
{
    return fabs(errors.mean) < 4 * sqrt(seeds) && fabs(errors.variance) < 4 * sqrt(seeds) && errors.squares < 4 * seeds;
}

static void check_problem(const struct problem *problem, const char *keys)
{
    int seeds = unit_is_full() ? 100 : 4;
    struct errors weighted = {0}, unweighted = {0};
    double total_ess = 0;
    for (int seed = 0; seed < seeds; seed++) {
        struct study *study = study_of(problem, seed, keys);
        struct search *search = function_search_run(study, problem->run);
        struct shape exact = exact_shape(problem, first_of(search, "posterior_tolerance"));
        double sd = first_of(search, "posterior_sd"), ess = first_of(search, "posterior_ess");
        add_errors(&weighted, (struct shape){first_of(search, "posterior_mean"), sd * sd, 0}, exact, ess);
        add_errors(&unweighted, unweighted_shape(search), exact, ess);
        total_ess += ess;
        search_destroy(search);
        study_destroy(study);
    }
    CU_ASSERT(are_chance(weighted, seeds) && total_ess > 200 * seeds);
    /* In the others the weights matter too little for a few seeds to show it. */
    if (unit_is_full() || problem == &problems[NORMAL] || problem == &problems[LEVELS])
        CU_ASSERT(!are_chance(unweighted, seeds));
    if (unit_is_full())
        printf("\n%s: ESS %.0f; errors of the mean %.2f (rms %.2f) and variance %.2f; unweighted %.1f and %.1f",
               problem->name, total_ess / seeds, weighted.mean / seeds, sqrt(weighted.squares / seeds),
               weighted.variance / seeds, unweighted.mean / seeds, unweighted.variance / seeds);
}

static void known_posteriors_are_recovered_and_only_with_the_weights(void)
{
    for (int at = 0; at < COUNT_OF(problems); at++)
        check_problem(&problems[at], "abc_smc.population = 400\nbatch_size = 100");
}

static void proposals_made_generations_ahead_are_weighted_rightly(void)
{
    check_problem(&problems[POISSON], "abc_smc.population = 400\nbatch_size = 150\nlookahead = 12");
}

static void quantiles_are_weighted_and_in_the_factors_units(void)
{
    struct problem problem = problems[POISSON];
    problem.budget = 100000;
    struct study *study = study_of(&problem, 0, "abc_smc.population = 2000");
    struct search *search = function_search_run(study, problem.run);
    CU_ASSERT(search->ending == ENDING_CONVERGED && first_of(search, "posterior_tolerance") == 0);
    CU_ASSERT_DOUBLE_EQUAL(gsl_cdf_gamma_P(first_of(search, "posterior_ci95_low"), 3, 1), 0.025, 0.015);
    CU_ASSERT_DOUBLE_EQUAL(gsl_cdf_gamma_P(first_of(search, "posterior_median"), 3, 1), 0.5, 0.04);
    CU_ASSERT_DOUBLE_EQUAL(gsl_cdf_gamma_P(first_of(search, "posterior_ci95_high"), 3, 1), 0.975, 0.015);
    search_destroy(search);
    study_destroy(study);
}

static void an_unfinished_generation_sharpens_the_posterior(void)
{
    struct study *study = study_of(&problems[NORMAL], 0, "abc_smc.population = 200");
    struct search *search = function_search_run(study, read_two);
    double *tolerances = function_search_table(search, "tolerance"),
           *evaluations = function_search_table(search, "proposals");
    double *configs = function_search_table(search, "particle_config"),
           *weights = function_search_table(search, "particle_weight");
    double tolerance = first_of(search, "posterior_tolerance"), counted = 0, sum = 0;
    int generations = (int)first_of(search, "generations"), particles = 0, wrong = 0;
    for (int at = 0; at < generations; at++) {
        counted += evaluations[at];
        CU_ASSERT(tolerances[at] > (at + 1 < generations ? tolerances[at + 1] : tolerance));
    }
    for (uint64_t config = 0; config < search->history.told; config++)
        if (search->history.candidates[config].cost <= tolerance) {
            wrong += configs[particles] != (double)config;
            sum += weights[particles++];
        }
    CU_ASSERT(generations > 2 && isnan(tolerances[generations]) && counted < 3000 && configs[199] > counted);
    CU_ASSERT(particles == 200 && wrong == 0 && configs[200] == -1 && fabs(sum - 1) < 1e-12);
    free(tolerances), free(evaluations), free(configs), free(weights);
    search_destroy(search);
    study_destroy(study);
}

static void never_nearer(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    (void)values, (void)factors, (void)seed;
    outputs[OUTPUT_OBJECTIVE] = 7;
}

static void each_limit_ends_the_search(void)
{
    const struct {
        const char *setting;
        objective_function *run;
        double generations, tolerance;
    } cases[] = {{"max_generations = 2", read_two, 2, NAN},
                 {"target_tolerance = 9", never_nearer, 1, 9},
                 {"min_acceptance = 0.05", never_nearer, 1, 7}};
    for (int at = 0; at < COUNT_OF(cases); at++) {
        char keys[100];
        snprintf(keys, sizeof keys, "abc_smc = { population = 50, %s }", cases[at].setting);
        struct study *study = study_of(&problems[NORMAL], 0, keys);
        struct search *search = function_search_run(study, cases[at].run);
        CU_ASSERT(search->ending == ENDING_CONVERGED && first_of(search, "generations") == cases[at].generations);
        CU_ASSERT(isnan(cases[at].tolerance) || first_of(search, "posterior_tolerance") == cases[at].tolerance);
        search_destroy(search);
        study_destroy(study);
    }
}

SUITE(abc_smc, TEST(known_posteriors_are_recovered_and_only_with_the_weights),
      TEST(proposals_made_generations_ahead_are_weighted_rightly),
      TEST(quantiles_are_weighted_and_in_the_factors_units), TEST(an_unfinished_generation_sharpens_the_posterior),
      TEST(each_limit_ends_the_search));
