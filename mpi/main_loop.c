#include "mpi/main_loop.h"

#include "base/number.h"
#include "io/results/ledger.h"
#include "mpi/commit.h"
#include "mpi/coordinator/member.h"
#include "mpi/feeds/feed.h"
#include "mpi/outages.h"
#include "run/checkpoint.h"
#include "run/checkpoint_folder.h"
#include "trace/trace.h"

#include <stdlib.h>
#include <string.h>

struct loop {
    const struct main_loop_options *options;
    const struct feed_kind *feed_kind;
    struct run_queue *run_queue;
    struct member member;
    struct range leases[LEASES_PER_BEAT]; /* of the latest beat, until they are queued */
    struct outages outages;
    int rc; /* a failure of this rank alone, not yet agreed */
    struct error *err;
    /* Rank 0's. */
    struct coordinator coordinator;
    struct report *reports;
    struct reply *replies;
    struct commit_report *commit_reports;
    struct ledger_row *rows;
    struct ledger_table table;
    void *feed;
};

static bool is_time_to_stop(const struct main_loop_options *options, const struct run_queue_state *state, double now)
{
    uint64_t running = smaller(state->taken, (uint64_t)state->capacity.slots);
    double early_s = fmin(checkpoint_time_to_stop_s(options->layout->study, running), options->most_early_s);
    return options->deadline > 0 && now + early_s >= options->deadline;
}

static struct report make_report(struct loop *loop)
{
    const struct main_loop_options *options = loop->options;
    struct range returned[RANGES_PER_BEAT] = {{0}};
    double now = clock_seconds();
    workers_poll(options->workers, now);
    struct run_queue_state state = run_queue_state(loop->run_queue);
    uint64_t surplus = member_surplus(&loop->member, &state, now);
    for (int at = 0; at < RANGES_PER_BEAT && surplus; surplus -= returned[at++].count)
        returned[at] = run_queue_recall(loop->run_queue, surplus);
    state = run_queue_state(loop->run_queue);
    struct report report = member_report(&loop->member, &state, now);
    for (int at = 0, listed = 0; at < RANGES_PER_BEAT; at++)
        if (returned[at].count)
            report.returned[listed++] = returned[at];
    report.wants_stop |= loop->rc || options->stop_is_asked() || is_time_to_stop(options, &state, now);
    report.wants_stop |= options->saw_time && *options->saw_time;
    outages_add_to_report(&loop->outages, &report);
    return report;
}

static void queue_leases(void *context)
{
    struct loop *loop = context;
    for (struct range *lease = loop->leases; lease < loop->leases + LEASES_PER_BEAT && lease->count; lease++) {
        double leased_at = trace_now();
        run_queue_add(loop->run_queue, *lease);
        trace_span(TRACE_LEASE, leased_at, lease->first, (uint32_t)lease->count);
        lease->count = 0;
    }
}

/* Collective. */
static struct reply beat(struct loop *loop)
{
    const struct main_loop_options *options = loop->options;
    double began = trace_now();
    if (loop->feed && loop->rc == 0 && loop->feed_kind->before_beat)
        loop->rc = loop->feed_kind->before_beat(loop->feed, loop->err);
    struct report report = make_report(loop);
    struct reply reply;
    comm_gather(&report, loop->reports, sizeof report);
    if (options->comm->rank == 0)
        coordinator_beat(&loop->coordinator, loop->reports, loop->replies);
    comm_scatter(loop->replies, &reply, sizeof reply);
    member_receive(&loop->member, &reply, clock_seconds());
    memcpy(loop->leases, reply.leases, sizeof loop->leases);
    /* Lanes would take the core from the writing of a large commit, and then have nothing to do while it is flushed. */
    if (!reply.commit || 2 * report.unsaved < report.room)
        queue_leases(loop);
    outages_follow_beat(&loop->outages, options->comm, &report, &reply);
    trace_span(TRACE_BEAT, began, 0, 0);
    if (options->comm->rank == 0)
        options->on_progress(options->listener, &loop->coordinator.latest);
    return reply;
}

static struct mean watched_mean(const struct outcome_list *finished, int reducer)
{
    struct mean mean = {0};
    for (const struct outcome *outcome = finished->first; outcome && reducer >= 0; outcome = outcome->next)
        if (status_has_values(outcome->status))
            mean_join(&mean, (struct mean){outcome->numbers[reducer], 1});
    return mean;
}

/* Collective. The ledger's rows tell of the commit, so they follow it, and the next flush makes them durable. */
static void close_window(struct loop *loop, const struct commit_report *committed)
{
    const struct main_loop_options *options = loop->options;
    comm_gather(committed, loop->commit_reports, sizeof *committed);
    if (options->comm->rank != 0)
        return;
    coordinator_end_commit(&loop->coordinator, loop->commit_reports, loop->rows);
    if (loop->rc == 0)
        loop->rc = ledger_table_add(&loop->table, options->results, loop->rows, options->comm->size, loop->err);
    options->on_progress(options->listener, &loop->coordinator.latest);
}

/* Collective. A failure stops the job at the next beat, before any more is leased. */
static void after_commit(struct loop *loop, const struct text *spans)
{
    const struct main_loop_options *options = loop->options;
    struct feed_update update = {0};
    if (!loop->feed_kind->after_commit)
        return;
    if (loop->feed && loop->rc == 0)
        loop->rc = loop->feed_kind->after_commit(loop->feed, (const void *)spans->chars,
                                                 spans->length / sizeof(struct status_span), &update, loop->err);
    comm_broadcast(&update.horizon, sizeof update.horizon);
    comm_broadcast_text(options->comm, &update.entries);
    proposals_enter(&options->layout->study->plan.proposals, update.entries.chars, update.entries.length);
    run_queue_set_horizon(loop->run_queue, update.horizon);
    text_free(&update.entries);
}

/* Collective. */
static int finish(struct loop *loop)
{
    int rc = 0;
    for (bool is_done = !loop->feed_kind->finish; !is_done && rc == 0; comm_broadcast(&is_done, sizeof is_done)) {
        rc = commit_flush(loop->options->comm, loop->options->results, 0, loop->err);
        rc = comm_agree(loop->options->comm,
                        rc || !loop->feed ? rc : loop->feed_kind->finish(loop->feed, &is_done, loop->err), loop->err);
    }
    return rc;
}

static void look_for_time(const struct main_loop_options *options, struct outcome_list *finished)
{
    for (const struct outcome *outcome = finished->first; outcome; outcome = outcome->next)
        *options->saw_time |= outcome->ticks > 0;
    if (*options->saw_time)
        outcome_list_free(finished);
}

/* Collective. Workers carry on meanwhile. */
static int commit(struct loop *loop)
{
    const struct main_loop_options *options = loop->options;
    struct outcome_list finished = {0};
    struct text spans = {0};
    double began = clock_seconds(), cpu_began = clock_thread_seconds();
    struct run_queue_state state = run_queue_collect(loop->run_queue, &finished);
    if (options->saw_time)
        look_for_time(options, &finished);
    member_begin_commit(&loop->member, &state, began);
    int rc = commit_runs(options->comm, options->results, options->layout, &finished,
                         (struct commit_listener){queue_leases, loop}, &spans, loop->err);
    for (const struct outcome *outcome = finished.first; outcome && rc == 0; outcome = outcome->next)
        checkpoint_folder_remove(options->layout->study->checkpoints, outcome->run);
    if (rc == 0)
        after_commit(loop, &spans);
    text_free(&spans);
    uint64_t mass = finished.count;
    struct mean watched = watched_mean(&finished, options->watched_reducer);
    outcome_list_free(&finished);
    state = run_queue_state(loop->run_queue);
    struct commit_report committed =
        member_end_commit(&loop->member, &state, clock_thread_seconds() - cpu_began, clock_seconds());
    committed.mass = mass;
    committed.watched = watched;
    if (rc == 0)
        close_window(loop, &committed);
    trace_span(TRACE_COMMIT, began, mass, 0);
    return rc;
}

/* Collective. Fails only where a commit does. */
static int beat_until_verdict(struct loop *loop, struct reply *reply)
{
    const struct main_loop_options *options = loop->options;
    int rc = 0;
    while (rc == 0 && (*reply = beat(loop)).verdict == VERDICT_CARRY_ON) {
        double pause_s = fmin(reply->pause_s, fmax(options->save_every_s / 2, SHORTEST_PAUSE_S));
        if (reply->commit)
            rc = commit(loop);
        if (rc == 0 && loop->rc == 0 &&
            late_fill_is_due(options->fill, options->results, loop->coordinator.latest.done, options->save_every_s))
            loop->rc = late_fill_advance(options->fill, options->results, options->layout, LONGEST_PAUSE_S, loop->err);
        else if (!reply->commit)
            run_queue_wait_for_change(loop->run_queue, pause_s);
    }
    return rc;
}

/* Collective. */
static int work(struct loop *loop)
{
    const struct main_loop_options *options = loop->options;
    struct reply last;
    after_commit(loop, &(struct text){0});
    atomic_store(&options->layout->study->checkpoints->stopped_at, 0);
    if (loop->feed && !options->file_is_new && loop->rc == 0)
        loop->rc = outages_recall(&loop->outages, options->layout->study, options->results, loop->err);
    workers_start(options->workers, loop->run_queue, loop->outages.watch, options->warn);
    int rc = beat_until_verdict(loop, &last);
    atomic_store(&options->layout->study->checkpoints->stopped_at, clock_seconds());
    /* What has finished is saved before waiting for the workers, since a launcher may not wait long before it kills. */
    run_queue_close(loop->run_queue);
    workers_poll(options->workers, INFINITY);
    if (rc == 0 && last.commit)
        rc = commit(loop);
    workers_join(options->workers);
    outages_explain(&loop->outages, options->comm, options->warn);
    if (rc == 0 && comm_sum(run_queue_state(loop->run_queue).unsaved) > 0)
        rc = commit(loop);
    if (rc == 0)
        rc = comm_agree(options->comm, loop->rc ? loop->rc : run_queue_failure(loop->run_queue, loop->err), loop->err);
    if (rc == 0 && options->saw_time && comm_sum(*options->saw_time))
        return EXIT_STOPPED;
    if (rc == 0)
        rc = finish(loop);
    if (rc || last.verdict == VERDICT_STOPPED)
        return rc ? rc : EXIT_STOPPED;
    return 0;
}

/* On average, among the runs of a config that has snapshots. */
static size_t unsaved_bytes(const struct study *study)
{
    double share = (double)study->snapshots.replicates / (double)study->plan.replicates;
    return outcome_size(&study->measure) + (size_t)(share * (double)study->snapshots.bytes);
}

int main_loop_run(const struct main_loop_options *options, struct error *err)
{
    struct capacity capacity = workers_capacity(options->workers);
    size_t ranks = options->comm->rank == 0 ? (size_t)options->comm->size : 0;
    struct loop loop = {
        .options = options,
        .feed_kind = feed_kind_of(options->layout->study),
        .member = member_for(capacity, unsaved_bytes(options->layout->study), options->save_every_s, clock_seconds()),
        .err = err,
        .reports = alloc_zeroed(ranks, sizeof(struct report)),
        .replies = alloc_zeroed(ranks, sizeof(struct reply)),
        .commit_reports = alloc_zeroed(ranks, sizeof(struct commit_report)),
        .rows = alloc_zeroed(ranks, sizeof(struct ledger_row)),
    };
    loop.run_queue = run_queue_create(capacity);
    loop.outages.watch = outage_watch_create(options->layout->study, loop.run_queue, options->runs_folder);
    coordinator_init(&loop.coordinator, (int)ranks, options->policy, options->save_every_s);
    struct feed_options feeding = {options->results, options->layout, &loop.coordinator,
                                   comm_sum((uint64_t)capacity.slots), options->file_is_new};
    loop.feed = ranks ? loop.feed_kind->create(&feeding) : NULL;
    int rc = work(&loop);
    if (loop.feed)
        loop.feed_kind->destroy(loop.feed);
    outage_watch_destroy(loop.outages.watch);
    run_queue_destroy(loop.run_queue);
    coordinator_free(&loop.coordinator);
    ledger_table_free(&loop.table);
    free(loop.reports);
    free(loop.replies);
    free(loop.commit_reports);
    free(loop.rows);
    return rc;
}
