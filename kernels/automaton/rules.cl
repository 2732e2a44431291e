/* Where the kernels call an automaton's own rules. Without its file they do nothing, and the host stands in. */
#include "automaton/resident.cl"
#if DROVE_HAS_RULES
#include "automaton/census.h"
#include "automaton/populate.h"

DROVE_INLINE Params drove_resident_params(const struct drove_resident *resident, uint32_t values_at)
{
    DROVE_GLOBAL const struct drove_slot *slots = (DROVE_GLOBAL const struct drove_slot *)resident->cells.global_words;
    Params params;
    drove_params_read_from((DROVE_GLOBAL const double *)(resident->config + values_at),
                           drove_pack_data(slots, resident->options), &params);
    return params;
}

DROVE_INLINE void drove_measure(const struct drove_resident *resident, uint32_t tick,
                                DROVE_GLOBAL const uint32_t *sample, union drove_sample *found)
{
    uint32_t tally[DROVE_TALLY_WORDS];
    for (int slot = 0; slot < DROVE_TALLY_WORDS; slot++)
        tally[slot] = sample[slot];
    Params params = drove_resident_params(resident, drove_latest_setting(resident, tick).values_at);
    drove_census_measure(&params, tick, tally, &found->stats);
}
#endif

/* Draw a word's initial cells. Returns one more than the first bit whose chances are impossible, or 0. */
DROVE_INLINE uint32_t drove_populate(const struct drove_resident *resident, const struct drove_site *site,
                                     drove_word cells[STATES])
{
#if DROVE_HAS_RULES
    Params params = drove_resident_params(resident, 0);
    struct drove_rng rng = {resident->slot.seed, 0, DROVE_STREAM_INITIAL};
    uint32_t rows = site->shape.rows, end = site->shape.last_bit + (site->row <= site->shape.last_row);
    for (uint32_t bit = 0, length; bit < end; bit += length) {
        Chances chances = drove_initial_chances(&params, site->x, bit * rows + site->row);
        if (!drove_chances_are_valid(chances.to, STATES))
            return bit + 1;
        length = drove_bits_with_chances(&params, &chances, site->x, site->row, rows, bit, end);
        drove_cells_draw(0xFFFFFFFFU >> (32 - length) << bit, chances.to, &rng, drove_site_entity(site), cells);
    }
#else
    (void)resident, (void)site, (void)cells;
#endif
    return 0;
}

/* Turn the tallies of the ticks from `first` up to `end` into stats. */
DROVE_INLINE void drove_measure_samples(const struct drove_resident *resident, DROVE_GLOBAL uint32_t *transfer,
                                        uint32_t first, uint32_t end)
{
#if DROVE_HAS_RULES
    const struct drove_pack_options *options = resident->options;
    DROVE_GLOBAL double *stats = drove_sampled_stats(transfer, options, get_group_id(1));
    DROVE_EACH (turn, end - first) {
        union drove_sample found = {.each = {0}};
        if (!drove_pack_is_sampled(options, first + turn))
            continue;
        drove_measure(resident, first + turn, drove_resident_sample(options, transfer, first + turn), &found);
        drove_sample_store(&found, stats + (size_t)drove_sample_place(options, first + turn) * DROVE_STAT_COUNT);
    }
#else
    (void)resident, (void)transfer, (void)first, (void)end;
#endif
}

/* Whether a tick, whose tally is whole, is sampled and meets the stop condition. */
DROVE_INLINE bool drove_resident_stops(const struct drove_resident *resident, DROVE_GLOBAL uint32_t *transfer,
                                       uint32_t tick)
{
#if DROVE_CHECKS_STOP
    union drove_sample found = {.each = {0}};
    if (!drove_pack_is_sampled(resident->options, tick))
        return false;
    drove_measure(resident, tick, drove_resident_sample(resident->options, transfer, tick), &found);
    return drove_pack_stops(resident->options, tick, found.each[DROVE_STOP_STAT]);
#else
    (void)resident, (void)transfer, (void)tick;
    return false;
#endif
}
