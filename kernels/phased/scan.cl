/* An exclusive prefix sum by work-groups, each of which takes one chunk of the counts, a tile at a time. With several
 * groups it takes two launches: the first totals each chunk, and in the second each group starts from the totals before
 * its own. Neighbouring work-items touch neighbouring memory. */
#include "common/pack.h"
#include "phased/context.h"
#include "phased/scan.h"

/* A tile has so many counts for each work-item. Their totals are scanned in segments, so as to need few barriers. */
enum { DROVE_SCAN_WIDTH = 4, DROVE_SCAN_SEGMENT = 16 };

struct drove_scan_space {
    /* A word of padding after each segment keeps them in different banks. */
    uint32_t before[DROVE_LARGEST_GROUP / DROVE_SCAN_SEGMENT][DROVE_SCAN_SEGMENT + 1];
};

/* A group's scan has these three steps, with a barrier after each. */
DROVE_INLINE void drove_give_term(uint32_t term, __local struct drove_scan_space *space)
{
    space->before[get_local_id(0) / DROVE_SCAN_SEGMENT][get_local_id(0) % DROVE_SCAN_SEGMENT] = term;
}

DROVE_INLINE void drove_scan_segments(__local struct drove_scan_space *space)
{
    uint32_t segment = (uint32_t)get_local_id(0), first = segment * DROVE_SCAN_SEGMENT, sum = 0;
    if (first >= get_local_size(0))
        return;
    for (uint32_t at = 0; at < DROVE_SCAN_SEGMENT && first + at < get_local_size(0); at++) {
        uint32_t next = drove_scan_add(sum, space->before[segment][at]);
        space->before[segment][at] = sum;
        sum = next;
    }
    space->before[segment][DROVE_SCAN_SEGMENT] = sum;
}

/* Of the terms of the work-items before `item`, which may be the group's size. */
DROVE_INLINE uint32_t drove_sum_before(uint32_t item, __local const struct drove_scan_space *space)
{
    bool is_all = item == get_local_size(0);
    uint32_t segments = (item + (is_all ? DROVE_SCAN_SEGMENT - 1 : 0)) / DROVE_SCAN_SEGMENT;
    uint32_t sum = is_all ? 0 : space->before[segments][item % DROVE_SCAN_SEGMENT];
    for (uint32_t segment = 0; segment < segments; segment++)
        sum = drove_scan_add(sum, space->before[segment][DROVE_SCAN_SEGMENT]);
    return sum;
}

DROVE_INLINE uint32_t drove_group_total(__local const struct drove_scan_space *space)
{
    return drove_sum_before((uint32_t)get_local_size(0), space);
}

/* The entries that a scan writes are one more than its counts, since the last takes the total. Or there are none. */
struct drove_chunk {
    DROVE_GLOBAL uint32_t *counts, *totals;
    uint32_t entries, first, end;
};

DROVE_INLINE struct drove_chunk drove_chunk_of(DROVE_GLOBAL struct drove_store *store, bool is_of_bins, bool is_due)
{
    struct drove_chunk chunk = {0};
    if (!is_due)
        return chunk;
    chunk.counts = drove_store_words(store, is_of_bins ? DROVE_PART_BIN_STARTS : DROVE_PART_TURNOVER);
    chunk.totals = drove_store_words(store, DROVE_PART_BLOCKS);
    chunk.entries = (is_of_bins ? store->bins.count : drove_turnover_length(store)) + 1;
    uint32_t size = (chunk.entries / (uint32_t)get_num_groups(0) / DROVE_SCAN_BLOCK + 1) * DROVE_SCAN_BLOCK;
    chunk.first = (uint32_t)get_group_id(0) * size;
    chunk.end = chunk.first + size < chunk.entries ? chunk.first + size : chunk.entries;
    return chunk;
}

DROVE_INLINE uint32_t drove_tile_entries(void)
{
    return (uint32_t)get_local_size(0) * DROVE_SCAN_WIDTH;
}

DROVE_INLINE uint32_t drove_count_at(const struct drove_chunk *chunk, uint32_t entry)
{
    return entry < chunk->end && entry + 1 < chunk->entries ? chunk->counts[entry] : 0;
}

/* The first step for the tile that begins at an entry, and the last. `carry` is the total of all before the tile. */
DROVE_INLINE void drove_read_tile(const struct drove_chunk *chunk, uint32_t tile,
                                  __local struct drove_scan_space *space)
{
    uint32_t first = tile + (uint32_t)get_local_id(0) * DROVE_SCAN_WIDTH, sum = 0;
    UNROLL
    for (uint32_t at = 0; at < DROVE_SCAN_WIDTH; at++)
        sum = drove_scan_add(sum, drove_count_at(chunk, first + at));
    drove_give_term(sum, space);
}

DROVE_INLINE void drove_write_tile(const struct drove_chunk *chunk, uint32_t tile, uint32_t carry,
                                   __local const struct drove_scan_space *space)
{
    uint32_t first = tile + (uint32_t)get_local_id(0) * DROVE_SCAN_WIDTH;
    uint32_t sum = drove_scan_add(carry, drove_sum_before((uint32_t)get_local_id(0), space));
    for (uint32_t entry = first; entry < first + DROVE_SCAN_WIDTH && entry < chunk->end; entry++) {
        uint32_t count = drove_count_at(chunk, entry);
        chunk->counts[entry] = sum;
        sum = drove_scan_add(sum, count);
    }
}

/* The rest have barriers, so every work-item of a group must call them with the same arguments. */
DROVE_INLINE uint32_t drove_sum_words(DROVE_GLOBAL const uint32_t *words, uint32_t first, uint32_t end,
                                      __local struct drove_scan_space *space)
{
    uint32_t sum = 0;
    for (uint32_t at = first + (uint32_t)get_local_id(0); at < end; at += (uint32_t)get_local_size(0))
        sum = drove_scan_add(sum, words[at]);
    drove_give_term(sum, space);
    barrier(CLK_LOCAL_MEM_FENCE);
    drove_scan_segments(space);
    barrier(CLK_LOCAL_MEM_FENCE);
    return drove_group_total(space);
}

/* The first of two launches. No later chunk needs the last one's total. */
DROVE_INLINE void drove_sum_chunk(const struct drove_chunk *chunk, __local struct drove_scan_space *space)
{
    bool is_needed = chunk->end < chunk->entries;
    uint32_t total = drove_sum_words(chunk->counts, chunk->first, is_needed ? chunk->end : 0, space);
    if (is_needed && get_local_id(0) == 0)
        chunk->totals[get_group_id(0)] = total;
}

DROVE_INLINE void drove_scan_chunk(const struct drove_chunk *chunk, __local struct drove_scan_space *space)
{
    uint32_t tile = chunk->first;
    uint32_t carry = drove_sum_words(chunk->totals, 0, tile < chunk->end ? (uint32_t)get_group_id(0) : 0, space);
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        drove_read_tile(chunk, tile, space);
        barrier(CLK_LOCAL_MEM_FENCE);
        drove_scan_segments(space);
        barrier(CLK_LOCAL_MEM_FENCE);
        drove_write_tile(chunk, tile, carry, space);
        carry = drove_scan_add(carry, drove_group_total(space));
        tile += drove_tile_entries();
    } while (tile < chunk->end);
}
