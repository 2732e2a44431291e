/* Stats, from sums in the fixed tree that store.h describes. Expects the model's rules.
 * The partial sums are the ropes, and then the strands of each unit, with members' units first. */
#ifndef PHASED_SUMS_H
#define PHASED_SUMS_H

#include "phased/run.h"

union sum_list {
    Sums sums;
    double each[SUM_COUNT];
};

INLINE GLOBAL double *sums_of_rope(const struct scene *scene, size_t sum)
{
    return (GLOBAL double *)store_part(scene->store, PART_PARTIAL_SUMS) + sum * SUM_ROPES;
}

INLINE GLOBAL double *sums_of_unit(const struct scene *scene, size_t unit, size_t sum)
{
    return sums_of_rope(scene, SUM_COUNT) + (unit * SUM_COUNT + sum) * SUM_STRANDS;
}

INLINE size_t sums_units(const struct scene *scene)
{
    return store_member_units(scene->member_count) + store_cell_units(scene->store->width, scene->store->height);
}

/* The host keeps all of a unit's strands at once, and a work-item has one. */
#ifdef __OPENCL_VERSION__
enum { STRANDS_AT_ONCE = 1 };
#else
enum { STRANDS_AT_ONCE = SUM_STRANDS };
#endif

struct strands {
    double of[SUM_COUNT][STRANDS_AT_ONCE];
};

INLINE void strand_add(const struct scene *scene, bool is_cell, size_t item, struct strands *strands, size_t strand)
{
    union sum_list share = {.sums = {0}};
#ifdef MEMBER_FIELDS
    if (!is_cell) {
        Member me;
        member_load(&scene->members, item, &me);
        tally_member(&scene->params, &me, &share.sums);
    }
#endif
#ifdef CELL_FIELDS
    if (is_cell) {
        Cell cell;
        cell_load(&scene->cells, (ptrdiff_t)item, &cell);
        tally_cell(&scene->params, &cell, &share.sums);
    }
#endif
    /* A strand starts at +0, so leaving out a share that is always 0 changes nothing. */
    UNROLL
    for (int sum = 0; sum < SUM_COUNT; sum++)
        if (!IS_KNOWN(share.each[sum]) || share.each[sum] != 0)
            strands->of[sum][strand] += share.each[sum];
}

/* From `first`, which is in the first of the strands in hand, up to `end`. */
INLINE void strands_add(const struct scene *scene, bool is_cell, size_t first, size_t end, struct strands *strands)
{
    for (; first + STRANDS_AT_ONCE <= end; first += SUM_STRANDS) {
        VECTORISED
        for (size_t strand = 0; strand < STRANDS_AT_ONCE; strand++)
            strand_add(scene, is_cell, first + strand, strands, strand);
    }
    for (size_t strand = 0; STRANDS_AT_ONCE > 1 && first + strand < end; strand++)
        strand_add(scene, is_cell, first + strand, strands, strand);
}

INLINE void unit_add(const struct scene *scene, size_t unit, size_t strand, struct strands *strands)
{
    size_t member_units = store_member_units(scene->member_count), end = (unit + 1) * SUM_UNIT;
    if (unit < member_units) {
        strands_add(scene, false, unit * SUM_UNIT + strand, end < scene->member_count ? end : scene->member_count,
                    strands);
        return;
    }
#ifdef CELL_FIELDS
    size_t rows = store_rows_per_unit((uint32_t)scene->width), top = (unit - member_units) * rows;
    for (size_t y = top; y < top + rows && y < (size_t)scene->height; y++)
        strands_add(scene, true, y * (size_t)scene->stride + strand, y * (size_t)scene->stride + (size_t)scene->width,
                    strands);
#endif
}

INLINE void sums_tally(const struct scene *scene)
{
    size_t per_unit = SUM_STRANDS / STRANDS_AT_ONCE;
    EACH_ITEM (item, scene->cue, sums_units(scene) * per_unit) {
        struct strands strands = {{{0}}};
        unit_add(scene, item / per_unit, item % per_unit, &strands);
        for (size_t sum = 0; sum < SUM_COUNT; sum++)
            for (size_t strand = 0; strand < STRANDS_AT_ONCE; strand++)
                sums_of_unit(scene, item / per_unit, sum)[item % per_unit + strand] = strands.of[sum][strand];
    }
}

INLINE void sums_gather(const struct scene *scene)
{
    size_t units = sums_units(scene), per_sum = SUM_ROPES / STRANDS_AT_ONCE;
    EACH_ITEM (item, scene->cue, SUM_COUNT * per_sum) {
        size_t sum = item / per_sum, rope = item % per_sum * STRANDS_AT_ONCE;
        double totals[STRANDS_AT_ONCE] = {0};
        for (size_t unit = rope / SUM_STRANDS; unit < units; unit += SUM_ROPES / SUM_STRANDS)
            for (size_t at = 0; at < STRANDS_AT_ONCE; at++)
                totals[at] += sums_of_unit(scene, unit, sum)[rope % SUM_STRANDS + at];
        for (size_t at = 0; at < STRANDS_AT_ONCE; at++)
            sums_of_rope(scene, sum)[rope + at] = totals[at];
    }
}

INLINE void sums_measure(const struct scene *scene)
{
    GLOBAL struct store *store = scene->store;
    union sum_list total = {.sums = {0}};
    for (size_t rope = 0; rope < SUM_ROPES; rope++)
        for (size_t sum = 0; sum < SUM_COUNT; sum++)
            total.each[sum] += sums_of_rope(scene, sum)[rope];
#ifdef SUMS
    Census census = {scene->cue.tick,     (double)store->width * store->height,
                     scene->member_count, store->births,
                     store->deaths,       total.sums};
    Stats stats = {0};
    measure(&scene->params, &census, &stats);
#else
    Stats stats = total.sums;
#endif
    int stat = 0;
#define STAT(field, name, help) store->stats[stat++] = stats.field;
    STATS
#undef STAT
}

#endif
