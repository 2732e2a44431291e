#include "tests/simulator/cluster.h"

#include "base/alloc.h"
#include "base/hash.h"

#include <stdlib.h>

enum { OUTCOME_BYTES = 200 };

static double uniform_of(uint64_t bits)
{
    return ((double)(drove_hash_mix(bits) >> 12) + 0.5) * 0x1p-52;
}

double cluster_draw(struct cluster *cluster)
{
    return uniform_of(cluster->dice++);
}

static double run_seconds(const struct cluster *cluster, const struct node *node, uint64_t run, double begins)
{
    const struct scenario *scenario = cluster->scenario;
    uint64_t key = drove_hash_mix(~scenario->seed) + 2 * run;
    double sigma = scenario->sigma, cost = 1;
    if (scenario->has_straggler && run == scenario->runs / 3)
        cost = 1000;
    else if (sigma > 0)
        cost = exp(sigma * (sqrt(-2 * log(uniform_of(key))) * cos(2 * M_PI * uniform_of(key + 1)) - sigma / 2));
    bool has_slowed =
        scenario->slows_at_s > 0 && begins >= scenario->slows_at_s && node == &cluster->nodes[scenario->ranks - 1];
    return scenario->mean_s * cost * node->slowdown * (has_slowed ? 10 : 1);
}

struct free_slot {
    double at;
    const struct node *node;
};

/* The heap's top has moved later. */
static void sink(struct free_slot *heap, size_t count)
{
    struct free_slot moved = heap[0];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].at < heap[child].at;
        if (heap[child].at >= moved.at)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

static void schedule_greedily(struct cluster *cluster)
{
    const struct scenario *scenario = cluster->scenario;
    struct findings *findings = cluster->findings;
    struct free_slot *heap = alloc_zeroed((size_t)scenario->ranks * MAX_SLOTS, sizeof *heap);
    size_t count = 0;
    for (const struct node *node = cluster->nodes; node < cluster->nodes + scenario->ranks; node++)
        for (int slot = 0; slot < node->state.capacity.slots; slot++)
            heap[count++].node = node;
    for (uint64_t run = 0; run < scenario->runs && count; run++) {
        cluster->greedy_starts[run] = (float)heap->at;
        findings->greedy_last_start_s = heap->at;
        heap->at += run_seconds(cluster, heap->node, run, heap->at);
        findings->greedy_s = fmax(findings->greedy_s, heap->at);
        sink(heap, count);
    }
    free(heap);
}

void cluster_init(struct cluster *cluster, const struct scenario *scenario, struct findings *findings)
{
    *cluster = (struct cluster){scenario, findings, alloc_zeroed((size_t)scenario->ranks, sizeof *cluster->nodes),
                                alloc_zeroed(scenario->runs, sizeof(float)), drove_hash_mix(scenario->seed + 1)};
    for (struct node *node = cluster->nodes; node < cluster->nodes + scenario->ranks; node++) {
        int slots = 1 + (int)(cluster_draw(cluster) * scenario->most_slots);
        node->state.capacity = (struct capacity){slots, slots};
        node->member = member_for(node->state.capacity, OUTCOME_BYTES, scenario->save_every_s, 0);
        node->slowdown = 1 + cluster_draw(cluster) * (scenario->slowest - 1);
    }
    schedule_greedily(cluster);
    for (struct node *node = cluster->nodes; node < cluster->nodes + scenario->ranks; node++) {
        bool retires = cluster_draw(cluster) < scenario->retire_chance;
        node->retires_at = retires ? cluster_draw(cluster) * findings->greedy_s : INFINITY;
    }
}

void cluster_free(struct cluster *cluster)
{
    for (struct node *node = cluster->nodes; node < cluster->nodes + cluster->scenario->ranks; node++) {
        ranges_free(&node->ready);
        ranges_free(&node->unsaved);
    }
    free(cluster->nodes);
    free(cluster->greedy_starts);
}

static void fill_slots(struct cluster *cluster, struct node *node)
{
    struct findings *findings = cluster->findings;
    while (node->ready.total && node->state.taken < (uint64_t)node->state.capacity.slots) {
        uint64_t run = ranges_take_low(&node->ready, 1).first;
        double seconds = run_seconds(cluster, node, run, node->clock);
        node->slots[node->state.taken++] = (struct job_slot){run, node->clock, node->clock + seconds};
        if (node->clock > findings->last_start_s)
            findings->last_start_s = node->clock;
        if (cluster->greedy_starts[run] + seconds > findings->greedy_with_same_luck_s)
            findings->greedy_with_same_luck_s = cluster->greedy_starts[run] + seconds;
    }
    node->state.ready = node->ready.total;
}

static void pass_time(struct node *node, double time)
{
    double slots = node->state.capacity.slots;
    if (slots > 0)
        node->state.idle_seconds += (time - node->clock) * (slots - (double)node->state.taken) / slots;
    node->clock = time;
}

static void finish(struct node *node, struct job_slot *slot)
{
    pass_time(node, slot->ends);
    if (node->unsaved.total == 0)
        node->oldest_unsaved_at = node->clock;
    ranges_add(&node->unsaved, (struct range){slot->run, 1});
    node->state.unsaved++;
    node->state.done++;
    node->state.done_weight++;
    node->state.done_seconds += slot->ends - slot->began;
    node->window_steps++;
    node->ran_dry |= node->ready.total == 0;
    *slot = node->slots[--node->state.taken];
}

void node_work(struct cluster *cluster, struct node *node, double time, bool wakes)
{
    for (fill_slots(cluster, node); !(wakes && node->ran_dry); fill_slots(cluster, node)) {
        struct job_slot *first = node->slots;
        for (uint64_t at = 1; at < node->state.taken; at++)
            first = node->slots[at].ends < first->ends ? &node->slots[at] : first;
        if (node->state.taken == 0 || first->ends > time) {
            pass_time(node, time);
            break;
        }
        finish(node, first);
    }
    node->ran_dry &= !wakes;
}

void node_charge(struct node *node, double cpu_s)
{
    if (node->state.taken == (uint64_t)node->state.capacity.slots)
        node->slots[0].ends += cpu_s;
}

void node_retire(struct node *node)
{
    while (node->state.taken)
        ranges_add(&node->ready, (struct range){node->slots[--node->state.taken].run, 1});
    node->state.ready = node->ready.total;
    node->state.capacity = (struct capacity){0, 0};
    node->retires_at = INFINITY;
}
