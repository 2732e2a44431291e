/* Hashes for digests and shuffles. They guard against accidents, not attackers. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include "common/mix.h"

#include <string.h>

/* Continue `hash` over some bytes. */
static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    for (size_t at = 0; at < length; at++)
        hash = (hash ^ ((const unsigned char *)bytes)[at]) * 0x100000001B3U;
    return drove_hash_mix(hash + length);
}

/* Another hash, for megabytes. It takes four words at a time, so that their multiplications overlap. */
static inline uint64_t hash_many_bytes(uint64_t hash, const void *bytes, size_t length)
{
    uint64_t lanes[4] = {0}, words[4];
    const char *next = bytes;
    for (; length >= sizeof words; length -= sizeof words, next += sizeof words) {
        memcpy(words, next, sizeof words);
        for (int at = 0; at < 4; at++)
            lanes[at] = drove_hash_mix(lanes[at] + words[at]) + 1;
    }
    return hash_bytes(hash_bytes(hash, lanes, sizeof lanes), next, length);
}

#endif
