/* Where the kernels call an automaton's own rules. Without its file they do nothing, and the host stands in. */
#include "automaton/resident.cl"
#if DROVE_HAS_RULES
#include "automaton/census.h"
#include "automaton/populate.h"

union drove_stat_list {
    Stats stats;
    double each[sizeof(Stats) / sizeof(double)];
};

INLINE void drove_measure(const struct resident *resident, uint32_t tick, GLOBAL const uint32_t *sample,
                          union drove_stat_list *found)
{
    uint32_t tally[TALLY_WORDS];
    for (int slot = 0; slot < TALLY_WORDS; slot++)
        tally[slot] = sample[slot];
    Params params = params_from((GLOBAL const double *)resident->config);
    census_measure(&params, tick, tally, &found->stats);
}
#endif

/* Draw a word's initial cells. Returns one more than the first bit whose chances are impossible, or 0. */
INLINE uint32_t drove_populate(const struct resident *resident, const struct site *site, Word cells[STATES])
{
#if DROVE_HAS_RULES
    Params params = params_from((GLOBAL const double *)resident->config);
    struct dice dice = {resident->slot.seed, 0, STREAM_INITIAL};
    uint32_t rows = site->shape.rows, end = site->shape.last_bit + (site->row <= site->shape.last_row);
    for (uint32_t bit = 0, alike; bit < end; bit += alike) {
        Chances chances = initial_chances(&params, site->x, bit * rows + site->row);
        if (!chances_are_valid(chances.to, STATES))
            return bit + 1;
        alike = bits_alike(&params, &chances, site->x, site->row, rows, bit, end);
        drove_cells_draw(0xFFFFFFFFU >> (32 - alike) << bit, chances.to, &dice, drove_site_entity(site), cells);
    }
#else
    (void)resident, (void)site, (void)cells;
#endif
    return 0;
}

/* Turn the tallies of the ticks from `first` up to `end` into stats. */
INLINE void drove_measure_samples(const struct resident *resident, GLOBAL uint32_t *traffic, uint32_t first,
                                  uint32_t end)
{
#if DROVE_HAS_RULES
    enum { COUNT = sizeof(Stats) / sizeof(double) };
    const struct pack_options *options = resident->options;
    GLOBAL double *stats = drove_sampled_stats(traffic, options, get_group_id(1));
    DROVE_EACH (turn, end - first) {
        union drove_stat_list found = {{0}};
        if (!pack_is_sampled(options, first + turn))
            continue;
        drove_measure(resident, first + turn, resident_sample(options, traffic, first + turn), &found);
        UNROLL
        for (uint32_t stat = 0; stat < COUNT; stat++)
            stats[drove_sample_place(options, first + turn) * COUNT + stat] = found.each[stat];
    }
#else
    (void)resident, (void)traffic, (void)first, (void)end;
#endif
}

/* Whether a tick, whose tally is whole, is sampled and meets the stop condition. */
INLINE bool resident_stops(const struct resident *resident, GLOBAL uint32_t *traffic, uint32_t tick)
{
#if JUDGES
    union drove_stat_list found = {{0}};
    if (!pack_is_sampled(resident->options, tick))
        return false;
    drove_measure(resident, tick, resident_sample(resident->options, traffic, tick), &found);
    return pack_stops(resident->options, tick, found.each[DROVE_STOP_STAT]);
#else
    (void)resident, (void)traffic, (void)tick;
    return false;
#endif
}
