/* Lanes on an executor, fed through a run queue. */
#include "tests/unit/lanes_fixture.h"

static void every_run_is_done_once_and_as_if_alone(void)
{
    enum { RUNS = 2000 };
    struct lanes_fixture fixture = {.study =
                                        unit_study("model='sir'\nrun={steps=9, replicates=500}\nset={grid_height=9}\n"
                                                   "[[block]]\nfactors=[{param='grid_width', values=[40, 3, 17, 8]}]")};
    uint64_t digests[RUNS] = {0};
    lanes_fixture_run(&fixture, 3, (struct range){0, RUNS}, RUNS);
    CU_ASSERT_EQUAL(fixture.outcomes.count, RUNS);
    for (const struct outcome *outcome = fixture.outcomes.first; outcome; outcome = outcome->next) {
        CU_ASSERT(digests[outcome->run] == 0 && outcome->status == STATUS_OK && outcome->ticks == 9);
        digests[outcome->run] = outcome->digest;
    }
    for (uint64_t run = 37; run < RUNS; run += 333) {
        outcome_list_free(&fixture.outcomes);
        lanes_fixture_run(&fixture, 1, (struct range){run, 1}, 1);
        CU_ASSERT(fixture.outcomes.first && fixture.outcomes.first->digest == digests[run]);
    }
    outcome_list_free(&fixture.outcomes);
    study_destroy(fixture.study);
}

/* Configs 0 to 99 and 101 to 199 stop at once. Config 100 would take hours. */
static struct study *one_endless_run(void)
{
    return unit_study("model='probe'\nrun={steps=2000000000, stop='Clock >= 0'}\nmeasure={series_every=0}\n"
                      "[[block]]\nfactors=[{param='offset', range={min=0, max=99, step=1}}]\n"
                      "[[block]]\nfactors=[{param='offset', values=[-1e12]}]\n"
                      "[[block]]\nfactors=[{param='offset', range={min=1, max=99, step=1}}]");
}

static void a_long_run_hides_no_other_and_yields_to_a_stop(void)
{
    struct lanes_fixture fixture = {.study = one_endless_run()};
    lanes_fixture_run(&fixture, 2, (struct range){0, 200}, 199);
    CU_ASSERT(fixture.outcomes.count == 199 && fixture.outcomes.not_ok == 0);
    outcome_list_free(&fixture.outcomes);
    study_destroy(fixture.study);
}

static void a_timeout_ends_only_the_long_run(void)
{
    struct lanes_fixture fixture = {one_endless_run(), .timeout_s = 0.02};
    lanes_fixture_run(&fixture, 1, (struct range){0, 200}, 200);
    for (const struct outcome *outcome = fixture.outcomes.first; outcome; outcome = outcome->next) {
        CU_ASSERT_EQUAL(outcome->status, outcome->run == 100 ? STATUS_TIMED_OUT : STATUS_OK);
        CU_ASSERT_EQUAL(outcome->stop_reason, outcome->run == 100 ? STOP_TIMEOUT : STOP_CONDITION);
    }
    outcome_list_free(&fixture.outcomes);
    study_destroy(fixture.study);
}

SUITE(lanes, TEST(every_run_is_done_once_and_as_if_alone), TEST(a_long_run_hides_no_other_and_yields_to_a_stop),
      TEST(a_timeout_ends_only_the_long_run));
