/* The real coordinator and appetite, with make-believe ranks that do a set amount of work each beat. */
#include "tests/unit/unit.h"

#include "base/number.h"
#include "mpi/appetite.h"

#include <stdlib.h>

enum { MOST_RANKS = 40, MOST_BEATS = 200000 };

#define BEAT_S 0.01

struct rank {
    struct appetite appetite;
    struct depot_state state;
    struct ranges ready;
    uint64_t run, work_left, speed;
};

struct simulation {
    struct coordinator coordinator;
    struct rank ranks[MOST_RANKS];
    struct report reports[MOST_RANKS];
    struct reply replies[MOST_RANKS];
    int count;
    uint64_t runs, first_long_run; /* runs cost 1, and from there on 1000 */
    uint8_t *times_done;
    uint64_t most_unsaved;
};

static void do_work(struct simulation *simulation, struct rank *rank)
{
    for (uint64_t budget = rank->speed; budget && (rank->state.taken || rank->ready.total);) {
        if (!rank->state.taken) {
            rank->run = ranges_take_low(&rank->ready, 1).first;
            rank->work_left = rank->run < simulation->first_long_run ? 1 : 1000;
            rank->state.taken = 1;
        }
        uint64_t spent = smaller(budget, rank->work_left);
        budget -= spent;
        rank->work_left -= spent;
        rank->state.done_seconds += BEAT_S * (double)spent / (double)rank->speed;
        if (rank->work_left == 0) {
            simulation->times_done[rank->run]++;
            rank->state.taken = 0;
            rank->state.done++;
            rank->state.unsaved++;
        }
    }
}

static enum verdict beat(struct simulation *simulation)
{
    for (int at = 0; at < simulation->count; at++) {
        struct rank *rank = &simulation->ranks[at];
        do_work(simulation, rank);
        struct range returned = ranges_take_high(&rank->ready, simulation->replies[at].give_back);
        rank->state.ready = rank->ready.total;
        simulation->reports[at] = appetite_report(&rank->appetite, &rank->state);
        simulation->reports[at].returned[0] = returned;
    }
    coordinator_beat(&simulation->coordinator, simulation->reports, simulation->replies, simulation->count);
    for (int at = 0; at < simulation->count; at++) {
        struct rank *rank = &simulation->ranks[at];
        for (int lease = 0; lease < RANGES_PER_BEAT; lease++)
            ranges_add(&rank->ready, simulation->replies[at].leases[lease]);
        simulation->most_unsaved = larger(simulation->most_unsaved, rank->state.unsaved);
        rank->state.unsaved = simulation->replies[at].commit ? 0 : rank->state.unsaved;
    }
    return simulation->replies[0].verdict;
}

static struct simulation *simulate(int ranks, uint64_t runs, uint64_t first_long_run, uint64_t speed)
{
    struct simulation *simulation = alloc_zeroed(1, sizeof *simulation);
    *simulation = (struct simulation){
        .count = ranks, .runs = runs, .first_long_run = first_long_run, .times_done = alloc_zeroed(runs, 1)};
    for (int at = 0; at < ranks; at++)
        simulation->ranks[at] = (struct rank){.appetite = appetite_for(1, 200), .speed = speed};
    return simulation;
}

/* Returns the beats that it took. */
static int finish(struct simulation *simulation)
{
    int beats = 0;
    coordinator_close_pool(&simulation->coordinator);
    while (beats < MOST_BEATS && beat(simulation) == VERDICT_CARRY_ON)
        beats++;
    CU_ASSERT_EQUAL(simulation->replies[0].verdict, VERDICT_FINISHED);
    CU_ASSERT_EQUAL(simulation->coordinator.done, simulation->runs);
    bool once_each = true;
    for (uint64_t run = 0; run < simulation->runs; run++)
        once_each &= simulation->times_done[run] == 1;
    CU_ASSERT(once_each);
    return beats;
}

static void destroy(struct simulation *simulation)
{
    for (int at = 0; at < simulation->count; at++)
        ranges_free(&simulation->ranks[at].ready);
    coordinator_free(&simulation->coordinator);
    free(simulation->times_done);
    free(simulation);
}

static void every_run_is_leased_exactly_once(void)
{
    uint64_t random = 9;
    for (int trial = 0; trial < (unit_is_full() ? 3000 : 150); trial++) {
        uint64_t runs = unit_random(&random, trial % 2 ? 5 : 3000), released = 0;
        struct simulation *simulation = simulate(1 + (int)unit_random(&random, MOST_RANKS), runs,
                                                 runs - smaller(runs, unit_random(&random, 50)), 0);
        for (int at = 0; at < simulation->count; at++)
            simulation->ranks[at].speed = 20 + unit_random(&random, 300);
        /* An empty pool that is still open does not end the job. */
        while (released < runs) {
            struct range batch = {released, 1 + unit_random(&random, runs - released)};
            for (uint64_t wait = unit_random(&random, 9); wait; wait--)
                CU_ASSERT_EQUAL(beat(simulation), VERDICT_CARRY_ON);
            coordinator_release(&simulation->coordinator, batch);
            released += batch.count;
        }
        finish(simulation);
        destroy(simulation);
    }
}

static void long_runs_behind_short_ones_are_shared_out_again(void)
{
    enum { RANKS = 8, SHORT = 20000, LONG = 80, SPEED = 100 };
    struct simulation *simulation = simulate(RANKS, SHORT + LONG, SHORT, SPEED);
    coordinator_release(&simulation->coordinator, (struct range){0, SHORT + LONG});
    CU_ASSERT(finish(simulation) < 1.25 * (SHORT + 1000 * LONG) / (RANKS * SPEED));
    destroy(simulation);
}

static void unsaved_runs_stay_bounded(void)
{
    struct simulation *simulation = simulate(2, 1000000, UINT64_MAX, 50000);
    coordinator_release(&simulation->coordinator, (struct range){0, simulation->runs});
    finish(simulation);
    CU_ASSERT(simulation->most_unsaved <= 2 * simulation->ranks[0].appetite.most_unsaved);
    destroy(simulation);
}

static void one_rank_can_stop_them_all(void)
{
    struct simulation *simulation = simulate(3, 100, 0, 1);
    coordinator_release(&simulation->coordinator, (struct range){0, 100});
    simulation->ranks[2].state.failed = true;
    beat(simulation);
    for (int at = 0; at < 3; at++)
        CU_ASSERT(simulation->replies[at].verdict == VERDICT_STOPPED && simulation->ranks[at].ready.total == 0);
    destroy(simulation);
}

SUITE(coordinator, TEST(every_run_is_leased_exactly_once), TEST(long_runs_behind_short_ones_are_shared_out_again),
      TEST(unsaved_runs_stay_bounded), TEST(one_rank_can_stop_them_all));
