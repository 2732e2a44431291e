/* The parts of a tick, for the run in one seat of a pack. The work-items that share a run take its words in turn, so
 * that consecutive ones touch consecutive memory. */
#include "automaton/site.cl"
#include "drove/pack.h"
#if JUDGES
#include "automaton/census.h"
#endif

enum {
    PASSES = UPDATE == TWO_COLOUR ? 2 : 1,
    TALLY_WORDS =
        STATES * (1 + ((CENSUS)&BY_NEIGHBOURS ? COUNTED_STATES * (NEIGHBOURS + 1) : 0) + ((CENSUS)&BY_EDGE ? EDGES : 0))
};

/* A work-item's view of its run. The second dimension of a launch is the seat. */
struct rider {
    struct pack_orders orders;
    struct seat seat;
    GLOBAL uint32_t *words, *landing;
    struct cells cells;
    uint32_t first, stride;                            /* the words that are this work-item's */
    uint32_t first_row, first_x, row_stride, x_stride; /* the same, so that no loop needs a division */
};

INLINE void rider_init(struct rider *rider, GLOBAL uint32_t *seats, GLOBAL uint32_t *landings,
                       struct pack_orders orders)
{
    rider->orders = orders;
    rider->words = seats + get_global_id(1) * orders.seat_words;
    rider->landing = landings + get_global_id(1) * orders.landing_words;
    rider->seat = *(GLOBAL const struct seat *)rider->words;
    rider->cells.is_local = false;
    rider->cells.local_words = 0;
    rider->cells.global_words = rider->words + orders.planes_at;
    rider->cells.shape = lattice_shape_of(rider->seat.width, rider->seat.height);
    rider->cells.front = 0;
    rider->first = (uint32_t)get_global_id(0);
    rider->stride = (uint32_t)get_global_size(0);
    rider->first_row = rider->first / rider->seat.width;
    rider->first_x = rider->first % rider->seat.width;
    rider->row_stride = rider->stride / rider->seat.width;
    rider->x_stride = rider->stride % rider->seat.width;
}

/* The counted states change sides at each pass of each step. */
INLINE uint32_t side_after(uint32_t passes)
{
    return passes % 2;
}

INLINE struct site first_site(const struct rider *rider, uint32_t passes)
{
    struct site site = {rider->cells, rider->first_row, rider->first_x};
    site.cells.front = side_after(passes);
    return site;
}

INLINE bool is_site(const struct site *site)
{
    return site->row < site->cells.shape.rows;
}

INLINE void next_site(const struct rider *rider, struct site *site)
{
    bool wraps = site->x + rider->x_stride >= site->cells.shape.width;
    site->x += rider->x_stride - (wraps ? site->cells.shape.width : 0);
    site->row += rider->row_stride + wraps;
}

INLINE GLOBAL const struct move_table *rider_table(const struct rider *rider, uint32_t table)
{
    return (GLOBAL const struct move_table *)(rider->words + rider->orders.tables_at +
                                              (size_t)table * rider->orders.table_words);
}

/* One pass of the step that reaches `tick`. */
INLINE void rider_step(const struct rider *rider, uint32_t tick, uint32_t pass)
{
    struct dice dice = {rider->seat.seed, tick, STREAM_STEP};
    uint32_t passes = (tick - 1) * PASSES + pass;
    for (struct site site = first_site(rider, passes); is_site(&site) && tick > 0; next_site(rider, &site)) {
        Word movable = PASSES == 2 ? lattice_colour_bits(site.cells.shape, site.row, site.x, pass) : 0xFFFFFFFFU;
        struct count counts[COUNTED_STATES];
        UNROLL
        for (uint32_t which = 0; which < COUNTED_STATES; which++)
            counts[which] = site_count(&site, which);
        site_advance(&site, rider_table(rider, 0), STEPS_BY_TERMS, movable, counts, dice, side_after(passes + 1));
    }
}

/* An action reads no neighbour, so one can follow another with no barrier. */
INLINE void rider_act(const struct rider *rider, uint32_t tick)
{
    GLOBAL const struct seat_firing *firings =
        (GLOBAL const struct seat_firing *)(rider->words + rider->orders.firings_at);
    struct count none[COUNTED_STATES];
    counts_clear(none);
    for (uint32_t at = 0; at < rider->orders.firing_count && firings[at].tick <= tick; at++) {
        struct dice dice = {rider->seat.seed, tick, firings[at].stream};
        for (struct site site = first_site(rider, tick * PASSES); is_site(&site) && firings[at].tick == tick;
             next_site(rider, &site))
            site_advance(&site, rider_table(rider, firings[at].table), false, 0xFFFFFFFFU, none, dice,
                         site.cells.front);
    }
}

/* Bring the group's sums up to date, given what this work-item has `added` to them so far. Only a change costs an
 * atomic. Sums of integers are the same in any order. */
INLINE void rider_tally(const struct rider *rider, uint32_t tick, uint32_t added[TALLY_WORDS], __local uint32_t *sums)
{
    uint32_t own[TALLY_WORDS] = {0};
    for (struct site site = first_site(rider, tick * PASSES); is_site(&site); next_site(rider, &site))
        site_tally(&site, own);
    UNROLL
    for (int slot = 1; slot < TALLY_WORDS; slot++) {
        if (own[slot] != added[slot])
            atomic_add(&sums[slot], own[slot] - added[slot]);
        added[slot] = own[slot];
    }
}

INLINE GLOBAL uint32_t *rider_sample(const struct rider *rider, uint32_t tick)
{
    return rider->landing + pack_tally_at(&rider->orders, tick, TALLY_WORDS);
}

/* Whether a whole sample meets the stop condition. The host judges it again, and has the last word. */
INLINE bool rider_stops(const struct rider *rider, uint32_t tick)
{
#if JUDGES
    uint32_t tally[TALLY_WORDS];
    for (int slot = 0; slot < TALLY_WORDS; slot++)
        tally[slot] = rider_sample(rider, tick)[slot];
    Params params = params_from((GLOBAL const double *)(rider->words + WORDS_OF(struct seat)));
    union {
        Stats stats;
        double each[sizeof(Stats) / sizeof(double)];
    } found = {{0}};
    census_measure(&params, tick, tally, &found.stats);
    return pack_stops(&rider->orders, tick, found.each[rider->orders.stop_stat]);
#else
    (void)rider, (void)tick;
    return false;
#endif
}

/* Say that the run has ended, and add this work-item's words to its digest. */
INLINE void rider_sign_off(const struct rider *rider, uint32_t end_tick)
{
    GLOBAL struct landing *landing = (GLOBAL struct landing *)rider->landing;
    uint64_t digest = 0;
    for (struct site site = first_site(rider, end_tick * PASSES); is_site(&site); next_site(rider, &site))
        digest += site_digest(&site);
    if (rider->first == 0) {
        digest += lattice_shape_digest(rider->seat.width, rider->seat.height);
        landing->has_ended = 1;
        landing->end_tick = end_tick;
    }
    if (digest)
        atomic_add_64(&landing->digest_low, digest);
}
