/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw 2011), the source of every random number.
 * A draw is a function of a 64-bit key and the counter (entity, tick, stream, index). Nothing keeps state. */
#ifndef DROVE_COMMON_PHILOX_H
#define DROVE_COMMON_PHILOX_H

#include "common/portable.h"

#define DROVE_PHILOX_ROUNDS 10
#define DROVE_PHILOX_MULTIPLIER_0 0xD2511F53U
#define DROVE_PHILOX_MULTIPLIER_1 0xCD9E8D57U
#define DROVE_PHILOX_KEY_STEP_0 0x9E3779B9U
#define DROVE_PHILOX_KEY_STEP_1 0xBB67AE85U

/* The third word of the counter. Changing a value here changes published results. */
enum drove_stream {
    DROVE_STREAM_INITIAL = 0,
    DROVE_STREAM_STEP = 1,
    DROVE_STREAM_COMMON_SEED = 2,
    DROVE_STREAM_INDEPENDENT_SEED = 3,
    DROVE_STREAM_DESIGN_SEED = 4,
    DROVE_STREAM_DESIGN_POINT = 5,
    DROVE_STREAM_DESIGN_ORDER = 6,
    DROVE_STREAM_DESIGN_SCRAMBLE = 7,
    DROVE_STREAM_BOOTSTRAP = 8,
    DROVE_STREAM_SEARCH = 9,
    /* Plus 256 times the action's place in the model, plus how often the spec has listed that action before. */
    DROVE_STREAM_ACTIONS = 0x10000
};

/* A draw's name is bits 24 to 28 of its stream. phased/counters.h has the rest of the layout. */
enum { DROVE_DRAW_NAMES = 32, DROVE_STREAMS_PER_ACTION = 256 };

struct drove_philox {
    uint32_t word[4];
};

/* Asked for in halves, it is one instruction on a GPU. As a product of 64-bit numbers it is two. */
DROVE_INLINE uint64_t drove_product(uint32_t a, uint32_t b)
{
#ifdef __OPENCL_VERSION__
    return (uint64_t)mul_hi(a, b) << 32 | (uint32_t)(a * b);
#else
    return (uint64_t)a * b;
#endif
}

DROVE_INLINE struct drove_philox drove_philox_draw(uint64_t key, uint32_t entity, uint32_t tick, uint32_t stream,
                                                   uint32_t index)
{
    struct drove_philox block = {{entity, tick, stream, index}};
    uint32_t key_0 = (uint32_t)key, key_1 = (uint32_t)(key >> 32);
    UNROLL
    for (int round = 0; round < DROVE_PHILOX_ROUNDS; round++) {
        uint64_t first = drove_product(block.word[0], DROVE_PHILOX_MULTIPLIER_0);
        uint64_t second = drove_product(block.word[2], DROVE_PHILOX_MULTIPLIER_1);
        block.word[0] = (uint32_t)(second >> 32) ^ block.word[1] ^ key_0;
        block.word[1] = (uint32_t)second;
        block.word[2] = (uint32_t)(first >> 32) ^ block.word[3] ^ key_1;
        block.word[3] = (uint32_t)first;
        key_0 += DROVE_PHILOX_KEY_STEP_0;
        key_1 += DROVE_PHILOX_KEY_STEP_1;
    }
    return block;
}

/* The first two words of a draw, for an entity whose id may need 64 bits. */
DROVE_INLINE uint64_t drove_philox_draw_64(uint64_t key, uint64_t entity, uint32_t stream, uint32_t index)
{
    struct drove_philox block = drove_philox_draw(key, (uint32_t)entity, (uint32_t)(entity >> 32), stream, index);
    return (uint64_t)block.word[1] << 32 | block.word[0];
}

#endif
