#include "mpi/coordinator/ledger.h"

#include "base/alloc.h"
#include "base/number.h"

#include <stdlib.h>
#include <string.h>

void ledger_init(struct ledger *ledger, int ranks)
{
    *ledger = (struct ledger){ranks, alloc_zeroed((size_t)ranks, sizeof *ledger->steps),
                              alloc_zeroed((size_t)ranks, sizeof *ledger->timings)};
}

void ledger_free(struct ledger *ledger)
{
    free(ledger->steps);
    free(ledger->timings);
}

static bool has_rank(const struct ledger *ledger, int rank)
{
    return rank >= 0 && rank < ledger->ranks;
}

static bool is_an_amount(double number)
{
    return number >= 0 && isfinite(number);
}

static void add_timed_work(struct timed_work *work, double seconds, double weight)
{
    work->seconds += seconds;
    work->weight += weight;
}

void ledger_record(struct ledger *ledger, int rank, struct steps steps)
{
    if (steps.count == 0 || !has_rank(ledger, rank))
        return;
    struct ledger_timing *timing = &ledger->timings[rank];
    bool is_first = ledger->steps[rank] == 0;
    ledger->steps[rank] = saturating_sum(ledger->steps[rank], steps.count);
    if (!is_an_amount(steps.weight) || !is_an_amount(steps.compute_s) || !is_an_amount(steps.waiting_s))
        return;
    add_timed_work(&timing->compute, steps.compute_s, steps.weight);
    add_timed_work(is_first ? &timing->first : &timing->marginal, steps.compute_s + steps.waiting_s, steps.weight);
}

void ledger_watch(struct ledger *ledger, int rank, struct mean watched)
{
    if (has_rank(ledger, rank))
        mean_join(&ledger->timings[rank].watched, watched);
}

void ledger_exclude(struct ledger *ledger, int rank, double seconds)
{
    if (!has_rank(ledger, rank) || !is_an_amount(seconds))
        return;
    struct ledger_timing *timing = &ledger->timings[rank];
    timing->compute.seconds = fmax(timing->compute.seconds - seconds, 0);
    timing->marginal.seconds = fmax(timing->marginal.seconds - seconds, 0);
}

uint64_t ledger_steps(const struct ledger *ledger, int rank)
{
    return has_rank(ledger, rank) ? ledger->steps[rank] : 0;
}

struct ledger_timing ledger_timing(const struct ledger *ledger, int rank)
{
    return has_rank(ledger, rank) ? ledger->timings[rank] : (struct ledger_timing){0};
}

static double pace_of(struct timed_work work)
{
    double pace = work.weight > 0 ? work.seconds / work.weight : 0;
    return pace > 0 ? pace : INFINITY;
}

double ledger_compute_pace(const struct ledger *ledger, int rank)
{
    return pace_of(ledger_timing(ledger, rank).compute);
}

double ledger_delivered_pace(const struct ledger *ledger, int rank)
{
    return pace_of(ledger_timing(ledger, rank).marginal);
}

double ledger_fill_s(const struct ledger *ledger, int rank)
{
    struct timed_work first = ledger_timing(ledger, rank).first;
    double pace = ledger_delivered_pace(ledger, rank);
    return isfinite(pace) ? fmax(first.seconds - pace * first.weight, 0) : 0;
}

void ledger_reset_steps(struct ledger *ledger)
{
    memset(ledger->steps, 0, (size_t)ledger->ranks * sizeof *ledger->steps);
}

void ledger_reset_timing(struct ledger *ledger)
{
    memset(ledger->timings, 0, (size_t)ledger->ranks * sizeof *ledger->timings);
}
