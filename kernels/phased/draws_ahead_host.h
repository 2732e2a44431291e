/* The first draw of each of a batch of nodes that UPDATED_IF has chosen, most of which will make it. Inside a rule a
 * draw is a long chain of multiplications between two unpredictable branches. Here the chains run side by side. */
#ifndef DROVE_PHASED_DRAWS_AHEAD_HOST_H
#define DROVE_PHASED_DRAWS_AHEAD_HOST_H

#include "common/word_host.h"

enum { DROVE_DRAWS_AT_ONCE = 128 };

/* It serves the first stream that a rule asks for, which is then `wanted`. No rule's stream is 0 in a step. */
struct drove_draws_ahead {
    uint32_t stream, wanted;
    uint32_t at; /* the node in hand */
    uint32_t ids[DROVE_DRAWS_AT_ONCE], words[4][DROVE_DRAWS_AT_ONCE];
};

static __attribute__((noinline, unused)) void drove_draws_ahead_fill(struct drove_draws_ahead *ahead, uint64_t seed,
                                                                     uint32_t tick, size_t count)
{
    struct drove_rng rng;
    drove_rng_init(&rng, seed, tick, ahead->stream = ahead->wanted);
    for (size_t first = 0; first < count; first += 2 * (size_t)DROVE_LANES) {
        drove_word ids[2] = {drove_word_load(ahead->ids + first), drove_word_load(ahead->ids + first + DROVE_LANES)};
        drove_word blocks[2][4];
        drove_rng_draw_two(&rng, ids, 0, blocks);
        UNROLL
        for (int word = 0; word < 4; word++) {
            drove_word_store(ahead->words[word] + first, blocks[0][word]);
            drove_word_store(ahead->words[word] + first + DROVE_LANES, blocks[1][word]);
        }
    }
}

/* Whether the node in hand has the first block of this stream already. */
DROVE_INLINE bool drove_draws_ahead_have(struct drove_draws_ahead *ahead, uint32_t stream)
{
    if (stream == ahead->stream)
        return true;
    ahead->wanted = ahead->wanted ? ahead->wanted : stream;
    return false;
}

DROVE_INLINE uint64_t drove_draws_ahead_bits(const struct drove_draws_ahead *ahead, size_t half)
{
    return (uint64_t)ahead->words[2 * half + 1][ahead->at] << 32 | ahead->words[2 * half][ahead->at];
}

#endif
