/* Searches a standard problem with default settings, for search_peers.py. Prints a line for each config of the answer:
 * the seed, and the config's values. The processor time goes to stderr.
 * Usage: search_problems PROBLEM BUDGET SEEDS */
#include "base/number.h"
#include "tests/unit/function_search.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { MOST_FACTORS = 30 };

/* Returns the first objective over g, which goes in `*far` and is 1 on the front. */
static double zdt(const double *x, int factors, double *far)
{
    *far = 1;
    for (int at = 1; at < factors; at++)
        *far += 9 * x[at] / (factors - 1);
    return x[0] / *far;
}

static const char *problem;

static void dtlz2(const double *x, int factors, double *objectives)
{
    double radius = 1, up = x[0] * M_PI_2, round = x[1] * M_PI_2;
    for (int at = 2; at < factors; at++)
        radius += (x[at] - 0.5) * (x[at] - 0.5);
    objectives[0] = radius * cos(up) * cos(round);
    objectives[1] = radius * cos(up) * sin(round);
    objectives[2] = radius * sin(up);
}

static double hartmann6(const double *x)
{
    static const double depths[4] = {1, 1.2, 3, 3.2};
    static const double widths[4][6] = {
        {10, 3, 17, 3.5, 1.7, 8}, {0.05, 10, 17, 0.1, 8, 14}, {3, 3.5, 1.7, 10, 17, 8}, {17, 8, 0.05, 10, 0.1, 14}};
    static const double centres[4][6] = {{1312, 1696, 5569, 124, 8283, 5886},
                                         {2329, 4135, 8307, 3736, 1004, 9991},
                                         {2348, 1451, 3522, 2883, 3047, 6650},
                                         {4047, 8828, 8732, 5743, 1091, 381}};
    double height = 0;
    for (int well = 0; well < 4; well++) {
        double sum = 0;
        for (int at = 0; at < 6; at++)
            sum += widths[well][at] * pow(x[at] - centres[well][at] / 1e4, 2);
        height -= depths[well] * exp(-sum);
    }
    return height;
}

static void evaluate(const double *x, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    (void)seed;
    if (*problem == 'z') {
        double far, share = zdt(x, factors, &far), ripple = problem[3] == '3' ? share * sin(10 * M_PI * x[0]) : 0;
        outputs[OUTPUT_CRITERIA] = x[0];
        outputs[OUTPUT_CRITERIA + 1] = far * (1 - (problem[3] == '2' ? share * share : sqrt(share)) - ripple);
    } else if (*problem == 'd') {
        dtlz2(x, factors, outputs + OUTPUT_CRITERIA);
    } else if (*problem == 'h') {
        outputs[OUTPUT_OBJECTIVE] = hartmann6(x);
    } else {
        double valley = x[1] - 5.1 / (4 * M_PI * M_PI) * x[0] * x[0] + 5 / M_PI * x[0] - 6;
        outputs[OUTPUT_OBJECTIVE] = valley * valley + 10 * (1 - 1 / (8 * M_PI)) * cos(x[0]) + 10;
    }
}

#define FRONT "algorithm = 'nsga2'\nobjectives = [{ column = 'Bowl:final' }, { column = 'Bowl:max' }"
#define MINIMUM "algorithm = 'bayes'\nobjective = { column = 'Bowl:final' }"

static const struct problem {
    const char *name, *keys;
    int factors;
} problems[] = {{"zdt1", FRONT "]", 30}, {"zdt2", FRONT "]", 30},
                {"zdt3", FRONT "]", 30}, {"dtlz2", FRONT ", { column = 'Bowl:min' }]", 10},
                {"branin", MINIMUM, 2},  {"hartmann6", MINIMUM, 6}};

static struct study *study_of(const struct problem *which, int budget, int seed, struct factor *factors)
{
    static const char *const branin[] = {"min = -5, max = 10", "min = 0, max = 15"};
    struct text space = {0};
    for (int at = 0; at < which->factors && at < 10; at++)
        text_printf(&space, "{ param = 'x%d', range = { %s } },", at,
                    which->factors == 2 ? branin[at] : "min = 0, max = 1");
    struct study *study =
        unit_study("model = 'knobs'\nseeds.root = %d\n[search]\nmax_evaluations = %d\n%s\nspace = [%s]", seed, budget,
                   which->keys, text_string(&space));
    text_free(&space);
    /* The model has only ten reals, but it is never run. */
    struct block *block = study->plan.blocks;
    for (int at = 0; at < which->factors; at++)
        factors[at] = block->factors[at % block->factor_count];
    block->factors = factors;
    block->factor_count = which->factors;
    return study;
}

static void print_config(const struct search *search, int seed, uint64_t config)
{
    printf("%d", seed);
    for (int at = 0; at < search->history.factors; at++)
        printf(" %.17g", search->history.candidates[config].values[at]);
    printf("\n");
}

/* The longest that any batch took, from one evaluation to the next. */
static double longest_s;
static clock_t latest;

static void evaluate_and_time(const double *x, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    longest_s = fmax(longest_s, (double)(clock() - latest) / CLOCKS_PER_SEC);
    evaluate(x, factors, seed, outputs);
    latest = clock();
}

int main(int count, char **arguments)
{
    uint64_t budget = 0, seeds = 0, best;
    int index = count == 4 ? names_find(NAMES_OF(problems), arguments[1]) : -1;
    if (index < 0 || !number_parse_count(arguments[2], &budget) || !number_parse_count(arguments[3], &seeds)) {
        fprintf(stderr, "usage: search_problems zdt1|zdt2|zdt3|dtlz2|branin|hartmann6 BUDGET SEEDS\n");
        return 2;
    }
    problem = problems[index].name;
    for (int seed = 0; seed < (int)seeds; seed++) {
        struct factor factors[MOST_FACTORS];
        struct study *study = study_of(&problems[index], (int)budget, seed, factors);
        latest = clock();
        struct search *search = function_search_run(study, evaluate_and_time);
        for (size_t place = 0; place < search->front.count; place++)
            print_config(search, seed, search->front.configs[place]);
        if (search_best(search, &best, 1))
            print_config(search, seed, best);
        search_destroy(search);
        study_destroy(study);
    }
    fprintf(stderr, "%s: %.2f s in all, and at most %.3f s for a batch\n", problem, (double)clock() / CLOCKS_PER_SEC,
            longest_s);
    return 0;
}
