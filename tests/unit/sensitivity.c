#include "tests/unit/unit.h"

#include "common/philox.h"
#include "plan/probing.h"
#include "plan/sobol.h"
#include "sensitivity/analysis.h"

#include <math.h>
#include <stdio.h>

#define TURN "range={min=-3.141592653589793, max=3.141592653589793}"
#define ISHIGAMI \
    "model='ishigami'\n[[block]]\nfactors=[{param='x1', " TURN "}, {param='x2', " TURN "}, {param='x3', " TURN "}]\n"

/* Columns of the model `probe`. */
enum { BIAS = 2, OFFSET, TICKET, POLE, LOADED, LABEL };

static const double exact_shares[3][2] = {{0.313905, 0.557589}, {0.442411, 0.442411}, {0, 0.243684}};

/* A function of a study's configs, in place of its runs. */
struct experiment {
    const struct study *study;
    double (*function)(const double *values);
    double shift, scale, noise;
    uint64_t left_out_every;
};

static bool read_row(void *context, uint64_t row, double *outputs)
{
    const struct experiment *experiment = context;
    const struct block *block = plan_analysed_block(&experiment->study->plan);
    uint64_t length =
        analysis_row_length(&(struct analysis){.kind = block->design->analysis, .factor_count = block->factor_count});
    for (uint64_t at = 0; at < length; at++) {
        double values[MAX_COLUMNS];
        double noise =
            (double)drove_philox_draw_64(block->seed, row * length + at, DROVE_STREAM_STEP, 0) * 0x1p-64 - 0.5;
        plan_config(&experiment->study->plan, block->first_config + row * length + at, values);
        outputs[at] = experiment->shift + experiment->scale * experiment->function(values) + experiment->noise * noise;
    }
    return !experiment->left_out_every || row % experiment->left_out_every;
}

static void analyse(struct experiment experiment, struct finding *findings)
{
    const struct block *block = plan_analysed_block(&experiment.study->plan);
    enum analysis_kind kind = block->design->analysis;
    uint64_t levels[MAX_COLUMNS],
        rows =
            block->configs / analysis_row_length(&(struct analysis){.kind = kind, .factor_count = block->factor_count});
    for (int at = 0; at < block->factor_count; at++)
        levels[at] = probing_levels(block, &block->factors[at]);
    struct analysis analysis = {kind, block->factor_count, rows, block->seed, block->grid_levels, levels, false, false};
    analysis_find(&analysis, (struct row_source){read_row, &experiment}, findings);
}

static double ishigami(const double *x)
{
    return sin(x[0]) * (1 + 0.1 * x[2] * x[2] * x[2] * x[2]) + 7 * sin(x[1]) * sin(x[1]);
}

static void analyse_ishigami(const char *design, int samples, int seed, struct experiment experiment,
                             struct finding findings[3])
{
    struct study *study = unit_study(ISHIGAMI "design='%s'\nsamples=%d\ndesign_seed=%d", design, samples, seed);
    experiment.study = study;
    experiment.function = ishigami;
    analyse(experiment, findings);
    study_destroy(study);
}

static void scrambled_points_keep_their_strata(void)
{
    enum { BITS = 8, POINTS = 1 << BITS };
    struct error err = {{0}};
    CU_ASSERT_EQUAL_FATAL(sobol_prepare(NOWHERE, &err), 0);
    static const uint64_t starts[] = {0, POINTS, ((uint64_t)1 << SOBOL_INDEX_BITS) - POINTS};
    for (const uint64_t *start = starts; start < starts + COUNT_OF(starts); start++) {
        int filled = 0;
        for (int dimension = 0; dimension < SOBOL_DIMENSIONS; dimension++) {
            int strata[POINTS] = {0};
            for (uint64_t at = 0; at < POINTS; at++)
                filled += strata[(int)(sobol_scrambled(5, *start + at, dimension) * POINTS)]++ == 0;
        }
        CU_ASSERT_EQUAL(filled, SOBOL_DIMENSIONS * POINTS);
        /* The first two dimensions also put one point in each box of every shape. */
        for (int split = 0; split <= BITS; split++) {
            int boxes[POINTS] = {0}, across = 1 << split, down = POINTS / across;
            for (uint64_t at = *start; at < *start + POINTS; at++)
                CU_ASSERT_EQUAL(
                    boxes[(int)(sobol_scrambled(5, at, 0) * across) * down + (int)(sobol_scrambled(5, at, 1) * down)]++,
                    0);
        }
    }
}

static void a_scrambled_point_is_uniform_over_seeds(void)
{
    enum { SEEDS = 6400, CELLS = 64 };
    struct error err = {{0}};
    CU_ASSERT_EQUAL_FATAL(sobol_prepare(NOWHERE, &err), 0);
    int counts[CELLS] = {0};
    double chi_square = 0, expected = (double)SEEDS / CELLS;
    /* Plain, the first point is all zeros. One coordinate gives its first digits, and the other its last. */
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        counts[(int)(sobol_scrambled(seed, 0, 0) * 8) * 8 + (int)fmod(sobol_scrambled(seed, 0, 1) * 0x1p53, 8)]++;
    for (int at = 0; at < CELLS; at++)
        chi_square += (counts[at] - expected) * (counts[at] - expected) / expected;
    CU_ASSERT(chi_square < 110);
}

static void ishigamis_shares_are_found_at_any_seed(void)
{
    int seeds = unit_is_full() ? 1000 : 5, beyond = 0;
    double worst = 0;
    for (int seed = 0; seed < seeds; seed++) {
        struct finding findings[3] = {0};
        double error = 0;
        analyse_ishigami("saltelli", 4096, seed, (struct experiment){.scale = 1}, findings);
        for (int at = 0; at < 6; at++) {
            double own = fabs(findings[at / 2].indices[at % 2][INDEX_VALUE] - exact_shares[at / 2][at % 2]);
            error = own <= error ? error : own;
        }
        beyond += !(error < 0.02);
        worst = fmax(worst, error);
    }
    printf("\nthe worst error of %d seeds is %.4f, and %d are beyond 0.02\n", seeds, worst, beyond);
    CU_ASSERT_EQUAL(beyond, 0);
}

/* The share of intervals that hold the truth, for each index over all factors. */
static void measure_coverage(const char *design, int samples, double noise, const double truth[3][MAX_INDICES],
                             double *shares)
{
    int seeds = unit_is_full() ? 1000 : 100, count = strcmp(design, "morris") == 0 ? 3 : 2;
    int held[MAX_INDICES] = {0};
    for (int seed = 0; seed < seeds; seed++) {
        struct finding findings[3] = {0};
        analyse_ishigami(design, samples, seed, (struct experiment){.scale = 1, .noise = noise}, findings);
        for (int factor = 0; factor < 3; factor++)
            for (int index = 0; index < count; index++)
                held[index] += findings[factor].indices[index][INDEX_LOW] <= truth[factor][index] + 1e-9 &&
                               findings[factor].indices[index][INDEX_HIGH] >= truth[factor][index] - 1e-9;
    }
    printf("\n%s with %d samples and noise %g covers", design, samples, noise);
    for (int index = 0; index < count; index++)
        printf(" %.3f", shares[index] = held[index] / (3.0 * seeds));
}

static void saltellis_intervals_hold_the_truth(void)
{
    const double variance = 13.844588;
    for (int size = 0; size < (unit_is_full() ? 2 : 1); size++) {
        for (int noise = 0; noise <= 40; noise += 40) {
            double added = noise * noise / 12.0, truth[3][MAX_INDICES] = {{0}}, shares[MAX_INDICES];
            for (int at = 0; at < 3; at++) {
                truth[at][SALTELLI_FIRST] = exact_shares[at][0] * variance / (variance + added);
                truth[at][SALTELLI_TOTAL] = (exact_shares[at][1] * variance + added) / (variance + added);
            }
            measure_coverage("saltelli", size ? 4096 : 128, noise, (const double(*)[MAX_INDICES])truth, shares);
            for (int index = 0; index < 2; index++)
                CU_ASSERT(shares[index] > 0.91 && (noise == 0 || shares[index] < 0.985));
        }
    }
}

/* The truth is over every move that the grid of four levels allows. Ishigami's symmetry would make most of them alike,
 * so noise is added, whose difference between two runs is triangular. */
static void morriss_intervals_hold_the_truth(void)
{
    const double noise = 20, step = 2.0 / 3;
    double truth[3][MAX_INDICES] = {{0}}, shares[MAX_INDICES];
    for (int factor = 0; factor < 3; factor++) {
        double *own = truth[factor], squares = 0;
        for (int point = 0; point < 64; point++) {
            double x[3], moved[3];
            for (int at = 0; at < 3; at++) {
                int level = point >> 2 * at & 3;
                x[at] = M_PI * (level * step - 1);
                moved[at] = at == factor ? M_PI * ((level ^ 2) * step - 1) : x[at];
            }
            double change = (ishigami(moved) - ishigami(x)) * (moved[factor] > x[factor] ? 1 : -1);
            double overlap = fmax(noise - fabs(change), 0);
            own[MORRIS_MU] += change / step / 64;
            own[MORRIS_MU_STAR] += (fabs(change) + overlap * overlap * overlap / (3 * noise * noise)) / step / 64;
            squares += (change * change + noise * noise / 6) / (step * step) / 64;
        }
        own[MORRIS_SIGMA] = sqrt(squares - own[MORRIS_MU] * own[MORRIS_MU]);
    }
    if (unit_is_full())
        measure_coverage("morris", 10, noise, (const double(*)[MAX_INDICES])truth, shares);
    measure_coverage("morris", 50, noise, (const double(*)[MAX_INDICES])truth, shares);
    for (int index = 0; index < 3; index++)
        CU_ASSERT(shares[index] > 0.9 && shares[index] < 0.985);
}

static void large_means_and_extreme_sizes_cost_no_precision(void)
{
    static const struct experiment changes[] = {{.shift = 1e10, .scale = 1}, {.scale = 1e300}, {.scale = 1e-300}};
    for (int is_morris = 0; is_morris < 2; is_morris++) {
        const char *design = is_morris ? "morris" : "saltelli";
        struct finding plain[3] = {0}, found[3] = {0};
        analyse_ishigami(design, 64, 1, (struct experiment){.scale = 1}, plain);
        for (const struct experiment *change = changes; change < changes + COUNT_OF(changes); change++) {
            analyse_ishigami(design, 64, 1, *change, found);
            for (int at = 0; at < 3 * (2 + is_morris) * INDEX_PARTS; at++) {
                int factor = at % 3, part = at / 3 % INDEX_PARTS, index = at / 3 / INDEX_PARTS;
                double value = found[factor].indices[index][part] / (is_morris ? change->scale : 1);
                CU_ASSERT(fabs(value - plain[factor].indices[index][part]) < 1e-5);
            }
        }
    }
}

static void a_constant_output_has_no_shares_and_no_effects(void)
{
    /* The second differs in its last bit. */
    static const struct experiment constants[] = {{.shift = 0.1}, {.shift = 1, .noise = 0x1p-51}, {0}};
    for (const struct experiment *constant = constants; constant < constants + COUNT_OF(constants); constant++) {
        struct finding shares[3] = {0}, effects[3] = {0};
        analyse_ishigami("saltelli", 16, 0, *constant, shares);
        analyse_ishigami("morris", 16, 0, *constant, effects);
        for (int at = 0; at < 3 * INDEX_PARTS; at++) {
            CU_ASSERT(isnan(shares[at % 3].indices[SALTELLI_FIRST][at / 3]) && shares[at % 3].rows == 16);
            CU_ASSERT(isnan(shares[at % 3].indices[SALTELLI_TOTAL][at / 3]));
            for (int index = 0; index < 3; index++)
                CU_ASSERT_EQUAL(effects[at % 3].indices[index][at / 3], 0);
        }
    }
}

static void too_few_rows_give_no_indices(void)
{
    for (uint64_t every = 1; every <= 2; every++) {
        struct finding findings[3] = {0};
        analyse_ishigami("morris", 3, 0, (struct experiment){.scale = 1, .left_out_every = every}, findings);
        CU_ASSERT(findings[0].rows == every - 1 && isnan(findings[0].indices[MORRIS_MU_STAR][INDEX_VALUE]));
    }
}

#define MIXED                                                                                                  \
    "model='probe'\nset={offset=5000, pole=3}\n[[block]]\nfactors=[{param='bias', range={min=0.2, max=0.7}}, " \
    "{param='offset', range={min=1, max=1000}, scale='log'}, {param='ticket', range={min=10, max=14}}, "       \
    "{param='pole', values=[7, 1, 4]}, {param='loaded', levels='all'}]\n"

/* In how far each factor is through its range, with slopes of 1, -2, 3, 4 and -5. */
static double linear(const double *values)
{
    double pole = values[POLE] == 7 ? 0 : values[POLE] == 1 ? 0.5 : 1;
    return (values[BIAS] - 0.2) / 0.5 - 2 * log10(values[OFFSET]) / 3 + 3 * (values[TICKET] - 10) / 4 + 4 * pole -
           5 * values[LOADED];
}

static void morris_finds_the_slope_of_every_kind_of_factor(void)
{
    static const double slopes[] = {1, -2, 3, 4, -5};
    for (int levels = 2; levels <= 8; levels += 2) {
        struct study *study = unit_study(MIXED "design='morris'\nsamples=20\nlevels=%d", levels);
        struct finding findings[5] = {0};
        analyse((struct experiment){study, linear, .scale = 1}, findings);
        for (int at = 0; at < 5; at++) {
            CU_ASSERT(fabs(findings[at].indices[MORRIS_MU][INDEX_VALUE] - slopes[at]) < 1e-12);
            CU_ASSERT(fabs(findings[at].indices[MORRIS_MU_STAR][INDEX_VALUE] - fabs(slopes[at])) < 1e-12);
            CU_ASSERT(findings[at].indices[MORRIS_SIGMA][INDEX_HIGH] < 1e-12);
        }
        study_destroy(study);
    }
}

static void saltelli_shares_out_the_variance_of_every_kind_of_factor(void)
{
    static const double variances[] = {1.0 / 12, 4.0 / 12, 9.0 / 8, 16.0 / 6, 25.0 / 4};
    struct study *study = unit_study(MIXED "design='saltelli'\nsamples=2048");
    struct finding findings[5] = {0};
    double total = 0;
    analyse((struct experiment){study, linear, .scale = 1}, findings);
    for (int at = 0; at < 5; at++)
        total += variances[at];
    for (int at = 0; at < 10; at++)
        CU_ASSERT(fabs(findings[at / 2].indices[at % 2][INDEX_VALUE] - variances[at / 2] / total) < 0.005);
    study_destroy(study);
}

static void oat_leaves_the_base_point_by_one_factor_at_a_time(void)
{
    static const double expected[][2] = {
        {BIAS, 0.5},    {BIAS, 0.2},  {BIAS, 0.45}, {BIAS, 0.7},  {OFFSET, 1}, {OFFSET, 31.6227766016838},
        {OFFSET, 1000}, {TICKET, 10}, {TICKET, 12}, {TICKET, 14}, {POLE, 7},   {POLE, 1},
        {POLE, 4},      {LOADED, 0},  {LOADED, 1}};
    static const double base[] = {16, 16, 0.5, 5000, 0, 3, 0, 0};
    struct study *study = unit_study(MIXED "design='oat'\nsamples=3");
    CU_ASSERT_EQUAL_FATAL(study->plan.configs, (uint64_t)COUNT_OF(expected));
    for (int config = 0; config < COUNT_OF(expected); config++) {
        double values[MAX_COLUMNS];
        plan_config(&study->plan, (uint64_t)config, values);
        for (int at = 0; at <= LABEL; at++)
            CU_ASSERT(fabs(values[at] - (at == (int)expected[config][0] ? expected[config][1] : base[at])) < 1e-12);
    }
    CU_ASSERT(study->plan.columns[OFFSET].high == 5000 && study->warnings.length == 0);
    study_destroy(study);
}

static void trajectories_use_every_level_and_order_alike(void)
{
    enum { TRAJECTORIES = 4800, CELLS = 48 };
    int counts[CELLS] = {0};
    double chi_square = 0, expected = (double)TRAJECTORIES / CELLS;
    for (uint64_t at = 0; at < TRAJECTORIES; at++) {
        struct morris_move first = morris_move(3, 4, 4, at, 0), second = morris_move(3, 4, 4, at, 1);
        CU_ASSERT_FATAL(first.turn != second.turn && first.to == (first.from ^ 2));
        counts[(first.turn * 3 + second.turn - (second.turn > first.turn)) * 4 + first.from]++;
    }
    for (int at = 0; at < CELLS; at++)
        chi_square += (counts[at] - expected) * (counts[at] - expected) / expected;
    CU_ASSERT(chi_square < 90);
}

static void designs_follow_their_seed_and_survive_being_resolved(void)
{
    static const char *const designs[] = {"design='sobol'", "design='saltelli'", "design='morris'\nlevels=6"};
    for (int at = 0; at < COUNT_OF(designs); at++) {
        struct study *study = unit_study(MIXED "samples=8\ndesign_seed=0\n%s", designs[at]);
        struct study *other = unit_study(MIXED "samples=8\ndesign_seed=1\n%s", designs[at]);
        struct study *again = unit_study("%s", study->resolved.chars);
        CU_ASSERT_STRING_EQUAL(study->resolved.chars, again->resolved.chars);
        uint64_t differing = 0;
        for (uint64_t config = 0; config < study->plan.configs; config++) {
            double values[3][MAX_COLUMNS];
            bool differs = false;
            plan_config(&study->plan, config, values[0]);
            plan_config(&again->plan, config, values[1]);
            plan_config(&other->plan, config, values[2]);
            for (int column = 0; column <= LABEL; column++) {
                CU_ASSERT_EQUAL(values[0][column], values[1][column]);
                differs |= values[0][column] != values[2][column];
            }
            differing += differs;
        }
        CU_ASSERT(differing > study->plan.configs / 2);
        study_destroy(study);
        study_destroy(other);
        study_destroy(again);
    }
}

SUITE(sensitivity, TEST(scrambled_points_keep_their_strata), TEST(a_scrambled_point_is_uniform_over_seeds),
      TEST(ishigamis_shares_are_found_at_any_seed), TEST(saltellis_intervals_hold_the_truth),
      TEST(morriss_intervals_hold_the_truth), TEST(large_means_and_extreme_sizes_cost_no_precision),
      TEST(a_constant_output_has_no_shares_and_no_effects), TEST(too_few_rows_give_no_indices),
      TEST(morris_finds_the_slope_of_every_kind_of_factor),
      TEST(saltelli_shares_out_the_variance_of_every_kind_of_factor),
      TEST(oat_leaves_the_base_point_by_one_factor_at_a_time), TEST(trajectories_use_every_level_and_order_alike),
      TEST(designs_follow_their_seed_and_survive_being_resolved));
