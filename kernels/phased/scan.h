/* Turning counts into running totals in place, in three phases. Totals stop above any capacity, and never wrap. */
#ifndef PHASED_SCAN_H
#define PHASED_SCAN_H

#include "phased/scene.h"

enum { SCAN_CEILING = 1 << 30 };

INLINE uint32_t scan_add(uint32_t total, uint32_t term)
{
    return total + term < SCAN_CEILING ? total + term : SCAN_CEILING;
}

INLINE size_t scan_blocks(size_t length)
{
    return (length + SCAN_BLOCK - 1) / SCAN_BLOCK;
}

INLINE size_t scan_block_end(size_t block, size_t length)
{
    return (block + 1) * SCAN_BLOCK < length ? (block + 1) * SCAN_BLOCK : length;
}

/* Returns the total. */
INLINE uint32_t scan_run(GLOBAL uint32_t *counts, size_t first, size_t end, uint32_t total)
{
    for (size_t at = first; at < end; at++) {
        uint32_t count = counts[at];
        counts[at] = total;
        total = scan_add(total, count);
    }
    return total;
}

/* The three come in order. Afterwards entry `length` holds the total. The host has one thread here, and one pass. */
INLINE void scan_perform(const struct scene *scene, int which, enum part part, size_t length)
{
    GLOBAL uint32_t *counts = store_words(scene->store, part);
#ifdef __OPENCL_VERSION__
    GLOBAL uint32_t *blocks = store_words(scene->store, PART_BLOCKS);
    if (which == 1) {
        counts[length] = scan_run(blocks, 0, scan_blocks(length), 0);
        return;
    }
    EACH_ITEM (block, scene->cue, scan_blocks(length)) {
        uint32_t total = 0;
        for (size_t at = block * SCAN_BLOCK; at < scan_block_end(block, length) && which == 0; at++)
            total = scan_add(total, counts[at]);
        if (which == 0)
            blocks[block] = total;
        else
            scan_run(counts, block * SCAN_BLOCK, scan_block_end(block, length), blocks[block]);
    }
#else
    if (which == 1)
        counts[length] = scan_run(counts, 0, length, 0);
#endif
}

#endif
