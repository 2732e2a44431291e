/* What every search method owes its users. */
#include "base/number.h"
#include "tests/unit/function_search.h"

#include <math.h>
#include <stdlib.h>

#define MIXED_SPACE                                                                                              \
    "[{ param = 'x0', range = { min = 0.01, max = 100 }, scale = 'log' }, { param = 'x1', values = [1, 2, 4] }," \
    " { param = 'n0', range = { min = -5, max = 9 } }, { param = 'colour', levels = 'all' }]"
#define SMALL_SPACE \
    "[{ param = 'n0', range = { min = 1, max = 40, scale = 'log' } }, { param = 'x1', values = [1, 2, 2, 4] }]"

#define LIKELIHOOD "[observed]\ndistance = 'poisson'\nmatch = { Bowl = 'n' }\ntable_text = \"tick,n\\n0,1\\n\"\n"

static const char *objective_of(const struct method *method)
{
    if (method->needs_likelihood)
        return "objective = { column = 'distance' }";
    return method->trades_off ? "objectives = [{ column = 'Bowl:final' }, { column = 'Reading:final' }]"
                              : "objective = { column = 'Bowl:final' }";
}

static struct study *study_of(const struct method *method, int budget, const char *space, const char *more)
{
    return unit_study(
        "model = 'knobs'\n%s[search]\nalgorithm = '%s'\nmax_evaluations = %d\nbatch_size = 12\n"
        "%s\nspace = %s\n%s\n[search.%s]\n%s",
        method->needs_likelihood ? LIKELIHOOD : "", method->name,
        method->most_evaluations ? (int)smaller((uint64_t)budget, method->most_evaluations) : budget,
        objective_of(method), space, more, method->name,
        method->has_axes
            ? "x_axis = { column = 'Bowl:final', cells = 8 }\ny_axis = { column = 'Reading:final', cells = 8 }"
            : "");
}

/* One run in eight fails. */
static void bumpy(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    double sum = (double)(seed % 16) / 16;
    for (int at = 0; at < factors; at++)
        sum += fabs(values[at] - 2);
    outputs[OUTPUT_OBJECTIVE] = outputs[OUTPUT_X] = (uint64_t)(sum * 64) % 8 == 7 ? NAN : sum;
    outputs[OUTPUT_CRITERIA] = outputs[OUTPUT_OBJECTIVE];
    outputs[OUTPUT_Y] = outputs[OUTPUT_CRITERIA + 1] = values[0];
}

static void always_failing(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    (void)values, (void)factors, (void)seed;
    outputs[OUTPUT_OBJECTIVE] = outputs[OUTPUT_X] = outputs[OUTPUT_Y] = outputs[OUTPUT_CRITERIA] = NAN;
}

static bool have_same_values(const struct history *one, uint64_t a, const struct history *other, uint64_t b)
{
    return memcmp(one->candidates[a].values, other->candidates[b].values, (size_t)one->factors * sizeof(double)) == 0;
}

/* Returns how many are new. */
static uint64_t check_candidates(const struct history *history)
{
    uint64_t fresh = 0, wrong = 0;
    for (uint64_t config = 0; config < history->asked; config++) {
        const struct candidate *candidate = &history->candidates[config];
        fresh += candidate->first == config;
        for (uint64_t other = 0; other < config && !history->options->method->samples_posterior; other++)
            wrong += have_same_values(history, config, history, other) &&
                     (candidate->first != history->candidates[other].first ||
                      candidate->replicate_offset <= history->candidates[other].replicate_offset);
        for (int at = 0; at < history->factors; at++) {
            const struct factor *factor = &history->options->space->factors[at];
            wrong += !(candidate->values[at] >= factor->min && candidate->values[at] <= factor->max);
        }
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT_EQUAL(history->told, history->asked);
    return fresh;
}

static void a_larger_budget_carries_on_the_same_course(void)
{
    for (int index = 0; index < method_names().count; index++) {
        int few = method_at(index)->most_evaluations ? 41 : 301;
        struct study *small = study_of(method_at(index), few, MIXED_SPACE, ""),
                     *large = study_of(method_at(index), 2 * few + 8, MIXED_SPACE, "");
        struct study *reseeded = study_of(method_at(index), few, MIXED_SPACE, "design_seed = 1");
        struct search *start = function_search_run(small, bumpy), *whole = function_search_run(large, bumpy),
                      *other = function_search_run(reseeded, bumpy);
        uint64_t same = 0, same_by_chance = 0;
        for (uint64_t config = 0; config < (uint64_t)few; config++) {
            same += have_same_values(&start->history, config, &whole->history, config);
            same_by_chance += have_same_values(&start->history, config, &other->history, config);
        }
        CU_ASSERT(same == (uint64_t)few && same_by_chance < same / 10);
        CU_ASSERT_EQUAL(start->ending, ENDING_BUDGET);
        check_candidates(&whole->history);
        search_destroy(start), search_destroy(whole), search_destroy(other);
        study_destroy(small), study_destroy(large), study_destroy(reseeded);
    }
}

static void a_small_space_is_used_up_exactly(void)
{
    for (int index = 0; index < method_names().count; index++) {
        if (method_at(index)->samples_posterior)
            continue;
        struct study *study = study_of(method_at(index), 5000, SMALL_SPACE, "");
        struct search *search = function_search_run(study, bumpy);
        CU_ASSERT_EQUAL(check_candidates(&search->history), 120);
        CU_ASSERT_EQUAL(search->ending, ENDING_EXHAUSTED);
        search_destroy(search);
        study_destroy(study);
    }
}

static void noisy_slope(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    (void)factors;
    outputs[OUTPUT_OBJECTIVE] = values[0] + 2 * rng_normal(&(struct rng){.seed = seed});
}

static void plain_slope(const double *values, int factors, uint64_t seed, double outputs[OUTPUTS])
{
    (void)factors, (void)seed;
    outputs[OUTPUT_OBJECTIVE] = values[0];
}

/* One evaluation of each would find the best less than half the time. */
static void the_best_of_a_small_noisy_space_are_told_apart(void)
{
    int right = 0;
    for (int seed = 0; seed < 40; seed++) {
        struct study *study = unit_study(
            "model = 'knobs'\nseeds = { scheme = 'independent', root = %d }\n[search]\nalgorithm = 'genetic'\n"
            "max_evaluations = 500\nobjective = { column = 'Bowl:final' }\nspace = [{ param = 'n0', range = { min = 0, "
            "max = 20 } }]",
            seed);
        struct search *noisy = function_search_run(study, noisy_slope),
                      *plain = function_search_run(study, plain_slope);
        uint64_t best = 0;
        right += search_best(noisy, &best, 1) && noisy->history.candidates[best].values[0] == 0;
        CU_ASSERT(noisy->ending == ENDING_EXHAUSTED && plain->history.asked == 21 + NOISE_MEMORY);
        search_destroy(noisy), search_destroy(plain);
        study_destroy(study);
    }
    CU_ASSERT(right >= 35);
}

static void a_failed_replicate_does_not_move_a_pattern(void)
{
    struct study *study = unit_study(
        "model = 'knobs'\nrun.replicates = 3\n[search]\nalgorithm = 'pse'\nmax_evaluations = 1\nspace = " MIXED_SPACE
        "\npse = { x_axis = { column = 'Bowl:final', cells = 2 }, y_axis = { column = 'Bowl:max', cells = 2 } }");
    struct search *search = search_create(&study->search);
    search_tell(search,
                (const double *const[OUTPUTS]){NULL, (const double[]){5, NAN, 1}, (const double[]){NAN, NAN, NAN}});
    CU_ASSERT(search->history.candidates[0].outputs[OUTPUT_X] == 3 &&
              isinf(search->history.candidates[0].outputs[OUTPUT_Y]));
    search_destroy(search);
    study_destroy(study);
}

static void a_search_in_which_all_fails_has_no_best(void)
{
    for (int index = 0; index < method_names().count; index++) {
        struct study *study = study_of(method_at(index), 400, MIXED_SPACE, "lookahead = 3");
        struct search *search = function_search_run(study, always_failing);
        uint64_t best;
        CU_ASSERT_EQUAL(search_best(search, &best, 1) + search->front.count, 0);
        CU_ASSERT(check_candidates(&search->history) > 100);
        search_destroy(search);
        study_destroy(study);
    }
}

static void a_failed_replicate_is_the_worst_value(void)
{
    const struct {
        const char *goal, *aggregate;
        double objective;
    } cases[] = {{"minimize", "median", 5},
                 {"maximize", "median", 1},
                 {"minimize", "mean", INFINITY},
                 {"maximize", "mean", -INFINITY}};
    for (int at = 0; at < COUNT_OF(cases); at++) {
        struct study *study =
            unit_study("model = 'knobs'\nrun.replicates = 3\n[search]\nalgorithm = 'random'\nmax_evaluations = 1\n"
                       "objective = { column = 'Bowl:final', goal = '%s', aggregate = '%s' }\nspace = " MIXED_SPACE,
                       cases[at].goal, cases[at].aggregate);
        struct search *search = search_create(&study->search);
        search_tell(search, (const double *const[OUTPUTS]){(const double[]){5, NAN, 1}});
        CU_ASSERT_EQUAL(search_objective_of(&study->search, search->history.candidates[0].cost), cases[at].objective);
        search_destroy(search);
        study_destroy(study);
    }
}

SUITE(search, TEST(a_larger_budget_carries_on_the_same_course), TEST(a_small_space_is_used_up_exactly),
      TEST(the_best_of_a_small_noisy_space_are_told_apart), TEST(a_failed_replicate_does_not_move_a_pattern),
      TEST(a_search_in_which_all_fails_has_no_best), TEST(a_failed_replicate_is_the_worst_value));
