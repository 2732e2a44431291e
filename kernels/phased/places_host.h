/* draw_place() for all the members, as most starts ask. Alone, a place is a long chain of multiplications, which is
 * repeated an unpredictable number of times. Here those are looked up, and a batch of members repeats together. */
#ifndef DROVE_PHASED_PLACES_HOST_H
#define DROVE_PHASED_PLACES_HOST_H

#include "common/shuffle.h"

enum { DROVE_PLACES_AT_ONCE = 128, DROVE_MOST_TABULATED_BITS = 12 };

/* It serves the first shuffle that is asked for, and any other goes one member at a time. Only `bits` need start as 0.
 */
struct drove_places {
    int bits;
    uint64_t key;
    uint32_t first, of_batch[DROVE_PLACES_AT_ONCE];
    uint16_t mixes[DROVE_SHUFFLE_ROUNDS][1 << DROVE_MOST_TABULATED_BITS];
};

DROVE_INLINE void drove_places_tabulate(struct drove_places *places, uint32_t members, uint64_t key)
{
    places->bits = drove_shuffle_half_bits(members);
    places->key = key;
    places->first = members;
    for (uint32_t round = 0; round < DROVE_SHUFFLE_ROUNDS; round++)
        for (uint32_t half = 0; half < 1U << places->bits; half++)
            places->mixes[round][half] = (uint16_t)drove_shuffle_mix(half, places->bits, key, round);
}

DROVE_INLINE void drove_places_fill(struct drove_places *places, uint32_t members, uint32_t first)
{
    uint32_t waiting[DROVE_PLACES_AT_ONCE], count = 0;
    places->first = first;
    for (; count < DROVE_PLACES_AT_ONCE && first + count < members; count++)
        places->of_batch[count] = first + (waiting[count] = count);
    for (uint32_t outside; count; count = outside) {
        for (uint32_t at = 0; at < count; at++) {
            uint32_t *place = &places->of_batch[waiting[at]];
            uint32_t left = *place >> places->bits, right = *place & ((1U << places->bits) - 1);
            for (int round = 0; round < DROVE_SHUFFLE_ROUNDS; round += 2) {
                left ^= places->mixes[round][right];
                right ^= places->mixes[round + 1][left];
            }
            *place = left << places->bits | right;
        }
        outside = 0;
        for (uint32_t at = 0; at < count; at++) {
            waiting[outside] = waiting[at];
            outside += places->of_batch[waiting[at]] >= members;
        }
    }
}

/* The same as drove_shuffled(). It is quick if the slots come in order. */
static __attribute__((noinline, unused)) uint32_t drove_place_of(struct drove_places *places, uint32_t slot,
                                                                 uint32_t members, uint64_t key)
{
    if (!places->bits && members <= 1U << 2 * DROVE_MOST_TABULATED_BITS)
        drove_places_tabulate(places, members, key);
    if (!places->bits || places->key != key)
        return (uint32_t)drove_shuffled(slot, members, key);
    if (slot < places->first || slot - places->first >= DROVE_PLACES_AT_ONCE)
        drove_places_fill(places, members, slot);
    return places->of_batch[slot - places->first];
}

#endif
