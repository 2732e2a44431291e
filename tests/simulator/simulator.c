#include "tests/simulator/cluster.h"

#include "base/alloc.h"
#include "base/clock.h"

#include <stdlib.h>

const struct costs stated_costs = {
    .beat = 50e-6,
    .beat_per_doubling = 1e-3,
    .beat_per_rank = 0.2e-6,
    .beat_cpu = 100e-6,
    .polling_share = 0.02,
    .commit = 20e-3,
    .commit_per_doubling = 5e-3,
    .commit_per_rank = 2e-6,
    .write_per_range = 0.3e-3,
    .write_per_run = 1e-6,
    .delay = 1e-3,
};

/* A job is stuck after this many beats in a row with no run in any slot. */
enum { STUCK_BEATS = 1000 };

struct simulation {
    struct cluster cluster;
    const struct scenario *scenario;
    struct findings findings;
    struct coordinator coordinator;
    struct report *reports;
    struct reply *replies;
    struct commit_report *commit_reports;
    struct ledger_row *rows;
    bool *is_committed;
    uint64_t released;
    double now;
};

static double wild_time(struct cluster *cluster)
{
    static const double wild[] = {0, -5, 1e-15, 1e9, 1e300, INFINITY, NAN};
    return wild[(int)(cluster_draw(cluster) * COUNT_OF(wild))];
}

static void maybe_lie(struct cluster *cluster, double *seconds)
{
    if (cluster->scenario->lies && cluster_draw(cluster) < 0.1)
        *seconds = wild_time(cluster);
}

static void maybe_corrupt(struct simulation *simulation)
{
    static const uint64_t steps[] = {0, 1, 1000, UINT64_MAX / 2, UINT64_MAX};
    struct cluster *cluster = &simulation->cluster;
    struct ledger *ledger = &simulation->coordinator.ledger;
    if (!simulation->scenario->corrupts || cluster_draw(cluster) > 0.2)
        return;
    int rank = (int)(cluster_draw(cluster) * ledger->ranks);
    ledger->steps[rank] = steps[(int)(cluster_draw(cluster) * COUNT_OF(steps))];
    struct ledger_timing *timing = &ledger->timings[rank];
    struct timed_work *stints[] = {&timing->compute, &timing->first, &timing->marginal};
    for (int at = 0; at < COUNT_OF(stints); at++)
        *stints[at] = (struct timed_work){wild_time(cluster), wild_time(cluster)};
}

static void release_runs(struct simulation *simulation)
{
    struct coordinator *coordinator = &simulation->coordinator;
    uint64_t count = simulation->scenario->runs - simulation->released;
    if (simulation->scenario->trickles && count) {
        bool is_due = coordinator->pool.total == 0 && cluster_draw(&simulation->cluster) < 0.2;
        count = is_due ? 1 + (uint64_t)(cluster_draw(&simulation->cluster) * (double)count / 2) : 0;
    }
    coordinator_release(coordinator, (struct range){simulation->released, count});
    simulation->released += count;
    if (simulation->released == simulation->scenario->runs)
        coordinator_close_pool(coordinator);
}

/* Pause, and then report. */
static void come_to_beat(struct simulation *simulation, int rank)
{
    struct cluster *cluster = &simulation->cluster;
    struct node *node = &cluster->nodes[rank];
    const struct reply *last = &simulation->replies[rank];
    struct report *report = &simulation->reports[rank];
    if (!last->commit)
        node_work(cluster, node, simulation->now + last->pause_s, true);
    node_work(cluster, node, node->clock + cluster_draw(cluster) * simulation->scenario->costs.delay, false);
    if (node->clock >= node->retires_at) {
        node_retire(node);
        simulation->findings.retired++;
    }
    struct range returned[RANGES_PER_BEAT];
    int count = 0;
    for (uint64_t surplus = member_surplus(&node->member, &node->state, node->clock);
         surplus && count < RANGES_PER_BEAT; surplus -= returned[count++].count)
        returned[count] = ranges_take_high(&node->ready, surplus);
    node->state.ready = node->ready.total;
    *report = member_report(&node->member, &node->state, node->clock);
    for (int at = 0; at < count; at++)
        report->returned[at] = returned[at];
    maybe_lie(cluster, &report->steps.compute_s);
    maybe_lie(cluster, &report->steps.waiting_s);
    maybe_lie(cluster, &report->gap_s);
}

/* Going by what the ranks have really done, and not by the ledger. */
static bool window_is_complete(const struct simulation *simulation)
{
    uint64_t steps = 0, counts = 0, lagging = 0;
    for (int rank = 0; rank < simulation->scenario->ranks; rank++) {
        const struct node *node = &simulation->cluster.nodes[rank];
        uint64_t count = node->state.capacity.slots ? simulation->coordinator.cadence.counts[rank] : node->window_steps;
        steps += node->window_steps;
        counts += count;
        lagging += node->window_steps < count;
    }
    return steps > 0 && (simulation->scenario->policy == POLICY_ASYNC ? steps >= counts : lagging == 0);
}

/* Returns how many runs are in slots afterwards. */
static uint64_t beat(struct simulation *simulation)
{
    const struct costs *costs = &simulation->scenario->costs;
    struct findings *findings = &simulation->findings;
    struct node *nodes = simulation->cluster.nodes;
    int ranks = simulation->scenario->ranks;
    double met = simulation->now;
    uint64_t running = 0;
    release_runs(simulation);
    for (int rank = 0; rank < ranks; rank++) {
        come_to_beat(simulation, rank);
        met = nodes[rank].clock > met ? nodes[rank].clock : met;
    }
    maybe_corrupt(simulation);
    double began = clock_thread_seconds();
    coordinator_beat(&simulation->coordinator, simulation->reports, simulation->replies);
    double took = clock_thread_seconds() - began;
    findings->coordinator_s += took;
    findings->worst_beat_s = fmax(findings->worst_beat_s, took);
    findings->beats++;
    findings->missed_actions += !simulation->replies->commit && simulation->replies->verdict == VERDICT_CARRY_ON &&
                                window_is_complete(simulation);
    simulation->now = met + costs->beat + costs->beat_per_doubling * log2(ranks) + costs->beat_per_rank * ranks;
    for (int rank = 0; rank < ranks; rank++) {
        struct node *node = &nodes[rank];
        const struct reply *reply = &simulation->replies[rank];
        node_charge(node, costs->beat_cpu + costs->polling_share * (simulation->now - node->clock));
        node_work(&simulation->cluster, node, simulation->now, false);
        member_receive(&node->member, reply, simulation->now);
        for (int at = 0; at < LEASES_PER_BEAT && reply->leases[at].count; at++)
            ranges_add(&node->ready, reply->leases[at]);
        node_work(&simulation->cluster, node, simulation->now, false);
        running += node->state.taken;
    }
    return running;
}

/* Returns the time that the writing takes. */
static double write_unsaved(struct simulation *simulation, struct node *node)
{
    const struct costs *costs = &simulation->scenario->costs;
    struct findings *findings = &simulation->findings;
    double write_s = costs->write_per_run * (double)node->unsaved.total;
    findings->most_unsaved = larger(findings->most_unsaved, node->unsaved.total);
    for (struct range runs; (runs = ranges_take_low(&node->unsaved, UINT64_MAX)).count;) {
        write_s += costs->write_per_range;
        for (uint64_t run = runs.first; run < runs.first + runs.count; run++) {
            ++*(simulation->is_committed[run] ? &findings->repeated : &findings->committed);
            simulation->is_committed[run] = true;
        }
    }
    node->state.unsaved = node->window_steps = 0;
    return write_s;
}

static void commit(struct simulation *simulation)
{
    const struct costs *costs = &simulation->scenario->costs;
    struct cluster *cluster = &simulation->cluster;
    struct commit_report *committed = simulation->commit_reports;
    int ranks = simulation->scenario->ranks;
    double longest_write_s = 0, oldest = INFINITY;
    for (int rank = 0; rank < ranks; rank++) {
        struct node *node = &cluster->nodes[rank];
        oldest = node->unsaved.total ? fmin(oldest, node->oldest_unsaved_at) : oldest;
        member_begin_commit(&node->member, &node->state, simulation->now);
        committed[rank].mass = node->unsaved.total;
        committed[rank].commit_s = write_unsaved(simulation, node);
        longest_write_s = fmax(longest_write_s, committed[rank].commit_s);
    }
    double commit_s =
        costs->commit + costs->commit_per_doubling * log2(ranks) + costs->commit_per_rank * ranks + longest_write_s;
    simulation->now += commit_s;
    for (int rank = 0; rank < ranks; rank++) {
        struct node *node = &cluster->nodes[rank];
        uint64_t mass = committed[rank].mass;
        double cpu_s = committed[rank].commit_s + costs->polling_share * commit_s;
        node_charge(node, cpu_s);
        node_work(cluster, node, simulation->now, false);
        committed[rank] = member_end_commit(&node->member, &node->state, cpu_s, simulation->now);
        committed[rank].mass = mass;
        maybe_lie(cluster, &committed[rank].commit_s);
        maybe_lie(cluster, &committed[rank].wall_s);
        maybe_lie(cluster, &committed[rank].excluded_s);
    }
    coordinator_end_commit(&simulation->coordinator, committed, simulation->rows);
    simulation->findings.commit_s += commit_s;
    simulation->findings.longest_unsaved_s = fmax(simulation->findings.longest_unsaved_s, simulation->now - oldest);
}

struct findings simulate(const struct scenario *scenario)
{
    size_t ranks = (size_t)scenario->ranks;
    struct simulation simulation = {
        .scenario = scenario,
        .reports = alloc_zeroed(ranks, sizeof(struct report)),
        .replies = alloc_zeroed(ranks, sizeof(struct reply)),
        .commit_reports = alloc_zeroed(ranks, sizeof(struct commit_report)),
        .rows = alloc_zeroed(ranks, sizeof(struct ledger_row)),
        .is_committed = alloc_zeroed(scenario->runs, sizeof(bool)),
    };
    struct findings *findings = &simulation.findings;
    cluster_init(&simulation.cluster, scenario, findings);
    coordinator_init(&simulation.coordinator, scenario->ranks, scenario->policy, scenario->save_every_s);
    for (int empty_beats = 0; empty_beats < STUCK_BEATS && findings->verdict == VERDICT_CARRY_ON;) {
        empty_beats = beat(&simulation) ? 0 : empty_beats + 1;
        findings->verdict = simulation.replies->verdict;
        if (simulation.replies->commit)
            commit(&simulation);
    }
    findings->job_s = simulation.now;
    findings->latest = simulation.coordinator.latest;
    findings->pooled = simulation.coordinator.pool.total;
    coordinator_free(&simulation.coordinator);
    cluster_free(&simulation.cluster);
    free(simulation.reports);
    free(simulation.replies);
    free(simulation.commit_reports);
    free(simulation.rows);
    free(simulation.is_committed);
    return simulation.findings;
}
