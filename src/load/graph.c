#include "load/graph.h"

#include "base/alloc.h"
#include "base/hash.h"
#include "base/number.h"

#include <stdbool.h>
#include <stdlib.h>

/* Seeding, expansion, reduction, pruning, weight. */
const struct recipe graph_presets[GRAPH_PRESETS] = {
    {"chain", 1, {{0, 1}, {0, 1}, {0, 1}, {0, 1}, {0, 1}}},
    {"chains", 64, {{1, 64}, {0, 1}, {0, 1}, {0, 1}, {0, 1}}},
    {"independent", 1000, {{1, 1000}, {0, 1}, {0, 1}, {1, 1}, {0, 1}}},
    {"trees", 16, {{1, 5}, {0, 1}, {0.7, 2}, {0.25, 1}, {0, 1}}},
    {"mesh", 32, {{0, 1}, {1, 3}, {1, 2}, {0, 1}, {0, 1}}},
    {"bursts", 256, {{0.1, 2}, {0.1, 24}, {0.6, 3}, {0.02, 1}, {0.3, 3}}},
};

struct list {
    uint32_t *items;
    size_t count, capacity;
};

static void list_add(struct list *list, uint32_t item)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 64;
        list->items = alloc_resize(list->items, list->capacity, sizeof item);
    }
    list->items[list->count++] = item;
}

struct growth {
    const struct recipe *recipe;
    struct graph *graph;
    uint32_t wanted;
    struct list stubs; /* the latest level's loose edges, each as the node that it leaves */
    struct list edges, level_starts;
    struct list forking, forks; /* scratch: nodes with stubs still to lay out, and how many */
    uint32_t *linked_to;        /* for each node, one more than its latest successor */
};

static uint32_t apply(const struct growth *growth, enum rule_id id, uint32_t subject)
{
    struct rule rule = growth->recipe->rules[id];
    uint64_t draw = drove_hash_mix(drove_hash_mix(growth->graph->seed + 1) + ((uint64_t)subject * RULES + id + 1));
    return (double)(draw >> 32) < rule.chance * 0x1p32 ? 1 + (uint32_t)draw % rule.most : 0;
}

/* A node that takes `count` stubs from `first` on. Two from one predecessor make one edge. */
static void add_node(struct growth *growth, size_t first, size_t count)
{
    struct graph *graph = growth->graph;
    uint32_t node = graph->nodes++;
    for (size_t at = first; at < first + count; at++) {
        uint32_t from = growth->stubs.items[at];
        if (growth->linked_to[from] != node + 1 && growth->edges.count < UINT32_MAX)
            list_add(&growth->edges, from);
        growth->linked_to[from] = node + 1;
    }
    graph->before.starts[node + 1] = (uint32_t)growth->edges.count;
    graph->level_of[node] = graph->levels;
    graph->weights[node] = (uint16_t)(1 + apply(growth, RULE_WEIGHT, node));
}

/* Every node's first stub, then every second one, and so on: neighbouring stubs then join different nodes. */
static void lay_stubs(struct growth *growth, uint32_t first)
{
    struct list *forking = &growth->forking, *forks = &growth->forks;
    growth->stubs.count = 0;
    for (uint32_t node = first; node < growth->graph->nodes; node++) {
        if (!apply(growth, RULE_PRUNING, node)) {
            list_add(forking, node);
            list_add(forks, 1 + apply(growth, RULE_EXPANSION, node));
        }
    }
    while (forking->count) {
        size_t kept = 0;
        for (size_t at = 0; at < forking->count; at++) {
            list_add(&growth->stubs, forking->items[at]);
            forking->items[kept] = forking->items[at];
            forks->items[kept] = forks->items[at] - 1;
            kept += forks->items[kept] > 0;
        }
        forking->count = forks->count = kept;
    }
}

static void add_level(struct growth *growth)
{
    struct graph *graph = growth->graph;
    uint32_t first = graph->nodes, end = (uint32_t)smaller((uint64_t)first + growth->recipe->width, growth->wanted);
    for (size_t used = 0, count; used < growth->stubs.count; used += count) {
        size_t left = growth->stubs.count - used, fair_share = left / (end - graph->nodes);
        count = smaller(left, larger(1 + apply(growth, RULE_REDUCTION, graph->nodes), fair_share));
        add_node(growth, used, count);
    }
    for (uint64_t seeds = larger(apply(growth, RULE_SEEDING, graph->levels), graph->nodes == first);
         seeds && graph->nodes < end; seeds--)
        add_node(growth, 0, 0);
    graph->levels++;
    graph->widest = (uint32_t)larger(graph->widest, graph->nodes - first);
    list_add(&growth->level_starts, graph->nodes);
    lay_stubs(growth, first);
}

static void reverse_links(struct graph *graph)
{
    const struct links *before = &graph->before;
    struct links *after = &graph->after;
    after->starts = alloc_zeroed((size_t)graph->nodes + 2, sizeof *after->starts);
    after->nodes = alloc_zeroed(graph->edges, sizeof *after->nodes);
    /* Counted two places up and filled one place up, which leaves each start in its own place. */
    for (uint32_t edge = 0; edge < graph->edges; edge++)
        after->starts[before->nodes[edge] + 2]++;
    for (uint32_t node = 0; node < graph->nodes; node++)
        after->starts[node + 2] += after->starts[node + 1];
    for (uint32_t node = 0; node < graph->nodes; node++)
        for (uint32_t edge = before->starts[node]; edge < before->starts[node + 1]; edge++)
            after->nodes[after->starts[before->nodes[edge] + 1]++] = node;
}

static void weigh(struct graph *graph)
{
    uint64_t *path = alloc_zeroed(graph->nodes, sizeof *path);
    for (uint32_t node = 0; node < graph->nodes; node++) {
        for (uint32_t edge = graph->before.starts[node]; edge < graph->before.starts[node + 1]; edge++)
            path[node] = larger(path[node], path[graph->before.nodes[edge]]);
        path[node] += graph->weights[node];
        graph->weight += graph->weights[node];
        graph->critical_weight = larger(graph->critical_weight, path[node]);
        graph->heaviest = (uint32_t)larger(graph->heaviest, graph->weights[node]);
    }
    free(path);
}

struct graph *graph_grow(const struct recipe *recipe, uint32_t nodes, uint64_t seed)
{
    struct graph *graph = alloc_zeroed(1, sizeof *graph);
    struct growth growth = {recipe, graph, nodes, .linked_to = alloc_zeroed(nodes, sizeof *growth.linked_to)};
    graph->seed = seed;
    graph->level_of = alloc_zeroed(nodes, sizeof *graph->level_of);
    graph->weights = alloc_zeroed(nodes, sizeof *graph->weights);
    graph->before.starts = alloc_zeroed((size_t)nodes + 1, sizeof *graph->before.starts);
    list_add(&growth.level_starts, 0);
    while (graph->nodes < nodes)
        add_level(&growth);
    graph->level_starts = growth.level_starts.items;
    graph->edges = (uint32_t)growth.edges.count;
    graph->before.nodes = alloc_resize(growth.edges.items, graph->edges, sizeof *graph->before.nodes);
    reverse_links(graph);
    weigh(graph);
    free(growth.stubs.items);
    free(growth.forking.items);
    free(growth.forks.items);
    free(growth.linked_to);
    return graph;
}

void graph_destroy(struct graph *graph)
{
    if (!graph)
        return;
    free(graph->level_starts);
    free(graph->level_of);
    free(graph->weights);
    free(graph->before.starts);
    free(graph->before.nodes);
    free(graph->after.starts);
    free(graph->after.nodes);
    free(graph);
}
