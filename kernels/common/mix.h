#ifndef DROVE_COMMON_MIX_H
#define DROVE_COMMON_MIX_H

#include "common/portable.h"

/* The finaliser of SplitMix64: a bijection in which every input bit affects every output bit. */
DROVE_INLINE uint64_t drove_hash_mix(uint64_t x)
{
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
    x = (x ^ x >> 27) * 0x94D049BB133111EBU;
    return x ^ x >> 31;
}

#endif
