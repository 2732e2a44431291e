/* The model API's draws, against GSL's distribution functions. */
#include "tests/unit/unit.h"

#include "base/number.h"
#include "serial/run.h"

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

SUITE(distributions, TEST(each_draw_follows_its_law), TEST(the_comparison_tells_near_laws_apart),
      TEST(edges_are_exact_and_nonsense_fails_the_run), TEST(a_draw_under_one_name_moves_none_under_another));
