/* How a run of a grid, agent or network model lies in memory. Its store is one block with no pointers, the same on host
 * and device: a struct drove_store, and then the parts. src/model/phased/store.c works out their sizes. */
#ifndef DROVE_PHASED_STORE_H
#define DROVE_PHASED_STORE_H

#include "common/diagnostics.h"
#include "common/limits.h"

/* A member is an agent or a node. Members lie in slots, in the order of their ids. A part that has fields is a struct
 * of arrays: a plane for each field, one after another, of `slots` or `plane_cells` items. A link is one direction of
 * an edge. */
enum drove_part {
    DROVE_PART_MEMBERS, /* their ids, and then their fields */
    DROVE_PART_SPARE_MEMBERS,
    DROVE_PART_EARLIER_MEMBERS, /* as the stage or action found them */
    DROVE_PART_SENSES,
    DROVE_PART_MARKS, /* of a network with SENSED_IF: see sparse_links.h */
    DROVE_PART_CELLS, /* after an even number of updates, and after an odd one unless they have a spare */
    DROVE_PART_SPARE_CELLS,
    DROVE_PART_BIN_STARTS, /* in DROVE_PART_SORTED */
    DROVE_PART_BIN_KEYS,   /* planes of bins, of ranks there, and of slots before and after ordering */
    DROVE_PART_SORTED,     /* the members again, by bin and then id */
    DROVE_PART_TURNOVER,   /* whether each member lives on and then how many children each has; or each node's links */
    DROVE_PART_BLOCKS,     /* on a device: the totals of a scan's chunks, and later the crowded bins */
    DROVE_PART_TARGETS,    /* of each member's claim */
    DROVE_PART_HOLDERS,    /* for each slot and then each cell, one more than the slot of the best claimant, or 0 */
    DROVE_PART_DEPOSITS,   /* for each layer in DEPOSITS, a plane of values and one of cells */
    DROVE_PART_ACCUMULATORS, /* for each ADDED layer, some words for each cell */
    DROVE_PART_LINKS,        /* where each node's links start, their far ends, their weights and any fields */
    DROVE_PART_SPARE_LINKS,
    DROVE_PART_EDITS,      /* requests to add and cut links, as items of lists */
    DROVE_PART_EDIT_LISTS, /* each node's first */
    DROVE_PART_SENT,       /* messages */
    DROVE_PART_RECEIVED,
    DROVE_PART_INBOXES, /* each member's first */
    DROVE_PART_CHANGES, /* with UPDATED_IF, on the host: a bit for each node that has changed since the last tally */
    DROVE_PART_PARTIAL_SUMS,
    DROVE_PART_COUNTS, /* of histograms */
    DROVE_PART_MEASURES,
    DROVE_PART_STATS, /* as last measured */
    DROVE_PART_TABLE, /* rows of a tick and a value for each column */
    DROVE_STORE_PARTS
};

enum {
    DROVE_BIN_KEY_PLANES = 4,
    DROVE_ACCUMULATOR_WORDS = 4,
    DROVE_SCAN_BLOCK = 256,
    DROVE_SPARE_BINS = 16,
    DROVE_MAX_REACH = 16
};

/* The fixed tree of a sum. A unit is 1,024 slots, or whole rows of about so many cells. It has 16 partial sums, each of
 * every 16th slot or column, which suits both a vector's lanes and a device's coalesced loads. Each of 64 subtotals
 * adds every 64th partial sum, and the subtotals are added last. */
enum { DROVE_SUM_UNIT = 1024, DROVE_SUM_PARTIALS = 16, DROVE_SUM_SUBTOTALS = 64 };

/* A unit's members by bucket, for routes.h. Routes belong to a run's tiles, and are not in its store. */
enum { DROVE_ROUTE_BUCKET_BITS = 7, DROVE_ROUTE_BUCKETS = 1 << DROVE_ROUTE_BUCKET_BITS };

#ifndef __OPENCL_VERSION__
struct drove_route_unit {
    uint16_t starts[DROVE_ROUTE_BUCKETS + 1], members[DROVE_SUM_UNIT];
};
#endif

/* One edge's move, as places in the old links. An undirected edge is two links. */
struct drove_splice {
    uint32_t links;
    uint32_t old_nodes[2], old_places[2];
    uint32_t new_nodes[2], new_places[2], new_ends[2];
    float weight;
};

/* One of those that lists.h chains and sorts. */
struct drove_list_item {
    uint64_t key;
    uint32_t owner, next;
};

/* A link's far end has its layer above the node, so a node's links lie by layer and then by id. */
enum { DROVE_LINK_NODE_BITS = 28, DROVE_MAX_EDGE_LAYERS = 8 };

struct drove_bin_axis {
    int bins, reach; /* the second is how many bins apart two neighbours can be */
    float side, bins_per_unit;
};

/* This tick's, if agents sense each other. */
struct drove_bin_grid {
    struct drove_bin_axis axes[DROVE_MAX_DIMENSIONS];
    float radius_squared;
    uint32_t count;
    uint32_t crowded, padding; /* on a device: how many bins are listed in DROVE_PART_BLOCKS */
};

/* The bits of `is_listed`: a file gives the members, and their x and y. */
enum { DROVE_LISTS_MEMBERS = 1, DROVE_LISTS_X = 2, DROVE_LISTS_Y = 4 };

struct drove_store {
    uint64_t seed;
    uint64_t parts[DROVE_STORE_PARTS]; /* bytes from the start of this */
    double values[DROVE_MAX_VALUES];
    double births, deaths;
    struct drove_bin_grid bins;
    uint32_t slots, capacity, members, next_id;
    uint32_t parents, survivors; /* members before the latest births and deaths, and those of them that live on */
    uint32_t width, height, stride, plane_cells, origin; /* the last is the item of cell (0, 0) */
    uint32_t links, table_rows, is_listed; /* if rules see edges, the first is the length of their planes */
    uint32_t depth;                        /* of a grid in three dimensions, whose slices' rows `height` counts; or 0 */
    uint32_t earlier_members;
    uint32_t message_room, messages_sent, messages_received;
    uint32_t link_room, edits;
    uint32_t keeps_partials, padding;               /* whether the partial sums are right but for DROVE_PART_CHANGES */
    uint32_t given_of_layer[DROVE_MAX_EDGE_LAYERS]; /* a bit for the weight and each field that its edge list gives */
    struct drove_splice splice;
    struct drove_diagnostics diagnostics;
};

/* Whether a run reads a part before it writes it, so that it must start as zeros. */
DROVE_INLINE bool drove_part_is_cleared(int part)
{
    return part == DROVE_PART_MEMBERS || part == DROVE_PART_CELLS || part == DROVE_PART_SPARE_CELLS ||
           part == DROVE_PART_HOLDERS || part == DROVE_PART_ACCUMULATORS || part == DROVE_PART_STATS ||
           part == DROVE_PART_COUNTS || part == DROVE_PART_EDIT_LISTS;
}

DROVE_INLINE DROVE_GLOBAL char *drove_store_part(DROVE_GLOBAL struct drove_store *store, enum drove_part part)
{
    return (DROVE_GLOBAL char *)store + store->parts[part];
}

DROVE_INLINE DROVE_GLOBAL uint32_t *drove_store_words(DROVE_GLOBAL struct drove_store *store, enum drove_part part)
{
    return (DROVE_GLOBAL uint32_t *)drove_store_part(store, part);
}

DROVE_INLINE DROVE_GLOBAL double *drove_store_stats(DROVE_GLOBAL struct drove_store *store)
{
    return (DROVE_GLOBAL double *)drove_store_part(store, DROVE_PART_STATS);
}

DROVE_INLINE void drove_store_swap(DROVE_GLOBAL struct drove_store *store, enum drove_part part, enum drove_part spare)
{
    uint64_t place = store->parts[part];
    store->parts[part] = store->parts[spare];
    store->parts[spare] = place;
}

DROVE_INLINE uint32_t drove_store_rows_per_unit(uint32_t width)
{
    return width && width < DROVE_SUM_UNIT ? DROVE_SUM_UNIT / width : 1;
}

DROVE_INLINE uint32_t drove_store_member_units(uint32_t members)
{
    return (members + DROVE_SUM_UNIT - 1) / DROVE_SUM_UNIT;
}

DROVE_INLINE uint32_t drove_store_cell_units(uint32_t width, uint32_t height)
{
    return (height + drove_store_rows_per_unit(width) - 1) / drove_store_rows_per_unit(width);
}

/* A node's links are those along which it senses, in the order of the nodes at their far ends. */
struct drove_links {
    DROVE_GLOBAL uint32_t *starts, *ends;
    DROVE_GLOBAL float *weights;
};

DROVE_INLINE uint32_t drove_link_end(uint32_t layer, uint32_t node)
{
    return layer << DROVE_LINK_NODE_BITS | node;
}

DROVE_INLINE uint32_t drove_link_layer(uint32_t end)
{
    return end >> DROVE_LINK_NODE_BITS;
}

DROVE_INLINE uint32_t drove_link_node(uint32_t end)
{
    return end & ((1U << DROVE_LINK_NODE_BITS) - 1);
}

/* The first of `first` up to `end` whose value is not below `wanted`, or else `end`. */
DROVE_INLINE uint32_t drove_first_not_below(DROVE_GLOBAL const uint32_t *values, uint32_t first, uint32_t end,
                                            uint32_t wanted)
{
    while (first < end) {
        uint32_t middle = first + (end - first) / 2;
        if (values[middle] < wanted)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

DROVE_INLINE void drove_store_find_links(DROVE_GLOBAL struct drove_store *store, enum drove_part part,
                                         struct drove_links *links)
{
    links->starts = drove_store_words(store, part);
    links->ends = links->starts + store->slots;
    links->weights = (DROVE_GLOBAL float *)(links->ends + store->links);
}

#endif
