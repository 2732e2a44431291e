/* Agents sensing those within their radius. Expects the model's rules.
 *
 * Each agent walks the bins in reach, in ascending order, and tests every agent there. On a device a work-item does so
 * for one agent. On the host, agents that are next to each other in a row of bins walk together, one in each lane of a
 * vector. They test a few more candidates than each would alone, but meet their real neighbours in the same order. */
#ifndef DROVE_PHASED_NEIGHBOURS_H
#define DROVE_PHASED_NEIGHBOURS_H

#include "phased/bins.h"
#include "phased/senses.h"
#ifndef __OPENCL_VERSION__
#include "phased/lanes_host.h"
#endif

/* The bins within reach of some others along one axis: from 0 up to `wrapped`, and from `first` up to `end`. */
struct drove_bin_range {
    int wrapped, first, end;
};

DROVE_INLINE void drove_bin_range_around(const struct drove_bin_axis *axis, int low, int high,
                                         struct drove_bin_range *range)
{
    int first = low - axis->reach, end = high + axis->reach + 1, bins = axis->bins;
    bool wraps = BOUNDARY == TORUS && end - first < bins && (first < 0 || end > bins);
    bool is_whole = BOUNDARY == TORUS && end - first >= bins;
    range->wrapped = !wraps ? 0 : first < 0 ? end : end - bins;
    range->first = is_whole ? 0 : first >= 0 ? first : wraps ? first + bins : 0;
    range->end = is_whole || wraps || end > bins ? bins : end;
}

/* A walk over the sorted agents that may be near those in some bins of one row. The bins in reach in each row are
 * consecutive, or are two such pieces on a torus, so each move of the walk gives a range of places. They ascend. */
struct drove_walk {
    struct drove_bin_range ranges[DROVE_DIMENSIONS];
    int own_low[DROVE_DIMENSIONS], own_high[DROVE_DIMENSIONS];
    int next[DROVE_DIMENSIONS]; /* the row to come, along each axis but the first */
    bool is_wrapped_done;
    size_t first, end;
    int low[DROVE_DIMENSIONS], high[DROVE_DIMENSIONS]; /* the bins of those places */
};

DROVE_INLINE void drove_walk_begin(struct drove_walk *walk, const struct drove_bins *bins, size_t first_place,
                                   size_t last_place)
{
    UNROLL
    for (int axis = 0; axis < DROVE_DIMENSIONS; axis++) {
        walk->own_low[axis] = drove_bin_of(bins, &bins->sorted, first_place, axis);
        walk->own_high[axis] = axis == 0 ? drove_bin_of(bins, &bins->sorted, last_place, axis) : walk->own_low[axis];
        drove_bin_range_around(&bins->axes[axis], walk->own_low[axis], walk->own_high[axis], &walk->ranges[axis]);
        walk->next[axis] = 0;
        if (axis == 2) /* only because GCC cannot see that each move sets them */
            walk->low[axis] = walk->high[axis] = 0;
    }
    walk->is_wrapped_done = false;
}

/* Bring `next` to a row that is in reach, carrying from each axis to the one after. Returns false if none is left. */
DROVE_INLINE bool drove_walk_find_row(struct drove_walk *walk)
{
    UNROLL
    for (int axis = 1; axis < DROVE_DIMENSIONS; axis++) {
        const struct drove_bin_range *range = &walk->ranges[axis];
        walk->next[axis] = walk->next[axis] == range->wrapped ? range->first : walk->next[axis];
        if (axis + 1 < DROVE_DIMENSIONS && walk->next[axis] >= range->end) {
            walk->next[axis] = range->wrapped > 0 ? 0 : range->first;
            walk->next[axis + 1]++;
        }
    }
    return walk->next[DROVE_DIMENSIONS - 1] < walk->ranges[DROVE_DIMENSIONS - 1].end;
}

DROVE_INLINE bool drove_walk_next(struct drove_walk *walk, const struct drove_bins *bins)
{
    if (!drove_walk_find_row(walk))
        return false;
    int row = 0;
    UNROLL
    for (int axis = DROVE_DIMENSIONS - 1; axis > 0; axis--) {
        walk->low[axis] = walk->high[axis] = walk->next[axis];
        row = row * bins->axes[axis].bins + walk->next[axis];
    }
    DROVE_GLOBAL const uint32_t *starts = bins->starts + (size_t)row * (size_t)bins->axes[0].bins;
    const struct drove_bin_range *columns = &walk->ranges[0];
    bool takes_wrapped = columns->wrapped > 0 && !walk->is_wrapped_done;
    walk->low[0] = takes_wrapped ? 0 : columns->first;
    walk->high[0] = (takes_wrapped ? columns->wrapped : columns->end) - 1;
    walk->first = starts[walk->low[0]];
    walk->end = starts[walk->high[0] + 1];
    walk->is_wrapped_done = takes_wrapped;
    walk->next[1] += !takes_wrapped;
    return true;
}

/* What makes an offset the shortest one on a torus. */
DROVE_INLINE drove_length drove_shift_of(drove_length offset, drove_length side)
{
    return (offset < -side / 2 ? side : 0) - (offset > side / 2 ? side : 0);
}

/* `shifts` is NULL, or else has what drove_shift_of() would give along each axis. */
DROVE_INLINE drove_length drove_shortest_offset(const struct drove_bins *bins, const drove_length *shifts, int axis,
                                                drove_length from, drove_length to)
{
    if (BOUNDARY == BOUNDED)
        return to - from;
    return to - from + (shifts ? shifts[axis] : drove_shift_of(to - from, bins->sides[axis]));
}

/* Call sense() if the other agent is in the radius. With `shifts`, the caller knows that it is not `me`. */
DROVE_INLINE void drove_neighbour_visit(struct drove_context *context, const struct drove_bins *bins,
                                        const drove_member *me, uint32_t slot, const drove_member *other,
                                        const drove_length *shifts, Senses *senses)
{
    Run run;
    drove_member_open_run(&run, context, DROVE_ROLE_PAIR, me, slot);
    run.other = (uint32_t)other->id;
    /* Adding to -0, unlike +0, changes no number, so the first addition costs nothing. */
    run.distance_squared = -0.0F;
#define DROVE_AXIS(axis, field, extent)                                                                            \
    run.d##field = drove_shortest_offset(bins, shifts, axis, (drove_length)me->field, (drove_length)other->field); \
    run.distance_squared += (drove_square)run.d##field * run.d##field;
    DROVE_AXES
#undef DROVE_AXIS
    if ((run.distance_squared < bins->radius_squared) & (shifts || me->id != other->id))
        drove_call_sense(&context->params, me, other, senses, &run);
    drove_run_close(&run, context);
}

/* Where the bins of hidden agents start. Without SENSED_IF there is only the count of agents. */
DROVE_INLINE DROVE_GLOBAL uint32_t *drove_hidden_starts(const struct drove_bins *bins)
{
    return bins->starts + bins->count / DROVE_SETS_OF_BINS;
}

/* For the agents whose senses this worker has just stored. */
DROVE_INLINE void drove_neighbours_check_hidden(struct drove_context *context, const struct drove_bins *bins)
{
#ifdef DROVE_HIDES_MEMBERS
    struct drove_bins hidden = *bins;
    struct drove_sense_planes planes;
    uint32_t period = drove_check_period(context);
    hidden.starts = drove_hidden_starts(bins);
    drove_senses_find(context, &planes);
    DROVE_EACH_ITEM (place, context->args, context->member_count) {
        uint32_t slot = bins->slots[place];
        struct drove_walk walk;
        drove_member me, other;
        Senses senses;
        if (drove_slots_to_check(context, period, slot))
            continue;
        drove_member_load(&bins->sorted, place, &me);
        drove_senses_load(&planes, slot, &senses);
        for (drove_walk_begin(&walk, &hidden, place, place); drove_walk_next(&walk, &hidden);) {
            for (size_t at = walk.first; at < walk.end; at++) {
                Senses after = senses;
                drove_member_load(&bins->sorted, at, &other);
                drove_neighbour_visit(context, bins, &me, slot, &other, 0, &after);
                drove_expect_same_senses(context, &senses, &after);
            }
        }
    }
#endif
}

#ifdef __OPENCL_VERSION__
DROVE_INLINE void drove_sense_one(struct drove_context *context, uint32_t place, Senses *senses)
{
    struct drove_bins bins;
    struct drove_walk walk;
    drove_member me, other;
    drove_bins_find(context, &bins);
    uint32_t slot = bins.slots[place];
    drove_member_load(&bins.sorted, place, &me);
    for (drove_walk_begin(&walk, &bins, place, place); drove_walk_next(&walk, &bins);) {
#pragma unroll 2
        for (uint32_t at = (uint32_t)walk.first; at < (uint32_t)walk.end; at++) {
            drove_member_load(&bins.sorted, at, &other);
            drove_neighbour_visit(context, &bins, &me, slot, &other, 0, senses);
        }
    }
}

DROVE_INLINE void drove_neighbours_sense(struct drove_context *context, struct drove_bins *bins)
{
    for (uint32_t place = context->args.worker; place < context->member_count; place += context->args.workers) {
        Senses senses = {0};
        struct drove_sense_planes planes;
        drove_context_reload(context);
        drove_sense_one(context, place, &senses);
        drove_context_reload(context);
        drove_bins_find(context, bins);
        drove_senses_find(context, &planes);
        drove_senses_store(&planes, bins->slots[place], &senses);
    }
}
#else
/* Whether every pair between the walk's own bins and those in hand wraps in the same way, which is so for most. If so
 * `shifts` are set, and the lanes need not compare each offset with the world's side. Two bins' margin covers their
 * width and the rounding. */
DROVE_INLINE bool drove_shifts_are_shared(const struct drove_bins *bins, const struct drove_walk *walk,
                                          drove_length shifts[DROVE_DIMENSIONS])
{
    UNROLL
    for (int axis = 0; axis < DROVE_DIMENSIONS && BOUNDARY == TORUS; axis++) {
        int low = 2 * (walk->low[axis] - walk->own_high[axis] - 2), count = bins->axes[axis].bins;
        int high = 2 * (walk->high[axis] - walk->own_low[axis] + 2);
        shifts[axis] = low > count ? -bins->sides[axis] : high < -count ? bins->sides[axis] : 0;
        if (!(low > count || high < -count || (low > -count && high < count)))
            return false;
    }
    return true;
}

/* Show every lane the agents at places from `first` up to `end`. With `shifts`, none of those is a lane's own. */
DROVE_INLINE void drove_lanes_visit(struct drove_context *context, const struct drove_bins *bins,
                                    struct drove_sense_lanes *lanes, size_t first, size_t end,
                                    const drove_length *shifts)
{
    drove_member me, other;
    Senses senses;
    for (size_t at = first; at < end; at++) {
        drove_member_load(&bins->sorted, at, &other);
        DROVE_VECTORISED
        for (int lane = 0; lane < DROVE_SENSE_LANES; lane++) {
            drove_lane_load(lanes, lane, &me, &senses);
            drove_neighbour_visit(context, bins, &me, lanes->slots[lane], &other, shifts, &senses);
            drove_lane_store(lanes, lane, &senses);
        }
    }
}

/* Agents that follow each other in one row walk the same candidates. Spare lanes repeat the last. */
DROVE_INLINE void drove_neighbours_sense_together(struct drove_context *context, const struct drove_bins *bins,
                                                  const struct drove_sense_planes *planes, size_t first, size_t count)
{
    struct drove_sense_lanes lanes;
    struct drove_walk walk;
    drove_member me;
    Senses senses;
    for (int lane = 0; lane < DROVE_SENSE_LANES; lane++) {
        size_t place = first + ((size_t)lane < count ? (size_t)lane : count - 1);
        drove_lane_fill(&lanes, lane, &bins->sorted, place, bins->slots[place]);
    }
    for (drove_walk_begin(&walk, bins, first, first + count - 1); drove_walk_next(&walk, bins);) {
        drove_length shifts[DROVE_DIMENSIONS] = {0};
        bool is_plain = drove_shifts_are_shared(bins, &walk, shifts);
        /* Shared shifts serve all but the lanes' own places. */
        for (size_t at = walk.first, end; at < walk.end; at = end) {
            bool is_own = at >= first && at < first + count;
            end = !is_plain ? walk.end : is_own ? first + count : at < first && first < walk.end ? first : walk.end;
            end = end < walk.end ? end : walk.end;
            if (is_plain && !is_own)
                drove_lanes_visit(context, bins, &lanes, at, end, shifts);
            else
                drove_lanes_visit(context, bins, &lanes, at, end, NULL);
        }
    }
    for (int lane = 0; (size_t)lane < count; lane++) {
        drove_lane_load(&lanes, lane, &me, &senses);
        drove_senses_store(planes, lanes.slots[lane], &senses);
    }
}

DROVE_INLINE void drove_neighbours_sense(struct drove_context *context, const struct drove_bins *bins)
{
    struct drove_sense_planes planes;
    drove_senses_find(context, &planes);
    size_t end = DROVE_SHARE_END(context->args, context->member_count);
    for (size_t first = DROVE_SHARE_FIRST(context->args, context->member_count), count; first < end; first += count) {
        size_t row = (size_t)drove_bin_row_of(bins, &bins->sorted, first);
        const uint32_t *hidden = drove_hidden_starts(bins), *starts = first < *hidden ? bins->starts : hidden;
        size_t row_end = starts[(row + 1) * (size_t)bins->axes[0].bins];
        count = (row_end < end ? row_end : end) - first;
        count = count < DROVE_SENSE_LANES ? count : DROVE_SENSE_LANES;
        drove_neighbours_sense_together(context, bins, &planes, first, count);
    }
}
#endif

#endif
