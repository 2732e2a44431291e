/* Ordering the agents of crowded bins. A work-group takes a bin at a time, and sorts its slots in place with a bitonic
 * network, in n log^2 n steps. Every exchange puts the lower slot first, so places past the end can be left out. */
#include "phased/context.h"

/* Where a work-group is: at which of the listed bins, and in which pass. After a bin's last, its agents are copied. */
struct drove_sorting {
    uint32_t listed, size, gap;
};

DROVE_INLINE struct drove_sorting drove_sorting_of(uint32_t listed)
{
    struct drove_sorting first = {listed, 2, 1};
    return first;
}

#ifdef DROVE_HAS_BINS
/* One pass of the network, among blocks of `size`. The first for a size pairs each block's ends, working inwards. */
DROVE_INLINE void drove_exchange(DROVE_GLOBAL uint32_t *slots, uint32_t count, uint32_t size, uint32_t gap)
{
    for (uint32_t pair = (uint32_t)get_local_id(0);; pair += (uint32_t)get_local_size(0)) {
        uint32_t low = pair + (pair & -gap), high = low ^ (2 * gap == size ? size - 1 : gap);
        if (low >= count)
            return;
        if (high < count && slots[high] < slots[low]) {
            uint32_t slot = slots[low];
            slots[low] = slots[high];
            slots[high] = slot;
        }
    }
}

DROVE_INLINE void drove_copy_sorted(DROVE_GLOBAL struct drove_store *store, DROVE_GLOBAL uint32_t *unordered,
                                    uint32_t first, uint32_t end)
{
    struct drove_member_planes members, sorted;
    drove_members_find(store, DROVE_PART_MEMBERS, &members);
    drove_members_find(store, DROVE_PART_SORTED, &sorted);
    for (uint32_t place = first + (uint32_t)get_local_id(0); place < end; place += (uint32_t)get_local_size(0)) {
        unordered[store->slots + place] = unordered[place];
        drove_member_copy(&members, unordered[place], &sorted, place);
    }
}

/* Where it starts, and then where the next does. */
DROVE_INLINE DROVE_GLOBAL const uint32_t *drove_crowded_bin(DROVE_GLOBAL struct drove_store *store,
                                                            struct drove_sorting sorting)
{
    return drove_store_words(store, DROVE_PART_BIN_STARTS) +
           drove_store_words(store, DROVE_PART_BLOCKS)[sorting.listed];
}

/* A barrier must follow. */
DROVE_INLINE void drove_sort_pass(DROVE_GLOBAL struct drove_store *store, struct drove_sorting sorting)
{
    DROVE_GLOBAL uint32_t *unordered = drove_store_words(store, DROVE_PART_BIN_KEYS) + 2 * (size_t)store->slots;
    DROVE_GLOBAL const uint32_t *bin = drove_crowded_bin(store, sorting);
    if (sorting.size / 2 < bin[1] - bin[0])
        drove_exchange(unordered + bin[0], bin[1] - bin[0], sorting.size, sorting.gap);
    else
        drove_copy_sorted(store, unordered, bin[0], bin[1]);
}

DROVE_INLINE struct drove_sorting drove_next_sort_pass(DROVE_GLOBAL struct drove_store *store,
                                                       struct drove_sorting sorting)
{
    DROVE_GLOBAL const uint32_t *bin = drove_crowded_bin(store, sorting);
    if (sorting.size / 2 >= bin[1] - bin[0])
        return drove_sorting_of(sorting.listed + (uint32_t)get_num_groups(0));
    sorting.size *= sorting.gap > 1 ? 1 : 2;
    sorting.gap = sorting.gap > 1 ? sorting.gap / 2 : sorting.size / 2;
    return sorting;
}

/* Every work-item of a group must call this. */
DROVE_INLINE void drove_order_crowded_bins(DROVE_GLOBAL struct drove_store *store, bool is_due)
{
    uint32_t crowded = is_due ? store->bins.crowded : 0;
    struct drove_sorting sorting = drove_sorting_of((uint32_t)get_group_id(0));
    do {
        if (sorting.listed < crowded) {
            drove_sort_pass(store, sorting);
            sorting = drove_next_sort_pass(store, sorting);
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    } while (sorting.listed < crowded);
}
#endif
