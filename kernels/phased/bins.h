/* Sorting agents into bins, by row, column and id. That is the order in which any agent senses the others, so the bins'
 * shape is part of every result. It depends on the world, the radius and the count of agents alone. */
#ifndef PHASED_BINS_H
#define PHASED_BINS_H

#include "phased/scene.h"

enum { MAX_BINS_ON_A_SIDE = 32768 };

struct bins {
    struct bin_axis x, y;
    drove_length width, height;
    drove_square radius_squared;
    size_t count;
    GLOBAL uint32_t *starts, *keys, *ranks, *unordered, *slots;
    struct member_planes sorted;
};

INLINE int bins_along(double side, double range, double per_radius)
{
    double wanted = side / range * per_radius;
    return wanted < 1 ? 1 : wanted < MAX_BINS_ON_A_SIDE ? (int)wanted : MAX_BINS_ON_A_SIDE;
}

/* The margins cover the rounding of a position into a float and then a bin, and of an offset. */
INLINE void bin_axis_set(struct bin_axis *axis, int bins, double side, double range)
{
    double reach = range / side * bins * 1.001 + 1.02;
    axis->bins = bins;
    axis->reach = reach < bins ? (int)reach : bins;
    axis->side = (float)side;
    axis->bins_per_unit = (float)(bins / side);
}

/* Rows are half a radius high. Columns are finer, as a run of them costs no more to walk than one. */
INLINE void drove_shape_bins(struct scene *scene, struct drove_bin_grid *bins)
{
    drove_length asked = radius(&scene->params), range = asked > 0 ? asked : 0;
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
    bins->radius_squared = (float)(range * range);
    bins->count = (uint32_t)(columns * rows);
}

INLINE void bins_find(const struct scene *scene, struct bins *bins)
{
    bins->x = scene->store->bins.x;
    bins->y = scene->store->bins.y;
#ifdef DROVE_HAS_DOUBLE_POSITIONS
    double range = radius(&scene->params);
    bins->width = scene->params.world_width;
    bins->height = scene->params.world_height;
    bins->radius_squared = range * range;
#else
    bins->width = bins->x.side;
    bins->height = bins->y.side;
    bins->radius_squared = scene->store->bins.radius_squared;
#endif
#ifdef DROVE_HAS_WHOLE_POSITIONS
    /* Below this, the rounding to a float lets a radius such as the square root of 5 mean what it says. */
    if (bins->radius_squared >= 0x1p24)
        bins->radius_squared = (double)radius(&scene->params) * radius(&scene->params);
#endif
    bins->count = scene->store->bins.count;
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

/* It leaves the bins' shape for the phases that follow. */
INLINE void bins_clear(struct scene *scene)
{
    struct drove_bin_grid grid = {.crowded = 0};
    GLOBAL uint32_t *starts = store_words(scene->store, PART_BIN_STARTS);
    drove_shape_bins(scene, &grid);
    EACH_ITEM (bin, scene->cue, grid.count)
        starts[bin] = 0;
    if (scene->cue.worker == 0)
        scene->store->bins = grid;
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

/* On a device, a bin is crowded if it has more than SCAN_BLOCK agents, so PART_BLOCKS has room to list those. */
INLINE void bins_fill(const struct scene *scene, const struct bins *bins)
{
    EACH_ITEM (slot, scene->cue, scene->member_count) {
        uint32_t key = bins->keys[slot], rank = bins->ranks[slot];
        bins->unordered[bins->starts[key] + rank] = (uint32_t)slot;
#ifdef __OPENCL_VERSION__
        if (rank == SCAN_BLOCK)
            store_words(scene->store, PART_BLOCKS)[atomic_inc(&scene->store->bins.crowded)] = key;
#endif
    }
}

#ifdef __OPENCL_VERSION__
/* Atomics gave ranks in any order, so each agent counts those of its bin that are older. sort.cl orders crowded bins.
 */
INLINE void bins_order(const struct scene *scene, const struct bins *bins)
{
    EACH_ITEM (slot, scene->cue, scene->member_count) {
        uint32_t first = bins->starts[bins->keys[slot]], end = bins->starts[bins->keys[slot] + 1], place = first;
        if (end - first > SCAN_BLOCK)
            continue;
        for (uint32_t at = first; at < end; at++)
            place += bins->unordered[at] < slot;
        bins->slots[place] = slot;
        member_copy(&scene->members, slot, &bins->sorted, place);
    }
}
#else
INLINE void bins_order(const struct scene *scene, const struct bins *bins)
{
    EACH_ITEM (place, scene->cue, scene->member_count) {
        bins->slots[place] = bins->unordered[place];
        member_copy(&scene->members, bins->unordered[place], &bins->sorted, place);
    }
}
#endif

#endif
