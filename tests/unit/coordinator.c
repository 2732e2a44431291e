/* The gate, leases and pauses, through the coordinator's own interface, one beat at a time. */
#include "tests/unit/unit.h"

#include "mpi/coordinator/coordinator.h"

enum { MAX_RANKS = 3, COUNT = 10 };

static struct coordinator coordinator;
static struct report reports[MAX_RANKS];
static struct reply replies[MAX_RANKS];
static struct commit_report committed[MAX_RANKS];
static struct ledger_row rows[MAX_RANKS];

/* Returns whether a commit is ordered. */
static bool beat(void)
{
    coordinator_beat(&coordinator, reports, replies);
    for (int rank = 0; rank < MAX_RANKS; rank++)
        reports[rank].steps = (struct steps){0};
    return replies[0].commit;
}

static void set_counts(void)
{
    for (int rank = 0; rank < coordinator.ranks; rank++)
        coordinator.cadence.counts[rank] = COUNT;
}

/* Every rank has a run going, and a count of COUNT. */
static void begin(int ranks, enum policy policy, uint64_t pooled)
{
    coordinator_free(&coordinator);
    coordinator_init(&coordinator, ranks, policy, 30);
    coordinator_release(&coordinator, (struct range){0, pooled});
    coordinator_close_pool(&coordinator);
    memset(committed, 0, sizeof committed);
    for (int rank = 0; rank < ranks; rank++)
        reports[rank] = (struct report){.slots = 1, .running = 1, .room = 1000, .gap_s = 1};
    beat();
    set_counts();
}

static void finish_steps(int rank, uint64_t count, double seconds)
{
    reports[rank].steps = (struct steps){count, (double)count, seconds, 0};
    reports[rank].unsaved += count;
}

static void end_commit(void)
{
    coordinator_end_commit(&coordinator, committed, rows);
    for (int rank = 0; rank < MAX_RANKS; rank++)
        reports[rank].unsaved = 0;
}

static void the_gate_fires_on_counts_whatever_the_timings(void)
{
    static const double times[] = {1e-9, 1e9, 0, NAN, 1e-9};
    for (int policy = 0; policy < POLICIES; policy++) {
        begin(2, (enum policy)policy, 1000);
        for (int window = 0; window < COUNT_OF(times); window++) {
            for (int rank = 0; rank < 2; rank++)
                finish_steps(rank, coordinator.cadence.counts[rank] - (uint64_t)rank, times[window]);
            CU_ASSERT(!beat());
            finish_steps(1, 1, times[window]);
            CU_ASSERT(beat());
            committed[0].wall_s = committed[1].commit_s = times[window];
            end_commit();
        }
    }
}

static void only_under_async_does_surplus_take_over_a_lagging_count(void)
{
    for (int policy = 0; policy < POLICIES; policy++) {
        begin(3, (enum policy)policy, 1000);
        finish_steps(0, 2UL * COUNT, 1);
        finish_steps(1, COUNT - 1, 1);
        CU_ASSERT(!beat());
        finish_steps(0, 1, 1);
        CU_ASSERT_EQUAL(beat(), policy == POLICY_ASYNC);
    }
}

static void the_gate_is_shut_during_a_commit_and_needs_no_acknowledgement_to_rearm(void)
{
    begin(1, POLICY_CADENCE, 1000);
    finish_steps(0, COUNT, 1);
    CU_ASSERT(beat());
    finish_steps(0, 5UL * COUNT, 1);
    reports[0].wants_commit = true;
    CU_ASSERT(!beat());
    reports[0].wants_commit = false;
    end_commit();
    CU_ASSERT(!beat());
    finish_steps(0, coordinator.cadence.counts[0], 1);
    CU_ASSERT(beat());
}

static void a_rank_blocks_the_gate_only_while_it_could_still_do_something(void)
{
    for (int state = 0; state < 4; state++) {
        bool has_pool = state != 0 && state != 1, is_retired = state == 3;
        begin(3, POLICY_CADENCE, has_pool ? 1000 : 0);
        finish_steps(0, COUNT, 1);
        finish_steps(1, COUNT, 1);
        reports[2].running = state == 1;
        reports[2].slots = !is_retired;
        CU_ASSERT_EQUAL(beat(), state == 0 || is_retired);
    }
}

static void trailing_steps_get_a_final_commit_even_on_a_lone_rank(void)
{
    for (int trial = 0; trial < 4; trial++) {
        int ranks = 1 + trial / 2;
        begin(ranks, POLICY_ASYNC, 0);
        finish_steps(ranks - 1, (uint64_t)trial % 2, 1);
        /* The ledger has lost them. */
        reports[ranks - 1].steps.count = reports[0].running = reports[1].running = 0;
        CU_ASSERT(beat() == trial % 2 && replies[ranks - 1].verdict == VERDICT_FINISHED);
    }
}

static void any_rank_can_force_a_commit_or_a_stop(void)
{
    begin(3, POLICY_SYNC, 100);
    reports[2].wants_commit = true;
    CU_ASSERT(!beat());
    finish_steps(0, 1, 1);
    CU_ASSERT(beat() && replies[1].commit && replies[1].verdict == VERDICT_CARRY_ON);
    end_commit();
    reports[0].idle = 1;
    reports[1].wants_stop = true;
    CU_ASSERT(beat() && replies[2].verdict == VERDICT_STOPPED && replies[0].leases[0].count == 0);
}

static void a_commit_reduces_what_was_commit_report_and_not_what_was_believed(void)
{
    begin(3, POLICY_ASYNC, 1000);
    finish_steps(0, 500, 1);
    beat();
    committed[0] = (struct commit_report){.mass = 30, .watched = {1, 30}};
    committed[1] = (struct commit_report){.mass = 10, .watched = {5, 10}};
    end_commit();
    CU_ASSERT(coordinator.latest.saved == 40 && coordinator.latest.watched.value == 2);
    CU_ASSERT(rows[0].steps == 500 && rows[0].mass == 30 && rows[2].mass == 0 && rows[2].watched.count == 0);
    committed[0] = (struct commit_report){0};
    end_commit();
    CU_ASSERT(coordinator.latest.watched.value == 2.6 && coordinator.latest.watched_lately.value == 5);
}

static void a_policy_that_waits_leases_no_more_than_the_count(void)
{
    for (int policy = 0; policy < POLICIES; policy++) {
        begin(2, (enum policy)policy, 100000);
        finish_steps(0, 3, 1);
        reports[0].prefetch = 500;
        beat();
        CU_ASSERT_EQUAL(replies[0].leases[0].count, policy == POLICY_ASYNC ? 500 : COUNT - 3 - 1);
        CU_ASSERT_EQUAL(replies[0].is_held, policy != POLICY_ASYNC);
    }
}

static void leases_shrink_toward_the_end_and_are_recalled_for_idle_ranks(void)
{
    begin(2, POLICY_ASYNC, 400);
    reports[0].prefetch = 3000;
    reports[1].prefetch = 1000;
    beat();
    CU_ASSERT(replies[0].leases[0].count == 150 && replies[1].leases[0].count == 50 && replies[0].give_back == 0);
    begin(2, POLICY_ASYNC, 0);
    reports[0].ready = 7;
    reports[1] = (struct report){.slots = 1, .idle = 1};
    beat();
    CU_ASSERT(replies[0].give_back == 4 && replies[0].pause_s == SHORTEST_PAUSE_S);
    reports[0].returned[0] = (struct range){20, 4};
    beat();
    CU_ASSERT(replies[1].leases[0].first == 20 && replies[1].leases[0].count == 1);
}

static void beats_quicken_as_a_rank_is_about_to_run_dry(void)
{
    double last_s = 0;
    begin(2, POLICY_ASYNC, 1000);
    reports[1].gap_s = 1e-3;
    reports[0].ready = 1;
    for (uint64_t ready = 1; ready <= 64; ready *= 4) {
        reports[1].ready = ready;
        beat();
        CU_ASSERT(replies[0].pause_s > last_s && replies[0].pause_s <= (double)ready * 1e-3 / 2);
        last_s = replies[0].pause_s;
    }
    CU_ASSERT_EQUAL(last_s, LONGEST_PAUSE_S / 4);
    reports[1].idle = reports[1].prefetch = reports[1].steps.count = 2;
    beat();
    CU_ASSERT_EQUAL(replies[0].pause_s, SHORTEST_PAUSE_S);
}

SUITE(coordinator, TEST(the_gate_fires_on_counts_whatever_the_timings),
      TEST(only_under_async_does_surplus_take_over_a_lagging_count),
      TEST(the_gate_is_shut_during_a_commit_and_needs_no_acknowledgement_to_rearm),
      TEST(a_rank_blocks_the_gate_only_while_it_could_still_do_something),
      TEST(trailing_steps_get_a_final_commit_even_on_a_lone_rank), TEST(any_rank_can_force_a_commit_or_a_stop),
      TEST(a_commit_reduces_what_was_commit_report_and_not_what_was_believed),
      TEST(a_policy_that_waits_leases_no_more_than_the_count),
      TEST(leases_shrink_toward_the_end_and_are_recalled_for_idle_ranks),
      TEST(beats_quicken_as_a_rank_is_about_to_run_dry));
