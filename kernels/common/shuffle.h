#ifndef DROVE_COMMON_SHUFFLE_H
#define DROVE_COMMON_SHUFFLE_H

#include "common/mix.h"

enum { DROVE_SHUFFLE_ROUNDS = 8 };

/* Half the bits of the next even power of two. */
DROVE_INLINE int drove_shuffle_half_bits(uint64_t count)
{
    int bits = 4;
    while ((count - 1) >> 2 * bits)
        bits++;
    return bits;
}

DROVE_INLINE uint64_t drove_shuffle_mix(uint64_t right, int bits, uint64_t key, uint64_t round)
{
    return drove_hash_mix(key ^ (round << 32 | right)) & (((uint64_t)1 << bits) - 1);
}

/* Where a keyed shuffle of 0 to count - 1 sends `index`, without storing the shuffle. A Feistel network permutes the
 * next even power of two, and is applied again until it lands inside. */
DROVE_INLINE uint64_t drove_shuffled(uint64_t index, uint64_t count, uint64_t key)
{
    int bits = drove_shuffle_half_bits(count);
    do {
        uint64_t left = index >> bits, right = index & (((uint64_t)1 << bits) - 1);
        for (uint64_t round = 0; round < DROVE_SHUFFLE_ROUNDS; round++) {
            uint64_t mixed = left ^ drove_shuffle_mix(right, bits, key, round);
            left = right;
            right = mixed;
        }
        index = left << bits | right;
    } while (index >= count);
    return index;
}

#endif
