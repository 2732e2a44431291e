/* How large packs are, and how many commands they take. */
#include "tests/device/fixture.h"

#define LARGE_SIR "sir --set grid_width=1024 --set grid_height=1024"

static int first_pack(const char *study, bool as_h100)
{
    struct fixture *fixture =
        fixture_begin(study, (struct fixture_options){.tracks = DEFAULT_TRACKS, .as_h100 = as_h100});
    int slots = fixture->interleaver->wanted;
    fixture_end(fixture);
    return slots;
}

static void a_gpus_packs_fill_it_and_are_worth_their_launches(void)
{
    /* Groups of 64 work-items, of which 132 units hold 4,224. */
    CU_ASSERT_EQUAL(first_pack("sir --set grid_width=64 --set grid_height=64 --steps 1000000 --series-every 0 "
                               "--reps 99999",
                               true),
                    MAX_CONCURRENT);
    /* 66 would fill it, but their tick would be over in 70 us. */
    CU_ASSERT_EQUAL(first_pack(LARGE_SIR " --steps 1000000 --series-every 0 --reps 2000", true), 256);
    CU_ASSERT_EQUAL(first_pack("sir --set grid_width=16384 --set grid_height=16384 --reps 2000", true), 1);
}

static void long_runs_get_fewer_slots_than_short_ones(void)
{
    CU_ASSERT_EQUAL(first_pack(COINS " --steps 10 --reps 9999", false), MAX_CONCURRENT);
    struct fixture *fixture =
        fixture_begin(LARGE_SIR " --steps 100000 --reps 9999", (struct fixture_options){.tracks = 1});
    CU_ASSERT((uint64_t)fixture->interleaver->wanted <= 4 * fixture->device->info.compute_units);
    fixture_end(fixture);
}

static size_t latest_pack(void)
{
    int at = record.count - 1;
    while (record.each[at].kind != CALL_LAUNCH)
        at--;
    return record.each[at].slots;
}

static void packs_follow_the_devices_timer(void)
{
    const char *study = COINS " --steps 3 --reps 40000";
    struct fixture *fixture = fixture_begin(study, (struct fixture_options){.tracks = 1});
    mischief.fake_ns = 10000000000;
    fixture_poll(fixture, 14);
    CU_ASSERT(record.each[0].slots == MAX_CONCURRENT && latest_pack() < MAX_CONCURRENT / 8);
    mischief.fake_ns = 1000;
    for (int polls = 0; polls < 80 && latest_pack() < MAX_CONCURRENT; polls++)
        fixture_poll(fixture, 1);
    CU_ASSERT_EQUAL(latest_pack(), MAX_CONCURRENT);
    fixture_end(fixture);
}

/* Runs stop at different ticks, so the track would never be empty if it went on taking them. */
static void a_busy_track_that_is_far_too_small_is_opened_again(void)
{
    struct fixture *fixture =
        fixture_begin(COINS " --steps 100000 --reps 30000 --stop Heads>=150", (struct fixture_options){.tracks = 1});
    packing_update_pace(fixture->interleaver, 1e9);
    mischief.fake_ns = 1;
    fixture_poll(fixture, 1);
    size_t first = latest_pack();
    for (int polls = 0; polls < 200 && latest_pack() <= first; polls++)
        fixture_poll(fixture, 1);
    CU_ASSERT(latest_pack() > first && run_queue_state(fixture->run_queue).ready > 0);
    fixture_end(fixture);
}

/* Beside those, a submission starts, finishes and reduces. */
static void a_tick_of_a_large_automaton_is_one_launch_with_one_argument(void)
{
    const char *const studies[] = {
        "ising --set grid_width=70 --set grid_height=40 --steps 99 --stop Energy>9",
        "sir --set grid_width=70 --set grid_height=40 --steps 99 --act seed_outbreak@5 --stop Infected<0"};
    for (int at = 0; at < COUNT_OF(studies); at++) {
        struct fixture *fixture =
            fixture_begin(studies[at], (struct fixture_options){.tracks = 1, .by_the_tick = true});
        fixture_finish(fixture);
        CHECK_VERDICTS(fixture, ".");
        CU_ASSERT_EQUAL(record.reads, 1);
        CU_ASSERT_EQUAL(record.all_launches, 100 + 3);
        CU_ASSERT(record.arguments <= 100 + 4 * 4);
        fixture_end(fixture);
    }
}

static void an_empty_track_keeps_its_memory_for_the_next_runs(void)
{
    struct fixture *fixture =
        fixture_begin(COINS " --steps 5 --reps 8", (struct fixture_options){.tracks = 1, .pack = 4});
    struct range later = run_queue_recall(fixture->run_queue, 4);
    fixture_poll(fixture, 10);
    CHECK_VERDICTS(fixture, "....----");
    CU_ASSERT(record.bytes > 0);
    mischief.most_queues = record.queues;
    run_queue_add(fixture->run_queue, later);
    fixture_finish(fixture);
    CHECK_VERDICTS(fixture, ALL_RIGHT);
    fixture_end(fixture);
}

SUITE(sizing, TEST(a_gpus_packs_fill_it_and_are_worth_their_launches), TEST(long_runs_get_fewer_slots_than_short_ones),
      TEST(packs_follow_the_devices_timer), TEST(a_busy_track_that_is_far_too_small_is_opened_again),
      TEST(a_tick_of_a_large_automaton_is_one_launch_with_one_argument),
      TEST(an_empty_track_keeps_its_memory_for_the_next_runs));
