/* How a run of a grid, agent or network model lies in memory. It is one block, the same on host and device. */
#ifndef PHASED_STORE_H
#define PHASED_STORE_H

#include "drove/limits.h"
#include "drove/trouble.h"

/* A member is an agent or a node. Members lie in slots, in the order of their ids. A part that has fields is a plane
 * for each, one after another, of `slots` or `plane_cells` items. */
enum part {
    PART_MEMBERS, /* their ids, and then their fields */
    PART_SPARE_MEMBERS,
    PART_SENSES,
    PART_CELLS, /* at even ticks, and at odd ones unless they have a spare */
    PART_SPARE_CELLS,
    PART_BIN_STARTS, /* in PART_SORTED */
    PART_BIN_KEYS,   /* planes of each member's bin, its rank there, and the slots by place before and after ordering */
    PART_SORTED,     /* the members again, by bin and then id */
    PART_FATES,      /* whether each member lives on, and then how many each bears */
    PART_BLOCKS,     /* on a device: the totals of a scan's chunks, and later the crowded bins */
    PART_TARGETS,    /* of each member's claim */
    PART_HOLDERS,    /* for each slot and then each cell, one more than the slot of the best claimant, or 0 */
    PART_DEPOSITS,   /* for each sort of deposit, a plane of values and one of cells */
    PART_HEAPS,      /* for each sort that is added up, some words for each cell */
    PART_LINKS,      /* where each node's links start, the nodes at their far ends, and their weights */
    PART_SPARE_LINKS,
    PART_PARTIAL_SUMS,
    PART_TABLE, /* rows of a tick and a value for each column */
    STORE_PARTS
};

enum { BIN_KEY_PLANES = 4, HEAP_WORDS = 4, SCAN_BLOCK = 256, SPARE_BINS = 16, MAX_REACH = 16 };

/* The fixed tree of a sum. A unit is so many slots, or whole rows of about so many cells. Each strand of a unit takes
 * every STRANDS-th of its slots or columns. Each rope takes every ROPES-th strand, and the ropes are added last. */
enum { SUM_UNIT = 1024, SUM_STRANDS = 16, SUM_ROPES = 64 };

/* One edge's move, as places in the old links. An undirected edge is two links. */
struct splice {
    uint32_t links;
    uint32_t old_nodes[2], old_places[2];
    uint32_t new_nodes[2], new_places[2], new_ends[2];
    float weight;
};

struct bin_axis {
    int bins, reach; /* the second is how many bins apart two neighbours can be */
    float side, bins_per_unit;
};

/* This tick's, if agents sense each other. */
struct drove_bin_grid {
    struct bin_axis x, y;
    float radius_squared;
    uint32_t count;
    uint32_t crowded, padding; /* on a device: how many bins are listed in PART_BLOCKS */
};

/* The bits of `is_listed`: a file gives the members, and their x and y. */
enum { DROVE_LISTS_MEMBERS = 1, DROVE_LISTS_X = 2, DROVE_LISTS_Y = 4 };

struct store {
    uint64_t seed;
    uint64_t parts[STORE_PARTS]; /* bytes from the start of this */
    double values[MAX_PARAMS];
    double stats[MAX_STATS]; /* as last measured */
    double births, deaths;
    struct drove_bin_grid bins;
    uint32_t slots, capacity, members, next_id;
    uint32_t parents, survivors; /* members before the latest births and deaths, and those of them that live on */
    uint32_t width, height, stride, plane_cells, origin; /* the last is the item of cell (0, 0) */
    uint32_t links, table_rows, is_listed;
    struct splice splice;
    struct trouble trouble;
};

/* Whether a run reads a part before it writes it, so that it must start as zeros. */
INLINE bool drove_part_is_cleared(int part)
{
    return part == PART_MEMBERS || part == PART_CELLS || part == PART_SPARE_CELLS || part == PART_HOLDERS ||
           part == PART_HEAPS;
}

INLINE GLOBAL char *store_part(GLOBAL struct store *store, enum part part)
{
    return (GLOBAL char *)store + store->parts[part];
}

INLINE GLOBAL uint32_t *store_words(GLOBAL struct store *store, enum part part)
{
    return (GLOBAL uint32_t *)store_part(store, part);
}

INLINE void store_swap(GLOBAL struct store *store, enum part part, enum part spare)
{
    uint64_t place = store->parts[part];
    store->parts[part] = store->parts[spare];
    store->parts[spare] = place;
}

INLINE uint32_t store_rows_per_unit(uint32_t width)
{
    return width && width < SUM_UNIT ? SUM_UNIT / width : 1;
}

INLINE uint32_t store_member_units(uint32_t members)
{
    return (members + SUM_UNIT - 1) / SUM_UNIT;
}

INLINE uint32_t store_cell_units(uint32_t width, uint32_t height)
{
    return (height + store_rows_per_unit(width) - 1) / store_rows_per_unit(width);
}

/* A node's links are those along which it senses, in the order of the nodes at their far ends. */
struct links {
    GLOBAL uint32_t *starts, *ends;
    GLOBAL float *weights;
};

INLINE void store_find_links(GLOBAL struct store *store, enum part part, struct links *links)
{
    links->starts = store_words(store, part);
    links->ends = links->starts + store->slots;
    links->weights = (GLOBAL float *)(links->ends + store->links);
}

#endif
