#include "tests/unit/unit.h"

#include "base/number.h"
#include "measure/quantiles.h"
#include "measure/sampler.h"
#include "measure/summary.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* Of samples that are 10 ticks apart. */
static double reduce(const char *kind, const double *samples, int count)
{
    struct reducer reducer;
    struct measure measure = {.last_tick = 1000,
                              .stats_every = 10,
                              .stat_count = 1,
                              .reducer_count = 1,
                              .stats = &(struct measured_stat){.length = 1},
                              .reducers = &reducer};
    struct sampler sampler;
    double result;
    struct arena arena = {0};
    struct error err;
    CU_ASSERT_EQUAL_FATAL(reducer_parse(measure.reducers, 0, "X", kind, NOWHERE, &arena, &err), 0);
    sampler_init(&sampler, &measure);
    sampler_begin(&sampler, &result);
    for (int at = 0; at < count; at++)
        sampler_push(&sampler, 10 * (uint32_t)at, &samples[at]);
    sampler_end(&sampler, false);
    sampler_free(&sampler);
    arena_free(&arena);
    return result;
}

static void every_reducer_folds_as_documented(void)
{
    static const double samples[] = {3, NAN, 9, 1, 9, 1, 4};
    static const struct {
        const char *kind;
        double expected;
    } cases[] = {{"final", 4},
                 {"min", 1},
                 {"max", 9},
                 {"mean", 4.5},
                 {"argmax", 20},
                 {"argmin", 30},
                 {"mean@20..30", 5},
                 {"mean@11..19", NAN},
                 {"first>=9", 20},
                 {"first>9", NAN},
                 {"first < 3", 30},
                 {"first<=3", 0},
                 {"first==4", 60},
                 {"first!=3", 20},
                 {"sum", 27},
                 {"sum@20..30", 10},
                 {"sum@10..10", NAN},
                 {"sd@50..60", 2.1213203435596424},
                 {"sd@20..20", NAN},
                 {"at@20", 9},
                 {"at@10", NAN},
                 {"at@70", NAN},
                 {"max@50..60", 4},
                 {"min@0..20", 3},
                 {"argmax@30..60", 40},
                 {"argmin@40..60", 50},
                 {"last>=9", 40},
                 {"last>9", NAN},
                 {"time>=3", 31},
                 {"time>9", 0}};
    for (int at = 0; at < COUNT_OF(cases); at++) {
        double result = reduce(cases[at].kind, samples, COUNT_OF(samples));
        CU_ASSERT(isnan(cases[at].expected) ? isnan(result) : result == cases[at].expected);
    }
}

static void only_final_reports_what_is_not_finite(void)
{
    static const double samples[] = {NAN, -INFINITY, INFINITY};
    static const char *const blank[] = {"min", "max", "mean", "mean@0..100", "argmin", "argmax"};
    for (int at = 0; at < COUNT_OF(blank); at++)
        CU_ASSERT(isnan(reduce(blank[at], samples, COUNT_OF(samples))));
    CU_ASSERT(reduce("final", samples, COUNT_OF(samples)) == INFINITY);
    CU_ASSERT(isnan(reduce("final", samples, 0)));
}

static void an_extreme_keeps_the_sign_of_the_first_zero(void)
{
    CU_ASSERT(signbit(reduce("max", (double[]){-0.0, 0.0}, 2)) && signbit(reduce("min", (double[]){-0.0, 0.0}, 2)));
    CU_ASSERT(!signbit(reduce("max", (double[]){0.0, -0.0}, 2)) && !signbit(reduce("min", (double[]){0.0, -0.0}, 2)));
}

static void a_stop_off_the_series_feeds_only_the_reducers(void)
{
    struct study *study =
        unit_study("model='probe'\n[run]\nwarmup=1\nsteps=9\nstop={condition='Clock>=3', min_tick=6}\n"
                   "[measure]\nstats_every=2\nseries_every=4\ndefault_reducers=false\n"
                   "reducers=[{column='Clock', kinds=['final']}]");
    const struct measure *measure = &study->measure;
    struct sampler sampler;
    double numbers[1 + 2 * 4];
    CU_ASSERT_EQUAL_FATAL(measure_number_count(measure), COUNT_OF(numbers));
    CU_ASSERT(measure_series_tick(measure, 2) == 9 && measure_series_tick(measure, 3) == 10);
    sampler_init(&sampler, measure);
    sampler_begin(&sampler, numbers);
    uint32_t tick = measure->warmup;
    while (!sampler_push(&sampler, tick, (double[]){0, tick}))
        tick = measure_next_sample(measure, tick);
    sampler_end(&sampler, false);
    sampler_free(&sampler);
    const double *clock = numbers + measure_series_start(measure, 1);
    CU_ASSERT(tick == 7 && numbers[0] == 7);
    CU_ASSERT(clock[0] == 1 && clock[1] == 5 && isnan(clock[2]) && isnan(clock[3]));
    study_destroy(study);
}

static void student_t_matches_gsl(void)
{
    for (uint64_t degrees = 1; degrees < 100000; degrees += 1 + degrees / (unit_is_full() ? 2000 : 20))
        CU_ASSERT_DOUBLE_EQUAL(gsl_cdf_tdist_P(student_t_975(degrees), (double)degrees), 0.975, 1e-11);
}

static void the_summary_matches_gsl_far_from_zero(void)
{
    enum { N = 37 };
    double values[N], parts[SUMMARY_PARTS];
    struct moments moments = {0};
    uint64_t random = 6;
    for (int at = 0; at < N; at++) {
        values[at] = 1e9 + (double)unit_random(&random, 1000) / 7;
        moments_add(&moments, values[at]);
        moments_add(&moments, NAN);
    }
    moments_summarise(&moments, parts);
    double mean = gsl_stats_mean(values, 1, N), sd = gsl_stats_sd(values, 1, N);
    CU_ASSERT_EQUAL(parts[SUMMARY_COUNT], N);
    CU_ASSERT_DOUBLE_EQUAL(parts[SUMMARY_MEAN], mean, 3e-7);
    CU_ASSERT_DOUBLE_EQUAL(parts[SUMMARY_SD], sd, 1e-6);
    CU_ASSERT_DOUBLE_EQUAL(parts[SUMMARY_LOW], mean - gsl_cdf_tdist_Pinv(0.975, N - 1) * sd / sqrt(N), 1e-6);
    CU_ASSERT_DOUBLE_EQUAL(parts[SUMMARY_HIGH] - mean, mean - parts[SUMMARY_LOW], 1e-6);
}

static void few_or_equal_values_give_exact_answers(void)
{
    struct moments moments = {0};
    double parts[SUMMARY_PARTS];
    for (int count = 0; count <= 3; count++) {
        moments_summarise(&moments, parts);
        CU_ASSERT(count == 0 ? isnan(parts[SUMMARY_MEAN]) : parts[SUMMARY_MEAN] == 0.1);
        CU_ASSERT(count < 2 ? isnan(parts[SUMMARY_SD]) && isnan(parts[SUMMARY_LOW]) : parts[SUMMARY_LOW] == 0.1);
        moments_add(&moments, 0.1);
    }
}

/* The smaller the step, the later the digit in which the values first differ. */
static void quantiles_of_many_values_match_gsl_whichever_digits_vary(void)
{
    enum { COUNT = 300001 }; /* more than a search keeps, if they are alike in their first digits */
    static const double origins[] = {0.1, -0.1, 0}, steps[] = {0, 0x1p-56, 0x1p-40, 0x1p-24, 1, -1.1};
    static double values[COUNT];
    for (int trial = 0; trial < COUNT_OF(origins) * COUNT_OF(steps); trial++) {
        double quantiles[QUANTILES];
        for (int at = 0; at < COUNT; at++)
            values[at] = origins[trial / COUNT_OF(steps)] + steps[trial % COUNT_OF(steps)] * (at * 37 % 1009 - 300);
        quantiles_of(values, COUNT, quantiles);
        number_sort(values, COUNT);
        for (int at = 0; at < QUANTILES; at++)
            CU_ASSERT_EQUAL(quantiles[at],
                            gsl_stats_quantile_from_sorted_data(values, 1, COUNT, summary_quantiles[at].share));
    }
}

SUITE(measure, TEST(every_reducer_folds_as_documented), TEST(only_final_reports_what_is_not_finite),
      TEST(an_extreme_keeps_the_sign_of_the_first_zero), TEST(a_stop_off_the_series_feeds_only_the_reducers),
      TEST(student_t_matches_gsl), TEST(the_summary_matches_gsl_far_from_zero),
      TEST(few_or_equal_values_give_exact_answers), TEST(quantiles_of_many_values_match_gsl_whichever_digits_vary));
