/* Agents sensing those within their radius. Expects the model's rules. */
#ifndef PHASED_NEIGHBOURS_H
#define PHASED_NEIGHBOURS_H

#include "phased/bins.h"
#include "phased/senses.h"
#ifndef __OPENCL_VERSION__
#include "phased/lanes_host.h"
#endif

/* The bins within reach of some others along one axis: from 0 up to `wrapped`, and from `first` up to `end`. */
struct stretch {
    int wrapped, first, end;
};

INLINE void stretch_around(const struct bin_axis *axis, int low, int high, struct stretch *stretch)
{
    int first = low - axis->reach, end = high + axis->reach + 1, bins = axis->bins;
    bool wraps = BOUNDARY == TORUS && end - first < bins && (first < 0 || end > bins);
    bool is_whole = BOUNDARY == TORUS && end - first >= bins;
    stretch->wrapped = !wraps ? 0 : first < 0 ? end : end - bins;
    stretch->first = is_whole ? 0 : first >= 0 ? first : wraps ? first + bins : 0;
    stretch->end = is_whole || wraps || end > bins ? bins : end;
}

/* A walk over the sorted agents that may be near those in some bins of one row, in ascending runs of places. */
struct walk {
    struct stretch rows, columns;
    int row, own_row, own_low, own_high;
    bool is_wrapped_done;
    size_t first, end;
    int at_row, at_low, at_high; /* the bins of those places */
};

INLINE void walk_begin(struct walk *walk, const struct bins *bins, size_t first_place, size_t last_place)
{
    walk->own_row = bin_of(&bins->y, (float)bins->sorted.y[first_place]);
    walk->own_low = bin_of(&bins->x, (float)bins->sorted.x[first_place]);
    walk->own_high = bin_of(&bins->x, (float)bins->sorted.x[last_place]);
    stretch_around(&bins->y, walk->own_row, walk->own_row, &walk->rows);
    stretch_around(&bins->x, walk->own_low, walk->own_high, &walk->columns);
    walk->row = 0;
    walk->is_wrapped_done = false;
}

INLINE bool walk_next(struct walk *walk, const struct bins *bins)
{
    walk->row = walk->row == walk->rows.wrapped ? walk->rows.first : walk->row;
    if (walk->row >= walk->rows.end)
        return false;
    GLOBAL const uint32_t *starts = bins->starts + (size_t)walk->row * (size_t)bins->x.bins;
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
INLINE drove_length shift_of(drove_length offset, drove_length side)
{
    return (offset < -side / 2 ? side : 0) - (offset > side / 2 ? side : 0);
}

INLINE drove_length shortest_offset(drove_length from, drove_length to, drove_length side)
{
    return BOUNDARY == BOUNDED ? to - from : to - from + shift_of(to - from, side);
}

INLINE void neighbour_meet_at(struct scene *scene, const struct bins *bins, const Member *me, uint32_t slot,
                              const Member *other, drove_length dx, drove_length dy, bool is_other, Senses *senses)
{
    Run run;
    member_open_run(&run, scene, ROLE_PAIR, me, slot);
    run.other = (uint32_t)other->id;
    run.dx = dx;
    run.dy = dy;
    run.distance_squared = (drove_square)dx * dx + (drove_square)dy * dy;
    if ((run.distance_squared < bins->radius_squared) & is_other)
        sense(&scene->params, me, other, senses, &run);
    run_close(&run, scene);
}

INLINE void neighbour_meet(struct scene *scene, const struct bins *bins, const Member *me, uint32_t slot,
                           const Member *other, Senses *senses)
{
    neighbour_meet_at(
        scene, bins, me, slot, other, shortest_offset((drove_length)me->x, (drove_length)other->x, bins->width),
        shortest_offset((drove_length)me->y, (drove_length)other->y, bins->height), me->id != other->id, senses);
}

#ifdef __OPENCL_VERSION__
INLINE void drove_sense_one(struct scene *scene, uint32_t place, Senses *senses)
{
    struct bins bins;
    struct walk walk;
    Member me, other;
    bins_find(scene, &bins);
    uint32_t slot = bins.slots[place];
    member_load(&bins.sorted, place, &me);
    for (walk_begin(&walk, &bins, place, place); walk_next(&walk, &bins);) {
#pragma unroll 2
        for (uint32_t at = (uint32_t)walk.first; at < (uint32_t)walk.end; at++) {
            member_load(&bins.sorted, at, &other);
            neighbour_meet(scene, &bins, &me, slot, &other, senses);
        }
    }
}

INLINE void neighbours_sense(struct scene *scene, struct bins *bins)
{
    for (uint32_t place = scene->cue.worker; place < scene->member_count; place += scene->cue.workers) {
        Senses senses = {0};
        struct sense_planes planes;
        drove_scene_renew(scene);
        drove_sense_one(scene, place, &senses);
        drove_scene_renew(scene);
        bins_find(scene, bins);
        senses_find(scene, &planes);
        senses_store(&planes, bins->slots[place], &senses);
    }
}
#else
/* Whether all offsets between bins that are from `least` to `most` apart have one shift, which is then set. Two bins'
 * margin covers their width and the rounding. */
INLINE bool shift_is_shared(const struct bin_axis *axis, drove_length side, int least, int most, drove_length *shift)
{
    int low = 2 * (least - 2), high = 2 * (most + 2), bins = axis->bins;
    *shift = low > bins ? -side : high < -bins ? side : 0;
    return BOUNDARY == BOUNDED || low > bins || high < -bins || (low > -bins && high < bins);
}

/* Meet the agents at places from `first` up to `end`. With `shifts`, those serve every pair, and none meets itself. */
INLINE void lanes_meet(struct scene *scene, const struct bins *bins, struct sense_lanes *lanes, size_t first,
                       size_t end, const drove_length *shifts)
{
    Member me, other;
    Senses senses;
    for (size_t at = first; at < end; at++) {
        member_load(&bins->sorted, at, &other);
        VECTORISED
        for (int lane = 0; lane < SENSE_LANES; lane++) {
            lane_load(lanes, lane, &me, &senses);
            drove_length dx = (drove_length)other.x - (drove_length)me.x;
            drove_length dy = (drove_length)other.y - (drove_length)me.y;
            if (shifts)
                neighbour_meet_at(scene, bins, &me, lanes->slots[lane], &other, BOUNDARY == TORUS ? dx + shifts[0] : dx,
                                  BOUNDARY == TORUS ? dy + shifts[1] : dy, true, &senses);
            else
                neighbour_meet(scene, bins, &me, lanes->slots[lane], &other, &senses);
            lane_store(lanes, lane, &senses);
        }
    }
}

/* Agents that follow each other in one row walk the same candidates. Spare lanes repeat the last. */
INLINE void neighbours_sense_together(struct scene *scene, const struct bins *bins, const struct sense_planes *planes,
                                      size_t first, size_t count)
{
    struct sense_lanes lanes;
    struct walk walk;
    Member me;
    Senses senses;
    for (int lane = 0; lane < SENSE_LANES; lane++) {
        size_t place = first + ((size_t)lane < count ? (size_t)lane : count - 1);
        lane_board(&lanes, lane, &bins->sorted, place, bins->slots[place]);
    }
    for (walk_begin(&walk, bins, first, first + count - 1); walk_next(&walk, bins);) {
        drove_length shifts[2] = {0};
        bool is_plain =
            shift_is_shared(&bins->x, bins->width, walk.at_low - walk.own_high, walk.at_high - walk.own_low,
                            &shifts[0]) &&
            shift_is_shared(&bins->y, bins->height, walk.at_row - walk.own_row, walk.at_row - walk.own_row, &shifts[1]);
        /* The plain way serves all but the lanes' own places. */
        for (size_t at = walk.first, end; at < walk.end; at = end) {
            bool is_own = at >= first && at < first + count;
            end = !is_plain ? walk.end : is_own ? first + count : at < first && first < walk.end ? first : walk.end;
            end = end < walk.end ? end : walk.end;
            if (is_plain && !is_own)
                lanes_meet(scene, bins, &lanes, at, end, shifts);
            else
                lanes_meet(scene, bins, &lanes, at, end, NULL);
        }
    }
    for (int lane = 0; (size_t)lane < count; lane++) {
        lane_load(&lanes, lane, &me, &senses);
        senses_store(planes, lanes.slots[lane], &senses);
    }
}

INLINE void neighbours_sense(struct scene *scene, const struct bins *bins)
{
    struct sense_planes planes;
    senses_find(scene, &planes);
    size_t end = SHARE_END(scene->cue, scene->member_count);
    for (size_t first = SHARE_FIRST(scene->cue, scene->member_count), count; first < end; first += count) {
        size_t row = (size_t)bin_of(&bins->y, (float)bins->sorted.y[first]);
        size_t row_end = bins->starts[(row + 1) * (size_t)bins->x.bins];
        count = (row_end < end ? row_end : end) - first;
        count = count < SENSE_LANES ? count : SENSE_LANES;
        neighbours_sense_together(scene, bins, &planes, first, count);
    }
}
#endif

#endif
