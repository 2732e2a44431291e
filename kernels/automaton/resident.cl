/* The parts of a turn, for the run in one slot of a pack. A turn tallies its tick, and makes the step to the next and
 * that tick's actions. Both only read the tick's own side, so they need no barrier between them. */
#include "automaton/site.cl"
#include "drove/pack.h"

enum {
    PASSES = UPDATE == TWO_COLOUR ? 2 : 1,
    TALLY_WORDS =
        STATES * (1 + ((CENSUS)&BY_NEIGHBOURS ? COUNTED_STATES * (NEIGHBOURS + 1) : 0) + ((CENSUS)&BY_EDGE ? EDGES : 0))
};

/* What a work-group keeps of its run while it steps. The shape is read again for each word, or a compiler would keep it
 * in registers through the draws, with all that follows from it. */
struct drove_group_notes {
    struct drove_spread spread;
    volatile uint32_t width, rows, last_row, last_bit;
    volatile uint32_t words, items; /* of a plane, or 0 if there is nothing to do; and the work-items that share them */
};

/* A work-item's view of its run. */
struct resident {
    const struct pack_options *options;
    struct slot slot;
    struct lattice_shape shape;
    GLOBAL const uint32_t *config;
    __local const struct drove_group_notes *notes;
    struct cells cells; /* on side 0 */
};

INLINE void resident_init(struct resident *resident, GLOBAL struct slot *slots, const struct pack_options *options,
                          size_t index, struct slot slot)
{
    GLOBAL uint32_t *words = drove_slot_words(slots, options, index);
    /* An empty slot has no size. */
    struct lattice_shape shape = lattice_shape_of(slot.width + !slot.width, slot.height + !slot.height);
    /* Places are counted from the start of the buffer, so that an address is one sum of 32 bits and one scaling. */
    struct cells cells = {.global_words = (GLOBAL uint32_t *)slots,
                          .origin = options->words_at + (uint32_t)index * options->slot_words + options->planes_at,
                          .stride = shape.width,
                          .plane_words = shape.rows * shape.width};
    resident->options = options;
    resident->slot = slot;
    resident->shape = shape;
    resident->config = words + options->values_at;
    resident->cells = cells;
}

INLINE uint32_t drove_side_words(const struct resident *resident)
{
    return drove_side_planes(STATES, COUNTED_SET) * resident->cells.plane_words;
}

INLINE struct cells drove_side(const struct resident *resident, uint32_t side)
{
    struct cells cells = resident->cells;
    cells.origin += side * drove_side_words(resident);
    return cells;
}

INLINE GLOBAL const struct move_table *resident_table(const struct resident *resident, uint32_t table)
{
    const struct pack_options *options = resident->options;
    return (GLOBAL const struct move_table *)(resident->config +
                                              (options->tables_at - options->values_at + table * options->table_words));
}

/* Before any step, and a barrier. */
INLINE void drove_prepare_steps(struct resident *resident, bool is_live, __local struct drove_group_notes *notes)
{
    resident->notes = notes;
    if (is_live)
        drove_spread_bounds(resident_table(resident, 0), &notes->spread);
    if (get_local_id(0) == 0) {
        notes->width = resident->shape.width;
        notes->rows = resident->shape.rows;
        notes->last_row = resident->shape.last_row;
        notes->last_bit = resident->shape.last_bit;
        notes->words = is_live ? resident->cells.plane_words : 0;
        notes->items = (uint32_t)get_global_size(0);
    }
}

INLINE struct resident drove_resident_afresh(const struct resident *resident)
{
    struct resident fresh = *resident;
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): work-item 0 has set them */
    fresh.cells.stride = fresh.shape.width = resident->notes->width;
    fresh.shape.rows = resident->notes->rows;
    fresh.shape.last_row = resident->notes->last_row;
    fresh.shape.last_bit = resident->notes->last_bit;
    fresh.cells.plane_words = resident->notes->words;
    return fresh;
}

/* An action reads no neighbour, so it follows a step in the same registers. */
INLINE void resident_act(const struct resident *resident, const struct site *site, uint32_t tick, Word cells[STATES])
{
    const struct pack_options *options = resident->options;
    GLOBAL const struct slot_action *schedule =
        (GLOBAL const struct slot_action *)(resident->config + (options->schedule_at - options->values_at));
    struct count none[COUNTED_STATES];
    counts_clear(none);
    for (uint32_t at = 0; at < options->scheduled_count && schedule[at].tick <= tick; at++) {
        struct dice dice = {resident->slot.seed, tick, schedule[at].stream};
        if (schedule[at].tick == tick)
            site_advance(site, resident_table(resident, schedule[at].table), 0, false, 0xFFFFFFFFU, none, dice, cells);
    }
}

/* Read a word as one pass of the step from `tick` finds it, and leave in `cells` what that makes of it. */
INLINE void resident_step(const struct resident *resident, const struct site *site, const struct cells *from,
                          uint32_t tick, uint32_t pass, Word cells[STATES])
{
    struct dice dice = {resident->slot.seed, tick + 1, STREAM_STEP};
    struct count counts[COUNTED_STATES];
    site_load(site, from, cells);
    site_count(site, from, counts);
    Word movable = PASSES == 2 ? lattice_colour_bits(site->shape, site->row, site->x, pass) : 0xFFFFFFFFU;
    site_advance(site, resident_table(resident, 0), &resident->notes->spread, true, movable, counts, dice, cells);
    if (pass == PASSES - 1)
        resident_act(resident, site, tick + 1, cells);
}

INLINE struct site drove_site_of(const struct resident *resident, uint32_t word)
{
    struct site site = {resident->shape, word / resident->shape.width, word % resident->shape.width};
    return site;
}

/* One pass over whole planes. */
INLINE void drove_pass(const struct resident *resident, uint32_t tick, uint32_t pass)
{
    if (tick == resident->slot.end_tick)
        return;
    for (uint32_t word = (uint32_t)get_global_id(0); word < resident->notes->words; word += resident->notes->items) {
        struct resident fresh = drove_resident_afresh(resident);
        struct cells from = drove_side(&fresh, pass == 0 ? tick % 2 : 2);
        struct cells to = drove_side(&fresh, pass == PASSES - 1 ? (tick + 1) % 2 : 2);
        struct site site = drove_site_of(&fresh, word);
        Word cells[STATES];
        resident_step(&fresh, &site, &from, tick, pass, cells);
        site_store(&site, &to, cells);
    }
}

/* One pass of a two-colour step over this work-group's strips. The first also moves its own copy of the column on each
 * side of a strip, so that the second needs nothing from another group. Draws keep no state, so the copies agree. */
INLINE void drove_pass_in_strips(const struct resident *resident, uint32_t tick, uint32_t pass)
{
    enum { WIDE = DROVE_STRIP_COLUMNS + 2 };
    uint32_t width = resident->shape.width, rows = resident->shape.rows,
             strips = resident->notes->words && tick != resident->slot.end_tick ? drove_strips(width) : 0;
    uint32_t border = pass == 0, columns = DROVE_STRIP_COLUMNS + 2 * border;
    struct cells whole = drove_side(resident, (tick + pass) % 2), between = resident->cells;
    between.is_strip = true;
    between.stride = WIDE;
    between.plane_words = strips * rows * WIDE;
    for (uint32_t strip = (uint32_t)get_group_id(0); strip < strips; strip += (uint32_t)get_num_groups(0)) {
        uint32_t left = strip * DROVE_STRIP_COLUMNS;
        between.origin = resident->cells.origin + 2 * drove_side_words(resident) + strip * rows * WIDE + 1 - left;
        for (uint32_t at = (uint32_t)get_local_id(0); at < rows * columns; at += (uint32_t)get_local_size(0)) {
            /* The column to the left of the grid is -1 here. */
            struct site place = {resident->shape, at / columns, left + at % columns - border}, site = place;
            if (place.x + border >= width + 2 * border)
                continue;
            Word cells[STATES];
            site.x = place.x < width ? place.x : place.x == width ? 0 : width - 1;
            resident_step(resident, &site, pass == 0 ? &whole : &between, tick, pass, cells);
            site_store(&place, pass == 0 ? &between : &whole, cells);
        }
    }
}

/* Add this work-item's words to the group's sums. Sums of integers are the same in any order. It is a loop of its own,
 * so that the counts take no registers during the draws. */
INLINE void resident_tally(const struct resident *resident, uint32_t tick, __local uint32_t *sums)
{
    struct resident fresh = drove_resident_afresh(resident);
    struct cells cells = drove_side(&fresh, tick % 2);
    uint32_t own[TALLY_WORDS] = {0}, words = pack_is_sampled(resident->options, tick) ? cells.plane_words : 0;
    DROVE_EACH (word, words) {
        struct site site = drove_site_of(&fresh, word);
        site_tally(&site, &cells, own);
    }
    UNROLL
    for (int slot = 1; slot < TALLY_WORDS; slot++)
        if (own[slot])
            atomic_add(&sums[slot], own[slot]);
}

/* The tally of a sampled tick, in a launch whose second dimension is the slot. */
INLINE GLOBAL uint32_t *resident_sample(const struct pack_options *options, GLOBAL uint32_t *traffic, uint32_t tick)
{
    return drove_tallies(traffic, options, get_group_id(1)) + (size_t)drove_sample_place(options, tick) * TALLY_WORDS;
}
