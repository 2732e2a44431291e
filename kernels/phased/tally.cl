/* The partial sums of sums.h, by a work-group for each unit. Every work-item works out the shares of a member or cell,
 * so rules and loads are spread over them all. Only the additions, whose order is part of the result, are left to one
 * work-item for each partial sum. */
#include "phased/sums.h"

/* Local memory holds so many items' shares at once. A model with very many sums has no room even for a few. */
enum { DROVE_TILE = DROVE_SUM_COUNT <= 6 ? 256 : 64, DROVE_TILED_SUMS = DROVE_SUM_COUNT <= 32 ? DROVE_SUM_COUNT : 1 };

struct drove_tally_space {
    double shares[DROVE_TILED_SUMS][DROVE_TILE], partials[DROVE_TILED_SUMS * DROVE_SUM_PARTIALS];
};

/* A unit as rows of items, each padded to a multiple of DROVE_SUM_PARTIALS. */
struct drove_unit {
    bool is_of_cells;
    uint32_t first, stride, width, padded_width, items;
};

DROVE_INLINE struct drove_unit drove_unit_of(const struct drove_context *context, uint32_t unit)
{
    uint32_t member_units = drove_store_member_units(context->member_count),
             left = context->member_count - unit * DROVE_SUM_UNIT;
    struct drove_unit found = {false,          unit * DROVE_SUM_UNIT, 0, left < DROVE_SUM_UNIT ? left : DROVE_SUM_UNIT,
                               DROVE_SUM_UNIT, DROVE_SUM_UNIT};
#ifdef DROVE_CELL_FIELDS
    if (unit >= member_units) {
        uint32_t rows = drove_store_rows_per_unit((uint32_t)context->width), top = (unit - member_units) * rows;
        found.is_of_cells = true;
        found.stride = (uint32_t)context->stride;
        found.first = top * found.stride;
        found.width = (uint32_t)context->width;
        found.padded_width = (found.width + DROVE_SUM_PARTIALS - 1) / DROVE_SUM_PARTIALS * DROVE_SUM_PARTIALS;
        found.items =
            (top + rows < (uint32_t)context->height ? rows : (uint32_t)context->height - top) * found.padded_width;
    }
#endif
    (void)member_units;
    return found;
}

/* Padding has shares of 0, which change no partial. */
DROVE_INLINE void drove_share_tile(const struct drove_context *context, const struct drove_unit *unit, uint32_t tile,
                                   __local struct drove_tally_space *space)
{
    for (uint32_t at = (uint32_t)get_local_id(0); at < DROVE_TILE; at += (uint32_t)get_local_size(0)) {
        uint32_t row = (tile + at) / unit->padded_width, column = (tile + at) % unit->padded_width;
        struct drove_partials own = {{{0}}};
        if (tile + at < unit->items && column < unit->width)
            drove_partial_add(context, unit->is_of_cells, unit->first + row * unit->stride + column, &own, 0);
        UNROLL
        for (int sum = 0; sum < DROVE_TILED_SUMS; sum++)
            space->shares[sum][at] = own.of[sum][0];
    }
}

DROVE_INLINE void drove_add_tile(const struct drove_context *context, uint32_t unit, bool is_first, bool is_last,
                                 __local struct drove_tally_space *space)
{
    for (size_t at = get_local_id(0); at < (size_t)DROVE_TILED_SUMS * DROVE_SUM_PARTIALS; at += get_local_size(0)) {
        double total = is_first ? 0 : space->partials[at];
        for (size_t share = at % DROVE_SUM_PARTIALS; share < DROVE_TILE; share += DROVE_SUM_PARTIALS)
            total += space->shares[at / DROVE_SUM_PARTIALS][share];
        space->partials[at] = total;
        if (is_last)
            drove_sums_of_unit(context, unit, 0)[at] = total;
    }
}

/* Every work-item of a group must call this. The context is open only if the phase is due. */
DROVE_INLINE void drove_tally_units(const struct drove_context *context, bool is_due,
                                    __local struct drove_tally_space *space)
{
    uint32_t units = is_due ? (uint32_t)drove_sums_units(context) : 0, unit = (uint32_t)get_group_id(0), tile = 0;
    if (DROVE_TILED_SUMS < +DROVE_SUM_COUNT) {
        if (is_due)
            drove_sums_tally(context);
        return;
    }
    if (is_due)
        drove_measures_tally(context);
    do {
        bool is_last = true;
        if (unit < units) {
            struct drove_unit found = drove_unit_of(context, unit);
            drove_share_tile(context, &found, tile, space);
            is_last = tile + DROVE_TILE >= found.items;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (unit < units)
            drove_add_tile(context, unit, tile == 0, is_last, space);
        barrier(CLK_LOCAL_MEM_FENCE);
        tile = is_last ? 0 : tile + DROVE_TILE;
        unit += is_last ? (uint32_t)get_num_groups(0) : 0;
    } while (unit < units);
}
