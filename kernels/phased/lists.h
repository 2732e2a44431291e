/* A list for each member, of what the others have sent it: messages, or edits to its edges.
 *
 * Rules take items from one pool as they come, so that one member may send, or be sent, any share of them. Their order
 * there depends on the layout. Later phases chain each item to its owner, and sort each chain by a key that does not.
 * Items are counted from 1, and 0 ends a chain. */
#ifndef DROVE_PHASED_LISTS_H
#define DROVE_PHASED_LISTS_H

#include "phased/context.h"

/* Where item 0 would be. */
DROVE_INLINE DROVE_GLOBAL struct drove_list_item *drove_list_items(DROVE_GLOBAL struct drove_store *store,
                                                                   enum drove_part part)
{
    return (DROVE_GLOBAL struct drove_list_item *)drove_store_part(store, part) - 1;
}

/* The number of a free item, or 0 if all of `room` are taken. Any tile may call this. */
/* NOLINTNEXTLINE(readability-non-const-parameter): it is written */
DROVE_INLINE uint32_t drove_list_take(const struct drove_context *context, DROVE_GLOBAL uint32_t *taken, uint32_t room)
{
#ifdef __OPENCL_VERSION__
    uint32_t before = atomic_inc(taken);
    if (before >= room)
        atomic_dec(taken);
#else
    uint32_t before = context->args.workers == 1 ? (*taken)++ : __atomic_fetch_add(taken, 1, __ATOMIC_RELAXED);
    if (before >= room)
        __atomic_fetch_sub(taken, 1, __ATOMIC_RELAXED);
#endif
    return before < room ? before + 1 : 0;
}

DROVE_INLINE void drove_list_push(DROVE_GLOBAL struct drove_list_item *items, DROVE_GLOBAL uint32_t *head,
                                  uint32_t item)
{
    items[item].next = drove_shared_swap(head, item);
}

/* End the chain where its keys first fall, and return the rest. */
DROVE_INLINE uint32_t drove_list_cut(DROVE_GLOBAL struct drove_list_item *items, uint32_t item)
{
    while (items[item].next && items[item].key <= items[items[item].next].key)
        item = items[item].next;
    uint32_t rest = items[item].next;
    items[item].next = 0;
    return rest;
}

/* A natural merge sort: n log n steps, or n if the chain is in order, as one thread leaves its messages. */
DROVE_INLINE void drove_list_sort(DROVE_GLOBAL struct drove_list_item *items, DROVE_GLOBAL uint32_t *head)
{
    for (uint32_t merges = 2; merges > 1;) {
        DROVE_GLOBAL uint32_t *tail = head;
        merges = 0;
        for (uint32_t rest = *head; rest; merges++) {
            uint32_t first = rest, second = drove_list_cut(items, first);
            rest = second ? drove_list_cut(items, second) : 0;
            while (first || second) {
                bool takes_first = !second || (first && items[first].key <= items[second].key);
                *tail = takes_first ? first : second;
                tail = &items[*tail].next;
                first = takes_first ? *tail : first;
                second = takes_first ? second : *tail;
            }
        }
    }
}

#endif
