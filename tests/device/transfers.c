/* What crosses the bus: parameters and seeds one way, and rows the other. */
#include "tests/device/fixture.h"

#include <stdio.h>

#define NETWORK "gossip --set num_agents=2000 --steps 3"

/* For each run, and of what is read for each submission too, once they have all been found right. */
static struct device_usage usage_of(const char *study, uint64_t *room_bytes)
{
    struct fixture *fixture = fixture_begin(study, (struct fixture_options){.tracks = 1, .pack = 40});
    struct device_usage before = fixture->device->usage;
    fixture_finish(fixture);
    CHECK_VERDICTS(fixture, ALL_RIGHT);
    CU_ASSERT(record.writes > 0 && record.pageable_writes == 0);
    struct device_usage after = fixture->device->usage;
    struct device_usage each = {.bytes_sent = (after.bytes_sent - before.bytes_sent) / fixture->runs,
                                .bytes_read =
                                    (after.bytes_read - before.bytes_read) / fixture->runs / (uint64_t)record.reads};
    *room_bytes = sizeof(uint32_t) * fixture->interleaver->class.room;
    fixture_end(fixture);
    return each;
}

static void no_state_is_sent_and_no_sample_is_read(void)
{
    const char *const models[] = {"sir --set grid_width=99 --set grid_height=99", "moss", "herd --set max_agents=500"};
    for (int at = 0; at < COUNT_OF(models); at++) {
        char study[200];
        uint64_t room_bytes;
        snprintf(study, sizeof study, "%s --steps 60 --series-every 0 --reps 40", models[at]);
        struct device_usage usage = usage_of(study, &room_bytes);
        CU_ASSERT(usage.bytes_sent < 200 && usage.bytes_read < 500);
    }
}

static void of_a_network_only_the_links_are_sent(void)
{
    uint64_t room_bytes;
    struct device_usage usage = usage_of(NETWORK " --reps 6", &room_bytes);
    /* 12,000 links, each with an end and a weight. */
    CU_ASSERT(usage.bytes_sent > 96000 && usage.bytes_sent < room_bytes / 2);
}

static void runs_that_are_still_being_started_go_back_when_the_device_is_lost(void)
{
    struct fixture *fixture = fixture_begin(NETWORK " --reps 200", (struct fixture_options){.tracks = 4, .pack = 50});
    mischief.lost_at = 1;
    fixture_finish(fixture);
    CU_ASSERT(fixture->interleaver->is_lost && run_queue_state(fixture->run_queue).ready == 200);
    fixture_end(fixture);
}

/* The rows of 60 runs are too many for the device's thread. */
static void rows_that_the_pool_is_copying_survive_the_loss_of_the_device(void)
{
    for (long lost_at = 0; lost_at < 6; lost_at++) {
        struct fixture *fixture =
            fixture_begin("probe --steps 200 --reps 360", (struct fixture_options){.tracks = 3, .pack = 60});
        mischief = (struct mischief){.lost_at = lost_at, .fake_ns = 1};
        fixture_finish(fixture);
        CU_ASSERT_EQUAL(strspn(fixture_verdicts(fixture), lost_at ? ".-" : "."), 360);
        CU_ASSERT(lost_at == 0 || fixture->interleaver->is_lost);
        fixture_end(fixture);
    }
}

/* Each submission ends at another place among the samples, the windows and the points of the series. */
static void reducers_and_series_carry_on_from_one_submission_to_the_next(void)
{
    uint64_t rng = 17;
    for (int trial = 0; trial < (unit_is_full() ? 600 : 16); trial++) {
        struct text line = {0};
        unsigned every = 1 + (unsigned)unit_random(&rng, 4), warmup = (unsigned)unit_random(&rng, 5);
        text_printf(&line,
                    "probe --reps 3 --vary pole=-1,%u,%u --warmup %u --steps %u --stats-every %u --series-every %u "
                    "--reduce Heads:argmax --reduce Heads:argmin --reduce Clock:argmax --reduce Heads:first>135 "
                    "--reduce Clock:mean@%u..%u --stop Heads>=%u",
                    warmup, warmup + 3 * every, warmup, (unsigned)unit_random(&rng, 40), every,
                    every * (unsigned)unit_random(&rng, 4), warmup, warmup + (unsigned)unit_random(&rng, 20),
                    138 + (unsigned)unit_random(&rng, 12));
        struct fixture *fixture = fixture_begin(line.chars, (struct fixture_options){.tracks = 1, .pack = 4});
        fixture_poll(fixture, trial % 2);
        fixture->interleaver->entries[0].track.pace = 1e5;
        mischief.fake_ns = 20000000L << unit_random(&rng, 4);
        fixture_finish(fixture);
        if (!fixture_has_verdicts(fixture, ALL_RIGHT)) {
            printf("    in trial %d: %s\n", trial, line.chars);
            CU_FAIL("a run differs");
        }
        fixture_end(fixture);
        text_free(&line);
    }
}

SUITE(transfers, TEST(no_state_is_sent_and_no_sample_is_read), TEST(of_a_network_only_the_links_are_sent),
      TEST(runs_that_are_still_being_started_go_back_when_the_device_is_lost),
      TEST(rows_that_the_pool_is_copying_survive_the_loss_of_the_device),
      TEST(reducers_and_series_carry_on_from_one_submission_to_the_next));
