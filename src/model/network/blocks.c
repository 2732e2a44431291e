/* Node n is in block n * blocks / nodes, so a block is a range of ids, and their sizes differ by at most 1. Pairs are
 * numbered block by block: one numbering has those within each, and another those from each to all later nodes. */
#include "model/network/generators.h"

#include <stdlib.h>

static uint64_t first_of_block(const struct generation *asked, uint64_t block)
{
    uint64_t blocks = (uint64_t)asked->shape[SHAPE_BLOCKS];
    return (block * asked->nodes + blocks - 1) / blocks;
}

uint64_t blocks_edges_between(const struct generation *asked, uint64_t count)
{
    return (uint64_t)((double)count * asked->shape[SHAPE_MIXING] + 0.5);
}

uint64_t blocks_pairs_within(const struct generation *asked)
{
    uint64_t blocks = (uint64_t)asked->shape[SHAPE_BLOCKS], size = asked->nodes / blocks;
    return blocks * (size * (size - 1) / 2) + asked->nodes % blocks * size;
}

/* `pairs_before` has an entry for each block, and one more. */
static struct drove_edge_ends edge_of(const struct generation *asked, const uint64_t *pairs_before, bool is_within,
                                      uint64_t pair)
{
    uint64_t block = 0;
    for (uint64_t end = (uint64_t)asked->shape[SHAPE_BLOCKS]; end - block > 1;) {
        uint64_t middle = (block + end) / 2;
        *(pairs_before[middle] <= pair ? &block : &end) = middle;
    }
    pair -= pairs_before[block];
    uint64_t first = first_of_block(asked, block), size = first_of_block(asked, block + 1) - first;
    uint64_t other = is_within ? (pair + 1 + pair / size) % size : size + pair / size;
    return (struct drove_edge_ends){(uint32_t)(first + pair % size), (uint32_t)(first + other), 1};
}

static bool join(const struct generation *asked, bool is_within, struct drove_edge_ends *edges, size_t first,
                 size_t end)
{
    uint64_t blocks = (uint64_t)asked->shape[SHAPE_BLOCKS], *pairs_before = calloc(blocks + 1, sizeof *pairs_before);
    struct pair_sampler sampler = {0};
    for (uint64_t block = 0; block < blocks && pairs_before; block++) {
        uint64_t next = first_of_block(asked, block + 1), size = next - first_of_block(asked, block);
        pairs_before[block + 1] =
            pairs_before[block] + (is_within ? size * (size - 1) / 2 : size * (asked->nodes - next));
    }
    bool has_room = pairs_before && pair_sampler_open(&sampler, pairs_before[blocks], end - first);
    for (size_t at = first; at < end && has_room; at++)
        edges[at] = edge_of(asked, pairs_before, is_within, pair_sampler_next(&sampler, asked, at));
    free(sampler.chosen.slots);
    free(pairs_before);
    return has_room;
}

bool generate_blocks(const struct generation *asked, struct drove_edge_ends *edges, size_t count)
{
    size_t between = blocks_edges_between(asked, count);
    return join(asked, false, edges, 0, between) && join(asked, true, edges, between, count);
}
