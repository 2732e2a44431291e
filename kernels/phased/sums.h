/* Stats, from sums in the fixed tree that store.h describes. Expects the model's rules.
 * DROVE_PART_PARTIAL_SUMS holds the subtotals, and then the partial sums of each unit, with members' units first. */
#ifndef DROVE_PHASED_SUMS_H
#define DROVE_PHASED_SUMS_H

#include "phased/run.h"
#ifdef DROVE_SKIPS_UPDATES
#include "phased/conditions.h"
#endif

union drove_sum_list {
    Sums sums;
    double each[DROVE_SUM_COUNT];
};

DROVE_INLINE DROVE_GLOBAL double *drove_sums_of_subtotal(const struct drove_context *context, size_t sum)
{
    return (DROVE_GLOBAL double *)drove_store_part(context->store, DROVE_PART_PARTIAL_SUMS) + sum * DROVE_SUM_SUBTOTALS;
}

DROVE_INLINE DROVE_GLOBAL double *drove_sums_of_unit(const struct drove_context *context, size_t unit, size_t sum)
{
    return drove_sums_of_subtotal(context, DROVE_SUM_COUNT) + (unit * DROVE_SUM_COUNT + sum) * DROVE_SUM_PARTIALS;
}

DROVE_INLINE size_t drove_sums_units(const struct drove_context *context)
{
    return drove_store_member_units(context->member_count) +
           drove_store_cell_units(context->store->width, context->store->height);
}

/* The host keeps all of a unit's partial sums at once, and a work-item has one. */
#ifdef __OPENCL_VERSION__
enum { DROVE_PARTIALS_AT_ONCE = 1 };
#else
enum { DROVE_PARTIALS_AT_ONCE = DROVE_SUM_PARTIALS };
#endif

enum { DROVE_SHARES_OF_UNIT = DROVE_SUM_PARTIALS / DROVE_PARTIALS_AT_ONCE };

struct drove_partials {
    double of[DROVE_SUM_COUNT][DROVE_PARTIALS_AT_ONCE];
};

DROVE_INLINE void drove_tally_item(const struct drove_context *context, bool is_cell, size_t item, Sums *sums)
{
#ifdef DROVE_MEMBER_FIELDS
    if (!is_cell) {
        drove_member me;
        drove_member_load(&context->members, item, &me);
        drove_tally_member(&context->params, &me, sums);
    }
#endif
#ifdef DROVE_CELL_FIELDS
    if (is_cell) {
        Cell cell;
        drove_cell_load(&context->cells, (ptrdiff_t)item, &cell);
        tally_cell(&context->params, &cell, sums);
    }
#endif
}

#ifdef CENSUS_MEASURES
#include "phased/measures.h"
#else
#define drove_measures_tally(context) (void)0
#define drove_measures_gather(context) (void)0
#define drove_measures_finish(context, census, stats) (void)0
#endif

DROVE_INLINE void drove_partial_add(const struct drove_context *context, bool is_cell, size_t item,
                                    struct drove_partials *partials, size_t partial)
{
    union drove_sum_list share = {.sums = {0}};
    drove_tally_item(context, is_cell, item, &share.sums);
    /* A partial sum starts at +0, so leaving out a share that is always 0 changes nothing. */
    UNROLL
    for (int sum = 0; sum < DROVE_SUM_COUNT; sum++)
        if (!DROVE_IS_KNOWN(share.each[sum]) || share.each[sum] != 0)
            partials->of[sum][partial] += share.each[sum];
}

/* From `first`, which is in the first of the partial sums in hand, up to `end`. */
DROVE_INLINE void drove_partials_add(const struct drove_context *context, bool is_cell, size_t first, size_t end,
                                     struct drove_partials *partials)
{
    for (; first + DROVE_PARTIALS_AT_ONCE <= end; first += DROVE_SUM_PARTIALS) {
        DROVE_VECTORISED
        for (size_t partial = 0; partial < DROVE_PARTIALS_AT_ONCE; partial++)
            drove_partial_add(context, is_cell, first + partial, partials, partial);
    }
    for (size_t partial = 0; DROVE_PARTIALS_AT_ONCE > 1 && first + partial < end; partial++)
        drove_partial_add(context, is_cell, first + partial, partials, partial);
}

DROVE_INLINE void drove_unit_add(const struct drove_context *context, size_t unit, size_t partial,
                                 struct drove_partials *partials)
{
    size_t member_units = drove_store_member_units(context->member_count), end = (unit + 1) * DROVE_SUM_UNIT;
    if (unit < member_units) {
        drove_partials_add(context, false, unit * DROVE_SUM_UNIT + partial,
                           end < context->member_count ? end : context->member_count, partials);
        return;
    }
#ifdef DROVE_CELL_FIELDS
    size_t rows = drove_store_rows_per_unit((uint32_t)context->width), top = (unit - member_units) * rows;
    for (size_t y = top; y < top + rows && y < (size_t)context->height; y++)
        drove_partials_add(context, true, y * (size_t)context->stride + partial,
                           y * (size_t)context->stride + (size_t)context->width, partials);
#endif
}

#if defined(DROVE_SKIPS_UPDATES) && !defined(__OPENCL_VERSION__)
/* Beyond this, a whole unit in vectors is quicker. */
enum { DROVE_MOST_PARTIALS_REDONE = 4, DROVE_MARK_WORDS_IN_A_UNIT = DROVE_SUM_UNIT / DROVE_MARKS_IN_A_WORD };

/* Add up again only the partial sums in which a node has changed. Returns false if the whole unit is to be done. */
DROVE_INLINE bool drove_unit_refresh(const struct drove_context *context, size_t unit)
{
    uint32_t *changes = drove_store_words(context->store, DROVE_PART_CHANGES) + unit * DROVE_MARK_WORDS_IN_A_UNIT;
    uint32_t stale = 0;
    for (int word = 0; word < DROVE_MARK_WORDS_IN_A_UNIT; word++)
        stale |= drove_shared_swap(&changes[word], 0);
    stale = (stale | stale >> DROVE_SUM_PARTIALS) & ((1U << DROVE_SUM_PARTIALS) - 1);
    if (!context->store->keeps_partials || __builtin_popcount(stale) > DROVE_MOST_PARTIALS_REDONE)
        return false;
    size_t end =
        (unit + 1) * DROVE_SUM_UNIT < context->member_count ? (unit + 1) * DROVE_SUM_UNIT : context->member_count;
    for (; stale; stale &= stale - 1) {
        size_t partial = (size_t)__builtin_ctz(stale);
        struct drove_partials partials = {{{0}}};
        for (size_t slot = unit * DROVE_SUM_UNIT + partial; slot < end; slot += DROVE_SUM_PARTIALS)
            drove_partial_add(context, false, slot, &partials, 0);
        for (size_t sum = 0; sum < DROVE_SUM_COUNT; sum++)
            drove_sums_of_unit(context, unit, sum)[partial] = partials.of[sum][0];
    }
    return true;
}
#else
#define drove_unit_refresh(context, unit) false
#endif

DROVE_INLINE void drove_sums_tally(const struct drove_context *context)
{
    size_t per_unit = DROVE_SHARES_OF_UNIT;
    drove_measures_tally(context);
    DROVE_EACH_ITEM (item, context->args, drove_sums_units(context) * per_unit) {
        if (drove_unit_refresh(context, item))
            continue;
        struct drove_partials partials = {{{0}}};
        drove_unit_add(context, item / per_unit, item % per_unit, &partials);
        for (size_t sum = 0; sum < DROVE_SUM_COUNT; sum++)
            for (size_t partial = 0; partial < DROVE_PARTIALS_AT_ONCE; partial++)
                drove_sums_of_unit(context, item / per_unit, sum)[item % per_unit + partial] =
                    partials.of[sum][partial];
    }
}

DROVE_INLINE void drove_sums_gather(const struct drove_context *context)
{
    size_t units = drove_sums_units(context), per_sum = DROVE_SUM_SUBTOTALS / DROVE_PARTIALS_AT_ONCE;
    drove_measures_gather(context);
    DROVE_EACH_ITEM (item, context->args, DROVE_SUM_COUNT * per_sum) {
        size_t sum = item / per_sum, subtotal = item % per_sum * DROVE_PARTIALS_AT_ONCE;
        double totals[DROVE_PARTIALS_AT_ONCE] = {0};
        for (size_t unit = subtotal / DROVE_SUM_PARTIALS; unit < units;
             unit += DROVE_SUM_SUBTOTALS / DROVE_SUM_PARTIALS)
            for (size_t at = 0; at < DROVE_PARTIALS_AT_ONCE; at++)
                totals[at] += drove_sums_of_unit(context, unit, sum)[subtotal % DROVE_SUM_PARTIALS + at];
        for (size_t at = 0; at < DROVE_PARTIALS_AT_ONCE; at++)
            drove_sums_of_subtotal(context, sum)[subtotal + at] = totals[at];
    }
}

DROVE_INLINE void drove_sums_measure(const struct drove_context *context)
{
    DROVE_GLOBAL struct drove_store *store = context->store;
    union drove_sum_list total = {.sums = {0}};
    for (size_t subtotal = 0; subtotal < DROVE_SUM_SUBTOTALS; subtotal++)
        for (size_t sum = 0; sum < DROVE_SUM_COUNT; sum++)
            total.each[sum] += drove_sums_of_subtotal(context, sum)[subtotal];
#ifdef SUMS
    Census census = {.tick = context->args.tick,
                     .cells = (double)store->width * store->height,
                     .agents = context->member_count,
                     .births = store->births,
                     .deaths = store->deaths,
                     .sum = total.sums};
    union drove_sample sample = {.each = {0}};
    drove_measures_finish(context, &census, &sample.stats);
    measure(&context->params, &census, &sample.stats);
#else
    union drove_sample sample = {.stats = total.sums};
#endif
    drove_sample_store(&sample, drove_store_stats(store));
    store->keeps_partials = true;
}

#endif
