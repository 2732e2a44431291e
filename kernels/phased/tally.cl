/* The strands of sums.h, by a work-group for each unit. Every work-item works out the shares of a member or cell, so
 * rules and loads are spread over them all. Only the additions, whose order is part of the result, stay with strands.
 */
#include "phased/sums.h"

/* Local memory holds so many items' shares at once. A model with very many sums has no room even for a few. */
enum { DROVE_TILE = SUM_COUNT <= 6 ? 256 : 64, DROVE_TILED_SUMS = SUM_COUNT <= MAX_STATS ? SUM_COUNT : 1 };

struct drove_tally_space {
    double shares[DROVE_TILED_SUMS][DROVE_TILE], strands[DROVE_TILED_SUMS * SUM_STRANDS];
};

/* A unit as rows of items, each padded to whole strands. */
struct drove_unit {
    bool is_of_cells;
    uint32_t first, stride, width, padded_width, items;
};

INLINE struct drove_unit drove_unit_of(const struct scene *scene, uint32_t unit)
{
    uint32_t member_units = store_member_units(scene->member_count), left = scene->member_count - unit * SUM_UNIT;
    struct drove_unit found = {false, unit * SUM_UNIT, 0, left < SUM_UNIT ? left : SUM_UNIT, SUM_UNIT, SUM_UNIT};
#ifdef CELL_FIELDS
    if (unit >= member_units) {
        uint32_t rows = store_rows_per_unit((uint32_t)scene->width), top = (unit - member_units) * rows;
        found.is_of_cells = true;
        found.stride = (uint32_t)scene->stride;
        found.first = top * found.stride;
        found.width = (uint32_t)scene->width;
        found.padded_width = (found.width + SUM_STRANDS - 1) / SUM_STRANDS * SUM_STRANDS;
        found.items =
            (top + rows < (uint32_t)scene->height ? rows : (uint32_t)scene->height - top) * found.padded_width;
    }
#endif
    (void)member_units;
    return found;
}

/* Padding has shares of 0, which change no strand. */
INLINE void drove_share_tile(const struct scene *scene, const struct drove_unit *unit, uint32_t tile,
                             __local struct drove_tally_space *space)
{
    for (uint32_t at = (uint32_t)get_local_id(0); at < DROVE_TILE; at += (uint32_t)get_local_size(0)) {
        uint32_t row = (tile + at) / unit->padded_width, column = (tile + at) % unit->padded_width;
        struct strands own = {{{0}}};
        if (tile + at < unit->items && column < unit->width)
            strand_add(scene, unit->is_of_cells, unit->first + row * unit->stride + column, &own, 0);
        UNROLL
        for (int sum = 0; sum < DROVE_TILED_SUMS; sum++)
            space->shares[sum][at] = own.of[sum][0];
    }
}

INLINE void drove_add_tile(const struct scene *scene, uint32_t unit, bool is_first, bool is_last,
                           __local struct drove_tally_space *space)
{
    for (size_t at = get_local_id(0); at < (size_t)DROVE_TILED_SUMS * SUM_STRANDS; at += get_local_size(0)) {
        double total = is_first ? 0 : space->strands[at];
        for (size_t share = at % SUM_STRANDS; share < DROVE_TILE; share += SUM_STRANDS)
            total += space->shares[at / SUM_STRANDS][share];
        space->strands[at] = total;
        if (is_last)
            sums_of_unit(scene, unit, 0)[at] = total;
    }
}

/* Every work-item of a group must call this. The scene is open only if the phase is due. */
INLINE void drove_tally_units(const struct scene *scene, bool is_due, __local struct drove_tally_space *space)
{
    uint32_t units = is_due ? (uint32_t)sums_units(scene) : 0, unit = (uint32_t)get_group_id(0), tile = 0;
    if (DROVE_TILED_SUMS < +SUM_COUNT) {
        if (is_due)
            sums_tally(scene);
        return;
    }
    do {
        bool is_last = true;
        if (unit < units) {
            struct drove_unit found = drove_unit_of(scene, unit);
            drove_share_tile(scene, &found, tile, space);
            is_last = tile + DROVE_TILE >= found.items;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (unit < units)
            drove_add_tile(scene, unit, tile == 0, is_last, space);
        barrier(CLK_LOCAL_MEM_FENCE);
        tile = is_last ? 0 : tile + DROVE_TILE;
        unit += is_last ? (uint32_t)get_num_groups(0) : 0;
    } while (unit < units);
}
