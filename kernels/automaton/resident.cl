/* The parts of a turn, for the run in one slot of a pack. A turn tallies its tick, and makes the step to the next and
 * that tick's actions. Both only read the tick's own side, so they need no barrier between them. */
#include "automaton/site.cl"
#include "common/pack.h"
#ifdef CLUSTERED_STATE
#include "automaton/clusters.h"
#define DROVE_TALLY_CLUSTER_WORDS DROVE_CLUSTER_WORDS
#else
#define DROVE_TALLY_CLUSTER_WORDS 0
#endif

#ifndef DROVE_SETS_PARAMS
#define DROVE_SETS_PARAMS 0
#endif

enum {
    DROVE_PASSES = UPDATE == TWO_COLOUR ? 2 : 1,
    DROVE_TALLY_WORDS = STATES * (1 + ((CENSUS)&BY_NEIGHBOURS ? DROVE_COUNTED_STATES * (NEIGHBOURS + 1) : 0) +
                                  ((CENSUS)&BY_EDGE ? EDGES : 0)) +
                        DROVE_TALLY_CLUSTER_WORDS
};

/* What a work-group keeps of its run while it steps. The shape is read again for each word, or a compiler would keep it
 * in registers through the draws, with all that follows from it. */
struct drove_group_state {
    struct drove_spread spread;
    volatile uint32_t width, rows, last_row, last_bit;
    volatile uint32_t words, items; /* of a plane, or 0 if there is nothing to do; and the work-items that share them */
};

/* A work-item's view of its run. */
struct drove_resident {
    const struct drove_pack_options *options;
    struct drove_slot slot;
    struct drove_lattice_shape shape;
    DROVE_GLOBAL const uint32_t *config;
    __local const struct drove_group_state *group;
    uint32_t step_table;
    struct drove_cells cells; /* on side 0 */
};

DROVE_INLINE void drove_resident_init(struct drove_resident *resident, DROVE_GLOBAL struct drove_slot *slots,
                                      const struct drove_pack_options *options, size_t index, struct drove_slot slot)
{
    DROVE_GLOBAL uint32_t *words = drove_slot_words(slots, options, index);
    /* An empty slot has no size. */
    struct drove_lattice_shape shape = drove_lattice_shape_of(slot.width + !slot.width, slot.height + !slot.height);
    /* Places are counted from the start of the buffer, so that an address is one sum of 32 bits and one scaling. */
    struct drove_cells cells = {.global_words = (DROVE_GLOBAL uint32_t *)slots,
                                .origin =
                                    options->words_at + (uint32_t)index * options->slot_words + options->planes_at,
                                .stride = shape.width,
                                .plane_words = shape.rows * shape.width};
    resident->options = options;
    resident->slot = slot;
    resident->shape = shape;
    resident->config = words + options->values_at;
    resident->step_table = 0;
    resident->cells = cells;
}

DROVE_INLINE uint32_t drove_side_words(const struct drove_resident *resident)
{
    return drove_side_planes(STATES, DROVE_COUNTED_SET) * resident->cells.plane_words;
}

DROVE_INLINE struct drove_cells drove_side(const struct drove_resident *resident, uint32_t side)
{
    struct drove_cells cells = resident->cells;
    cells.origin += side * drove_side_words(resident);
    return cells;
}

DROVE_INLINE DROVE_GLOBAL const struct drove_move_table *drove_resident_table(const struct drove_resident *resident,
                                                                              uint32_t table)
{
    const struct drove_pack_options *options = resident->options;
    return (DROVE_GLOBAL const struct drove_move_table *)(resident->config + (options->tables_at - options->values_at +
                                                                              table * options->table_words));
}

DROVE_INLINE DROVE_GLOBAL const struct drove_slot_action *drove_resident_schedule(const struct drove_resident *resident)
{
    const struct drove_pack_options *options = resident->options;
    return (DROVE_GLOBAL const struct drove_slot_action *)(resident->config +
                                                           (options->schedule_at - options->values_at));
}

/* The latest action that has set parameters by a tick, which has the values of its sample and the table of the step
 * from it. If there is none, its zeros stand for the config's first values and table. */
DROVE_INLINE struct drove_slot_action drove_latest_setting(const struct drove_resident *resident, uint32_t tick)
{
    DROVE_GLOBAL const struct drove_slot_action *schedule = drove_resident_schedule(resident);
    struct drove_slot_action latest = {0, 0, 0, 0};
    uint32_t count = DROVE_SETS_PARAMS && tick != DROVE_NO_TICK ? resident->options->scheduled_count : 0;
    for (uint32_t at = 0; at < count && schedule[at].tick <= tick; at++)
        if (schedule[at].values_at)
            latest = schedule[at];
    return latest;
}

/* Before the step from a tick, between barriers. */
DROVE_INLINE void drove_follow_settings(struct drove_resident *resident, uint32_t tick,
                                        __local struct drove_group_state *group)
{
    uint32_t table = drove_latest_setting(resident, tick).table;
    if (table != resident->step_table)
        drove_spread_bounds(drove_resident_table(resident, table), &group->spread);
    resident->step_table = table;
}

/* Before any step, and a barrier. The first is from `tick`, which may be DROVE_NO_TICK. */
DROVE_INLINE void drove_prepare_steps(struct drove_resident *resident, uint32_t tick,
                                      __local struct drove_group_state *group)
{
    bool is_live = tick != DROVE_NO_TICK;
    resident->group = group;
    resident->step_table = drove_latest_setting(resident, tick).table;
    if (is_live)
        drove_spread_bounds(drove_resident_table(resident, resident->step_table), &group->spread);
    if (get_local_id(0) == 0) {
        group->width = resident->shape.width;
        group->rows = resident->shape.rows;
        group->last_row = resident->shape.last_row;
        group->last_bit = resident->shape.last_bit;
        group->words = is_live ? resident->cells.plane_words : 0;
        group->items = (uint32_t)get_global_size(0);
    }
}

DROVE_INLINE struct drove_resident drove_resident_reload(const struct drove_resident *resident)
{
    struct drove_resident fresh = *resident;
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): work-item 0 has set them */
    fresh.cells.stride = fresh.shape.width = resident->group->width;
    fresh.shape.rows = resident->group->rows;
    fresh.shape.last_row = resident->group->last_row;
    fresh.shape.last_bit = resident->group->last_bit;
    fresh.cells.plane_words = resident->group->words;
    return fresh;
}

/* An action reads no neighbour, so it follows a step in the same registers. */
DROVE_INLINE void drove_resident_act(const struct drove_resident *resident, const struct drove_site *site,
                                     uint32_t tick, drove_word cells[STATES])
{
    const struct drove_pack_options *options = resident->options;
    DROVE_GLOBAL const struct drove_slot_action *schedule = drove_resident_schedule(resident);
    struct drove_count none[DROVE_COUNTED_STATES];
    drove_counts_clear(none);
    for (uint32_t at = 0; at < options->scheduled_count && schedule[at].tick <= tick; at++) {
        struct drove_rng rng = {resident->slot.seed, tick, schedule[at].stream};
        if (schedule[at].tick == tick && !(DROVE_SETS_PARAMS && schedule[at].values_at))
            drove_site_advance(site, drove_resident_table(resident, schedule[at].table), 0, false, 0xFFFFFFFFU, none,
                               rng, cells);
    }
}

/* Read a word as one pass of the step from `tick` finds it, and leave in `cells` what that makes of it. */
DROVE_INLINE void drove_resident_step(const struct drove_resident *resident, const struct drove_site *site,
                                      const struct drove_cells *from, uint32_t tick, uint32_t pass,
                                      drove_word cells[STATES])
{
    struct drove_rng rng = {resident->slot.seed, tick + 1, DROVE_STREAM_STEP};
    struct drove_count counts[DROVE_COUNTED_STATES];
    drove_site_load(site, from, cells);
    drove_site_count(site, from, counts);
    drove_word movable =
        DROVE_PASSES == 2 ? drove_lattice_colour_bits(site->shape, site->row, site->x, pass) : 0xFFFFFFFFU;
    drove_site_advance(site, drove_resident_table(resident, resident->step_table), &resident->group->spread, true,
                       movable, counts, rng, cells);
    if (pass == DROVE_PASSES - 1)
        drove_resident_act(resident, site, tick + 1, cells);
}

DROVE_INLINE struct drove_site drove_site_of(const struct drove_resident *resident, uint32_t word)
{
    struct drove_site site = {resident->shape, word / resident->shape.width, word % resident->shape.width};
    return site;
}

/* One pass over whole planes. */
DROVE_INLINE void drove_pass(const struct drove_resident *resident, uint32_t tick, uint32_t pass)
{
    if (tick == resident->slot.end_tick)
        return;
    for (uint32_t word = (uint32_t)get_global_id(0); word < resident->group->words; word += resident->group->items) {
        struct drove_resident fresh = drove_resident_reload(resident);
        struct drove_cells from = drove_side(&fresh, pass == 0 ? tick % 2 : 2);
        struct drove_cells to = drove_side(&fresh, pass == DROVE_PASSES - 1 ? (tick + 1) % 2 : 2);
        struct drove_site site = drove_site_of(&fresh, word);
        drove_word cells[STATES];
        drove_resident_step(&fresh, &site, &from, tick, pass, cells);
        drove_site_store(&site, &to, cells);
    }
}

/* One pass of a two-colour step over this work-group's strips. The first also moves its own copy of the column on each
 * side of a strip, so that the second needs nothing from another group. Draws keep no state, so the copies agree. */
DROVE_INLINE void drove_pass_in_strips(const struct drove_resident *resident, uint32_t tick, uint32_t pass)
{
    enum { DROVE_STRIP_STRIDE = DROVE_STRIP_COLUMNS + 2 };
    uint32_t width = resident->shape.width, rows = resident->shape.rows,
             strips = resident->group->words && tick != resident->slot.end_tick ? drove_strips(width) : 0;
    uint32_t border = pass == 0, columns = DROVE_STRIP_COLUMNS + 2 * border;
    struct drove_cells whole = drove_side(resident, (tick + pass) % 2), between = resident->cells;
    between.is_strip = true;
    between.stride = DROVE_STRIP_STRIDE;
    between.plane_words = strips * rows * DROVE_STRIP_STRIDE;
    for (uint32_t strip = (uint32_t)get_group_id(0); strip < strips; strip += (uint32_t)get_num_groups(0)) {
        uint32_t left = strip * DROVE_STRIP_COLUMNS;
        between.origin =
            resident->cells.origin + 2 * drove_side_words(resident) + strip * rows * DROVE_STRIP_STRIDE + 1 - left;
        for (uint32_t at = (uint32_t)get_local_id(0); at < rows * columns; at += (uint32_t)get_local_size(0)) {
            /* The column to the left of the grid is -1 here. */
            struct drove_site place = {resident->shape, at / columns, left + at % columns - border}, site = place;
            if (place.x + border >= width + 2 * border)
                continue;
            drove_word cells[STATES];
            site.x = place.x < width ? place.x : place.x == width ? 0 : width - 1;
            drove_resident_step(resident, &site, pass == 0 ? &whole : &between, tick, pass, cells);
            drove_site_store(&place, pass == 0 ? &between : &whole, cells);
        }
    }
}

#ifdef CLUSTERED_STATE
/* The trees lie in the slot after all its sides, also while the cells are in local memory. */
DROVE_INLINE void drove_resident_find_clusters(const struct drove_resident *resident, const struct drove_cells *cells,
                                               uint32_t *found)
{
    struct drove_lattice_shape shape = resident->shape;
    const struct drove_pack_options *options = resident->options;
    uint32_t trees_at = options->planes_at + (uint32_t)drove_device_words(STATES, DROVE_COUNTED_SET, UPDATE, shape);
    struct drove_forest forest = drove_forest_of(
        (DROVE_GLOBAL uint32_t *)resident->config + (trees_at - options->values_at), shape.width * shape.height);
    for (uint32_t word = 0; word < cells->plane_words; word++) {
        struct drove_site site = drove_site_of(resident, word);
        drove_word in[STATES];
        drove_site_load(&site, cells, in);
        drove_clusters_plant(&forest, shape, site.row, site.x, in[CLUSTERED_STATE]);
    }
    drove_clusters_find(&forest, shape, found);
}
#endif

/* Add this work-item's words to the group's sums. Sums of integers are the same in any order. It is a loop of its own,
 * so that the counts take no registers during the draws. */
DROVE_INLINE void drove_resident_tally(const struct drove_resident *resident, uint32_t tick, __local uint32_t *sums)
{
    struct drove_resident fresh = drove_resident_reload(resident);
    struct drove_cells cells = drove_side(&fresh, tick % 2);
    uint32_t own[DROVE_TALLY_WORDS] = {0},
             words = drove_pack_is_sampled(resident->options, tick) ? cells.plane_words : 0;
    DROVE_EACH (word, words) {
        struct drove_site site = drove_site_of(&fresh, word);
        drove_site_tally(&site, &cells, own);
    }
#ifdef CLUSTERED_STATE
    if (words && get_global_id(0) == 0)
        drove_resident_find_clusters(resident, &cells, own + DROVE_CLUSTERS_START);
#endif
    UNROLL
    for (int slot = 1; slot < DROVE_TALLY_WORDS; slot++)
        if (own[slot])
            atomic_add(&sums[slot], own[slot]);
}

/* The tally of a sampled tick, in a launch whose second dimension is the slot. */
DROVE_INLINE DROVE_GLOBAL uint32_t *drove_resident_sample(const struct drove_pack_options *options,
                                                          DROVE_GLOBAL uint32_t *transfer, uint32_t tick)
{
    return drove_tallies(transfer, options, get_group_id(1)) +
           (size_t)drove_sample_place(options, tick) * DROVE_TALLY_WORDS;
}
