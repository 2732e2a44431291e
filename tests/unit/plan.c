#include "tests/unit/unit.h"

#include "plan/shard.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Columns of the model `probe`. */
enum { BIAS = 2, OFFSET, TICKET };

static double value_at(const struct study *study, uint64_t config, int column)
{
    double values[MAX_COLUMNS];
    plan_config(&study->plan, config, values);
    return values[column];
}

static void check_levels(const char *range, const double *expected, uint64_t count)
{
    struct study *study = unit_study("model='probe'\n[[block]]\nfactors=[{param='offset', range={%s}}]", range);
    CU_ASSERT_EQUAL(study->plan.configs, count);
    for (uint64_t config = 0; config < count && config < study->plan.configs; config++)
        CU_ASSERT_EQUAL(value_at(study, config, OFFSET), expected[config]);
    study_destroy(study);
}

static void ranges_keep_both_ends_and_their_literals(void)
{
    check_levels("min=0.1, max=0.7, step=0.1", (double[]){0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7}, 7);
    check_levels("min=-0.3, max=0.3, step=0.3", (double[]){-0.3, 0, 0.3}, 3);
    check_levels("min=1e-30, max=3e-30, step=1e-30", (double[]){1e-30, 2e-30, 3e-30}, 3);
    check_levels("min=2, max=2, step=5", (double[]){2}, 1);
    check_levels("min=0, max=1, step=0.4", (double[]){0, 0.4, 0.8}, 3);
    check_levels("min=0, max=1, step=0.3333333333333334", (double[]){0, 0.3333333333333334, 0.6666666666666668, 1}, 4);
    check_levels("min=0.001, max=10, step=10, scale='log'", (double[]){0.001, 0.01, 0.1, 1, 10}, 5);
}

static void random_ranges_equal_their_decimals(void)
{
    uint64_t random = 5;
    for (int trial = 0; trial < 300; trial++) {
        long first = (long)unit_random(&random, 20000) - 10000, step = 1 + (long)unit_random(&random, 999);
        int count = 1 + (int)unit_random(&random, 30), exponent = (int)unit_random(&random, 60) - 40;
        double expected[30] = {0};
        char text[100];
        for (int at = 0; at < count; at++) {
            snprintf(text, sizeof text, "%lde%d", first + at * step, exponent);
            expected[at] = strtod(text, NULL);
        }
        snprintf(text, sizeof text, "min=%lde%d, max=%lde%d, step=%lde%d", first, exponent, first + (count - 1) * step,
                 exponent, step, exponent);
        check_levels(text, expected, (uint64_t)count);
    }
}

static void blocks_follow_on_and_the_first_factor_is_slowest(void)
{
    static const double tickets[] = {1, 1, 1, 2, 2, 2, 7, 8, 9}, offsets[] = {4, 5, 6, 4, 5, 6, 0.5, 0.25, 3};
    struct study *study = unit_study("model='probe'\n[set]\noffset=3\nticket=9\n"
                                     "[[block]]\nfactors=[{param='ticket', range={min=1, max=2}},"
                                     "{param='offset', values=[4, 5, 6]}]\n"
                                     "[[block]]\ndesign='zip'\nfactors=[{param='ticket', values=[7, 8]},"
                                     "{param='offset', values=[0.5, 0.25]}]\n[[block]]");
    CU_ASSERT_EQUAL(study->plan.configs, 9);
    for (uint64_t config = 0; config < 9; config++) {
        double values[MAX_COLUMNS];
        CU_ASSERT_EQUAL(plan_config(&study->plan, config, values), (config >= 6) + (config >= 8));
        CU_ASSERT(values[TICKET] == tickets[config] && values[OFFSET] == offsets[config]);
    }
    study_destroy(study);
}

static struct study *sampled(const char *design, int samples, int seed)
{
    return unit_study("model='probe'\n[[block]]\ndesign='%s'\nsamples=%d\ndesign_seed=%d\nfactors=["
                      "{param='bias', range={min=0, max=1}}, {param='offset', range={min=1, max=1000}, scale='log'},"
                      "{param='ticket', range={min=10, max=13}}]",
                      design, samples, seed);
}

static void a_latin_hypercube_fills_every_stratum_once(void)
{
    static const int sizes[] = {1, 2, 7, 256, 257, 1000};
    for (int at = 0; at < COUNT_OF(sizes); at++) {
        int n = sizes[at], linear[1000] = {0}, logarithmic[1000] = {0}, whole[4] = {0};
        struct study *study = sampled("lhs", n, at);
        for (uint64_t config = 0; config < (uint64_t)n; config++) {
            linear[(int)(value_at(study, config, BIAS) * n)]++;
            logarithmic[(int)(log10(value_at(study, config, OFFSET)) / 3 * n)]++;
            whole[(int)value_at(study, config, TICKET) - 10]++;
        }
        for (int stratum = 0; stratum < n; stratum++)
            CU_ASSERT(linear[stratum] == 1 && logarithmic[stratum] == 1);
        for (int level = 0; n % 4 == 0 && level < 4; level++)
            CU_ASSERT_EQUAL(whole[level], n / 4);
        study_destroy(study);
    }
}

static void sampled_designs_are_even_independent_and_seeded(void)
{
    enum { N = 20000 };
    for (int design = 0; design < 2; design++) {
        const char *name = design ? "lhs" : "random";
        struct study *study = sampled(name, N, 0), *same = sampled(name, N, 0), *other = sampled(name, N, 1);
        double sum = 0, across = 0, along = 0, previous = 0;
        for (uint64_t config = 0; config < N; config++) {
            double value = value_at(study, config, BIAS), u = value - 0.5;
            CU_ASSERT(value == value_at(same, config, BIAS) && value != value_at(other, config, BIAS));
            sum += u;
            across += u * (log10(value_at(study, config, OFFSET)) / 3 - 0.5);
            along += u * previous;
            previous = u;
        }
        CU_ASSERT(fabs(sum) < 4 * sqrt(N / 12.0) && fabs(across) < 4 * sqrt(N) / 12 && fabs(along) < 4 * sqrt(N) / 12);
        study_destroy(study);
        study_destroy(same);
        study_destroy(other);
    }
}

static void seeds_are_shared_only_where_the_scheme_says(void)
{
    uint64_t seeds[2 * 12 * 4];
    int count = 0;
    for (int root = 7; root <= 8; root++) {
        struct plan common = {.root_seed = (uint64_t)root, .replicates = 12}, more = common, independent = common;
        independent.independent_seeds = more.independent_seeds = true;
        more.replicates = 99;
        for (uint64_t replicate = 0; replicate < 12; replicate++) {
            seeds[count++] = plan_seed(&common, 0, replicate);
            CU_ASSERT_EQUAL(plan_seed(&common, 3, replicate), plan_seed(&common, 0, replicate));
            CU_ASSERT_EQUAL(plan_seed(&more, 2, replicate), plan_seed(&independent, 2, replicate));
            for (uint64_t config = 0; config < 3; config++)
                seeds[count++] = plan_seed(&independent, config, replicate);
        }
    }
    for (int a = 0; a < count; a++)
        for (int b = 0; b < a; b++)
            CU_ASSERT_NOT_EQUAL(seeds[a], seeds[b]);
}

static void shards_share_out_every_run_once_and_evenly(void)
{
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        uint64_t grain = round % 2 ? 1 : 1 + unit_random(&seed, 9),
                 runs = grain * (1 + unit_random(&seed, 500 / grain));
        uint64_t count = 1 + unit_random(&seed, 40), wrong = 0;
        uint8_t owners[500] = {0};
        for (struct shard shard = {0, count, grain}; shard.index < count; shard.index++) {
            uint64_t done = 0;
            for (struct range range; (range = shard_range(shard, runs, done, 7)).count; done += range.count) {
                for (uint64_t run = range.first; run < range.first + range.count; run++) {
                    wrong += run >= runs || owners[run];
                    owners[run] = (uint8_t)(1 + shard.index);
                    wrong += owners[run] != owners[run / grain * grain];
                }
            }
            wrong += done != shard_runs(shard, runs) || done / grain - runs / grain / count > 1;
        }
        CU_ASSERT(wrong == 0 && !memchr(owners, 0, runs));
    }
}

SUITE(plan, TEST(shards_share_out_every_run_once_and_evenly), TEST(ranges_keep_both_ends_and_their_literals),
      TEST(random_ranges_equal_their_decimals), TEST(blocks_follow_on_and_the_first_factor_is_slowest),
      TEST(a_latin_hypercube_fills_every_stratum_once), TEST(sampled_designs_are_even_independent_and_seeded),
      TEST(seeds_are_shared_only_where_the_scheme_says));
