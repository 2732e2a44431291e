/* Placement on machines that hwloc makes up. */
#include "tests/unit/unit.h"

#include "place/placement.h"

#include <stdlib.h>

/* `expected` lists each worker's CPUs. Two sockets of four cores, each with two hardware threads. */
static void check(int index, int ranks, int workers, int cores, const char *expected)
{
    struct placement *placement;
    struct error err;
    struct text found = {0};
    setenv("HWLOC_SYNTHETIC", "package:2 core:4 pu:2", 1);
    CU_ASSERT_EQUAL(placement_create(&placement, &err), 0);
    unsetenv("HWLOC_SYNTHETIC");
    placement_share(placement, index, ranks);
    CU_ASSERT_EQUAL(placement_cores(placement), cores);
    placement_divide(placement, workers);
    for (int worker = 0; worker < workers; worker++) {
        char cpus[64];
        placement_describe(placement, worker, cpus, sizeof cpus);
        text_printf(&found, "%s%s", worker ? " " : "", cpus);
    }
    CU_ASSERT_STRING_EQUAL(text_string(&found), expected);
    text_free(&found);
    placement_destroy(placement);
}

static void ranks_share_out_whole_cores(void)
{
    check(0, 2, 4, 4, "0-1 2-3 4-5 6-7");
    check(1, 2, 4, 4, "8-9 10-11 12-13 14-15");
    check(2, 3, 3, 3, "10-11 12-13 14-15");
}

static void workers_fit_the_cores_that_there_are(void)
{
    check(0, 1, 2, 8, "0-7 8-15");
    check(1, 4, 4, 2, "4 5 6 7");
    check(0, 8, 3, 1, "0 0 1");
    check(39, 40, 1, 1, "15");
}

SUITE(placement, TEST(ranks_share_out_whole_cores), TEST(workers_fit_the_cores_that_there_are));
