#include "mpi/coordinator/coordinator.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

void coordinator_init(struct coordinator *coordinator, int ranks, enum policy policy, double save_every_s)
{
    *coordinator = (struct coordinator){.ranks = ranks, .claims = alloc_zeroed((size_t)ranks, sizeof(struct claim))};
    ledger_init(&coordinator->ledger, ranks);
    cadence_init(&coordinator->cadence, policy, ranks, save_every_s);
}

void coordinator_free(struct coordinator *coordinator)
{
    ranges_free(&coordinator->pool);
    ledger_free(&coordinator->ledger);
    cadence_free(&coordinator->cadence);
    free(coordinator->claims);
}

void coordinator_release(struct coordinator *coordinator, struct range runs)
{
    ranges_add(&coordinator->pool, runs);
}

void coordinator_close_pool(struct coordinator *coordinator)
{
    coordinator->pool_closed = true;
}

void coordinator_await(struct coordinator *coordinator, uint64_t runs)
{
    coordinator->awaited = runs;
}

/* Take back what was returned, enter the steps, and add the reports up. */
static struct report absorb(struct coordinator *coordinator, const struct report *reports)
{
    struct report total = {0};
    struct range *returned = NULL;
    size_t count = 0;
    for (int rank = 0; rank < coordinator->ranks; rank++) {
        const struct report *report = &reports[rank];
        for (int at = 0; at < RANGES_PER_BEAT && report->returned[at].count; at++) {
            if (!returned)
                returned = alloc_resize(NULL, (size_t)coordinator->ranks, sizeof report->returned);
            returned[count++] = report->returned[at];
        }
        ledger_record(&coordinator->ledger, rank, report->steps);
        coordinator->cadence.each[rank].slots = report->slots;
        coordinator->cadence.each[rank].room = report->room;
        total.slots += report->slots;
        total.ready += report->ready;
        total.running += report->running;
        total.unsaved += report->unsaved;
        total.arrived += report->arrived;
        total.done += report->done;
        total.not_ok += report->not_ok;
        total.wants_commit |= report->wants_commit;
        total.wants_stop |= report->wants_stop;
    }
    ranges_add_all(&coordinator->pool, returned, count);
    free(returned);
    coordinator->latest.done = total.done;
    coordinator->latest.not_ok = total.not_ok;
    return total;
}

/* Also sets what each rank may be leased. Under a policy that waits, that is what is left of its count. */
static struct gate_tally count_ranks(struct coordinator *coordinator, const struct report *reports)
{
    struct gate_tally tally = {0};
    for (int rank = 0; rank < coordinator->ranks; rank++) {
        const struct report *report = &reports[rank];
        uint64_t count = coordinator->cadence.counts[rank], steps = coordinator->ledger.steps[rank];
        uint64_t in_flight = report->running + report->ready;
        uint64_t left = count - smaller(count, saturating_sum(steps, in_flight));
        gate_count(&tally, count, steps, report->slots && (in_flight || coordinator->pool.total));
        coordinator->claims[rank].allowed =
            report->slots == 0 ? 0 : (coordinator->cadence.policy == POLICY_ASYNC ? UINT64_MAX : left);
    }
    return tally;
}

static struct failure_tally tally_failures(const struct report *reports, int ranks)
{
    struct failure_tally tally = {0};
    for (const struct report *report = reports; report < reports + ranks; report++) {
        tally.held += report->held;
        tally.knowing_ranks += report->knows_good_run;
        tally.is_any_running |= report->has_run_in_hand;
    }
    return tally;
}

static enum verdict judge(const struct coordinator *coordinator, const struct report *total)
{
    if (coordinator->pool_closed && coordinator->pool.total + total->ready + total->running == 0)
        return VERDICT_FINISHED;
    return total->wants_stop || total->slots == 0 ? VERDICT_STOPPED : VERDICT_CARRY_ON;
}

void coordinator_beat(struct coordinator *coordinator, const struct report *reports, struct reply *replies)
{
    struct report total = absorb(coordinator, reports);
    if (!coordinator->has_begun)
        cadence_begin(&coordinator->cadence);
    coordinator->has_begun = true;
    struct gate *gate = &coordinator->gate;
    enum verdict verdict = judge(coordinator, &total);
    bool fires = gate_fires(gate, coordinator->cadence.policy, count_ranks(coordinator, reports));
    bool is_awaited = coordinator->awaited && total.arrived >= coordinator->awaited;
    bool is_forced = (total.wants_commit || is_awaited) && total.unsaved && !gate->commit_is_in_flight;
    /* Whether anything is left to save is for the ranks to say, and not the ledger. Runs may still end during a stop.
     */
    bool commit = verdict == VERDICT_CARRY_ON ? fires || is_forced : verdict == VERDICT_STOPPED || total.unsaved;
    if (commit) {
        gate->commit_is_in_flight = true;
        coordinator->window_was_forced = !fires;
    }
    memset(replies, 0, (size_t)coordinator->ranks * sizeof *replies);
    if (verdict == VERDICT_CARRY_ON) {
        struct round round = {coordinator->ranks, reports, coordinator->claims, replies, commit};
        leases_grant(&coordinator->pool, &round);
        leases_set_pauses(&coordinator->pool, &round);
    }
    struct failure_tally failures = tally_failures(reports, coordinator->ranks);
    for (int rank = 0; rank < coordinator->ranks; rank++) {
        replies[rank].failures = failures;
        replies[rank].verdict = verdict;
        replies[rank].commit = commit;
    }
}

static struct ledger_row row_of(const struct coordinator *coordinator, int rank, const struct commit_report *committed)
{
    const struct ledger *ledger = &coordinator->ledger;
    struct ledger_timing timing = ledger_timing(ledger, rank);
    return (struct ledger_row){
        .window = coordinator->latest.windows,
        .windows = 1,
        .rank = (uint64_t)rank,
        .count = coordinator->cadence.counts[rank],
        .steps = ledger_steps(ledger, rank),
        .mass = committed->mass,
        .wall_ms = committed->wall_s * 1e3,
        .compute_ms = timing.compute.seconds * 1e3,
        .delivered_ms = (timing.first.seconds + timing.marginal.seconds) * 1e3,
        .fill_ms = ledger_fill_s(ledger, rank) * 1e3,
        .idle_ms = committed->idle_s * 1e3,
        .commit_ms = committed->commit_s * 1e3,
        .watched = timing.watched,
    };
}

void coordinator_end_commit(struct coordinator *coordinator, const struct commit_report *committed,
                            struct ledger_row *rows)
{
    struct job_progress *latest = &coordinator->latest;
    struct window window = {.was_forced = coordinator->window_was_forced};
    struct mean watched = {0};
    for (int rank = 0; rank < coordinator->ranks; rank++) {
        ledger_record(&coordinator->ledger, rank, committed[rank].steps);
        ledger_watch(&coordinator->ledger, rank, committed[rank].watched);
        ledger_exclude(&coordinator->ledger, rank, committed[rank].excluded_s);
        rows[rank] = row_of(coordinator, rank, &committed[rank]);
        mean_join(&watched, committed[rank].watched);
        window.mass += committed[rank].mass;
        window.wall_s = fmax(window.wall_s, committed[rank].wall_s);
        window.commit_s = fmax(window.commit_s, committed[rank].commit_s);
    }
    latest->saved += window.mass;
    latest->windows++;
    latest->watched_lately = watched.count ? watched : latest->watched_lately;
    mean_join(&latest->watched, watched);
    cadence_turn(&coordinator->cadence, &coordinator->ledger, window);
    ledger_reset_steps(&coordinator->ledger);
    ledger_reset_timing(&coordinator->ledger);
    coordinator->gate.commit_is_in_flight = false;
}
