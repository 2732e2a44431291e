#include "place/run_slots.h"

#include "base/alloc.h"
#include "place/placement_private.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Ranks that may all use the same CPUs, and so can pool those that they were granted. */
struct pool {
    hwloc_cpuset_t cpus;
    int cores, room, slots;
};

struct node {
    hwloc_topology_t topology;
    struct run_needs needs;
    const struct slot_offer *offers;
    int ranks;
    int *leaders, *slots; /* for each rank: the first of its pool, and how many it has */
    struct pool *pools;   /* by leader */
    uint64_t *taken;      /* the identities of GPUs */
    int taken_count;
};

void run_slots_offer(const struct placement *placement, struct slot_offer *offer)
{
    placement_get_limits(placement, &offer->limits);
    hwloc_bitmap_list_snprintf(offer->allowed, sizeof offer->allowed,
                               hwloc_topology_get_allowed_cpuset(placement->topology));
}

static hwloc_obj_t next_core(hwloc_topology_t topology, hwloc_const_cpuset_t cpus, hwloc_obj_t previous)
{
    return hwloc_get_next_obj_covering_cpuset_by_depth(
        topology, cpus, hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE), previous);
}

/* `used` gains the whole of each core, so that no later pool has another of its hardware threads. */
static void fill_pool(struct node *node, int leader, hwloc_cpuset_t used)
{
    struct pool *pool = &node->pools[leader];
    const struct cpu_quotas *quotas = &node->offers[leader].limits.quotas;
    hwloc_cpuset_t granted = hwloc_bitmap_alloc();
    pool->cpus = hwloc_bitmap_alloc();
    for (int rank = leader; rank < node->ranks; rank++)
        if (node->leaders[rank] == leader && hwloc_bitmap_list_sscanf(granted, node->offers[rank].limits.cpus) == 0)
            hwloc_bitmap_or(pool->cpus, pool->cpus, granted);
    hwloc_bitmap_andnot(pool->cpus, pool->cpus, used);
    for (hwloc_obj_t core = NULL; (core = next_core(node->topology, pool->cpus, core)); pool->cores++)
        hwloc_bitmap_or(used, used, core->cpuset);
    pool->room = pool->cores / node->needs.cores;
    for (int at = 0; at < quotas->count; at++)
        pool->room = (int)fmin(pool->room, fmax(floor(ceil(quotas->items[at].cpus) / node->needs.cores), 1));
    hwloc_bitmap_free(granted);
}

static void make_pools(struct node *node)
{
    hwloc_cpuset_t used = hwloc_bitmap_alloc();
    for (int rank = 0; rank < node->ranks; rank++)
        while (strcmp(node->offers[node->leaders[rank]].allowed, node->offers[rank].allowed) != 0)
            node->leaders[rank]++;
    for (int rank = 0; rank < node->ranks; rank++)
        if (node->leaders[rank] == rank)
            fill_pool(node, rank, used);
    hwloc_bitmap_free(used);
}

/* Up to `most` of those that a rank sees and no slot has. Returns a bit for each. */
static uint64_t take_gpus(struct node *node, int rank, int most)
{
    const struct visible_devices *gpus = &node->offers[rank].gpus;
    uint64_t bits = 0;
    for (int at = 0; at < gpus->count && __builtin_popcountll(bits) < most; at++) {
        int other = 0;
        while (other < node->taken_count && node->taken[other] != gpus->identities[at])
            other++;
        if (other == node->taken_count) {
            node->taken[node->taken_count++] = gpus->identities[at];
            bits |= (uint64_t)1 << at;
        }
    }
    return bits;
}

static bool add_slot(struct node *node, int rank, uint64_t *gpus)
{
    struct pool *pool = &node->pools[node->leaders[rank]];
    int most = node->offers[rank].most_runs, taken_before = node->taken_count;
    if (pool->slots == pool->room || (most && node->slots[rank] == most))
        return false;
    *gpus = take_gpus(node, rank, node->needs.gpus);
    if (__builtin_popcountll(*gpus) < node->needs.gpus) {
        node->taken_count = taken_before;
        return false;
    }
    pool->slots++;
    node->slots[rank]++;
    return true;
}

/* Slots are spread over the pool, so that with cores to spare they have sockets and caches to themselves. */
static hwloc_cpuset_t cpus_of_slot(const struct node *node, const struct pool *pool, long slot)
{
    long first = slot * pool->cores / pool->slots, at = 0;
    long end = node->needs.takes_spare_cores ? (slot + 1) * pool->cores / pool->slots : first + node->needs.cores;
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    for (hwloc_obj_t core = NULL; (core = next_core(node->topology, pool->cpus, core)); at++)
        if (at >= first && at < end)
            hwloc_bitmap_or(cpus, cpus, core->cpuset);
    hwloc_bitmap_and(cpus, cpus, pool->cpus);
    return cpus;
}

static void place_workers(const struct node *node, int index, struct placement *placement)
{
    int before = 0;
    for (int rank = 0; rank < index; rank++)
        before += node->leaders[rank] == node->leaders[index] ? node->slots[rank] : 0;
    placement->worker_count = node->slots[index];
    placement->workers = alloc_zeroed((size_t)placement->worker_count + 1, sizeof(hwloc_cpuset_t));
    if (placement->worker_count)
        hwloc_bitmap_zero(placement->share);
    for (int at = 0; at < placement->worker_count; at++) {
        placement->workers[at] = cpus_of_slot(node, &node->pools[node->leaders[index]], before + at);
        hwloc_bitmap_or(placement->share, placement->share, placement->workers[at]);
    }
}

/* Ranks take turns, so that they have slots alike. Returns the GPUs of rank `index`. */
static uint64_t *deal_slots(struct node *node, int index)
{
    uint64_t *own = alloc_zeroed((size_t)node->pools[node->leaders[index]].room + 1, sizeof *own), gpus = 0;
    for (bool has_added = true; has_added;) {
        has_added = false;
        for (int rank = 0; rank < node->ranks; rank++) {
            if (!add_slot(node, rank, &gpus))
                continue;
            has_added = true;
            if (rank == index)
                own[node->slots[rank] - 1] = gpus;
        }
    }
    return own;
}

struct run_slots run_slots_find(struct placement *placement, struct run_needs needs, const struct slot_offer *offers,
                                int count, int index)
{
    struct arena arena = {0};
    struct node node = {.topology = placement->topology,
                        .needs = needs,
                        .offers = offers,
                        .ranks = count,
                        .leaders = arena_zeroed(&arena, (size_t)count, sizeof(int)),
                        .slots = arena_zeroed(&arena, (size_t)count, sizeof(int)),
                        .pools = arena_zeroed(&arena, (size_t)count, sizeof(struct pool)),
                        .taken = arena_zeroed(&arena, (size_t)count * MAX_VISIBLE_DEVICES, sizeof(uint64_t))};
    make_pools(&node);
    struct run_slots slots = {.gpus = deal_slots(&node, index)};
    slots.count = node.slots[index];
    place_workers(&node, index, placement);
    for (int rank = 0; rank < count; rank++) {
        take_gpus(&node, rank, MAX_VISIBLE_DEVICES);
        slots.node_count += node.slots[rank];
        slots.node_cores = node.pools[rank].cores > slots.node_cores ? node.pools[rank].cores : slots.node_cores;
        hwloc_bitmap_free(node.pools[rank].cpus);
    }
    slots.node_gpus = node.taken_count;
    arena_free(&arena);
    return slots;
}
