/* Sorting agents into bins, by row, column and id. That is the order in which any agent senses the others, so the bins'
 * shape is part of every result. It depends on the world, the radius and the count of agents alone.
 *
 * With SENSED_IF there are two sets of bins. Hidden agents are in the second, where nobody looks for neighbours. */
#ifndef DROVE_PHASED_BINS_H
#define DROVE_PHASED_BINS_H

#include "phased/routes.h"

#ifdef DROVE_HIDES_MEMBERS
#include "phased/conditions.h"
enum { DROVE_SETS_OF_BINS = 2 };
#else
enum { DROVE_SETS_OF_BINS = 1 };
#endif

enum { DROVE_MAX_BINS_ON_A_SIDE = 32768 };

struct drove_bins {
    struct drove_bin_axis axes[DROVE_DIMENSIONS];
    drove_length sides[DROVE_DIMENSIONS];
    drove_square radius_squared;
    size_t count; /* in all sets */
    DROVE_GLOBAL uint32_t *starts, *keys, *ranks, *unordered, *slots;
    struct drove_member_planes sorted;
};

DROVE_INLINE int drove_bins_along(double side, double range, double per_radius)
{
    double wanted = side / range * per_radius;
    return wanted < 1 ? 1 : wanted < DROVE_MAX_BINS_ON_A_SIDE ? (int)wanted : DROVE_MAX_BINS_ON_A_SIDE;
}

/* The margins cover the rounding of a position into a float and then a bin, and of an offset. */
DROVE_INLINE void drove_bin_axis_set(struct drove_bin_axis *axis, int bins, double side, double range)
{
    double reach = range / side * bins * 1.001 + 1.02;
    axis->bins = bins;
    axis->reach = reach < bins ? (int)reach : bins;
    axis->side = (float)side;
    axis->bins_per_unit = (float)(bins / side);
}

DROVE_INLINE double drove_world_side(const Params *params, int axis)
{
#define DROVE_AXIS(axis, field, extent) params->extent,
    const double sides[] = { DROVE_AXES };
#undef DROVE_AXIS
    return sides[axis];
}

/* If there are more than `most` bins, halve those that are narrowest and return true. A tie goes to the later axis. */
DROVE_INLINE bool drove_coarsen_bins(const Params *params, uint32_t most, int counts[DROVE_DIMENSIONS])
{
    uint64_t total = 1;
    int chosen = 0, chosen_count = 1;
    double chosen_side = 0;
    UNROLL
    for (int axis = DROVE_DIMENSIONS - 1; axis >= 0; axis--) {
        double side = drove_world_side(params, axis);
        total *= (uint32_t)counts[axis];
        if (chosen_count == 1 || (counts[axis] > 1 && side * chosen_count < chosen_side * counts[axis])) {
            chosen = axis;
            chosen_count = counts[axis];
            chosen_side = side;
        }
    }
    UNROLL
    for (int axis = 0; axis < DROVE_DIMENSIONS; axis++)
        counts[axis] /= total > most && axis == chosen ? 2 : 1;
    return total > most;
}

/* A bin is about half a radius across. Along the first axis it is finer, as a run of bins there costs no more to walk
 * than one. There are at most about two bins for each agent, which bounds their memory and the cost of the scan. */
DROVE_INLINE void drove_shape_bins(struct drove_context *context, struct drove_bin_grid *bins)
{
    drove_length asked = radius(&context->params), range = asked > 0 ? asked : 0;
    if (!(asked >= 0))
        context->failure = drove_message_number("the radius must be a number of at least 0");
    int counts[DROVE_DIMENSIONS];
    UNROLL
    for (int axis = 0; axis < DROVE_DIMENSIONS; axis++)
        counts[axis] = drove_bins_along(drove_world_side(&context->params, axis), range, axis == 0 ? 7.9 : 1.97);
    while (drove_coarsen_bins(&context->params, 2 * context->member_count + DROVE_SPARE_BINS, counts))
        continue;
    bins->radius_squared = (float)(range * range);
    bins->count = DROVE_SETS_OF_BINS;
    UNROLL
    for (int axis = 0; axis < DROVE_DIMENSIONS; axis++) {
        drove_bin_axis_set(&bins->axes[axis], counts[axis], drove_world_side(&context->params, axis), range);
        bins->count *= (uint32_t)counts[axis];
    }
}

DROVE_INLINE void drove_bins_find_for(const struct drove_context *context,
                                      DROVE_GLOBAL const struct drove_bin_grid *grid, struct drove_bins *bins)
{
    UNROLL
    for (int axis = 0; axis < DROVE_DIMENSIONS; axis++) {
        bins->axes[axis] = grid->axes[axis];
#ifdef DROVE_HAS_DOUBLE_POSITIONS
        bins->sides[axis] = drove_world_side(&context->params, axis);
#else
        bins->sides[axis] = bins->axes[axis].side;
#endif
    }
#ifdef DROVE_HAS_DOUBLE_POSITIONS
    double range = radius(&context->params);
    bins->radius_squared = range * range;
#else
    bins->radius_squared = grid->radius_squared;
#endif
#ifdef DROVE_HAS_WHOLE_POSITIONS
    /* Below this, the rounding to a float lets a radius such as the square root of 5 mean what it says. */
    if (bins->radius_squared >= 0x1p24)
        bins->radius_squared = (double)radius(&context->params) * radius(&context->params);
#endif
    bins->count = grid->count;
    bins->starts = drove_store_words(context->store, DROVE_PART_BIN_STARTS);
    bins->keys = drove_store_words(context->store, DROVE_PART_BIN_KEYS);
    bins->ranks = bins->keys + context->slots;
    bins->unordered = bins->ranks + context->slots;
    bins->slots = bins->unordered + context->slots;
    drove_members_find(context->store, DROVE_PART_SORTED, &bins->sorted);
}

DROVE_INLINE void drove_bins_find(const struct drove_context *context, struct drove_bins *bins)
{
    drove_bins_find_for(context, &context->store->bins, bins);
}

/* Which bin an agent is in, along one axis. */
DROVE_INLINE int drove_bin_of(const struct drove_bins *bins, const struct drove_member_planes *planes, size_t at,
                              int axis)
{
#define DROVE_AXIS(axis, field, extent) (float)planes->field[at],
    const float position[] = { DROVE_AXES };
#undef DROVE_AXIS
    int bin = (int)(position[axis] * bins->axes[axis].bins_per_unit);
    return bin < bins->axes[axis].bins ? bin : bins->axes[axis].bins - 1;
}

/* Which row of bins an agent is in. A row is all the bins that differ only along the first axis. */
DROVE_INLINE int drove_bin_row_of(const struct drove_bins *bins, const struct drove_member_planes *planes, size_t at)
{
    int row = 0;
    UNROLL
    for (int axis = DROVE_DIMENSIONS - 1; axis > 0; axis--)
        row = row * bins->axes[axis].bins + drove_bin_of(bins, planes, at, axis);
    return row;
}

/* It leaves the bins' shape for the phases that follow. */
DROVE_INLINE void drove_bins_clear(struct drove_context *context)
{
    struct drove_bin_grid grid = {.crowded = 0};
    DROVE_GLOBAL uint32_t *starts = drove_store_words(context->store, DROVE_PART_BIN_STARTS);
    drove_shape_bins(context, &grid);
    DROVE_EACH_ITEM (bin, context->args, grid.count)
        starts[bin] = 0;
    if (context->args.worker == 0)
        context->store->bins = grid;
}

DROVE_INLINE uint32_t drove_bin_key_of(const struct drove_context *context, const struct drove_bins *bins, size_t slot)
{
    int row = drove_bin_row_of(bins, &context->members, slot);
    uint32_t key = (uint32_t)(row * bins->axes[0].bins + drove_bin_of(bins, &context->members, slot, 0));
#ifdef DROVE_HIDES_MEMBERS
    key += drove_slot_can_be_sensed(context, slot) ? 0 : (uint32_t)bins->count / DROVE_SETS_OF_BINS;
#endif
    return key;
}

DROVE_INLINE void drove_bins_count(const struct drove_context *context, const struct drove_bins *bins)
{
    DROVE_EACH_ITEM (slot, context->args, context->member_count) {
        uint32_t key = drove_bin_key_of(context, bins, slot);
        bins->keys[slot] = key;
        bins->ranks[slot] = drove_shared_add(&bins->starts[key], 1);
    }
}

/* On a device, a bin of more than DROVE_SCAN_BLOCK agents is crowded, and is listed for sort.cl. There can be few
 * enough of those for DROVE_PART_BLOCKS to hold the list. */
DROVE_INLINE void drove_bins_fill(const struct drove_context *context, const struct drove_bins *bins)
{
    DROVE_EACH_ITEM (slot, context->args, context->member_count) {
        uint32_t key = bins->keys[slot], rank = bins->ranks[slot];
        bins->unordered[bins->starts[key] + rank] = (uint32_t)slot;
#ifdef __OPENCL_VERSION__
        if (rank == DROVE_SCAN_BLOCK)
            drove_store_words(context->store, DROVE_PART_BLOCKS)[atomic_inc(&context->store->bins.crowded)] = key;
#endif
    }
}

#ifdef __OPENCL_VERSION__
/* Atomics gave ranks in any order, so each agent finds its place by counting those of its bin that are older. That is
 * quadratic, so sort.cl orders crowded bins. */
DROVE_INLINE void drove_bins_order(const struct drove_context *context, const struct drove_bins *bins)
{
    DROVE_EACH_ITEM (slot, context->args, context->member_count) {
        uint32_t first = bins->starts[bins->keys[slot]], end = bins->starts[bins->keys[slot] + 1], place = first;
        if (end - first > DROVE_SCAN_BLOCK)
            continue;
        for (uint32_t at = first; at < end; at++)
            place += bins->unordered[at] < slot;
        bins->slots[place] = slot;
        drove_member_copy(&context->members, slot, &bins->sorted, place);
    }
}
#else
/* Buckets divide the bins evenly and in order, so a tile has a run of bins and a run of places. */
DROVE_INLINE uint32_t drove_bin_multiplier(const struct drove_bins *bins)
{
    return UINT32_MAX / (uint32_t)bins->count;
}

DROVE_INLINE size_t drove_first_bin_of_bucket(const struct drove_bins *bins, size_t bucket)
{
    uint64_t multiplier = drove_bin_multiplier(bins);
    uint64_t bin = (((uint64_t)bucket << DROVE_BUCKET_SHIFT) + multiplier - 1) / multiplier;
    return bin < bins->count ? bin : bins->count;
}

DROVE_INLINE void drove_bins_route(struct drove_context *context)
{
    struct drove_bin_grid grid = {.crowded = 0};
    struct drove_bins bins;
    drove_shape_bins(context, &grid);
    drove_bins_find_for(context, &grid, &bins);
    if (context->args.worker == 0)
        context->store->bins = grid;
    DROVE_EACH_ITEM (unit, context->args, drove_store_member_units(context->member_count)) {
        size_t first = unit * DROVE_SUM_UNIT, count = drove_members_in_unit(context, unit);
        for (size_t slot = first; slot < first + count; slot++)
            bins.keys[slot] = drove_bin_key_of(context, &bins, slot);
        drove_route_sort(drove_route_unit_at(context, 0, unit), bins.keys + first, count, 0,
                         drove_bin_multiplier(&bins));
    }
}

/* A counting sort of one tile's bins. Listing an agent moves its bin's start on, so they are then moved back. */
DROVE_INLINE void drove_bins_sort(const struct drove_context *context)
{
    struct drove_bins bins;
    drove_bins_find(context, &bins);
    size_t bucket = DROVE_SHARE_FIRST(context->args, DROVE_ROUTE_BUCKETS);
    size_t first = drove_first_bin_of_bucket(&bins, bucket);
    size_t end = drove_first_bin_of_bucket(&bins, DROVE_SHARE_END(context->args, DROVE_ROUTE_BUCKETS));
    uint32_t first_place = 0;
    for (size_t unit = 0; unit < drove_store_member_units(context->member_count); unit++)
        first_place += drove_route_unit_at(context, 0, unit)->starts[bucket];
    for (size_t bin = first; bin < end; bin++)
        bins.starts[bin] = 0;
    DROVE_EACH_ROUTED (slot, context, 0)
        bins.starts[bins.keys[slot]]++;
    for (uint32_t bin = (uint32_t)first, place = first_place; bin < end; bin++)
        place += drove_shared_swap(&bins.starts[bin], place);
    DROVE_EACH_ROUTED (slot, context, 0)
        bins.unordered[bins.starts[bins.keys[slot]]++] = (uint32_t)slot;
    for (uint32_t bin = (uint32_t)first, place = first_place; bin < end; bin++)
        place = drove_shared_swap(&bins.starts[bin], place);
    if (context->args.worker == 0)
        bins.starts[bins.count] = context->member_count;
}

/* One thread has listed each bin, so it is in the order of ids already. */
DROVE_INLINE void drove_bins_order(const struct drove_context *context, const struct drove_bins *bins)
{
    DROVE_EACH_ITEM (place, context->args, context->member_count) {
        bins->slots[place] = bins->unordered[place];
        drove_member_copy(&context->members, bins->unordered[place], &bins->sorted, place);
    }
}
#endif

#endif
