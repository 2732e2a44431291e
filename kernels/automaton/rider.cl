/* The parts of a turn, for the run in one seat of a pack. A turn tallies its tick, and makes the step to the next and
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
struct rider {
    const struct pack_orders *orders;
    struct seat seat;
    struct lattice_shape shape;
    GLOBAL const uint32_t *config;
    __local const struct drove_group_notes *notes;
    struct cells cells; /* on side 0 */
};

INLINE void rider_init(struct rider *rider, GLOBAL struct seat *seats, const struct pack_orders *orders, size_t index,
                       struct seat seat)
{
    GLOBAL uint32_t *words = drove_seat_words(seats, orders, index);
    /* An empty seat has no size. */
    struct lattice_shape shape = lattice_shape_of(seat.width + !seat.width, seat.height + !seat.height);
    /* Places are counted from the start of the buffer, so that an address is one sum of 32 bits and one scaling. */
    struct cells cells = {.global_words = (GLOBAL uint32_t *)seats,
                          .origin = orders->words_at + (uint32_t)index * orders->seat_words + orders->planes_at,
                          .stride = shape.width,
                          .plane_words = shape.rows * shape.width};
    rider->orders = orders;
    rider->seat = seat;
    rider->shape = shape;
    rider->config = words + orders->values_at;
    rider->cells = cells;
}

INLINE uint32_t drove_side_words(const struct rider *rider)
{
    return drove_side_planes(STATES, COUNTED_SET) * rider->cells.plane_words;
}

INLINE struct cells drove_side(const struct rider *rider, uint32_t side)
{
    struct cells cells = rider->cells;
    cells.origin += side * drove_side_words(rider);
    return cells;
}

INLINE GLOBAL const struct move_table *rider_table(const struct rider *rider, uint32_t table)
{
    const struct pack_orders *orders = rider->orders;
    return (GLOBAL const struct move_table *)(rider->config +
                                              (orders->tables_at - orders->values_at + table * orders->table_words));
}

/* Before any step, and a barrier. */
INLINE void drove_prepare_steps(struct rider *rider, bool is_live, __local struct drove_group_notes *notes)
{
    rider->notes = notes;
    if (is_live)
        drove_spread_bounds(rider_table(rider, 0), &notes->spread);
    if (get_local_id(0) == 0) {
        notes->width = rider->shape.width;
        notes->rows = rider->shape.rows;
        notes->last_row = rider->shape.last_row;
        notes->last_bit = rider->shape.last_bit;
        notes->words = is_live ? rider->cells.plane_words : 0;
        notes->items = (uint32_t)get_global_size(0);
    }
}

INLINE struct rider drove_rider_afresh(const struct rider *rider)
{
    struct rider fresh = *rider;
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): work-item 0 has set them */
    fresh.cells.stride = fresh.shape.width = rider->notes->width;
    fresh.shape.rows = rider->notes->rows;
    fresh.shape.last_row = rider->notes->last_row;
    fresh.shape.last_bit = rider->notes->last_bit;
    fresh.cells.plane_words = rider->notes->words;
    return fresh;
}

/* An action reads no neighbour, so it follows a step in the same registers. */
INLINE void rider_act(const struct rider *rider, const struct site *site, uint32_t tick, Word cells[STATES])
{
    const struct pack_orders *orders = rider->orders;
    GLOBAL const struct seat_firing *firings =
        (GLOBAL const struct seat_firing *)(rider->config + (orders->firings_at - orders->values_at));
    struct count none[COUNTED_STATES];
    counts_clear(none);
    for (uint32_t at = 0; at < orders->firing_count && firings[at].tick <= tick; at++) {
        struct dice dice = {rider->seat.seed, tick, firings[at].stream};
        if (firings[at].tick == tick)
            site_advance(site, rider_table(rider, firings[at].table), 0, false, 0xFFFFFFFFU, none, dice, cells);
    }
}

/* Read a word as one pass of the step from `tick` finds it, and leave in `cells` what that makes of it. */
INLINE void rider_step(const struct rider *rider, const struct site *site, const struct cells *from, uint32_t tick,
                       uint32_t pass, Word cells[STATES])
{
    struct dice dice = {rider->seat.seed, tick + 1, STREAM_STEP};
    struct count counts[COUNTED_STATES];
    site_load(site, from, cells);
    site_count(site, from, counts);
    Word movable = PASSES == 2 ? lattice_colour_bits(site->shape, site->row, site->x, pass) : 0xFFFFFFFFU;
    site_advance(site, rider_table(rider, 0), &rider->notes->spread, true, movable, counts, dice, cells);
    if (pass == PASSES - 1)
        rider_act(rider, site, tick + 1, cells);
}

INLINE struct site drove_site_of(const struct rider *rider, uint32_t word)
{
    struct site site = {rider->shape, word / rider->shape.width, word % rider->shape.width};
    return site;
}

/* One pass over whole planes. */
INLINE void drove_pass(const struct rider *rider, uint32_t tick, uint32_t pass)
{
    if (tick == rider->seat.end_tick)
        return;
    for (uint32_t word = (uint32_t)get_global_id(0); word < rider->notes->words; word += rider->notes->items) {
        struct rider fresh = drove_rider_afresh(rider);
        struct cells from = drove_side(&fresh, pass == 0 ? tick % 2 : 2);
        struct cells to = drove_side(&fresh, pass == PASSES - 1 ? (tick + 1) % 2 : 2);
        struct site site = drove_site_of(&fresh, word);
        Word cells[STATES];
        rider_step(&fresh, &site, &from, tick, pass, cells);
        site_store(&site, &to, cells);
    }
}

/* One pass of a two-colour step over this work-group's strips. The first also moves its own copy of the column on each
 * side of a strip, so that the second needs nothing from another group. Draws keep no state, so the copies agree. */
INLINE void drove_pass_in_strips(const struct rider *rider, uint32_t tick, uint32_t pass)
{
    enum { WIDE = DROVE_STRIP_COLUMNS + 2 };
    uint32_t width = rider->shape.width, rows = rider->shape.rows,
             strips = rider->notes->words && tick != rider->seat.end_tick ? drove_strips(width) : 0;
    uint32_t border = pass == 0, columns = DROVE_STRIP_COLUMNS + 2 * border;
    struct cells whole = drove_side(rider, (tick + pass) % 2), between = rider->cells;
    between.is_strip = true;
    between.stride = WIDE;
    between.plane_words = strips * rows * WIDE;
    for (uint32_t strip = (uint32_t)get_group_id(0); strip < strips; strip += (uint32_t)get_num_groups(0)) {
        uint32_t left = strip * DROVE_STRIP_COLUMNS;
        between.origin = rider->cells.origin + 2 * drove_side_words(rider) + strip * rows * WIDE + 1 - left;
        for (uint32_t at = (uint32_t)get_local_id(0); at < rows * columns; at += (uint32_t)get_local_size(0)) {
            /* The column to the left of the grid is -1 here. */
            struct site place = {rider->shape, at / columns, left + at % columns - border}, site = place;
            if (place.x + border >= width + 2 * border)
                continue;
            Word cells[STATES];
            site.x = place.x < width ? place.x : place.x == width ? 0 : width - 1;
            rider_step(rider, &site, pass == 0 ? &whole : &between, tick, pass, cells);
            site_store(&place, pass == 0 ? &between : &whole, cells);
        }
    }
}

/* Add this work-item's words to the group's sums. Sums of integers are the same in any order. It is a loop of its own,
 * so that the counts take no registers during the draws. */
INLINE void rider_tally(const struct rider *rider, uint32_t tick, __local uint32_t *sums)
{
    struct rider fresh = drove_rider_afresh(rider);
    struct cells cells = drove_side(&fresh, tick % 2);
    uint32_t own[TALLY_WORDS] = {0}, words = pack_is_sampled(rider->orders, tick) ? cells.plane_words : 0;
    DROVE_EACH (word, words) {
        struct site site = drove_site_of(&fresh, word);
        site_tally(&site, &cells, own);
    }
    UNROLL
    for (int slot = 1; slot < TALLY_WORDS; slot++)
        if (own[slot])
            atomic_add(&sums[slot], own[slot]);
}

/* The tally of a sampled tick, in a launch whose second dimension is the seat. */
INLINE GLOBAL uint32_t *rider_sample(const struct pack_orders *orders, GLOBAL uint32_t *traffic, uint32_t tick)
{
    return drove_tallies(traffic, orders, get_group_id(1)) + (size_t)drove_sample_place(orders, tick) * TALLY_WORDS;
}
