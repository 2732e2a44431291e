/* The memory budget, and running out of memory. */
#include "tests/device/fixture.h"

#define EIGHT_RUNS COINS " --steps 600 --reps 8"

static long slot_bytes(void)
{
    struct fixture *fixture = fixture_begin(EIGHT_RUNS, (struct fixture_options){.tracks = 1, .pack = 1});
    long bytes = (long)fixture->interleaver->class.slot_bytes;
    fixture_poll(fixture, 1);
    CU_ASSERT_EQUAL(record.bytes, bytes);
    fixture_end(fixture);
    return bytes;
}

static void runs_are_admitted_against_the_budget(void)
{
    long each = slot_bytes();
    const int fitting[][2] = {{1, 1}, {3, 3}, {7, 4}, {8, 8}};
    for (int at = 0; at < COUNT_OF(fitting); at++) {
        struct fixture *fixture = fixture_begin(
            EIGHT_RUNS, (struct fixture_options){.tracks = 4, .budget = (uint64_t)(fitting[at][0] * each + 9)});
        fixture_poll(fixture, 1);
        CU_ASSERT_EQUAL(run_queue_state(fixture->run_queue).taken, (uint64_t)fitting[at][1]);
        CU_ASSERT_EQUAL(run_queue_state(fixture->run_queue).capacity.slots, fitting[at][1]);
        fixture_finish(fixture);
        CHECK_VERDICTS(fixture, ALL_RIGHT);
        CU_ASSERT_EQUAL(record.most_bytes, fitting[at][1] * each);
        fixture_end(fixture);
    }
}

static void a_run_too_large_to_share_goes_alone(void)
{
    struct fixture *fixture = fixture_begin(COINS " --steps 600 --stats-every 50 --set grid_width=512 "
                                                  "--vary grid_height=1,2,1024,3,4",
                                            (struct fixture_options){.tracks = 4, .pack = 1, .budget = 40000});
    bool has_gone = false, others_shared = false;
    for (int polls = 0; polls < 10000 && fixture->outcomes.count < 5; polls++) {
        fixture_poll(fixture, 1);
        int live = interleaver_live_tracks(fixture->interleaver);
        has_gone |= record.bytes > 40000;
        others_shared |= live == 2;
        CU_ASSERT(record.bytes <= 40000 || live == 1);
    }
    CU_ASSERT(has_gone && others_shared);
    CHECK_VERDICTS(fixture, ALL_RIGHT);
    fixture_end(fixture);
}

static void running_out_beside_others_requeues_holds_and_lowers_the_track_count(void)
{
    long each = slot_bytes();
    for (int is_lazy = 0; is_lazy < 2; is_lazy++) {
        struct fixture *fixture = fixture_begin(EIGHT_RUNS, (struct fixture_options){.tracks = 3, .pack = 1});
        mischief = (struct mischief){.memory = 2 * each, .is_lazy = is_lazy, .fake_ns = 1};
        fixture_poll(fixture, 2);
        CU_ASSERT(fixture->interleaver->is_held);
        CU_ASSERT_EQUAL(fixture->interleaver->options.tracks, 2);
        CU_ASSERT_EQUAL(run_queue_state(fixture->run_queue).ready, 6);
        CU_ASSERT_EQUAL(run_queue_state(fixture->run_queue).capacity.slots, 2);
        fixture_finish(fixture);
        CHECK_VERDICTS(fixture, ALL_RIGHT);
        CU_ASSERT_EQUAL(fixture->interleaver->options.tracks, 2);
        fixture_end(fixture);
    }
}

/* Memory comes free at once, so only the hold keeps runs out. */
static void packing_is_held_until_a_track_ends(void)
{
    struct fixture *fixture =
        fixture_begin(COINS " --steps 3000 --reps 8", (struct fixture_options){.tracks = 4, .pack = 1});
    mischief = (struct mischief){.memory = 3 * (long)fixture->interleaver->class.slot_bytes - 1, .fake_ns = 1};
    fixture_poll(fixture, 2);
    mischief.memory = 0;
    while (fixture->outcomes.count == 0) {
        CU_ASSERT_EQUAL(interleaver_live_tracks(fixture->interleaver), 2);
        fixture_poll(fixture, 1);
    }
    CU_ASSERT_FALSE(fixture->interleaver->is_held);
    fixture_finish(fixture);
    CHECK_VERDICTS(fixture, ALL_RIGHT);
    fixture_end(fixture);
}

static void a_pack_that_does_not_fit_by_itself_is_halved(void)
{
    long each = slot_bytes();
    struct fixture *fixture = fixture_begin(EIGHT_RUNS, (struct fixture_options){.tracks = 4});
    mischief = (struct mischief){.memory = 3 * each, .is_lazy = true};
    fixture_finish(fixture);
    CHECK_VERDICTS(fixture, ALL_RIGHT);
    CU_ASSERT_EQUAL(fixture->interleaver->most_slots, 2);
    fixture_end(fixture);
}

static void a_run_that_does_not_fit_by_itself_fails_alone(void)
{
    for (int is_lazy = 0; is_lazy < 2; is_lazy++) {
        struct fixture *fixture = fixture_begin(COINS " --steps 5 --set grid_width=512 --vary grid_height=1,1024,3",
                                                (struct fixture_options){.tracks = 2, .pack = 1});
        mischief = (struct mischief){.memory = 40000, .is_lazy = is_lazy};
        fixture_finish(fixture);
        CU_ASSERT_FATAL(fixture_has_verdicts(fixture, ".x."));
        CU_ASSERT_PTR_NOT_NULL(strstr(fixture_outcome(fixture, 1)->note, "ran out of memory"));
        fixture_end(fixture);
    }
}

static void running_out_of_queues_is_no_loss_of_the_device(void)
{
    struct fixture *fixture = fixture_begin(EIGHT_RUNS, (struct fixture_options){.tracks = 3, .pack = 1});
    mischief.most_queues = 2;
    fixture_finish(fixture);
    CHECK_VERDICTS(fixture, ALL_RIGHT);
    fixture_end(fixture);
}

/* Each run's series take 1.6 MB. */
static void series_count_against_the_hosts_memory(void)
{
    struct fixture *fixture = fixture_begin("probe --steps 100000 --reps 99",
                                            (struct fixture_options){.tracks = 2, .pack = 9, .host_budget = 10000000});
    fixture_poll(fixture, 1);
    CU_ASSERT_EQUAL(run_queue_state(fixture->run_queue).taken, 6);
    fixture_end(fixture);
}

static void a_device_leaves_a_run_for_each_idle_lane(void)
{
    struct run_queue *run_queue = run_queue_create((struct capacity){3 + 400, 3 + 1});
    run_queue_add(run_queue, (struct range){0, 1});
    CU_ASSERT_EQUAL(run_queue_share(run_queue, 100, false), 1);
    run_queue_count_busy(run_queue, 1);
    CU_ASSERT_EQUAL(run_queue_share(run_queue, 100, true), 0);
    run_queue_add(run_queue, (struct range){1, 39});
    CU_ASSERT_EQUAL(run_queue_share(run_queue, 100, true), 10);
    CU_ASSERT_EQUAL(run_queue_share(run_queue, 400, true), 37);
    run_queue_add(run_queue, (struct range){40, 1000});
    CU_ASSERT_EQUAL(run_queue_share(run_queue, 100, true), 100);
    run_queue_destroy(run_queue);
}

SUITE(packing, TEST(runs_are_admitted_against_the_budget), TEST(a_run_too_large_to_share_goes_alone),
      TEST(running_out_beside_others_requeues_holds_and_lowers_the_track_count),
      TEST(packing_is_held_until_a_track_ends), TEST(a_pack_that_does_not_fit_by_itself_is_halved),
      TEST(a_run_that_does_not_fit_by_itself_fails_alone), TEST(running_out_of_queues_is_no_loss_of_the_device),
      TEST(series_count_against_the_hosts_memory), TEST(a_device_leaves_a_run_for_each_idle_lane));
