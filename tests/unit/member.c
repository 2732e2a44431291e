/* A rank's side of the protocol. */
#include "tests/unit/unit.h"

#include "mpi/coordinator/member.h"

/* Three lanes and a device with four tracks, all busy. */
static struct run_queue_state busy_rank(struct member *member)
{
    struct run_queue_state state = {.taken = 7, .capacity = {7, 4}};
    *member = member_for(state.capacity, 200, 30, 0);
    return state;
}

static void finish_runs(struct run_queue_state *state, uint64_t count, double each_s)
{
    state->done += count;
    state->unsaved += count;
    state->done_weight += (double)count;
    state->done_seconds += (double)count * each_s;
}

static void steps_are_timed_over_all_lanes_and_devices(void)
{
    struct member member;
    struct run_queue_state state = busy_rank(&member);
    state.idle_seconds = 0.25;
    struct report report = member_report(&member, &state, 1);
    CU_ASSERT(report.steps.count == 0 && report.prefetch == 0 && report.slots == 7 && report.idle == 0);
    finish_runs(&state, 400, 0.01);
    report = member_report(&member, &state, 1.25);
    CU_ASSERT(report.steps.count == 400 && report.steps.compute_s == 1 && report.steps.waiting_s == 0.25);
    CU_ASSERT((double)report.prefetch > 400 * 2 * LONGEST_PAUSE_S && report.prefetch < 400);
}

static void neither_a_policys_wait_nor_a_commit_counts_against_the_rate(void)
{
    struct member member;
    struct run_queue_state state = busy_rank(&member);
    member_receive(&member, &(struct reply){.is_held = true}, 0);
    state.idle_seconds = 3;
    finish_runs(&state, 4, 1);
    member_begin_commit(&member, &state, 4);
    state.idle_seconds += 0.5;
    struct commit_report committed = member_end_commit(&member, &state, 1, 6);
    CU_ASSERT(committed.steps.count == 4 && committed.steps.waiting_s == 0 && committed.excluded_s == 0.75 / 4);
    CU_ASSERT(committed.idle_s == 3.5 && committed.commit_s == 2 && committed.wall_s == 6);
    member_receive(&member, &(struct reply){.is_held = false}, 6);
    finish_runs(&state, 4, 1);
    struct report report = member_report(&member, &state, 7);
    CU_ASSERT(report.steps.count == 4 && report.steps.waiting_s == 0);
    /* The prefetch must now outlast a commit too. */
    CU_ASSERT(report.prefetch >= 2UL * 2 * 4);
}

static void a_prefetch_is_given_back_from_behind_long_runs_and_on_retiring(void)
{
    struct member member;
    struct run_queue_state state = busy_rank(&member);
    finish_runs(&state, 400, 0.01);
    state.ready = member_report(&member, &state, 1).prefetch;
    CU_ASSERT_EQUAL(member_surplus(&member, &state, 1.5), 0);
    CU_ASSERT_EQUAL(member_surplus(&member, &state, 5), state.ready);
    finish_runs(&state, 1, 4);
    CU_ASSERT_EQUAL(member_surplus(&member, &state, 5), 0);
    state = (struct run_queue_state){.ready = 50, .done = state.done};
    CU_ASSERT(member_surplus(&member, &state, 5) == 50 && member_report(&member, &state, 5).slots == 0);
}

static void a_commit_is_asked_for_before_runs_grow_too_old_or_too_many(void)
{
    struct member member;
    struct run_queue_state state = busy_rank(&member);
    CU_ASSERT(!member_report(&member, &state, 29).wants_commit && member_report(&member, &state, 29.99).wants_commit);
    state.unsaved = member.room;
    CU_ASSERT(member_report(&member, &state, 1).wants_commit);
    CU_ASSERT_EQUAL(member_for(state.capacity, 1U << 30, 30, 0).room, 1);
}

SUITE(member, TEST(steps_are_timed_over_all_lanes_and_devices),
      TEST(neither_a_policys_wait_nor_a_commit_counts_against_the_rate),
      TEST(a_prefetch_is_given_back_from_behind_long_runs_and_on_retiring),
      TEST(a_commit_is_asked_for_before_runs_grow_too_old_or_too_many));
