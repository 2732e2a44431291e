/* Where the kernels call an automaton's own rules. Without its file they do nothing, and the host stands in. */
#include "automaton/rider.cl"
#if DROVE_HAS_RULES
#include "automaton/census.h"
#include "automaton/populate.h"

union drove_stat_list {
    Stats stats;
    double each[sizeof(Stats) / sizeof(double)];
};

INLINE void drove_measure(const struct rider *rider, uint32_t tick, GLOBAL const uint32_t *sample,
                          union drove_stat_list *found)
{
    uint32_t tally[TALLY_WORDS];
    for (int slot = 0; slot < TALLY_WORDS; slot++)
        tally[slot] = sample[slot];
    Params params = params_from((GLOBAL const double *)rider->config);
    census_measure(&params, tick, tally, &found->stats);
}
#endif

/* Draw a word's initial cells. Returns one more than the first bit whose chances are impossible, or 0. */
INLINE uint32_t drove_populate(const struct rider *rider, const struct site *site, Word cells[STATES])
{
#if DROVE_HAS_RULES
    Params params = params_from((GLOBAL const double *)rider->config);
    struct dice dice = {rider->seat.seed, 0, STREAM_INITIAL};
    uint32_t rows = site->shape.rows, end = site->shape.last_bit + (site->row <= site->shape.last_row);
    for (uint32_t bit = 0, alike; bit < end; bit += alike) {
        Chances chances = initial_chances(&params, site->x, bit * rows + site->row);
        if (!chances_are_valid(chances.to, STATES))
            return bit + 1;
        alike = bits_alike(&params, &chances, site->x, site->row, rows, bit, end);
        drove_cells_draw(0xFFFFFFFFU >> (32 - alike) << bit, chances.to, &dice, drove_site_entity(site), cells);
    }
#else
    (void)rider, (void)site, (void)cells;
#endif
    return 0;
}

/* Turn the tallies of the ticks from `first` up to `end` into stats. */
INLINE void drove_measure_samples(const struct rider *rider, GLOBAL uint32_t *traffic, uint32_t first, uint32_t end)
{
#if DROVE_HAS_RULES
    enum { COUNT = sizeof(Stats) / sizeof(double) };
    const struct pack_orders *orders = rider->orders;
    GLOBAL double *stats = drove_sampled_stats(traffic, orders, get_group_id(1));
    DROVE_EACH (turn, end - first) {
        union drove_stat_list found = {{0}};
        if (!pack_is_sampled(orders, first + turn))
            continue;
        drove_measure(rider, first + turn, rider_sample(orders, traffic, first + turn), &found);
        UNROLL
        for (uint32_t stat = 0; stat < COUNT; stat++)
            stats[drove_sample_place(orders, first + turn) * COUNT + stat] = found.each[stat];
    }
#else
    (void)rider, (void)traffic, (void)first, (void)end;
#endif
}

/* Whether a tick, whose tally is whole, is sampled and meets the stop condition. */
INLINE bool rider_stops(const struct rider *rider, GLOBAL uint32_t *traffic, uint32_t tick)
{
#if JUDGES
    union drove_stat_list found = {{0}};
    if (!pack_is_sampled(rider->orders, tick))
        return false;
    drove_measure(rider, tick, rider_sample(rider->orders, traffic, tick), &found);
    return pack_stops(rider->orders, tick, found.each[DROVE_STOP_STAT]);
#else
    (void)rider, (void)traffic, (void)tick;
    return false;
#endif
}
