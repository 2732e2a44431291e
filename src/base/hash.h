/* Hashes for digests and shuffles. They guard against accidents, not attackers. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include "common/mix.h"

/* Continue `hash` over some bytes. */
static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    for (size_t at = 0; at < length; at++)
        hash = (hash ^ ((const unsigned char *)bytes)[at]) * 0x100000001B3U;
    return drove_hash_mix(hash + length);
}

#endif
