/* Apply what agents have laid on the layers. A largest value is the same in any order, and so is a sum of whole
 * numbers, so deposits that are added go on a heap in units of 2^-32. */
#ifndef PHASED_DEPOSITS_H
#define PHASED_DEPOSITS_H

#include "phased/cells.h"

enum { HEAP_FRACTION, HEAP_LOW, HEAP_HIGH, HEAP_IS_USED };

INLINE GLOBAL uint32_t *heap_at(const struct scene *scene, int heap, uint32_t cell)
{
    size_t row = (size_t)heap * (size_t)scene->height + (cell >> 16);
    return store_words(scene->store, PART_HEAPS) + (row * (size_t)scene->width + (cell & 0xFFFFU)) * HEAP_WORDS;
}

/* Adding 0 leaves only one zero, as two that compare equal would depend on the order. */
INLINE void deposits_raise(const struct scene *scene, int sort, GLOBAL float *layer)
{
    GLOBAL char *deposits = store_part(scene->store, PART_DEPOSITS);
    EACH_ITEM (slot, scene->cue, scene->member_count) {
        uint32_t cell = deposit_cells(deposits, scene->slots, sort)[slot];
        if (cell == NO_PLACE)
            continue;
        float value = (float)deposit_values(deposits, scene->slots, sort)[slot] + 0.0F;
        EACH_IMAGE (column, row, scene, (int)(cell & 0xFFFFU), (int)(cell >> 16))
            shared_raise(&layer[row * scene->stride + column], value);
    }
}

/* Atomics have 32 bits, so carries are passed on by hand. */
INLINE void heap_add(GLOBAL uint32_t *heap, int64_t units)
{
    uint64_t carry = 0;
    for (int word = HEAP_FRACTION; word <= HEAP_HIGH; word++) {
        uint64_t term = carry + (word < HEAP_HIGH ? (uint32_t)((uint64_t)units >> 32 * word) : 0U - (units < 0));
        carry = (term + shared_add(&heap[word], (uint32_t)term)) >> 32;
    }
    shared_swap(&heap[HEAP_IS_USED], 1);
}

INLINE void deposits_heap(const struct scene *scene, int sort, int heap)
{
    GLOBAL char *deposits = store_part(scene->store, PART_DEPOSITS);
    EACH_ITEM (slot, scene->cue, scene->member_count) {
        uint32_t cell = deposit_cells(deposits, scene->slots, sort)[slot];
        if (cell == NO_PLACE)
            continue;
        double units = round_down(deposit_values(deposits, scene->slots, sort)[slot] * 0x1p32 + 0.5);
        heap_add(heap_at(scene, heap, cell), (int64_t)units);
    }
}

INLINE void deposits_land(const struct scene *scene)
{
#define LARGEST(layer) deposits_raise(scene, DEPOSIT_ON_##layer, scene->cells.layer);
#define ADDED(layer) deposits_heap(scene, DEPOSIT_ON_##layer, HEAP_ON_##layer);
    DEPOSITS
#undef LARGEST
#undef ADDED
}

/* Whether this agent is the one to clear the heap that it added to. If so, gives the heap's cell and total. */
INLINE bool heap_take(const struct scene *scene, size_t slot, int sort, int heap, int *x, int *y, double *total)
{
    uint32_t cell = deposit_cells(store_part(scene->store, PART_DEPOSITS), scene->slots, sort)[slot];
    if (cell == NO_PLACE || !shared_swap(heap_at(scene, heap, cell) + HEAP_IS_USED, 0))
        return false;
    GLOBAL uint32_t *words = heap_at(scene, heap, cell);
    *total = (double)(int64_t)((uint64_t)words[HEAP_HIGH] << 32 | words[HEAP_LOW]) + words[HEAP_FRACTION] * 0x1p-32;
    words[HEAP_FRACTION] = words[HEAP_LOW] = words[HEAP_HIGH] = 0;
    *x = (int)(cell & 0xFFFFU);
    *y = (int)(cell >> 16);
    return true;
}

/* What a layer of so many bytes can hold of a sum: whole numbers are rounded, and must fit. */
INLINE double heap_fit(struct scene *scene, double sum, bool is_whole, size_t bytes)
{
    double whole = round_down(sum + 0.5);
    if (!is_whole || (bytes == 1 ? whole >= 0 && whole <= 255 : whole >= -0x1p31 && whole < 0x1p31))
        return is_whole ? whole : sum;
    scene->failure = message_number("deposits took an int or byte layer beyond what it can hold");
    return 0;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
/* NOLINTBEGIN(bugprone-narrowing-conversions): a total becomes the layer's own type */
INLINE void deposits_absorb(struct scene *scene)
{
    EACH_ITEM (slot, scene->cue, scene->member_count) {
        __attribute__((unused)) int x, y;
        __attribute__((unused)) double total, one_half = 0.5;
        __attribute__((unused)) Cell sample;
#define LARGEST(layer)
#define ADDED(layer)                                                                                  \
    if (heap_take(scene, slot, DEPOSIT_ON_##layer, HEAP_ON_##layer, &x, &y, &total)) {                \
        sample.layer = one_half;                                                                      \
        total = heap_fit(scene, scene->cells.layer[y * scene->stride + x] + total, sample.layer == 0, \
                         sizeof sample.layer);                                                        \
        EACH_IMAGE (column, row, scene, x, y)                                                         \
            scene->cells.layer[row * scene->stride + column] = total;                                 \
    }
        DEPOSITS
#undef LARGEST
#undef ADDED
    }
}
/* NOLINTEND(bugprone-narrowing-conversions) */
#pragma GCC diagnostic pop

#endif
