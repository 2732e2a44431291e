/* Grids, agents and networks give the CPU's results, whether a run has one work-group or a launch for each phase. */
#include "tests/device/fixture.h"

#include <stdio.h>

/* Its store is too large to be sure of the persistent kernel, so both sets of kernels are built. */
#define HERD "herd --set max_agents=20000 "

static bool was_launched(const char *kernel)
{
    for (int at = 0; at < record.count; at++)
        if (strcmp(record.each[at].kernel, kernel) == 0)
            return true;
    return false;
}

/* Returns how many of the runs were not ok. As a GPU, a run with a launch for each phase has several work-groups. */
static uint64_t check_both_ways(const char *study)
{
    uint64_t not_ok = 0;
    for (int is_persistent = 0; is_persistent < 2; is_persistent++) {
        struct fixture *fixture =
            fixture_begin(study, (struct fixture_options){.tracks = 2, .pack = 3, .as_h100 = true});
        fixture->device_study->persistent_room = is_persistent ? UINT32_MAX : 0;
        fixture_finish(fixture);
        if (!fixture_has_verdicts(fixture, ALL_RIGHT)) {
            printf("    %s: %s\n", is_persistent ? "persistent" : "launched", study);
            CU_FAIL("a run differs");
        }
        CU_ASSERT(was_launched("drove_persistent") == is_persistent && was_launched("drove_measure") != is_persistent);
        not_ok = fixture->outcomes.not_ok;
        fixture_end(fixture);
    }
    return not_ok;
}

/* An agent's memory depends on the order in which it meets the others. 256 is the most that a bin holds uncrowded. */
static void crowded_bins_are_put_in_order(void)
{
    check_both_ways(HERD "--steps 2 --set world_width=1 --set world_height=1 --vary num_agents=256,257,512,513,700");
    check_both_ways(HERD "--steps 1 --set world_width=3 --set world_height=2 --set range=1 --set num_agents=1540");
}

static void scans_and_sums_span_tiles_and_work_groups(void)
{
    check_both_ways(HERD "--steps 3 --set crowd=9000 --set range=1.5 --act flood@1 --act thin@1 --zip "
                         "--vary num_agents=0,1,511,512,1025,4100 --vary world_width=1,17,1,1100,33,150 "
                         "--vary world_height=1,70,1100,3,31,99");
}

/* The first outgrows its room at the start, the second in an action at tick 0, and the third later. */
static void failures_keep_their_ticks_notes_and_samples(void)
{
    CU_ASSERT_EQUAL(check_both_ways("herd --steps 9 --stats-every 4 --set crowd=9000 --act flood@6 --zip "
                                    "--vary max_agents=39,60,60,20000 --vary action.flood=6,0,6,6"),
                    3);
}

/* Agent 0 has a message from every other. The last two runs fail in the middle of a tick. */
static void stages_messages_and_counts_are_the_same(void)
{
    CU_ASSERT_EQUAL(
        check_both_ways("couriers --steps 4 --stats-every 3 --act thin@0 --act thin@2 --set max_agents=9000 "
                        "--zip --vary num_agents=1,700,60,60 --vary world_width=1,30,7,7 "
                        "--vary misuse=none,none,read_dead,far"),
        2);
}

/* The third outgrows its room in a step. */
static void edges_are_edited_alike(void)
{
    if (unit_is_full())
        CU_ASSERT_EQUAL(check_both_ways("ties --steps 3 --act gather@1 --zip --vary num_agents=7,1500,40,300 "
                                        "--vary directed=0,0,0,1 --vary max_mean_degree=40,40,6.5,40"),
                        1);
}

/* The last two runs of the network, and the last of the agents, fail the check of their conditions. */
static void conditions_leave_out_the_same(void)
{
    CU_ASSERT_EQUAL(check_both_ways("whispers --steps 4 --act rouse@2 --zip --vary num_agents=9,1500,300,300,300 "
                                    "--vary directed=0,0,1,0,0 --vary misuse=none,none,none,hears_all,draws_idle"),
                    2);
    if (unit_is_full())
        CU_ASSERT_EQUAL(check_both_ways("beacons --steps 3 --zip --vary num_agents=1,9000,700,300 "
                                        "--vary world_width=30,200,1,30 --vary world_height=30,30,1,30 "
                                        "--vary lit_share=1,0.1,0.5,0.1 --vary misuse=none,none,none,sees_all"),
                        1);
}

static void slices_are_the_same(void)
{
    if (unit_is_full())
        check_both_ways("crystal --steps 3 --act lift@1 --zip --vary grid_width=1,33,200 --vary grid_depth=1,4,70");
}

static void a_pack_that_fills_the_device_takes_the_persistent_kernel(void)
{
    struct fixture *fixture =
        fixture_begin(HERD "--steps 2 --reps 5", (struct fixture_options){.tracks = 1, .pack = 4});
    fixture->device->info.compute_units = 2;
    fixture_finish(fixture);
    CHECK_VERDICTS(fixture, ALL_RIGHT);
    CU_ASSERT(strcmp(record.each[0].kernel, "drove_persistent") == 0 && record.each[0].slots == 4);
    CU_ASSERT(was_launched("drove_measure"));
    fixture_end(fixture);
}

SUITE(phases, TEST(crowded_bins_are_put_in_order), TEST(scans_and_sums_span_tiles_and_work_groups),
      TEST(failures_keep_their_ticks_notes_and_samples), TEST(stages_messages_and_counts_are_the_same),
      TEST(edges_are_edited_alike), TEST(conditions_leave_out_the_same), TEST(slices_are_the_same),
      TEST(a_pack_that_fills_the_device_takes_the_persistent_kernel));
