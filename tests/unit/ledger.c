#include "tests/unit/unit.h"

#include "mpi/coordinator/ledger.h"

#include <float.h>

static struct ledger ledger;

static void open_ledger(int ranks)
{
    ledger_free(&ledger);
    ledger_init(&ledger, ranks);
}

static void step(int rank, double compute_s, double waiting_s)
{
    ledger_record(&ledger, rank, (struct steps){1, 1, compute_s, waiting_s});
}

static void the_first_step_is_fill_and_the_rest_give_the_rate(void)
{
    open_ledger(2);
    step(1, 7, 13);
    CU_ASSERT(ledger_steps(&ledger, 1) == 1 && ledger_compute_pace(&ledger, 1) == 7);
    CU_ASSERT(isinf(ledger_delivered_pace(&ledger, 1)) && ledger_fill_s(&ledger, 1) == 0);
    step(1, 4, 1);
    step(1, 1, 2);
    CU_ASSERT(ledger_compute_pace(&ledger, 1) == 4 && ledger_delivered_pace(&ledger, 1) == 4);
    CU_ASSERT(ledger_fill_s(&ledger, 1) == 16 && ledger_steps(&ledger, 0) == 0);
    /* A quick first step is no negative fill. */
    step(0, 1, 0);
    step(0, 9, 0);
    CU_ASSERT_EQUAL(ledger_fill_s(&ledger, 0), 0);
}

static void a_heavy_run_does_not_read_as_a_slow_rank(void)
{
    open_ledger(2);
    ledger_record(&ledger, 0, (struct steps){1, 1000, 500, 0});
    ledger_record(&ledger, 0, (struct steps){2, 8, 4, 0});
    ledger_record(&ledger, 1, (struct steps){40, 40, 20, 0});
    CU_ASSERT(ledger_compute_pace(&ledger, 0) == ledger_compute_pace(&ledger, 1) && ledger_fill_s(&ledger, 0) == 0);
}

static void excluded_time_leaves_both_rates_and_stops_at_zero(void)
{
    open_ledger(1);
    step(0, 6, 0);
    step(0, 6, 3);
    ledger_exclude(&ledger, 0, 4);
    CU_ASSERT(ledger_compute_pace(&ledger, 0) == 4 && ledger_delivered_pace(&ledger, 0) == 5);
    ledger_exclude(&ledger, 0, 50);
    CU_ASSERT(ledger_timing(&ledger, 0).compute.seconds == 0 && ledger_timing(&ledger, 0).marginal.seconds == 0);
    CU_ASSERT(isinf(ledger_delivered_pace(&ledger, 0)) && ledger_steps(&ledger, 0) == 2);
}

static void the_watched_mean_is_absent_until_given_and_cannot_be_poisoned(void)
{
    open_ledger(2);
    ledger_watch(&ledger, 0, (struct mean){NAN, 4});
    CU_ASSERT(isnan(mean_or_nan(ledger_timing(&ledger, 0).watched)));
    ledger_watch(&ledger, 0, (struct mean){1, 3});
    ledger_watch(&ledger, 0, (struct mean){-INFINITY, 1});
    ledger_watch(&ledger, 0, (struct mean){9, 1});
    CU_ASSERT(mean_or_nan(ledger_timing(&ledger, 0).watched) == 3 && ledger_timing(&ledger, 1).watched.count == 0);
    ledger_watch(&ledger, 1, (struct mean){DBL_MAX, 1});
    ledger_watch(&ledger, 1, (struct mean){-DBL_MAX, 1});
    CU_ASSERT_EQUAL(mean_or_nan(ledger_timing(&ledger, 1).watched), 0);
}

static void steps_and_timing_are_reset_apart(void)
{
    open_ledger(1);
    step(0, 5, 5);
    step(0, 1, 1);
    ledger_watch(&ledger, 0, (struct mean){8, 2});
    ledger_reset_steps(&ledger);
    CU_ASSERT(ledger_steps(&ledger, 0) == 0 && ledger_compute_pace(&ledger, 0) == 3 && ledger_fill_s(&ledger, 0) == 8);
    CU_ASSERT_EQUAL(mean_or_nan(ledger_timing(&ledger, 0).watched), 8);
    step(0, 1, 1);
    ledger_reset_timing(&ledger);
    CU_ASSERT(ledger_steps(&ledger, 0) == 1 && isinf(ledger_compute_pace(&ledger, 0)));
    CU_ASSERT(ledger_fill_s(&ledger, 0) == 0 && ledger_timing(&ledger, 0).watched.count == 0);
    ledger_watch(&ledger, 0, (struct mean){2, 1});
    CU_ASSERT_EQUAL(mean_or_nan(ledger_timing(&ledger, 0).watched), 2);
}

static void cold_ranks_sort_last_and_ranks_out_of_range_are_ignored(void)
{
    open_ledger(2);
    step(0, 1e12, 0);
    for (int rank = -1; rank <= 2; rank += 3) {
        step(rank, 1, 1);
        ledger_watch(&ledger, rank, (struct mean){1, 1});
        ledger_exclude(&ledger, rank, 1);
        CU_ASSERT(ledger_steps(&ledger, rank) == 0 && isinf(ledger_compute_pace(&ledger, rank)));
        CU_ASSERT(ledger_fill_s(&ledger, rank) == 0 && ledger_timing(&ledger, rank).watched.count == 0);
    }
    CU_ASSERT(ledger_compute_pace(&ledger, 0) < ledger_compute_pace(&ledger, 1));
    CU_ASSERT(ledger_steps(&ledger, 0) == 1 && ledger_steps(&ledger, 1) == 0);
}

static void steps_add_up_saturate_and_survive_wild_times(void)
{
    open_ledger(3);
    ledger_record(&ledger, 0, (struct steps){5, 5, 10, 0});
    step(0, NAN, 0);
    step(1, -1, 0);
    ledger_record(&ledger, 2, (struct steps){3, 3, 1, INFINITY});
    CU_ASSERT(ledger_steps(&ledger, 0) == 6 && ledger_steps(&ledger, 1) == 1 && ledger_steps(&ledger, 2) == 3);
    CU_ASSERT(ledger_compute_pace(&ledger, 0) == 2);
    ledger_record(&ledger, 1, (struct steps){UINT64_MAX, 1, 1, 1});
    CU_ASSERT(ledger_steps(&ledger, 1) == UINT64_MAX);
}

SUITE(ledger, TEST(the_first_step_is_fill_and_the_rest_give_the_rate), TEST(a_heavy_run_does_not_read_as_a_slow_rank),
      TEST(excluded_time_leaves_both_rates_and_stops_at_zero),
      TEST(the_watched_mean_is_absent_until_given_and_cannot_be_poisoned), TEST(steps_and_timing_are_reset_apart),
      TEST(cold_ranks_sort_last_and_ranks_out_of_range_are_ignored),
      TEST(steps_add_up_saturate_and_survive_wild_times));
