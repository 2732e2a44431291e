/* Faults of a track, of no track, and of the whole device. A submission here has 255 turns, from tick 0. */
#include "tests/device/fixture.h"

#define THREE_RUNS COINS " --steps 2000 --reps 3"

static const struct fixture_options singly = {.tracks = 3, .pack = 1};

static struct fixture *begin(const char *study, struct fixture_options options, struct mischief planned)
{
    struct fixture *fixture = fixture_begin(study, options);
    mischief = planned;
    mischief.fake_ns = 1;
    return fixture;
}

static void check_blamed(struct fixture *fixture, const char *verdicts, int64_t ticks, const char *note)
{
    fixture_finish(fixture);
    CU_ASSERT_FATAL(fixture_has_verdicts(fixture, verdicts));
    const struct outcome *blamed = fixture_outcome(fixture, (uint64_t)(strchr(verdicts, 'x') - verdicts));
    CU_ASSERT_EQUAL(blamed->ticks, ticks);
    CU_ASSERT_EQUAL(blamed->stop_reason, STOP_FAULT);
    CU_ASSERT_PTR_NOT_NULL(strstr(blamed->note, note));
    CU_ASSERT_FALSE(fixture->interleaver->is_lost);
    fixture_end(fixture);
}

/* The fifth launch is the second run's second. It is made while the first is still being read back. */
static void a_fault_ends_its_own_track_once_the_sample_before_it_is_read_back(void)
{
    check_blamed(begin(THREE_RUNS, singly, (struct mischief){.refused_at = 5, .held_for = 6}), ".x.", 254, "queuing");
    check_blamed(begin(THREE_RUNS, singly, (struct mischief){.fails_at = 5, .held_for = 6}), ".x.", 254, "stepping");
    check_blamed(begin(THREE_RUNS, singly, (struct mischief){.read_fails_at = 5}), ".x.", 254, "reading samples");
}

static void a_stop_drops_the_faults_of_later_steps(void)
{
    const char *study = COINS " --steps 2000 --stop Clock>=10";
    const struct fixture_options by_the_tick = {.tracks = 1, .by_the_tick = true};
    const struct mischief later[] = {
        {.refused_at = 2, .held_for = 2}, {.fails_at = 2, .held_for = 2}, {.refused_at = 12}};
    for (int at = 0; at < COUNT_OF(later); at++) {
        struct fixture *fixture = begin(study, at == 2 ? by_the_tick : singly, later[at]);
        fixture_finish(fixture);
        CU_ASSERT(record.launches >= later[at].refused_at + later[at].fails_at);
        CHECK_VERDICTS(fixture, ".");
        fixture_end(fixture);
    }
    /* Each tick takes a launch, from tick 0. */
    check_blamed(begin(study, by_the_tick, (struct mischief){.refused_at = 11}), "x", 9, "queuing");
}

/* The first run's second submission fails, after its first has stopped it. */
static void a_dropped_fault_falls_on_no_other_run(void)
{
    const char *study = COINS " --steps 2000 --vary offset=0,-600,-700 --stop Clock>=10";
    for (int tracks = 1; tracks <= 2; tracks++) {
        struct fixture *fixture = begin(study, (struct fixture_options){.tracks = tracks, .pack = 1},
                                        (struct mischief){.fails_at = 1 + tracks, .held_for = 2L * tracks});
        fixture_poll(fixture, 3);
        CHECK_VERDICTS(fixture, ".--");
        if (tracks == 2)
            faulty_opencl_give_notice();
        fixture_finish(fixture);
        CHECK_VERDICTS(fixture, ALL_RIGHT);
        fixture_end(fixture);
    }
}

static void a_fault_in_a_pack_is_pinned_on_one_run(void)
{
    for (int gives_notice = 0; gives_notice < 2; gives_notice++) {
        struct fixture *fixture =
            begin(COINS " --steps 600 --reps 12", (struct fixture_options){.tracks = 2, .pack = 4},
                  (struct mischief){.poison_gives_notice = gives_notice});
        mischief.poison = plan_seed(&fixture->study->plan, 0, 5);
        check_blamed(fixture, ".....x......", 0, gives_notice ? "a page fault" : "stepping");
    }
}

static void a_passing_fault_in_a_pack_blames_no_run(void)
{
    struct fixture *fixture =
        begin(THREE_RUNS, (struct fixture_options){.tracks = 1}, (struct mischief){.fails_at = 3});
    fixture_finish(fixture);
    CHECK_VERDICTS(fixture, ALL_RIGHT);
    CU_ASSERT(record.each[0].slots == 3 && record.each[record.count - 2].slots == 1);
    fixture_end(fixture);
}

/* The second run has met its stop condition too, but in a sample that has not been taken. */
static void an_untraced_fault_ends_the_live_tracks_and_spares_those_that_had_ended(void)
{
    const char *study = COINS " --steps 2000 --vary offset=0,-300,-1e9 --stop Clock>=10";
    check_blamed(begin(study, singly, (struct mischief){.notice_at = 5}), ".xx", 254, "a page fault");
}

static void a_notice_of_a_traced_fault_ends_no_other_track(void)
{
    check_blamed(begin(THREE_RUNS, singly, (struct mischief){.notice_at = 5, .refused_at = 5}), ".x.", 254, "queuing");
    check_blamed(begin(THREE_RUNS, singly, (struct mischief){.notice_at = 5, .fails_at = 5}), ".x.", 254, "stepping");
}

static void check_lost(struct fixture *fixture, const char *verdicts)
{
    fixture_finish(fixture);
    CHECK_VERDICTS(fixture, verdicts);
    struct run_queue_state state = run_queue_state(fixture->run_queue);
    CU_ASSERT(state.capacity.slots == 0 && state.capacity.engines == 0 && !state.failed);
    CU_ASSERT_PTR_NOT_NULL(strstr(text_string(&fixture->warnings), "go back to the pool"));
    fixture_end(fixture);
}

static void after_a_lost_device_no_run_is_blamed(void)
{
    const char *study = COINS " --steps 2000 --vary offset=0,-1e9,-2e9,-3e9,-4e9 --stop Clock>=10";
    check_lost(begin(study, singly, (struct mischief){.lost_at = 8}), ".----");
    check_lost(begin(study, (struct fixture_options){.tracks = 2, .pack = 2}, (struct mischief){.lost_at = 4}),
               ".----");
    check_lost(begin(study, singly, (struct mischief){.cannot_be_asked = true}), "-----");
    /* Here only the driver's notice tells of it, and the probe then gives a wrong answer. */
    check_lost(begin(study, singly, (struct mischief){.notice_at = 3, .spoiled_read_at = 4}), "-----");
}

static void a_device_that_fails_every_run_is_given_up(void)
{
    check_lost(begin(COINS " --steps 5 --reps 20", (struct fixture_options){.tracks = 1, .pack = 1},
                     (struct mischief){.fails_every_launch = true}),
               "xxxxxxxxxxxxxxxx----");
}

static void a_device_that_ends_a_run_for_no_reason_is_not_believed(void)
{
    struct mischief ends_early = {.spoiled_read_at = 2, .spoiled_word = offsetof(struct drove_readback, has_ended) / 4};
    check_blamed(begin(THREE_RUNS, singly, ends_early), ".x.", 0, "disagree");
}

static void whichever_call_fails_each_run_comes_out_once_and_right_or_blamed(void)
{
    long calls = 1;
    for (int by_the_tick = 0; by_the_tick < 2; by_the_tick++) {
        for (long at = 0; at <= calls; at += unit_is_full() || !by_the_tick ? 1 : 7) {
            struct fixture *fixture =
                begin(COINS " --steps 4 --vary offset=0,-1,-9,1,-8 --stop Clock>=2",
                      (struct fixture_options){.tracks = 2, .pack = 2, .by_the_tick = by_the_tick},
                      (struct mischief){.call_at = at});
            fixture_finish(fixture);
            calls = at ? calls : record.calls;
            CU_ASSERT_EQUAL(strspn(fixture_verdicts(fixture), ".x"), 5);
            CU_ASSERT(fixture->outcomes.not_ok <= (at > 0));
            fixture_end(fixture);
        }
        CU_ASSERT(calls > 30);
    }
}

SUITE(faults, TEST(a_fault_ends_its_own_track_once_the_sample_before_it_is_read_back),
      TEST(a_stop_drops_the_faults_of_later_steps), TEST(a_dropped_fault_falls_on_no_other_run),
      TEST(a_fault_in_a_pack_is_pinned_on_one_run), TEST(a_passing_fault_in_a_pack_blames_no_run),
      TEST(an_untraced_fault_ends_the_live_tracks_and_spares_those_that_had_ended),
      TEST(a_notice_of_a_traced_fault_ends_no_other_track), TEST(after_a_lost_device_no_run_is_blamed),
      TEST(a_device_that_fails_every_run_is_given_up), TEST(a_device_that_ends_a_run_for_no_reason_is_not_believed),
      TEST(whichever_call_fails_each_run_comes_out_once_and_right_or_blamed));
