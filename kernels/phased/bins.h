/* Sorting agents into bins, by row, column and id. That is the order in which any agent senses the others, so the bins'
 * shape is part of every result. It depends on the world, the radius and the count of agents alone. */
#ifndef PHASED_BINS_H
#define PHASED_BINS_H

#include "phased/scene.h"

enum { MAX_BINS_ON_A_SIDE = 32768 };

struct bin_axis {
    int bins, reach; /* the second is how many bins apart two neighbours can be */
    float side, bins_per_unit;
};

struct bins {
    struct bin_axis x, y;
    float radius_squared;
    size_t count;
    GLOBAL uint32_t *starts, *keys, *ranks, *unordered, *slots;
    struct member_planes sorted;
};

INLINE int bins_along(double side, double range, double per_radius)
{
    double wanted = side / range * per_radius;
    return wanted < 1 ? 1 : wanted < MAX_BINS_ON_A_SIDE ? (int)wanted : MAX_BINS_ON_A_SIDE;
}

/* The margins cover the rounding of a position into a bin, and of an offset. */
INLINE void bin_axis_set(struct bin_axis *axis, int bins, double side, double range)
{
    double reach = range / side * bins * 1.001 + 1.02;
    axis->bins = bins;
    axis->reach = reach < bins ? (int)reach : bins;
    axis->side = (float)side;
    axis->bins_per_unit = (float)(bins / side);
}

/* Rows are half a radius high. Columns are finer, as a run of them costs no more to walk than one. */
INLINE void bins_find(struct scene *scene, struct bins *bins)
{
    float asked = radius(&scene->params), range = asked > 0 ? asked : 0;
    if (!(asked >= 0))
        scene->failure = message_number("the radius must be a number of at least 0");
    double width = scene->params.world_width, height = scene->params.world_height;
    int columns = bins_along(width, range, 7.9), rows = bins_along(height, range, 1.97);
    while ((uint32_t)(columns * rows) > 2 * scene->member_count + SPARE_BINS) {
        if (rows == 1 || (columns > 1 && width * rows < height * columns))
            columns /= 2;
        else
            rows /= 2;
    }
    bin_axis_set(&bins->x, columns, width, range);
    bin_axis_set(&bins->y, rows, height, range);
    bins->radius_squared = range * range;
    bins->count = (size_t)columns * (size_t)rows;
    bins->starts = store_words(scene->store, PART_BIN_STARTS);
    bins->keys = store_words(scene->store, PART_BIN_KEYS);
    bins->ranks = bins->keys + scene->slots;
    bins->unordered = bins->ranks + scene->slots;
    bins->slots = bins->unordered + scene->slots;
    members_find(scene->store, PART_SORTED, &bins->sorted);
}

INLINE int bin_of(const struct bin_axis *axis, float position)
{
    int bin = (int)(position * axis->bins_per_unit);
    return bin < axis->bins ? bin : axis->bins - 1;
}

INLINE void bins_clear(const struct scene *scene, const struct bins *bins)
{
    EACH_ITEM (bin, scene->cue, bins->count)
        bins->starts[bin] = 0;
}

INLINE void bins_count(const struct scene *scene, const struct bins *bins)
{
    EACH_ITEM (slot, scene->cue, scene->member_count) {
        int row = bin_of(&bins->y, (float)scene->members.y[slot]);
        uint32_t key = (uint32_t)(row * bins->x.bins + bin_of(&bins->x, (float)scene->members.x[slot]));
        bins->keys[slot] = key;
        bins->ranks[slot] = shared_add(&bins->starts[key], 1);
    }
}

INLINE void bins_fill(const struct scene *scene, const struct bins *bins)
{
    EACH_ITEM (slot, scene->cue, scene->member_count)
        bins->unordered[bins->starts[bins->keys[slot]] + bins->ranks[slot]] = (uint32_t)slot;
}

/* A device's atomics gave ranks in any order, so there each agent counts those of its bin that are older. */
INLINE void bins_order(const struct scene *scene, const struct bins *bins)
{
    EACH_ITEM (item, scene->cue, scene->member_count) {
        uint32_t slot = bins->unordered[item];
        size_t place = item;
#ifdef __OPENCL_VERSION__
        place = bins->starts[bins->keys[slot]];
        for (size_t at = place, end = bins->starts[bins->keys[slot] + 1]; at < end; at++)
            place += bins->unordered[at] < slot;
#endif
        bins->slots[place] = slot;
        member_copy(&scene->members, slot, &bins->sorted, place);
    }
}

#endif
