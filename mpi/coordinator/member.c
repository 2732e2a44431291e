#include "mpi/coordinator/member.h"

#include "base/number.h"

/* A rank has room for whichever comes first. */
enum { UNSAVED_BYTES = 64 << 20, UNSAVED_RUNS_PER_SLOT = 65536 };

struct member member_for(struct capacity capacity, size_t outcome_bytes, double save_every_s, double now)
{
    uint64_t room = smaller(UNSAVED_BYTES / outcome_bytes, (uint64_t)capacity.slots * UNSAVED_RUNS_PER_SLOT);
    return (struct member){.room = larger(room, 1),
                           .save_every_s = save_every_s,
                           .moved_at = now,
                           .commit_began = now,
                           .window_began = now};
}

/* The longest that a rank may go without a lease. */
static double longest_wait_s(const struct member *member)
{
    return LONGEST_PAUSE_S + member->beat_s + member->commit_s;
}

/* Between one run's end and the next, of late. */
static double gap_s(const struct member *member)
{
    return member->recent_runs > 0 ? member->recent_s / member->recent_runs : 0;
}

/* Behind runs that are far longer than the rest, a prefetch would be hidden from ranks that could start it. */
static bool is_stuck(const struct member *member, const struct run_queue_state *state, double now)
{
    double mean_run_s = state->done ? state->done_seconds / (double)state->done : 0;
    return now - member->moved_at > fmax(16 * longest_wait_s(member), 4 * mean_run_s);
}

static uint64_t runs_lasting(const struct member *member, double seconds)
{
    uint64_t most = member->room;
    return (uint64_t)fmin(seconds / fmax(gap_s(member), 1e-9), (double)most);
}

/* Topped up when half gone, it outlasts the longest wait with as much again to spare for runs that prove short. */
static uint64_t prefetch_for(const struct member *member, const struct run_queue_state *state, double now)
{
    /* Until a run has finished, they might all be hours long. */
    if (state->done == 0 || state->capacity.slots == 0 || is_stuck(member, state, now))
        return 0;
    return 1 + runs_lasting(member, 4 * longest_wait_s(member));
}

static uint64_t free_slots(const struct run_queue_state *state)
{
    return (uint64_t)state->capacity.slots - smaller((uint64_t)state->capacity.slots, state->taken);
}

/* The ready runs that no slot is about to take. */
static uint64_t waiting_runs(const struct run_queue_state *state)
{
    return state->ready - smaller(state->ready, free_slots(state));
}

uint64_t member_surplus(struct member *member, const struct run_queue_state *state, double now)
{
    if (state->done != member->seen.done || state->taken == 0)
        member->moved_at = now;
    uint64_t prefetch = prefetch_for(member, state, now), waiting = waiting_runs(state);
    uint64_t surplus = waiting > 8 * prefetch ? waiting - prefetch : 0;
    return smaller(larger(surplus, member->give_back), waiting);
}

/* Old runs are forgotten faster after running dry, since they then made the prefetch too small. */
static void learn(struct member *member, struct steps steps)
{
    double kept = member->ran_dry ? 0.125 : 0.75;
    member->recent_runs = kept * member->recent_runs + (double)steps.count;
    member->recent_s = kept * member->recent_s + steps.compute_s;
    member->ran_dry = false;
}

static struct steps take_steps(struct member *member, const struct run_queue_state *state, double now)
{
    struct run_queue_state seen = member->seen;
    member->seen = *state;
    member->waiting_s += member->is_held ? 0 : state->idle_seconds - seen.idle_seconds;
    member->ran_dry |= free_slots(state) > state->ready;
    if (state->done == seen.done)
        return (struct steps){0};
    struct steps steps = {state->done - seen.done, state->done_weight - seen.done_weight,
                          (state->done_seconds - seen.done_seconds) / fmax(state->capacity.engines, 1),
                          member->waiting_s};
    member->waiting_s = 0;
    member->moved_at = now;
    learn(member, steps);
    return steps;
}

struct report member_report(struct member *member, const struct run_queue_state *state, double now)
{
    struct steps steps = take_steps(member, state, now);
    uint64_t waiting = waiting_runs(state), prefetch = prefetch_for(member, state, now);
    member->reported_at = now;
    return (struct report){
        .slots = (uint64_t)state->capacity.slots,
        .idle = free_slots(state) - (state->ready - waiting),
        .running = state->held + state->taken + state->ready - waiting,
        .held = state->held,
        .has_run_in_hand = state->taken > 0,
        .ready = waiting,
        .unsaved = state->unsaved,
        .arrived = state->arrived,
        .done = state->done,
        .not_ok = state->not_ok,
        .prefetch = prefetch,
        .least_prefetch = smaller(prefetch, runs_lasting(member, 4 * (SHORTEST_PAUSE_S + member->beat_s))),
        .room = member->room,
        .gap_s = prefetch ? gap_s(member) : now - member->moved_at, /* a silence that goes on is news too */
        .steps = steps,
        /* Early enough for the commit to have ended in time. */
        .wants_commit = state->unsaved >= member->room ||
                        now - member->commit_began + longest_wait_s(member) >= member->save_every_s,
        .wants_stop = state->failed,
    };
}

/* A rank that comes early waits for the others, so a beat's own length is the least that it has lately taken. */
void member_receive(struct member *member, const struct reply *reply, double now)
{
    member->beat_s = fmin(now - member->reported_at, 1.25 * member->beat_s + SHORTEST_PAUSE_S);
    member->give_back = reply->give_back;
    member->is_held = reply->is_held;
}

void member_begin_commit(struct member *member, const struct run_queue_state *state, double now)
{
    member->closing = take_steps(member, state, now);
    member->commit_began = now;
}

/* Neither idleness during the commit nor the cores' time that it took says anything of the rank's speed. */
struct commit_report member_end_commit(struct member *member, const struct run_queue_state *state, double cpu_s,
                                       double now)
{
    double commit_s = now - member->commit_began, idle_s = state->idle_seconds - member->seen.idle_seconds;
    double busy_share = commit_s > idle_s ? 1 - idle_s / commit_s : 0;
    struct commit_report committed = {
        .steps = member->closing,
        .excluded_s = busy_share * cpu_s / fmax(state->capacity.engines, 1),
        .wall_s = now - member->window_began,
        .idle_s = state->idle_seconds - member->window_idle_s,
        .commit_s = commit_s,
    };
    member->seen.idle_seconds = member->window_idle_s = state->idle_seconds;
    member->window_began = now;
    member->commit_s = fmax(commit_s, (commit_s + member->commit_s) / 2);
    return committed;
}
