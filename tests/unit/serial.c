/* The serial kind on lanes. Under the sanitizers, this also shows that each state is destroyed once. */
#include "tests/unit/lanes_fixture.h"

#include "common/philox.h"

#include <math.h>

static double final_of(const struct study *study, const struct outcome *outcome, const char *reducer)
{
    return outcome->numbers[names_find(NAMES(study->measure.reducers, study->measure.reducer_count), reducer)];
}

static void free_fixture(struct lanes_fixture *fixture)
{
    outcome_list_free(&fixture->outcomes);
    study_destroy(fixture->study);
}

static void draws_have_their_distributions(void)
{
    enum { RUNS = 20000 };
    struct lanes_fixture fixture = {.study = unit_study("model='walker'\nrun={steps=1, replicates=%d}", RUNS)};
    double sum = 0, squares = 0, beyond_two = 0, uniforms = 0;
    lanes_fixture_run(&fixture, 2, (struct range){0, RUNS}, RUNS);
    for (const struct outcome *outcome = fixture.outcomes.first; outcome; outcome = outcome->next) {
        double place = final_of(fixture.study, outcome, "Place:final");
        sum += place;
        squares += place * place;
        beyond_two += fabs(place) > 2;
        uniforms += final_of(fixture.study, outcome, "Uniform:final");
    }
    CU_ASSERT_DOUBLE_EQUAL(sum / RUNS, 0, 4 / sqrt(RUNS));
    CU_ASSERT_DOUBLE_EQUAL(squares / RUNS, 1, 4 * sqrt(2.0 / RUNS));
    CU_ASSERT_DOUBLE_EQUAL(beyond_two / RUNS, 0.0455, 4 * sqrt(0.0455 / RUNS));
    CU_ASSERT_DOUBLE_EQUAL(uniforms / RUNS, 0.5, 4 * sqrt(1.0 / 12 / RUNS));
    free_fixture(&fixture);
}

static void an_action_draws_from_a_stream_of_its_own(void)
{
    struct lanes_fixture plain = {.study = unit_study("model='walker'\nrun={steps=9}")};
    struct lanes_fixture kicked = {.study = unit_study("model='walker'\nrun={steps=9}\naction=[{id='kick', tick=4}]")};
    lanes_fixture_run(&plain, 1, (struct range){0, 1}, 1);
    lanes_fixture_run(&kicked, 1, (struct range){0, 1}, 1);
    const struct outcome *before = plain.outcomes.first, *after = kicked.outcomes.first;
    struct drove_philox block = drove_philox_draw(after->seed, 0, 4, DROVE_STREAM_ACTIONS, 0);
    CU_ASSERT(final_of(plain.study, before, "Place:final") == final_of(kicked.study, after, "Place:final"));
    CU_ASSERT_DOUBLE_EQUAL(final_of(kicked.study, after, "Kicks:final"), block.word[1] * 0x1p-32, 1e-9);
    CU_ASSERT_NOT_EQUAL(before->digest, after->digest);
    free_fixture(&plain);
    free_fixture(&kicked);
}

static void a_model_fails_its_own_run_and_no_other(void)
{
    static const char *const notes[] = {NULL, "never left home", "fell over", "fell over", NULL};
    static const int64_t ticks[] = {50, 0, 40, 50, 50};
    struct lanes_fixture fixture = {
        .study = unit_study("model='walker'\nrun={steps=50}\n"
                            "[[block]]\nfactors=[{param='fail_at', values=[-1, 0, 40, 50, 51]}]")};
    lanes_fixture_run(&fixture, 1, (struct range){0, 5}, 5);
    for (const struct outcome *outcome = fixture.outcomes.first; outcome; outcome = outcome->next) {
        const char *note = notes[outcome->run];
        CU_ASSERT(outcome->status == (note ? STATUS_FAILED : STATUS_OK) && outcome->ticks == ticks[outcome->run]);
        CU_ASSERT(note ? strcmp(outcome->note, note) == 0 : outcome->digest == fixture.outcomes.first->digest);
    }
    free_fixture(&fixture);
}

/* Config 100 is one step of hours, among others that are taken with it. */
#define ONE_ENDLESS_STEP                                                         \
    "model='chain_load'\nrun={steps=1}\nset={cost_us=0}\n"                       \
    "[[block]]\nfactors=[{param='sigma', range={min=0, max=0.99, step=0.01}}]\n" \
    "[[block]]\nfactors=[{param='cost_us', values=[1e10]}]\n"                    \
    "[[block]]\nfactors=[{param='sigma', range={min=0, max=0.98, step=0.01}}]"

static void one_endless_step_holds_back_no_other_run_and_stays_pending_at_a_stop(void)
{
    struct lanes_fixture fixture = {.study = unit_study(ONE_ENDLESS_STEP)};
    lanes_fixture_run(&fixture, 2, (struct range){0, 200}, 199);
    CU_ASSERT(fixture.outcomes.count == 199 && fixture.outcomes.not_ok == 0);
    free_fixture(&fixture);
}

static void a_timeout_reaches_into_a_long_step(void)
{
    struct lanes_fixture fixture = {unit_study(ONE_ENDLESS_STEP), .timeout_s = 0.02};
    lanes_fixture_run(&fixture, 1, (struct range){100, 1}, 1);
    CU_ASSERT_EQUAL(fixture.outcomes.first->status, STATUS_TIMED_OUT);
    free_fixture(&fixture);
}

SUITE(serial, TEST(draws_have_their_distributions), TEST(an_action_draws_from_a_stream_of_its_own),
      TEST(a_model_fails_its_own_run_and_no_other),
      TEST(one_endless_step_holds_back_no_other_run_and_stays_pending_at_a_stop),
      TEST(a_timeout_reaches_into_a_long_step));
