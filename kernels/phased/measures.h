/* The entries of CENSUS_MEASURES, which measure_types.h lists. They share the three phases of sums.h, and its units.
 *
 * Tallying calls the tally rules once more, and the compiler keeps only what leads to these. It adds 1 to one count of
 * each histogram, so the bins cost nothing each. It keeps a minimum and maximum for each unit, which gathering narrows
 * to a few. For the rest it writes each item's value into a plane, which one thread then sorts or joins up. No result
 * depends on the order of any of that. */
#ifndef DROVE_PHASED_MEASURES_H
#define DROVE_PHASED_MEASURES_H

/* What an entry holds if the rule has given it nothing. It is a signalling NaN, so that arithmetic on it gives an
 * ordinary one, which spoils the result for all to see. */
#define DROVE_NOT_GIVEN 0x7FF4D20FE0000001U

DROVE_INLINE bool drove_is_given(double value)
{
    union drove_maths_bits number = {.real = value};
    return number.bits != DROVE_NOT_GIVEN;
}

/* The least and greatest keys of some values. A NaN is beyond either infinity, and so stays in one of them. */
struct drove_key_range {
    uint64_t least, greatest;
};

DROVE_INLINE void drove_range_widen(struct drove_key_range *range, uint64_t least, uint64_t greatest)
{
    range->least = least < range->least ? least : range->least;
    range->greatest = greatest > range->greatest ? greatest : range->greatest;
}

/* DROVE_PART_MEASURES holds the planes, each of the members and then the cells; a spare plane; and then the ranges of
 * the subtotals, and of each share of a unit. */
DROVE_INLINE size_t drove_measured_items(const struct drove_context *context)
{
    return context->member_count + (size_t)context->store->width * context->store->height;
}

DROVE_INLINE DROVE_GLOBAL double *drove_measured_plane(const struct drove_context *context, int plane)
{
    return (DROVE_GLOBAL double *)drove_store_part(context->store, DROVE_PART_MEASURES) +
           (size_t)plane * drove_measured_items(context);
}

DROVE_INLINE DROVE_GLOBAL struct drove_key_range *drove_measured_ranges(const struct drove_context *context,
                                                                        size_t place)
{
    return (DROVE_GLOBAL struct drove_key_range *)drove_measured_plane(context, DROVE_MEASURE_PLANES +
                                                                                    (DROVE_MEASURE_PLANES > 0)) +
           place * DROVE_MEASURE_RANGES;
}

/* What one worker has found. A tile has counts of its own, and a work-item adds straight to the run's. */
struct drove_findings {
    DROVE_GLOBAL uint32_t *counts;
    DROVE_GLOBAL double *planes;
    size_t items;
    struct drove_key_range ranges[DROVE_MEASURE_RANGES + 1];
};

DROVE_INLINE void drove_ranges_clear(struct drove_key_range *ranges)
{
    for (int at = 0; at < DROVE_MEASURE_RANGES; at++)
        ranges[at] = (struct drove_key_range){~(uint64_t)0, 0};
}

#define DROVE_NOTE_HISTOGRAM(name, axis)  \
    if (drove_is_given(drove_given.name)) \
        drove_shared_add(drove_found->counts + DROVE_FIRST_COUNT_OF_##name + DROVE_BIN_ON(axis, drove_given.name), 1);
#define DROVE_NOTE_EXTREMES(name, unused)                                                                 \
    if (drove_is_given(drove_given.name))                                                                 \
        drove_range_widen(&drove_found->ranges[DROVE_RANGE_FOR_##name], drove_sort_key(drove_given.name), \
                          drove_sort_key(drove_given.name));
#define DROVE_NOTE_DISTRIBUTION(name, unused) \
    drove_found->planes[DROVE_PLANE_FOR_##name * drove_found->items + drove_place] = drove_given.name;
#define DROVE_NOTE_CLUSTERS DROVE_NOTE_DISTRIBUTION
#define DROVE_NOTE_REGIONS DROVE_NOTE_DISTRIBUTION

/* `drove_item` is in the planes of fields, and `drove_place` in those of measures. */
DROVE_INLINE void drove_measures_note(const struct drove_context *drove_context, bool drove_is_cell, size_t drove_item,
                                      size_t drove_place, struct drove_findings *drove_found)
{
    Sums drove_given = {0};
#define DROVE_MEASURE(sort, name, detail) drove_given.name = drove_maths_from_bits(DROVE_NOT_GIVEN);
    CENSUS_MEASURES
#undef DROVE_MEASURE
    drove_tally_item(drove_context, drove_is_cell, drove_item, &drove_given);
#define DROVE_MEASURE(sort, name, detail) DROVE_NOTE_##sort(name, detail)
    CENSUS_MEASURES
#undef DROVE_MEASURE
}

/* Every `step`th item of a unit, from `first`. */
DROVE_INLINE void drove_measures_note_unit(const struct drove_context *context, size_t unit, size_t first, size_t step,
                                           struct drove_findings *found)
{
    size_t member_units = drove_store_member_units(context->member_count);
    for (size_t slot = unit * DROVE_SUM_UNIT + first;
         slot < (unit + 1) * DROVE_SUM_UNIT && slot < context->member_count; slot += step)
        drove_measures_note(context, false, slot, slot, found);
#ifdef DROVE_CELL_FIELDS
    size_t width = (size_t)context->width, rows = drove_store_rows_per_unit((uint32_t)width);
    size_t top = unit < member_units ? (size_t)context->height : (unit - member_units) * rows;
    for (size_t y = top; y < top + rows && y < (size_t)context->height; y++)
        for (size_t x = first; x < width; x += step)
            drove_measures_note(context, true, y * (size_t)context->stride + x, context->member_count + y * width + x,
                                found);
#endif
    (void)member_units;
}

DROVE_INLINE void drove_measures_tally(const struct drove_context *context)
{
    DROVE_GLOBAL uint32_t *counts = drove_store_words(context->store, DROVE_PART_COUNTS);
    struct drove_findings found = {counts, drove_measured_plane(context, 0), drove_measured_items(context), {{0, 0}}};
#ifndef __OPENCL_VERSION__
    uint32_t own[DROVE_MEASURE_COUNTS + 1] = {0};
    found.counts = own;
#endif
    DROVE_EACH_ITEM (share, context->args, drove_sums_units(context) * DROVE_SHARES_OF_UNIT) {
        drove_ranges_clear(found.ranges);
        drove_measures_note_unit(context, share / DROVE_SHARES_OF_UNIT, share % DROVE_SHARES_OF_UNIT,
                                 DROVE_SHARES_OF_UNIT, &found);
        for (int at = 0; at < DROVE_MEASURE_RANGES; at++)
            drove_measured_ranges(context, DROVE_SUM_SUBTOTALS + share)[at] = found.ranges[at];
    }
#ifndef __OPENCL_VERSION__
    for (int at = 0; at < DROVE_MEASURE_COUNTS; at++)
        if (own[at])
            __atomic_fetch_add(&counts[at], own[at], __ATOMIC_RELAXED);
#endif
}

/* Of every `step`th place from `first` up to `end`. */
DROVE_INLINE struct drove_key_range drove_range_over(const struct drove_context *context, int range, size_t first,
                                                     size_t end, size_t step)
{
    struct drove_key_range whole = {~(uint64_t)0, 0};
    for (size_t place = first; place < end; place += step)
        drove_range_widen(&whole, drove_measured_ranges(context, place)[range].least,
                          drove_measured_ranges(context, place)[range].greatest);
    return whole;
}

DROVE_INLINE void drove_measures_gather(const struct drove_context *context)
{
    size_t end = DROVE_SUM_SUBTOTALS + drove_sums_units(context) * DROVE_SHARES_OF_UNIT;
    DROVE_EACH_ITEM (subtotal, context->args, DROVE_SUM_SUBTOTALS)
        for (int range = 0; range < DROVE_MEASURE_RANGES; range++)
            drove_measured_ranges(context, subtotal)[range] =
                drove_range_over(context, range, DROVE_SUM_SUBTOTALS + subtotal, end, DROVE_SUM_SUBTOTALS);
}

/* It leaves the counts at 0 for the next time. */
DROVE_INLINE void drove_finish_histogram(const struct drove_context *context, int first, int length, double *bins)
{
    DROVE_GLOBAL uint32_t *counts = drove_store_words(context->store, DROVE_PART_COUNTS) + first;
    for (int bin = 0; bin < length; bin++)
        bins[bin] = bin == 0 && counts[length] ? DROVE_MATHS_NAN : counts[bin];
    for (int bin = 0; bin <= length; bin++)
        counts[bin] = 0;
}

DROVE_INLINE Extremes drove_finish_extremes(const struct drove_context *context, int range)
{
    struct drove_key_range keys = drove_range_over(context, range, 0, DROVE_SUM_SUBTOTALS, 1);
    double minimum = drove_value_of_key(keys.least), maximum = drove_value_of_key(keys.greatest);
    Extremes extremes = {minimum <= maximum ? minimum : DROVE_MATHS_NAN,
                         minimum <= maximum ? maximum : DROVE_MATHS_NAN};
    return extremes;
}

DROVE_INLINE Distribution drove_finish_distribution(const struct drove_context *context, int plane)
{
    DROVE_GLOBAL double *values = drove_measured_plane(context, plane);
    uint32_t count = 0;
    for (size_t at = 0, items = drove_measured_items(context); at < items; at++) {
        values[count] = values[at];
        count += drove_is_given(values[at]);
    }
    return drove_distribution_of(values, drove_measured_plane(context, DROVE_MEASURE_PLANES), count);
}

#if defined(DROVE_HAS_LINKS) || defined(DROVE_CELL_FIELDS)
DROVE_INLINE void drove_join_if_alike(struct drove_forest *forest, DROVE_GLOBAL const double *values, bool is_by_value,
                                      uint32_t a, uint32_t b)
{
    if (!is_by_value || values[a] == values[b])
        drove_forest_join(forest, a, b);
}

DROVE_INLINE Clusters drove_finish_clusters(const struct drove_context *context, int plane, int neighbours,
                                            bool is_by_value)
{
    DROVE_GLOBAL struct drove_store *store = context->store;
#ifdef DROVE_HAS_LINKS
    size_t first = 0;
#else
    size_t first = context->member_count;
#endif
    size_t items = drove_measured_items(context) - first;
    DROVE_GLOBAL const double *values = drove_measured_plane(context, plane) + first;
    struct drove_forest forest =
        drove_forest_of((DROVE_GLOBAL uint32_t *)drove_measured_plane(context, DROVE_MEASURE_PLANES), (uint32_t)items);
    if (items >= DROVE_EDGE_BIT)
        return (Clusters){DROVE_MATHS_NAN, DROVE_MATHS_NAN, false, false, false};
    for (uint32_t at = 0; at < forest.items; at++)
        drove_forest_plant(&forest, at, drove_is_given(values[at]) && (is_by_value || values[at] != 0));
#ifdef DROVE_HAS_LINKS
    struct drove_links links;
    drove_store_find_links(store, DROVE_PART_LINKS, &links);
    for (uint32_t node = 0; node < forest.items; node++)
        for (uint32_t link = links.starts[node]; link < links.starts[node + 1]; link++)
            if (drove_forest_has(&forest, node) && drove_forest_has(&forest, drove_link_node(links.ends[link])))
                drove_join_if_alike(&forest, values, is_by_value, node, drove_link_node(links.ends[link]));
#else
    struct drove_bonds bonds =
        drove_bonds_of((int)store->width, (int)(store->height / (store->depth ? store->depth : 1)), (int)store->depth,
                       neighbours, BOUNDARY == TORUS);
    while (drove_bonds_next(&bonds, &forest))
        drove_join_if_alike(&forest, values, is_by_value, bonds.from, bonds.to);
#endif
    return drove_forest_clusters(&forest);
}
#endif

#if defined(DROVE_HAS_LINKS)
#define DROVE_CHECK_NEIGHBOURS(neighbours)
#elif defined(DROVE_HAS_SLICES)
#define DROVE_CHECK_NEIGHBOURS(neighbours) \
    _Static_assert((neighbours) == 6 || (neighbours) == 26, "in three dimensions, clusters have 6 or 26 neighbours");
#else
#define DROVE_CHECK_NEIGHBOURS(neighbours) \
    _Static_assert((neighbours) == 4 || (neighbours) == 8, "clusters of cells have 4 or 8 neighbours");
#endif

#define DROVE_FINISH_HISTOGRAM(name, axis)     \
    DROVE_CHECK_BINS(drove_stats->name, axis); \
    drove_finish_histogram(drove_context, DROVE_FIRST_COUNT_OF_##name, LENGTH(axis), drove_stats->name);
#define DROVE_FINISH_EXTREMES(name, unused) \
    drove_census->name = drove_finish_extremes(drove_context, DROVE_RANGE_FOR_##name);
#define DROVE_FINISH_DISTRIBUTION(name, unused) \
    drove_census->name = drove_finish_distribution(drove_context, DROVE_PLANE_FOR_##name);
#define DROVE_FINISH_CLUSTERS(name, neighbours) \
    DROVE_CHECK_NEIGHBOURS(neighbours)          \
    drove_census->name = drove_finish_clusters(drove_context, DROVE_PLANE_FOR_##name, neighbours, false);
#define DROVE_FINISH_REGIONS(name, neighbours) \
    DROVE_CHECK_NEIGHBOURS(neighbours)         \
    drove_census->name = drove_finish_clusters(drove_context, DROVE_PLANE_FOR_##name, neighbours, true);

DROVE_INLINE void drove_measures_finish(const struct drove_context *drove_context, Census *drove_census,
                                        Stats *drove_stats)
{
#define DROVE_MEASURE(sort, name, detail) DROVE_FINISH_##sort(name, detail)
    CENSUS_MEASURES
#undef DROVE_MEASURE
}

#endif
