/* Submissions, readbacks, stops and timeouts. */
#include "tests/device/fixture.h"

#include <math.h>
#include <pthread.h>
#include <sys/resource.h>

static int count_calls(enum call_kind kind, cl_command_queue queue)
{
    int count = 0;
    for (int at = 0; at < record.count; at++)
        count += record.each[at].kind == kind && (!queue || record.each[at].queue == queue);
    return count;
}

static const struct call *launch(int number)
{
    const struct call *call = record.each;
    while (call->kind != CALL_LAUNCH || number--)
        call++;
    return call;
}

static void tracks_go_in_turn_with_two_submissions_and_one_readback_in_flight(void)
{
    struct fixture *fixture =
        fixture_begin(COINS " --steps 2000 --reps 5", (struct fixture_options){.tracks = 3, .pack = 1});
    mischief.held_for = 1000;
    fixture_poll(fixture, 10);
    CU_ASSERT_EQUAL_FATAL(record.launches, 6);
    for (int at = 0; at < 3; at++) {
        CU_ASSERT_PTR_NOT_EQUAL(launch(at)->queue, launch((at + 1) % 3)->queue);
        CU_ASSERT_PTR_EQUAL(launch(at)->queue, launch(at + 3)->queue);
        CU_ASSERT_EQUAL(count_calls(CALL_READ, launch(at)->queue), 1);
    }
    CU_ASSERT_FALSE(interleaver_poll(fixture->interleaver));
    mischief.held_for = 0;
    fixture_finish(fixture);
    CHECK_VERDICTS(fixture, ALL_RIGHT);
    fixture_end(fixture);
}

static void a_readback_carries_many_samples(void)
{
    for (int by_the_tick = 0; by_the_tick < 2; by_the_tick++) {
        struct fixture *fixture = fixture_begin(COINS " --steps 1000 --stop Clock>=999",
                                                (struct fixture_options){.tracks = 1, .by_the_tick = by_the_tick});
        mischief.fake_ns = 1;
        fixture_finish(fixture);
        CHECK_VERDICTS(fixture, ".");
        CU_ASSERT(record.reads <= 5);
        CU_ASSERT(by_the_tick ? record.launches >= 1000 : record.launches <= 5);
        fixture_end(fixture);
    }
}

static uint32_t turns_once_timed(long submission_ns, int pack)
{
    struct fixture *fixture = fixture_begin(COINS " --steps 100000 --stats-every 100000 --reps 4",
                                            (struct fixture_options){.tracks = 1, .pack = pack});
    mischief.fake_ns = submission_ns;
    fixture_poll(fixture, 2);
    uint32_t first = launch(0)->turns, second = launch(1)->turns;
    CU_ASSERT_EQUAL(first, 1024);
    fixture_end(fixture);
    return second;
}

static void submissions_are_bounded_in_steps_and_in_time(void)
{
    CU_ASSERT_EQUAL(turns_once_timed(1, 1), 1024);
    CU_ASSERT_EQUAL(turns_once_timed(200000000, 1), 256);
    CU_ASSERT_EQUAL(turns_once_timed(200000000, 4), 256);
    CU_ASSERT_EQUAL(turns_once_timed(900000000000, 1), 1);
}

static void submissions_grow_little_by_little(void)
{
    struct fixture *fixture =
        fixture_begin(COINS " --steps 100000 --stats-every 100000", (struct fixture_options){.tracks = 1});
    mischief.fake_ns = 2000000000;
    fixture_poll(fixture, 2);
    mischief.fake_ns = 1;
    fixture_poll(fixture, 1);
    CU_ASSERT(launch(1)->turns == 25 && launch(2)->turns == 102);
    fixture_end(fixture);
}

static void slots_are_filled_again_while_a_long_run_goes_on(void)
{
    struct fixture *fixture = fixture_begin(COINS " --steps 9000 --vary offset=-1e9,0,1,2,3,4,5,6 --stop Clock>=10",
                                            (struct fixture_options){.tracks = 1, .pack = 3});
    mischief.fake_ns = 1;
    fixture_poll(fixture, 12);
    CHECK_VERDICTS(fixture, "-.......");
    for (int at = 0; at < record.launches; at++)
        CU_ASSERT(launch(at)->queue == launch(0)->queue && launch(at)->slots <= 3);
    CU_ASSERT_EQUAL(launch(0)->slots, 3);
    fixture_finish(fixture);
    CHECK_VERDICTS(fixture, ALL_RIGHT);
    fixture_end(fixture);
}

static void runs_that_the_model_spoils_end_as_on_the_cpu(void)
{
    struct fixture *fixture =
        fixture_begin(COINS " --steps 9 --vary ticket=0,5 --vary pole=-1,3 --stop Clock!=3 --warmup 3",
                      (struct fixture_options){.tracks = 2});
    fixture_finish(fixture);
    CHECK_VERDICTS(fixture, ALL_RIGHT);
    CU_ASSERT_EQUAL(fixture->outcomes.not_ok, 3);
    fixture_end(fixture);
}

static void time_is_shared_among_tracks_and_then_among_their_runs(void)
{
    struct fixture *fixture = fixture_begin(COINS " --steps 1000000 --reps 3",
                                            (struct fixture_options){.tracks = 2, .pack = 2, .timeout_s = 3e4});
    fixture_poll(fixture, 1);
    CU_ASSERT(fixture->interleaver->entries[0].track.live == 2 && fixture->interleaver->entries[1].track.live == 1);
    interleaver_charge(fixture->interleaver, 5e4);
    fixture_poll(fixture, 5);
    CHECK_VERDICTS(fixture, "---");
    interleaver_charge(fixture->interleaver, 2e4);
    fixture_poll(fixture, 5);
    CHECK_VERDICTS(fixture, "--t");
    interleaver_charge(fixture->interleaver, 4e4);
    fixture_finish(fixture);
    CU_ASSERT_FATAL(fixture_has_verdicts(fixture, "ttt"));
    CU_ASSERT_EQUAL(floor(fixture_outcome(fixture, 2)->wall_ms / 5e5), 70);
    CU_ASSERT_EQUAL(floor(fixture_outcome(fixture, 0)->wall_ms / 5e5), 75);
    fixture_end(fixture);
}

static void a_run_that_times_out_has_the_digest_of_its_last_tick(void)
{
    for (int by_the_tick = 0; by_the_tick < 2; by_the_tick++) {
        struct fixture *fixture =
            fixture_begin(COINS " --steps 1000000 --stats-every 7",
                          (struct fixture_options){.tracks = 1, .timeout_s = 1e4, .by_the_tick = by_the_tick});
        fixture_poll(fixture, 2);
        interleaver_charge(fixture->interleaver, 1e4);
        fixture_finish(fixture);
        CU_ASSERT_FATAL(fixture_has_verdicts(fixture, "t"));
        struct stepper *stepper = stepper_create(fixture->study);
        struct error err;
        bool started;
        CU_ASSERT_EQUAL(stepper_begin(stepper, 0, &started, &err), 0);
        stepper_advance(stepper, (uint64_t)fixture_outcome(fixture, 0)->ticks);
        CU_ASSERT_EQUAL(stepper->kind->digest(stepper->world), fixture_outcome(fixture, 0)->digest);
        stepper_destroy(stepper);
        fixture_end(fixture);
    }
}

static void *close_when_done(void *run_queue)
{
    while (run_queue_state(run_queue).done == 0)
        run_queue_wait_for_change(run_queue, 1);
    run_queue_close(run_queue);
    return NULL;
}

/* Each look asks about two commands, and each sleep gives the core up once. */
static void a_poll_that_moves_nothing_sleeps(void)
{
    struct fixture *fixture = fixture_begin(COINS " --steps 5", (struct fixture_options){.tracks = 1});
    struct rusage before, after;
    pthread_t closer;
    mischief.held_for = 400;
    CU_ASSERT_EQUAL_FATAL(pthread_create(&closer, NULL, close_when_done, fixture->run_queue), 0);
    getrusage(RUSAGE_THREAD, &before);
    interleaver_work(fixture->device_study, &fixture->interleaver->options, fixture->run_queue);
    getrusage(RUSAGE_THREAD, &after);
    pthread_join(closer, NULL);
    CU_ASSERT(after.ru_nvcsw - before.ru_nvcsw >= 100);
    fixture_end(fixture);
}

SUITE(tracks, TEST(tracks_go_in_turn_with_two_submissions_and_one_readback_in_flight),
      TEST(a_readback_carries_many_samples), TEST(submissions_are_bounded_in_steps_and_in_time),
      TEST(submissions_grow_little_by_little), TEST(slots_are_filled_again_while_a_long_run_goes_on),
      TEST(runs_that_the_model_spoils_end_as_on_the_cpu), TEST(time_is_shared_among_tracks_and_then_among_their_runs),
      TEST(a_run_that_times_out_has_the_digest_of_its_last_tick), TEST(a_poll_that_moves_nothing_sleeps));
