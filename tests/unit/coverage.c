/* How often a 95% interval holds the truth, when the data decided where to stop or which config to report. */
#include "measure/precision.h"
#include "tests/unit/function_search.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdio.h>

enum { MOST_REPLICATES = 100000 };

static double event(struct rng *rng, double chance)
{
    return rng_uniform(rng) < chance;
}

static double normal(struct rng *rng, double mean)
{
    return mean + rng_normal(rng);
}

static double log_normal(struct rng *rng, double sigma)
{
    return exp(sigma * rng_normal(rng) - sigma * sigma / 2);
}

static double poisson(struct rng *rng, double mean)
{
    int count = -1;
    for (double time = 0; time < mean; count++)
        time -= log(rng_uniform(rng));
    return count;
}

/* Small outbreaks, and now and then a large one. */
static double outbreak(struct rng *rng, double chance)
{
    double small = poisson(rng, 2);
    return small + 1000 * event(rng, chance);
}

static double constant(struct rng *rng, double value)
{
    (void)rng;
    return value;
}

static const struct output_case {
    const char *name;
    double (*draw)(struct rng *rng, double parameter);
    double parameter, mean, half_width, relative_half_width;
} outputs[] = {
    {"Normal", normal, 0, 0, 0.1, 0},
    {"Event of chance 0.5", event, 0.5, 0.5, 0.05, 0},
    {"Event of chance 0.05", event, 0.05, 0.05, 0.02, 0},
    {"Event of chance 0.99", event, 0.99, 0.99, 0.02, 0},
    {"Event of chance 0.01", event, 0.01, 0.01, 0, 0.5},
    {"Poisson of mean 0.1", poisson, 0.1, 0.1, 0.05, 0},
    {"Poisson of mean 2, plus 1,000 with chance 0.04", outbreak, 0.04, 42, 20, 0},
    {"Log-normal, sigma 1", log_normal, 1, 1, 0, 0.2},
    {"Log-normal, sigma 1.5", log_normal, 1.5, 1, 0, 0.3},
    {"Log-normal, sigma 2", log_normal, 2, 1, 0, 0.3},
};

static void replicate_until_precise(const struct output_case *output, uint64_t trial, double parts[SUMMARY_PARTS])
{
    const struct precision precision = {.min_replicates = 10,
                                        .half_width = output->half_width,
                                        .relative_half_width = output->relative_half_width,
                                        .rarest_chance = DEFAULT_RAREST_CHANCE};
    struct rng rng = {.seed = 1, .config = trial};
    struct moments moments = {0};
    do {
        moments_add(&moments, output->draw(&rng, output->parameter));
        moments_summarise_skewed(&moments, parts);
    } while (!precision_is_met(&precision, parts) && moments.count < MOST_REPLICATES);
}

static bool is_plausible(double share, double claimed, int trials)
{
    return share >= claimed - 3 * sqrt(claimed * (1 - claimed) / trials);
}

static void adaptive_intervals_hold_rare_skewed_and_discrete_means(void)
{
    int trials = unit_is_full() ? 4000 : 400 / UNIT_SHRINKAGE;
    for (const struct output_case *output = outputs; output < outputs + COUNT_OF(outputs); output++) {
        double held = 0, bias = 0, replicates = 0, parts[SUMMARY_PARTS];
        for (int trial = 0; trial < trials; trial++) {
            replicate_until_precise(output, (uint64_t)trial, parts);
            held += (parts[SUMMARY_LOW] <= output->mean && output->mean <= parts[SUMMARY_HIGH]) / (double)trials;
            bias += (parts[SUMMARY_MEAN] - output->mean) / trials;
            replicates += parts[SUMMARY_COUNT] / trials;
        }
        bias /= fmax(output->half_width, output->relative_half_width * output->mean);
        if (unit_is_full())
            printf("%s: %.1f%% held, bias %.2f half-widths, %.0f replicates\n", output->name, 100 * held, bias,
                   replicates);
        CU_ASSERT(is_plausible(held, 0.95, trials));
        CU_ASSERT(fabs(bias) < 0.3);
    }
}

static void a_constant_output_stops_soon(void)
{
    const struct {
        double value, half_width, relative_half_width, replicates;
    } cases[] = {{7.5, 1e-9, 0, 300}, {-3, 0, 0.01, 300}, {0, 0.02, 0, 300}, {1, 0.0075, 0, 400}, {0, 0, 0.05, 500}};
    for (int at = 0; at < COUNT_OF(cases); at++) {
        double parts[SUMMARY_PARTS];
        replicate_until_precise(&(struct output_case){.draw = constant,
                                                      .parameter = cases[at].value,
                                                      .half_width = cases[at].half_width,
                                                      .relative_half_width = cases[at].relative_half_width},
                                0, parts);
        CU_ASSERT_EQUAL(parts[SUMMARY_COUNT], cases[at].replicates);
        CU_ASSERT(parts[SUMMARY_LOW] == cases[at].value && parts[SUMMARY_HIGH] == cases[at].value);
    }
}

static void the_interval_of_a_median_is_the_shortest_that_holds(void)
{
    for (unsigned count = 1; count < 20000; count += 1 + count / 30) {
        unsigned rank = (unsigned)median_interval_rank(count);
        CU_ASSERT(rank == 0 || gsl_cdf_binomial_P(rank - 1, 0.5, count) <= 0.025);
        CU_ASSERT(gsl_cdf_binomial_P(rank, 0.5, count) > 0.025);
    }
}

static void bowl(const double *values, int factors, uint64_t seed, double outcome[OUTPUTS])
{
    (void)factors, (void)seed;
    outcome[OUTPUT_OBJECTIVE] = values[0] * values[0];
}

static void noisy_bowl(const double *values, int factors, uint64_t seed, double outcome[OUTPUTS])
{
    bowl(values, factors, seed, outcome);
    outcome[OUTPUT_OBJECTIVE] += rng_normal(&(struct rng){.seed = seed});
}

static void rare_harm(const double *values, int factors, uint64_t seed, double outcome[OUTPUTS])
{
    (void)factors;
    outcome[OUTPUT_OBJECTIVE] = event(&(struct rng){.seed = seed}, 0.1 + fabs(values[0]) / 10);
}

static struct study *search_of(const char *algorithm, const char *scheme, const char *aggregate, int seed)
{
    return unit_study("model = 'knobs'\nseeds = { scheme = '%s', root = %d }\n[search]\nalgorithm = '%s'\n"
                      "max_evaluations = 600\nobjective = { column = 'Bowl:final', aggregate = '%s' }\n"
                      "space = [{ param = 'x0', range = { min = -5, max = 5 } }]",
                      scheme, seed, algorithm, aggregate);
}

/* Gives the best config's x0. */
static double search_once(struct study *study, objective_function *function, struct cost_estimate *estimate)
{
    struct search *search = function_search_run(study, function);
    uint64_t best = 0;
    CU_ASSERT(search_best(search, &best, 1) && validation_estimate(&search->validation, &search->history, estimate));
    double x = search->history.candidates[best].values[0];
    search_destroy(search);
    study_destroy(study);
    return x;
}

static const char *const algorithms[] = {"random", "hill_climb", "genetic", "cma_es"};

static void the_best_value_of_a_noisy_search_is_not_lucky(void)
{
    int trials = unit_is_full() ? 4000 : 160 / UNIT_SHRINKAGE;
    for (int aggregate = 0; aggregate < AGGREGATES; aggregate++) {
        double held = 0, bias = 0;
        for (int trial = 0; trial < trials; trial++) {
            struct cost_estimate found = {0};
            double x = search_once(search_of(algorithms[trial % 4], trial / 4 % 2 ? "common" : "independent",
                                             aggregate_names[aggregate], trial),
                                   noisy_bowl, &found);
            held += (found.low <= x * x && x * x <= found.high) / (double)trials;
            bias += (found.cost - x * x) / trials;
        }
        if (unit_is_full())
            printf("The best's %s: %.1f%% held, bias %.4f deviations\n", aggregate_names[aggregate], 100 * held, bias);
        CU_ASSERT(is_plausible(held, 0.95, trials));
        CU_ASSERT(fabs(bias) < 0.5 / sqrt(trials));
    }
}

static void only_a_deterministic_search_is_spared_its_validation(void)
{
    for (int seed = 0; seed < 8; seed++) {
        struct cost_estimate found = {0};
        double x = search_once(search_of(algorithms[seed % 4], "common", "mean", seed), bowl, &found);
        CU_ASSERT(found.runs == 8 && found.cost == x * x && found.low == found.cost && found.high == found.cost);
        search_once(search_of(algorithms[seed % 4], "independent", "mean", seed), rare_harm, &found);
        CU_ASSERT(found.runs == 60 && found.cost > 0);
    }
}

SUITE(coverage, TEST(adaptive_intervals_hold_rare_skewed_and_discrete_means), TEST(a_constant_output_stops_soon),
      TEST(the_interval_of_a_median_is_the_shortest_that_holds), TEST(the_best_value_of_a_noisy_search_is_not_lucky),
      TEST(only_a_deterministic_search_is_spared_its_validation));
