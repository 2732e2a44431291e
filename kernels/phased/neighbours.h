/* Agents sensing those within their radius. Expects the model's rules. */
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
                                         struct drove_bin_range *bin_range)
{
    int first = low - axis->reach, end = high + axis->reach + 1, bins = axis->bins;
    bool wraps = BOUNDARY == TORUS && end - first < bins && (first < 0 || end > bins);
    bool is_whole = BOUNDARY == TORUS && end - first >= bins;
    bin_range->wrapped = !wraps ? 0 : first < 0 ? end : end - bins;
    bin_range->first = is_whole ? 0 : first >= 0 ? first : wraps ? first + bins : 0;
    bin_range->end = is_whole || wraps || end > bins ? bins : end;
}

/* A walk over the sorted agents that may be near those in some bins of one row, in ascending runs of places. */
struct drove_walk {
    struct drove_bin_range rows, columns;
    int row, own_row, own_low, own_high;
    bool is_wrapped_done;
    size_t first, end;
    int at_row, at_low, at_high; /* the bins of those places */
};

DROVE_INLINE void drove_walk_begin(struct drove_walk *walk, const struct drove_bins *bins, size_t first_place,
                                   size_t last_place)
{
    walk->own_row = drove_bin_of(&bins->y, (float)bins->sorted.y[first_place]);
    walk->own_low = drove_bin_of(&bins->x, (float)bins->sorted.x[first_place]);
    walk->own_high = drove_bin_of(&bins->x, (float)bins->sorted.x[last_place]);
    drove_bin_range_around(&bins->y, walk->own_row, walk->own_row, &walk->rows);
    drove_bin_range_around(&bins->x, walk->own_low, walk->own_high, &walk->columns);
    walk->row = 0;
    walk->is_wrapped_done = false;
}

DROVE_INLINE bool drove_walk_next(struct drove_walk *walk, const struct drove_bins *bins)
{
    walk->row = walk->row == walk->rows.wrapped ? walk->rows.first : walk->row;
    if (walk->row >= walk->rows.end)
        return false;
    DROVE_GLOBAL const uint32_t *starts = bins->starts + (size_t)walk->row * (size_t)bins->x.bins;
    bool takes_wrapped = walk->columns.wrapped > 0 && !walk->is_wrapped_done;
    walk->at_row = walk->row;
    walk->at_low = takes_wrapped ? 0 : walk->columns.first;
    walk->at_high = (takes_wrapped ? walk->columns.wrapped : walk->columns.end) - 1;
    walk->first = starts[walk->at_low];
    walk->end = starts[walk->at_high + 1];
    walk->is_wrapped_done = takes_wrapped;
    walk->row += !takes_wrapped;
    return true;
}

/* What makes an offset the shortest one on a torus. */
DROVE_INLINE drove_length drove_shift_of(drove_length offset, drove_length side)
{
    return (offset < -side / 2 ? side : 0) - (offset > side / 2 ? side : 0);
}

DROVE_INLINE drove_length drove_shortest_offset(drove_length from, drove_length to, drove_length side)
{
    return BOUNDARY == BOUNDED ? to - from : to - from + drove_shift_of(to - from, side);
}

DROVE_INLINE void drove_neighbour_visit_at(struct drove_context *context, const struct drove_bins *bins,
                                           const drove_member *me, uint32_t slot, const drove_member *other,
                                           drove_length dx, drove_length dy, bool is_other, Senses *senses)
{
    Run run;
    drove_member_open_run(&run, context, DROVE_ROLE_PAIR, me, slot);
    run.other = (uint32_t)other->id;
    run.dx = dx;
    run.dy = dy;
    run.distance_squared = (drove_square)dx * dx + (drove_square)dy * dy;
    if ((run.distance_squared < bins->radius_squared) & is_other)
        sense(&context->params, me, other, senses, &run);
    drove_run_close(&run, context);
}

DROVE_INLINE void drove_neighbour_visit(struct drove_context *context, const struct drove_bins *bins,
                                        const drove_member *me, uint32_t slot, const drove_member *other,
                                        Senses *senses)
{
    drove_neighbour_visit_at(
        context, bins, me, slot, other, drove_shortest_offset((drove_length)me->x, (drove_length)other->x, bins->width),
        drove_shortest_offset((drove_length)me->y, (drove_length)other->y, bins->height), me->id != other->id, senses);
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
            drove_neighbour_visit(context, &bins, &me, slot, &other, senses);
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
/* Whether all offsets between bins that are from `least` to `most` apart have one shift, which is then set. Two bins'
 * margin covers their width and the rounding. */
DROVE_INLINE bool drove_shift_is_shared(const struct drove_bin_axis *axis, drove_length side, int least, int most,
                                        drove_length *shift)
{
    int low = 2 * (least - 2), high = 2 * (most + 2), bins = axis->bins;
    *shift = low > bins ? -side : high < -bins ? side : 0;
    return BOUNDARY == BOUNDED || low > bins || high < -bins || (low > -bins && high < bins);
}

/* Meet the agents at places from `first` up to `end`. With `shifts`, those serve every pair, and none meets itself. */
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
            drove_length dx = (drove_length)other.x - (drove_length)me.x;
            drove_length dy = (drove_length)other.y - (drove_length)me.y;
            if (shifts)
                drove_neighbour_visit_at(context, bins, &me, lanes->slots[lane], &other,
                                         BOUNDARY == TORUS ? dx + shifts[0] : dx,
                                         BOUNDARY == TORUS ? dy + shifts[1] : dy, true, &senses);
            else
                drove_neighbour_visit(context, bins, &me, lanes->slots[lane], &other, &senses);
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
        drove_length shifts[2] = {0};
        bool is_plain = drove_shift_is_shared(&bins->x, bins->width, walk.at_low - walk.own_high,
                                              walk.at_high - walk.own_low, &shifts[0]) &&
                        drove_shift_is_shared(&bins->y, bins->height, walk.at_row - walk.own_row,
                                              walk.at_row - walk.own_row, &shifts[1]);
        /* The plain way serves all but the lanes' own places. */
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
        size_t row = (size_t)drove_bin_of(&bins->y, (float)bins->sorted.y[first]);
        size_t row_end = bins->starts[(row + 1) * (size_t)bins->x.bins];
        count = (row_end < end ? row_end : end) - first;
        count = count < DROVE_SENSE_LANES ? count : DROVE_SENSE_LANES;
        drove_neighbours_sense_together(context, bins, &planes, first, count);
    }
}
#endif

#endif
