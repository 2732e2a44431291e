/* The model API's draws, against GSL's distribution functions. */
#include "tests/unit/unit.h"

#include "base/number.h"
#include "serial/run.h"

#include "drove/distributions.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

static char note[200];

static Run fresh(uint64_t seed)
{
    return (Run){.seed = seed, .note = note, .note_size = sizeof note};
}

struct law {
    double (*draw)(Run *run, double a, double b);
    double (*below)(double x, double a, double b); /* the chance of at most x */
    bool is_whole;
};

/* Kolmogorov's distance, against its one-in-ten-thousand point. */
static bool follows(struct law law, double a, double b)
{
    size_t count = unit_is_full() ? 2000000 : 100000;
    double *values = alloc_zeroed(count, sizeof *values), worst = 0;
    Run run = fresh(7);
    for (size_t at = 0; at < count; at++)
        values[at] = law.draw(&run, a, b);
    number_sort(values, count);
    for (size_t at = 0; at < count; at++) {
        if (at + 1 == count || values[at + 1] != values[at])
            worst = fmax(worst, fabs(law.below(values[at], a, b) - (double)(at + 1) / (double)count));
        if (at == 0 || values[at - 1] != values[at])
            worst = fmax(worst, fabs(law.below(values[at] - law.is_whole, a, b) - (double)at / (double)count));
    }
    free(values);
    return run.halt == DROVE_HALT_NONE && worst < 2.23 / sqrt((double)count);
}

#define LAW(name, is_whole, drawn, chance)                       \
    static double draw_##name##_of(Run *run, double a, double b) \
    {                                                            \
        (void)a, (void)b;                                        \
        return drawn;                                            \
    }                                                            \
    static double name##_below(double x, double a, double b)     \
    {                                                            \
        (void)a, (void)b;                                        \
        return (is_whole) && x < 0 ? 0 : (chance);               \
    }                                                            \
    static const struct law name = {draw_##name##_of, name##_below, is_whole};

LAW(uniform, false, draw_uniform(run, 0), x)
LAW(integer, true, draw_integer(run, 1, (int)a), (x + 1) / a)
LAW(bernoulli, true, draw_bernoulli(run, 2, a), x < 1 ? 1 - a : 1)
LAW(normal, false, draw_normal(run, 3), gsl_cdf_ugaussian_P(x))
LAW(exponential, false, draw_exponential(run, 4, a), gsl_cdf_exponential_P(x, 1 / a))
LAW(poisson, true, draw_poisson(run, 5, a), gsl_cdf_poisson_P((unsigned)x, a))
LAW(binomial, true, draw_binomial(run, 31, a, b), gsl_cdf_binomial_P((unsigned)x, b, (unsigned)a))
LAW(huge_poisson, false, draw_poisson(run, 5, a), gsl_cdf_gaussian_P(x - a, sqrt(a)))
LAW(huge_binomial, false, draw_binomial(run, 5, a, b), gsl_cdf_gaussian_P(x - a * b, sqrt(a *b *(1 - b))))
LAW(gamma_law, false, draw_gamma(run, 6, a, b), gsl_cdf_gamma_P(x, a, b))
LAW(huge_gamma, false, draw_gamma(run, 6, a, 1), gsl_cdf_gaussian_P(x - a, sqrt(a)))
LAW(beta, false, draw_beta(run, 7, a, b), gsl_cdf_beta_P(x, a, b))
LAW(coin_of_beta, true, draw_beta(run, 7, a, b), x < 1 ? b / (a + b) : 1)
LAW(lognormal, false, draw_lognormal(run, 8, a, b), gsl_cdf_lognormal_P(x, a, b))

static const float weights[] = {0, 1, 0, 0, 4, 0.5F, 2.5F, 0};
static const double shares_up_to[] = {0, 0.125, 0.125, 0.125, 0.625, 0.6875, 1, 1};
LAW(weighted, true, draw_weighted(run, 9, weights, COUNT_OF(weights)), shares_up_to[(int)x])

static void each_further_draw_follows_its_law(void)
{
    const double shapes[][2] = {{0.05, 1}, {0.999, 3}, {1, 0.5}, {2.5, 0.4}, {300, 7}};
    for (int at = 0; at < COUNT_OF(shapes); at++)
        CU_ASSERT(follows(gamma_law, shapes[at][0], shapes[at][1]) && follows(beta, shapes[at][0], shapes[at][1]));
    CU_ASSERT(follows(huge_gamma, 1e15, 0) && follows(coin_of_beta, 1e-200, 3e-200));
    CU_ASSERT(follows(lognormal, 1.5, 0.7) && follows(weighted, 0, 0));
    Run run = fresh(2);
    for (int trial = 0; trial < 1000; trial++)
        CU_ASSERT(weights[draw_weighted(&run, 0, weights, COUNT_OF(weights))] > 0 &&
                  draw_weighted(&run, 0, ((double[]){0, 5e-324, 0}), 3) == 1);
}

static void nonsense_fails_the_run_in_further_draws(void)
{
    const double negative[] = {2, -1}, endless[] = {1, INFINITY}, undefined[] = {NAN, 1};
    Run bad[] = {fresh(1), fresh(1), fresh(1), fresh(1), fresh(1), fresh(1), fresh(1), fresh(1), fresh(1)};
    draw_gamma(&bad[0], 0, 0, 1);
    draw_gamma(&bad[1], 0, 1, -1);
    draw_beta(&bad[2], 0, 1, NAN);
    draw_lognormal(&bad[3], 0, 0, -1);
    CU_ASSERT(draw_weighted(&bad[4], 0, negative, 2) == 0 && draw_weighted(&bad[5], 0, endless, 2) == 0);
    CU_ASSERT(draw_weighted(&bad[6], 0, undefined, 2) == 0 && draw_weighted(&bad[7], 0, weights, 1) == 0);
    CU_ASSERT(draw_weighted(&bad[8], 0, weights, 0) == 0);
    for (int at = 0; at < COUNT_OF(bad); at++)
        CU_ASSERT_EQUAL(bad[at].halt, DROVE_HALT_FAILED);
}

static void each_draw_follows_its_law(void)
{
    CU_ASSERT(follows(uniform, 0, 0) && follows(normal, 0, 0) && follows(exponential, 2.5, 0));
    CU_ASSERT(follows(integer, 1, 0) && follows(integer, 7, 0) && follows(integer, 2e9, 0));
    CU_ASSERT(follows(bernoulli, 0.3, 0) && follows(bernoulli, 0, 0) && follows(bernoulli, 1, 0));
    const double means[] = {0.01, 3, 9.99, 10, 17, 400};
    for (int at = 0; at < COUNT_OF(means); at++)
        CU_ASSERT(follows(poisson, means[at], 0));
    const double trials[][2] = {{1, 0.5}, {19, 0.5}, {20, 0.5}, {40, 0.3}, {100, 0.97}, {1000, 0.8}, {1e9, 3e-9}};
    for (int at = 0; at < COUNT_OF(trials); at++)
        CU_ASSERT(follows(binomial, trials[at][0], trials[at][1]));
    CU_ASSERT(follows(huge_poisson, 1e15, 0) && follows(huge_binomial, 1e15, 0.25));
}

static void the_comparison_tells_near_laws_apart(void)
{
    CU_ASSERT_FALSE(follows((struct law){draw_poisson_of, binomial_below, true}, 10, 0.999));
    CU_ASSERT_FALSE(follows((struct law){draw_poisson_of, huge_poisson_below, false}, 400, 0));
}

static void edges_are_exact_and_nonsense_fails_the_run(void)
{
    Run run = fresh(1);
    CU_ASSERT(draw_poisson(&run, 0, 0) == 0 && draw_binomial(&run, 0, 0, 0.5) == 0);
    CU_ASSERT(draw_binomial(&run, 0, 50, 0) == 0 && draw_binomial(&run, 0, 50, 1) == 50);
    CU_ASSERT(draw_exponential(&run, 0, 0) == INFINITY && run.halt == DROVE_HALT_NONE);
    Run bad[] = {fresh(1), fresh(1), fresh(1), fresh(1), fresh(1), fresh(1), fresh(1)};
    draw_integer(&bad[0], 0, 0);
    draw_bernoulli(&bad[1], 0, NAN);
    draw_exponential(&bad[2], 0, -1);
    draw_poisson(&bad[3], 0, NAN);
    draw_binomial(&bad[4], 0, 2.5, 0.5);
    draw_binomial(&bad[5], 0, 2, 1.5);
    draw_uniform(&bad[6], DROVE_DRAW_NAMES);
    for (int at = 0; at < COUNT_OF(bad); at++)
        CU_ASSERT_EQUAL(bad[at].halt, DROVE_HALT_FAILED);
}

static void a_draw_under_one_name_moves_none_under_another(void)
{
    Run one = fresh(3), other = fresh(3);
    uint64_t first = draw_bits(&one, 1), second = draw_bits(&one, 1);
    CU_ASSERT(draw_bits(&other, 0) != first && draw_bits(&other, 1) == first);
    draw_normal(&other, 2);
    CU_ASSERT(draw_bits(&other, 1) == second && second != first);
}

SUITE(distributions, TEST(each_draw_follows_its_law), TEST(each_further_draw_follows_its_law),
      TEST(nonsense_fails_the_run_in_further_draws), TEST(the_comparison_tells_near_laws_apart),
      TEST(edges_are_exact_and_nonsense_fails_the_run), TEST(a_draw_under_one_name_moves_none_under_another));
