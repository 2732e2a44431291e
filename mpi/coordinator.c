#include "mpi/coordinator.h"

#include "base/number.h"

#include <string.h>

enum { SHORTEST_PAUSE_US = 250, LONGEST_PAUSE_US = 16000 };

void coordinator_release(struct coordinator *coordinator, struct range runs)
{
    ranges_add(&coordinator->pool, runs);
}

void coordinator_close_pool(struct coordinator *coordinator)
{
    coordinator->pool_closed = true;
}

void coordinator_free(struct coordinator *coordinator)
{
    ranges_free(&coordinator->pool);
}

/* Take back what was returned, and add the reports up. */
static struct report absorb(struct coordinator *coordinator, const struct report *reports, int ranks)
{
    struct report total = {0};
    for (const struct report *report = reports; report < reports + ranks; report++) {
        for (int at = 0; at < RANGES_PER_BEAT; at++)
            ranges_add(&coordinator->pool, report->returned[at]);
        total.idle += report->idle;
        total.ready += report->ready;
        total.running += report->running;
        total.unsaved += report->unsaved;
        total.done += report->done;
        total.not_ok += report->not_ok;
        total.wants_commit |= report->wants_commit;
        total.wants_stop |= report->wants_stop;
    }
    coordinator->done = total.done;
    coordinator->not_ok = total.not_ok;
    return total;
}

static void fill_leases(struct coordinator *coordinator, struct reply *reply, uint64_t count)
{
    for (int at = 0; at < RANGES_PER_BEAT && count; at++) {
        reply->leases[at] = ranges_take_low(&coordinator->pool, count);
        count -= reply->leases[at].count;
    }
}

/* Idle slots come first, and share in proportion when there is too little for all. Beyond those a rank gets at most
 * half of an even share, so leases shrink toward the end. */
static void lease(struct coordinator *coordinator, const struct report *reports, struct reply *replies, int ranks,
                  uint64_t idle)
{
    uint64_t for_idle = smaller(idle, coordinator->pool.total), spare = coordinator->pool.total - for_idle;
    uint64_t share = (spare + 2 * (uint64_t)ranks - 1) / (2 * (uint64_t)ranks);
    for (int rank = 0; rank < ranks; rank++) {
        const struct report *report = &reports[rank];
        uint64_t now = idle ? (for_idle * report->idle + idle - 1) / idle : 0;
        uint64_t later = smaller(smaller(report->wanted - smaller(report->wanted, report->idle), share), spare);
        idle -= report->idle;
        for_idle -= now;
        spare -= later;
        fill_leases(coordinator, &replies[rank], now + later);
    }
}

void coordinator_beat(struct coordinator *coordinator, const struct report *reports, struct reply *replies, int ranks)
{
    struct report total = absorb(coordinator, reports, ranks);
    uint64_t pooled = coordinator->pool.total;
    enum verdict verdict = total.wants_stop ? VERDICT_STOPPED : VERDICT_CARRY_ON;
    if (coordinator->pool_closed && pooled + total.ready + total.running == 0)
        verdict = VERDICT_FINISHED;
    memset(replies, 0, (size_t)ranks * sizeof *replies);
    if (verdict == VERDICT_CARRY_ON)
        lease(coordinator, reports, replies, ranks, total.idle);
    /* Runs that looked short can turn out long, and then they wait on one rank while another has nothing. */
    bool recalls = total.idle > pooled && total.ready > 0;
    bool is_hungry = recalls || (total.idle > 0 && pooled > 0);
    coordinator->pause_us =
        is_hungry ? SHORTEST_PAUSE_US
                  : (uint32_t)smaller(larger(2 * (uint64_t)coordinator->pause_us, SHORTEST_PAUSE_US), LONGEST_PAUSE_US);
    for (int rank = 0; rank < ranks; rank++) {
        replies[rank].verdict = verdict;
        replies[rank].commit = verdict == VERDICT_CARRY_ON && total.wants_commit && total.unsaved > 0;
        replies[rank].give_back = recalls ? (reports[rank].ready + 1) / 2 : 0;
        replies[rank].pause_us = coordinator->pause_us;
    }
}
