#include "tests/unit/unit.h"

#include "common/philox.h"
#include "drove/trigonometry.h"

#include <Random123/philox.h>
#include <math.h>

static double uniform(uint64_t *random, double low, double high)
{
    return low + (high - low) * (double)unit_random(random, 1ULL << 53) * 0x1p-53;
}

static double ulps_from(double value, long double exact)
{
    double nearest = fabs((double)exact);
    return (double)(fabsl(value - exact) / (nextafter(nearest, INFINITY) - nearest));
}

static void philox_matches_random123(void)
{
    uint64_t random = 3;
    for (int trial = 0; trial < 100000; trial++) {
        uint32_t words[6];
        for (int at = 0; at < 6; at++)
            words[at] = trial < 2 ? 0U - (uint32_t)trial : (uint32_t)unit_random(&random, 1ULL << 32);
        philox4x32_ctr_t theirs = philox4x32_R(10, (philox4x32_ctr_t){{words[0], words[1], words[2], words[3]}},
                                               (philox4x32_key_t){{words[4], words[5]}});
        struct drove_philox ours =
            drove_philox_draw((uint64_t)words[5] << 32 | words[4], words[0], words[1], words[2], words[3]);
        CU_ASSERT(memcmp(ours.word, theirs.v, sizeof ours.word) == 0);
    }
}

static void exp_and_log_are_within_one_ulp(void)
{
    uint64_t random = 4;
    double worst = 0;
    for (int trial = 0; trial < (unit_is_full() ? 5000000 : 100000); trial++) {
        double x = trial % 2 ? uniform(&random, -745, 709.7) : uniform(&random, -1, 1), y = exp(x);
        worst = fmax(worst, fmax(ulps_from(natural_exp(x), expl(x)), ulps_from(natural_log(y), logl(y))));
    }
    CU_ASSERT(worst > 0.4 && worst < 1);
}

static void sine_and_cosine_are_within_three_ulps(void)
{
    uint64_t random = 5;
    double worst = 0;
    for (int trial = 0; trial < (unit_is_full() ? 5000000 : 100000); trial++) {
        double x = trial % 2 ? uniform(&random, -1e6, 1e6) : uniform(&random, -7, 7);
        worst = fmax(worst, fmax(ulps_from(sine(x), sinl(x)), ulps_from(cosine(x), cosl(x))));
    }
    CU_ASSERT(worst > 0.4 && worst < 3);
    CU_ASSERT(sine(0) == 0 && cosine(0) == 1 && cosine(PI) == -1 && isnan(sine(INFINITY)) && isnan(cosine(NAN)));
}

static void the_other_trigonometry_is_as_exact_as_it_says(void)
{
    uint64_t random = 6;
    double direction = 0, inverse = 0, slope = 0;
    for (int trial = 0; trial < (unit_is_full() ? 5000000 : 100000); trial++) {
        double y = uniform(&random, -1, 1),
               x = uniform(&random, -1, 1) * (trial % 4 ? 1 : exp(uniform(&random, -40, 40)));
        double z = trial % 4 ? y : copysign(1 - exp(uniform(&random, -36, 0)), y), angle = y * (trial % 2 ? 7 : 1e6);
        direction =
            fmax(direction, fmax(ulps_from(arc_tangent2(y, x), atan2l(y, x)), ulps_from(arc_tangent(x), atanl(x))));
        inverse = fmax(inverse, fmax(ulps_from(arc_sine(z), asinl(z)), ulps_from(arc_cosine(z), acosl(z))));
        slope = fmax(slope, ulps_from(tangent(angle), tanl(angle)));
    }
    CU_ASSERT(direction > 0.4 && direction < 2);
    CU_ASSERT(inverse > 0.4 && inverse < 4);
    CU_ASSERT(slope > 0.4 && slope < 6);
}

static void directions_along_axes_and_diagonals_are_those_of_libm(void)
{
    const double values[] = {0.0, -0.0, 1, -1, 5e-324, -1e308, INFINITY, -INFINITY};
    for (int up = 0; up < COUNT_OF(values); up++)
        for (int across = 0; across < COUNT_OF(values); across++) {
            double ours = arc_tangent2(values[up], values[across]), theirs = atan2(values[up], values[across]);
            CU_ASSERT(ours == theirs && !signbit(ours) == !signbit(theirs));
        }
    CU_ASSERT(arc_sine(1) == PI / 2 && arc_cosine(-1) == PI && arc_cosine(1) == 0 && tangent(0) == 0);
    CU_ASSERT(isnan(arc_tangent2(NAN, 1)) && isnan(arc_tangent2(1, NAN)) && isnan(arc_cosine(1 + 0x1p-52)));
}

static void edge_values_follow_ieee(void)
{
    CU_ASSERT(natural_exp(0) == 1 && natural_exp(-INFINITY) == 0 && natural_exp(709.9) == INFINITY);
    CU_ASSERT(natural_log(1) == 0 && natural_log(0) == -INFINITY && natural_log(INFINITY) == INFINITY);
    CU_ASSERT(isnan(natural_exp(NAN)) && isnan(natural_log(-1)) && isnan(natural_log(NAN)) && isnan(power(-2, 0.5)));
    CU_ASSERT(power(0, 0) == 1 && power(0, 2.5) == 0 && power(-2, 3) == -8 && power(2, -2) == 0.25);
    CU_ASSERT_DOUBLE_EQUAL(power(0.7, 2.5), pow(0.7, 2.5), 1e-15);
}

SUITE(maths, TEST(philox_matches_random123), TEST(exp_and_log_are_within_one_ulp),
      TEST(sine_and_cosine_are_within_three_ulps), TEST(the_other_trigonometry_is_as_exact_as_it_says),
      TEST(directions_along_axes_and_diagonals_are_those_of_libm), TEST(edge_values_follow_ieee));
