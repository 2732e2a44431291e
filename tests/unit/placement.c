/* Placement on machines that hwloc makes up. */
#include "tests/unit/unit.h"

#include "place/device_assignment.h"
#include "place/placement.h"

#include <stdio.h>
#include <stdlib.h>

/* Two sockets of four cores, each with two hardware threads: numbered side by side, or as Linux mostly does. */
#define SIDE_BY_SIDE "package:2 core:4 pu:2"
#define THREADS_LAST "package:2 core:4 pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)"

enum { MAX_RANKS = 40 };

static struct cpu_limits all_limits[MAX_RANKS];

static struct placement *place(const char *machine, int ranks, int index)
{
    struct placement *placement;
    struct error err;
    setenv("HWLOC_SYNTHETIC", machine, 1);
    CU_ASSERT_EQUAL(placement_create(&placement, &err), 0);
    unsetenv("HWLOC_SYNTHETIC");
    placement_share(placement, all_limits, ranks, index);
    return placement;
}

static void add_cpus(const struct placement *placement, int worker, struct text *found)
{
    char cpus[64];
    placement_describe(placement, worker, cpus, sizeof cpus);
    text_printf(found, "%s%s", found->length ? " " : "", cpus);
}

static void check_text(struct text *found, const char *expected)
{
    if (strcmp(text_string(found), expected) != 0)
        printf("\n    found %s\n", text_string(found));
    CU_ASSERT_STRING_EQUAL(text_string(found), expected);
    text_free(found);
}

/* `expected` lists each worker's CPUs, where every rank was granted the whole machine. */
static void check_workers(int index, int ranks, int workers, int cores, const char *expected)
{
    struct text found = {0};
    for (int rank = 0; rank < ranks; rank++)
        all_limits[rank] = (struct cpu_limits){.cpus = "0-15"};
    struct placement *placement = place(SIDE_BY_SIDE, ranks, index);
    CU_ASSERT_EQUAL(placement_cores(placement), cores);
    placement_divide(placement, workers);
    for (int worker = 0; worker < workers; worker++)
        add_cpus(placement, worker, &found);
    check_text(&found, expected);
    placement_destroy(placement);
}

static void ranks_share_out_whole_cores(void)
{
    check_workers(0, 2, 4, 4, "0-1 2-3 4-5 6-7");
    check_workers(1, 2, 4, 4, "8-9 10-11 12-13 14-15");
    check_workers(2, 3, 3, 3, "10-11 12-13 14-15");
}

static void workers_fit_the_cores_that_there_are(void)
{
    check_workers(0, 1, 2, 8, "0-7 8-15");
    check_workers(1, 4, 4, 2, "4 5 6 7");
    check_workers(0, 8, 3, 1, "0 0 1");
    check_workers(39, 40, 1, 1, "15");
}

/* Both list CPUs for each rank. */
static void check_shares(const char *machine, const char *granted, const char *expected)
{
    struct text found = {0};
    int ranks = 0;
    for (int used; sscanf(granted, "%63s%n", all_limits[ranks].cpus, &used) == 1; granted += used)
        ranks++;
    for (int rank = 0; rank < ranks; rank++) {
        struct placement *placement = place(machine, ranks, rank);
        add_cpus(placement, PLACEMENT_SHARE, &found);
        placement_destroy(placement);
    }
    check_text(&found, expected);
}

static void ranks_keep_inside_their_limits_and_out_of_each_others_way(void)
{
    check_shares(THREADS_LAST, "0-15 0-15", "0-3,8-11 4-7,12-15");
    check_shares(THREADS_LAST, "0-3,8-11 4-7,12-15 0-3,8-11 4-7,12-15", "0-1,8-9 4-5,12-13 2-3,10-11 6-7,14-15");
    check_shares(THREADS_LAST, "0 8 1", "0 8 1");
    check_shares(SIDE_BY_SIDE, "0-15 0-3", "4-15 0-3");
    check_shares(SIDE_BY_SIDE, "0-7 4-11", "0-5 6-11");
    check_shares(SIDE_BY_SIDE, "0-1 2-3 0-3", "0-1 2-3 0-3");
}

static void cores_that_no_rank_was_granted_are_counted(void)
{
    check_shares(THREADS_LAST, "0,8 1", "0,8 1");
    struct placement *placement = place(THREADS_LAST, 2, 0);
    struct node_cores cores = placement_node_cores(placement, all_limits, 2);
    CU_ASSERT(cores.granted == 2 && cores.allowed == 8 && cores.all == 8 && cores.cpus_each == 2);
    placement_destroy(placement);
}

/* A word for each rank, with a letter for each device that it sees: a capital if near, and first a '!' if it needs one.
 * `expected` has those that it gets. */
static void check_deal(const char *seen, const char *expected)
{
    struct visible_devices all_visible[8] = {{0}};
    struct text found = {0};
    int ranks = 1;
    for (; *seen; seen++) {
        struct visible_devices *visible = &all_visible[ranks - 1];
        ranks += *seen == ' ';
        visible->needs_one |= *seen == '!';
        if (*seen >= 'A') {
            visible->identities[visible->count] = (uint64_t)*seen | 32;
            visible->is_near[visible->count++] = *seen < 'a';
        }
    }
    for (int rank = 0; rank < ranks; rank++) {
        int users[MAX_VISIBLE_DEVICES];
        device_assignment_find(all_visible, ranks, rank, users);
        text_puts(&found, rank ? "|" : "");
        for (int at = 0; at < all_visible[rank].count; at++)
            if (users[at])
                text_printf(&found, "%c%s", (char)all_visible[rank].identities[at], users[at] > 1 ? "+" : "");
    }
    check_text(&found, expected);
}

static void each_device_goes_to_one_rank_and_a_near_one_where_it_can(void)
{
    check_deal("ABCD", "abcd");
    check_deal("abCD ABcd", "cd|ab");
    check_deal("ABcd abCD ABcd abCD", "a|c|b|d");
    check_deal("ABcd ABcd ABcd ABcd abCD abCD abCD abCD", "a|b|||c|d||");
    check_deal("ABCD abcd", "ac|bd");
    check_deal("AB CD", "ab|cd");
    check_deal("AB A", "b|a");
}

static void ranks_share_a_device_only_if_they_insist(void)
{
    check_deal("A A", "a|");
    check_deal("A !A", "|a");
    check_deal("!Ab !Ab !aB !aB", "a+|a+|b+|b+");
}

SUITE(placement, TEST(ranks_share_out_whole_cores), TEST(workers_fit_the_cores_that_there_are),
      TEST(ranks_keep_inside_their_limits_and_out_of_each_others_way), TEST(cores_that_no_rank_was_granted_are_counted),
      TEST(each_device_goes_to_one_rank_and_a_near_one_where_it_can), TEST(ranks_share_a_device_only_if_they_insist));
