/* A hash set of numbers below 2^64 - 1, such as pairs of nodes, with room for a number that is known beforehand. */
#ifndef MODEL_NETWORK_NUMBER_SET_H
#define MODEL_NETWORK_NUMBER_SET_H

#include "common/mix.h"

#include <stdlib.h>

struct number_set {
    uint64_t *slots; /* each number plus 1. Release them with free(). NULL for want of memory */
    size_t mask;
};

static inline struct number_set number_set_create(size_t most)
{
    size_t size = 2;
    while (size < 2 * most)
        size *= 2;
    return (struct number_set){calloc(size, sizeof(uint64_t)), size - 1};
}

/* Where it is, or else would go. */
static inline size_t number_set_slot(struct number_set set, uint64_t number)
{
    size_t at = drove_hash_mix(number) & set.mask;
    while (set.slots[at] && set.slots[at] != number + 1)
        at = (at + 1) & set.mask;
    return at;
}

static inline bool number_set_has(struct number_set set, uint64_t number)
{
    return set.slots[number_set_slot(set, number)] != 0;
}

/* Returns false if it was there already. */
static inline bool number_set_add(struct number_set set, uint64_t number)
{
    uint64_t *slot = &set.slots[number_set_slot(set, number)];
    bool is_new = !*slot;
    *slot = number + 1;
    return is_new;
}

/* It must be there. Later numbers of its run of slots move back, so that no search stops short at the gap. */
static inline void number_set_remove(struct number_set set, uint64_t number)
{
    size_t gap = number_set_slot(set, number);
    for (size_t at = (gap + 1) & set.mask; set.slots[at]; at = (at + 1) & set.mask)
        if (((at - drove_hash_mix(set.slots[at] - 1)) & set.mask) >= ((at - gap) & set.mask)) {
            set.slots[gap] = set.slots[at];
            gap = at;
        }
    set.slots[gap] = 0;
}

/* The same either way round. */
static inline uint64_t number_of_pair(uint32_t a, uint32_t b)
{
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

#endif
