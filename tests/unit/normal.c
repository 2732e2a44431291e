/* The normal distribution against GSL's, and factors that follow it. */
#include "tests/unit/unit.h"

#include "plan/normal.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_erf.h>
#include <math.h>

static const double fractions[] = {1e-300, 1e-16, 1e-5, 0.01, 0.3, 0.5, 0.51, 0.8, 0.999, 1 - 1e-9, 1 - 0x1p-53};

static void chances_and_quantiles_are_gsls_in_both_tails(void)
{
    double worst = 0;
    for (int step = -3700; step <= 900; step++)
        worst = fmax(worst, fabs(normal_below(step / 100.0) / gsl_cdf_ugaussian_P(step / 100.0) - 1));
    CU_ASSERT(worst < 1e-12);
    for (int at = 0; at < COUNT_OF(fractions); at++)
        CU_ASSERT_DOUBLE_EQUAL(normal_quantile(0, 1, -1e9, 1e9, fractions[at]), gsl_cdf_ugaussian_Pinv(fractions[at]),
                               1e-13);
}

/* The chance beyond z, as a share of that beyond `from`. */
static double share_beyond(double z, double from)
{
    return exp(gsl_sf_log_erfc(z / sqrt(2)) - gsl_sf_log_erfc(from / sqrt(2)));
}

static void a_range_far_from_the_mean_has_the_right_quantiles(void)
{
    static const double ranges[][2] = {{-1, 2}, {-3, 0.1}, {0, 1}, {1.9, 2.1}, {6, 7}, {50, 50.01}, {300, 1000}};
    for (int range = 0; range < COUNT_OF(ranges); range++)
        for (int at = 0; at < COUNT_OF(fractions); at++) {
            double low = ranges[range][0], high = ranges[range][1], fraction = fractions[at];
            double z = (normal_quantile(5, 2, 5 + 2 * low, 5 + 2 * high, fraction) - 5) / 2;
            CU_ASSERT_DOUBLE_EQUAL((1 - share_beyond(z, low)) / (1 - share_beyond(high, low)), fraction, 1e-10);
            if (fraction > 1e-3 && fraction < 1 - 1e-4)
                CU_ASSERT_DOUBLE_EQUAL(normal_quantile(0, 1, -high, -low, 1 - fraction), -z, 1e-12);
        }
}

static void extreme_deviations_reach_their_limits(void)
{
    for (int at = 0; at < COUNT_OF(fractions); at++) {
        double fraction = fractions[at];
        CU_ASSERT_DOUBLE_EQUAL(normal_quantile(0.3, 1e100, 0, 1, fraction), fraction, 1e-15);
        CU_ASSERT_DOUBLE_EQUAL(normal_quantile(-7, 1e12, 0, 1, fraction), fraction, 1e-15);
        CU_ASSERT_EQUAL(normal_quantile(0.3, 1e-100, 0, 1, fraction), 0.3);
        CU_ASSERT_EQUAL(normal_quantile(1e100, 1e-100, 0, 1, fraction), 1);
        CU_ASSERT_EQUAL(normal_quantile(0, 1, 4, 4, fraction), 4);
        /* A million sd out, the tail is exponential. */
        CU_ASSERT_DOUBLE_EQUAL(normal_quantile(-1e6, 1, 0, 1, fraction) * 1e6, -log1p(-fraction), 1e-8);
    }
}

#define NORMAL_BLOCK "model = 'knobs'\n[[block]]\ndesign = 'lhs'\nsamples = 1000\nfactors = [%s]"

static void a_sampled_design_follows_the_normal_and_keeps_it_when_resolved(void)
{
    struct study *written =
        unit_study(NORMAL_BLOCK, "{ param = 'x0', range = { min = 1.5, max = 99 }, normal = { mean = 1.5, sd = 0.5 } },"
                                 "{ param = 'n0', range = { min = -9, max = 9 }, normal = { mean = 2, sd = 1 } }");
    struct study *study = unit_study("%s", written->resolved.chars);
    const struct factor *factors = study->plan.blocks[0].factors;
    double values[MAX_COLUMNS], sum = 0, twos = 0;
    for (uint64_t config = 0; config < 1000; config++) {
        plan_config(&study->plan, config, values);
        sum += values[factors[0].column];
        twos += values[factors[1].column] == 2;
    }
    CU_ASSERT_DOUBLE_EQUAL(sum / 1000, 1.5 + 0.5 * sqrt(2 / acos(-1)), 1e-3);
    CU_ASSERT_DOUBLE_EQUAL(twos, 1000 * (1 - 2 * gsl_cdf_ugaussian_P(-0.5)), 2);
    study_destroy(study);
    study_destroy(written);
}

static void a_normal_that_makes_no_sense_is_refused(void)
{
    static const char *const cases[][2] = {
        {"values = [1], normal = { mean = 1, sd = 1 }", "only to a range"},
        {"range = { min = 1, max = 2, step = 1 }, normal = { mean = 1, sd = 1 }", "no step"},
        {"range = { min = 1, max = 2 }, scale = 'log', normal = { mean = 1, sd = 1 }", "log scale"},
        {"range = { min = 1, max = 2 }, normal = { mean = 1, sd = 0 }", "sd"},
        {"range = { min = 1, max = 2 }, normal = { sd = 1 }", "mean"},
        {"range = { min = 1, max = 2 }, normal = 3", "normal"},
    };
    for (int at = 0; at < COUNT_OF(cases); at++) {
        struct text factor = {0}, spec = {0};
        struct error err = {0};
        text_printf(&factor, "{ param = 'x0', %s }", cases[at][0]);
        text_printf(&spec, NORMAL_BLOCK, factor.chars);
        CU_ASSERT_PTR_NULL(unit_try_study(spec.chars, NULL, &err));
        CU_ASSERT(strstr(err.text, cases[at][1]) && strstr(err.text, "spec:5"));
        text_free(&factor);
        text_free(&spec);
    }
}

SUITE(normal, TEST(chances_and_quantiles_are_gsls_in_both_tails),
      TEST(a_range_far_from_the_mean_has_the_right_quantiles), TEST(extreme_deviations_reach_their_limits),
      TEST(a_sampled_design_follows_the_normal_and_keeps_it_when_resolved),
      TEST(a_normal_that_makes_no_sense_is_refused));
