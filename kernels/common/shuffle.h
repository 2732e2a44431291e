#ifndef DROVE_COMMON_SHUFFLE_H
#define DROVE_COMMON_SHUFFLE_H

#include "common/mix.h"

/* Where a keyed shuffle of 0 to count - 1 sends `index`, without storing the shuffle. A Feistel network permutes the
 * next even power of two, and is applied again until it lands inside. */
DROVE_INLINE uint64_t drove_shuffled(uint64_t index, uint64_t count, uint64_t key)
{
    int bits = 4;
    while ((count - 1) >> 2 * bits)
        bits++;
    uint64_t mask = ((uint64_t)1 << bits) - 1;
    do {
        uint64_t left = index >> bits, right = index & mask;
        for (uint64_t round = 0; round < 8; round++) {
            uint64_t mixed = left ^ (drove_hash_mix(key ^ (round << 32 | right)) & mask);
            left = right;
            right = mixed;
        }
        index = left << bits | right;
    } while (index >= count);
    return index;
}

#endif
