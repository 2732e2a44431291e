#include "mpi/appetite.h"

#include "base/number.h"

#include <math.h>

#define STOCK_S 0.1

/* A commit is asked for at whichever comes first. */
enum { UNSAVED_BYTES = 64 << 20, UNSAVED_RUNS_PER_SLOT = 16384 };

struct appetite appetite_for(int slots, size_t outcome_bytes)
{
    uint64_t most = smaller(UNSAVED_BYTES / outcome_bytes, (uint64_t)slots * UNSAVED_RUNS_PER_SLOT);
    return (struct appetite){.slots = (uint64_t)slots, .most_unsaved = larger(most, 1)};
}

/* Slower news is believed at once and faster news by halves, since holding too much is the dearer mistake. */
static void learn(struct appetite *appetite, const struct depot_state *state)
{
    if (state->done == appetite->done)
        return;
    double latest = (state->done_seconds - appetite->done_seconds) / (double)(state->done - appetite->done);
    appetite->run_seconds = fmax(fmax(latest, (latest + appetite->run_seconds) / 2), 1e-9);
    appetite->done = state->done;
    appetite->done_seconds = state->done_seconds;
}

struct report appetite_report(struct appetite *appetite, const struct depot_state *state)
{
    learn(appetite, state);
    uint64_t slots = appetite->slots, free_slots = slots - smaller(slots, state->taken);
    uint64_t waiting = state->ready - smaller(state->ready, free_slots);
    /* Until a run has finished, they might all be hours long. */
    uint64_t stock = appetite->run_seconds > 0 ? (uint64_t)ceil((double)slots * STOCK_S / appetite->run_seconds) : 0;
    stock = smaller(stock, appetite->most_unsaved / 2 + 1);
    struct report report = {
        .idle = free_slots - smaller(free_slots, state->ready),
        .ready = waiting,
        .running = state->taken + state->ready - waiting,
        .unsaved = state->unsaved,
        .done = state->done,
        .not_ok = state->not_ok,
        .wants_commit = state->unsaved >= appetite->most_unsaved,
        .wants_stop = state->failed,
    };
    /* Asking only at half keeps leases long, and so the writes that follow from them. */
    report.wanted = report.idle + (2 * waiting <= stock ? stock - waiting : 0);
    return report;
}
