#include "mpi/outages.h"

#include "base/number.h"
#include "io/results/search.h"

#include <stdlib.h>

/* One beat with no lease may only mean that another rank is about to give runs back. */
enum { DRY_BEATS = 2 };

static int find_last_success(struct results *results, uint64_t *run, struct error *err)
{
    uint8_t statuses[ARRAY_CHUNK];
    int rc = 0;
    *run = results->runs;
    for (uint64_t end = results->runs, first; end > 0 && *run == results->runs && rc == 0; end = first) {
        first = end - smaller(end, ARRAY_CHUNK);
        rc = array_read(results->status, first, end - first, CELL_U8, statuses, err);
        for (uint64_t at = first; at < end && rc == 0; at++)
            *run = status_has_values(statuses[at - first]) ? at : *run;
    }
    return rc;
}

int outages_recall(struct outages *outages, const struct study *study, struct results *results, struct error *err)
{
    const struct plan *plan = &study->plan;
    if (!outages->watch)
        return 0;
    uint64_t *good = alloc_zeroed(1, sizeof *good + plan->proposals.entry_bytes);
    int rc = find_last_success(results, good, err);
    if (rc == 0 && *good < results->runs && plan->proposals.entries)
        rc = search_read_entry(results, plan, *good / plan->replicates, (void *)(good + 1), err);
    if (rc == 0 && *good < results->runs)
        outage_watch_learn_good_run(outages->watch, (const char *)good);
    free(good);
    return rc;
}

void outages_add_to_report(const struct outages *outages, struct report *report)
{
    if (!outages->watch)
        return;
    report->knows_good_run = outage_watch_knows_good_run(outages->watch);
    report->wants_stop |= outage_watch_wants_stop(outages->watch, outages->is_any_running);
}

/* Collective. */
static void share_good_run(struct outage_watch *watch, const struct comm *comm)
{
    struct text mine = {0}, all = {0};
    outage_watch_write_good_run(watch, &mine);
    if (comm_sum_before(comm, mine.length) > 0)
        text_clear(&mine);
    comm_gather_text(comm, &mine, &all);
    comm_broadcast_text(comm, &all);
    outage_watch_learn_good_run(watch, all.chars);
    text_free(&mine);
    text_free(&all);
}

void outages_follow_beat(struct outages *outages, const struct comm *comm, const struct report *report,
                         const struct reply *reply)
{
    if (!outages->watch)
        return;
    if (reply->failures.knowing_ranks > 0 && reply->failures.knowing_ranks < (uint64_t)comm->size)
        share_good_run(outages->watch, comm);
    outages->is_any_running = reply->failures.is_any_running;
    outages->dry_beats = report->held && report->idle && !reply->leases[0].count ? outages->dry_beats + 1 : 0;
    outage_watch_poll(outages->watch, outages->dry_beats >= DRY_BEATS, reply->failures.held);
}

void outages_explain(const struct outages *outages, const struct comm *comm, void (*warn)(const char *line))
{
    struct text line = {0};
    if (!outages->watch)
        return;
    outage_watch_explain(outages->watch, &line);
    if (comm_sum_before(comm, line.length) == 0 && line.length)
        warn(line.chars);
    text_free(&line);
}
