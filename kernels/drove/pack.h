/* How a pack of runs lies in a device's memory, and what falls due when. Host and device both build on this.
 *
 * A pack is a row of seats, each with one run. The pack counts turns, and in a turn every run makes one tick of its
 * own: the step that reaches it (but for tick 0), its actions, and its sample. So runs can come and go at any turn. */
#ifndef DROVE_PACK_H
#define DROVE_PACK_H

#include "drove/portable.h"

/* The start of a seat. Its config's values, its firings, its tables and its planes follow. */
struct seat {
    uint64_t seed;
    uint64_t first_turn; /* the one with its tick 0 */
    uint32_t width, height;
    uint32_t end_tick; /* lowering it freezes the run there */
    uint32_t padding;
};

/* They are in the order in which they fire. */
struct seat_firing {
    uint32_t tick, table, stream, padding;
};

/* The start of what a submission brings back of a seat. Its tallies follow. */
struct landing {
    uint32_t digest_low, digest_high;
    uint32_t has_ended, end_tick;
};

/* The ways in which a stat can stand to a threshold. */
enum { STAT_BELOW = 1, STAT_LEVEL = 2, STAT_ABOVE = 4 };

/* Every kernel's argument. Places and sizes are in 32-bit words. */
struct pack_orders {
    uint64_t turn; /* the launch's first */
    uint64_t stop_threshold_bits;
    uint32_t turns;
    uint32_t seat_words, firings_at, tables_at, table_words, planes_at;
    uint32_t firing_count;
    uint32_t warmup, last_tick, stats_every;
    uint32_t samples, landing_words; /* that each seat has room for in this submission */
    uint32_t stop_stat, stop_ways, stop_min_tick;
    uint32_t trouble_at; /* in a landing, for the kinds whose rules can fail a run */
};

#define WORDS_OF(type) ((uint32_t)(sizeof(type) / sizeof(uint32_t)))

/* Above every tick. */
#define NO_TICK 0xFFFFFFFFU

/* The tick that a seat's run makes in a turn, or NO_TICK if it has ended by then or not begun. */
INLINE uint32_t seat_tick(struct seat seat, uint64_t turn)
{
    return turn - seat.first_turn <= seat.end_tick ? (uint32_t)(turn - seat.first_turn) : NO_TICK;
}

INLINE bool pack_is_sampled(const struct pack_orders *orders, uint32_t tick)
{
    return tick != NO_TICK && tick >= orders->warmup &&
           (orders->stats_every == 1 || tick == orders->last_tick ||
            (tick - orders->warmup) % orders->stats_every == 0);
}

/* Whether a sample, with this value of the stop condition's stat, ends the run. */
#if !defined(__OPENCL_VERSION__) || defined(cl_khr_fp64)
INLINE bool pack_stops(const struct pack_orders *orders, uint32_t tick, double stat)
{
    union {
        uint64_t bits;
        double real;
    } threshold = {orders->stop_threshold_bits};
    uint32_t way = (stat < threshold.real ? STAT_BELOW : 0U) | (stat == threshold.real ? STAT_LEVEL : 0U) |
                   (stat > threshold.real ? STAT_ABOVE : 0U);
    return tick >= orders->stop_min_tick && (way & orders->stop_ways);
}
#endif

/* Where a sampled tick's tally lies in its seat's landing. Samples go round, and a submission makes at most one lap. */
INLINE uint32_t pack_tally_at(const struct pack_orders *orders, uint32_t tick, uint32_t tally_words)
{
    uint32_t sample = (tick - orders->warmup + orders->stats_every - 1) / orders->stats_every;
    return WORDS_OF(struct landing) + sample % orders->samples * tally_words;
}

#ifdef __OPENCL_VERSION__
/* 64-bit atomics are an extension, so the carry is passed on by hand. */
INLINE void atomic_add_64(GLOBAL uint32_t *low_then_high, uint64_t term)
{
    uint32_t low = (uint32_t)term, carry = atomic_add(&low_then_high[0], low) + low < low;
    atomic_add(&low_then_high[1], (uint32_t)(term >> 32) + carry);
}
#endif

#endif
