/* How a pack of runs lies in a device's memory, and what falls due when. Host and device both build on this.
 *
 * One run seldom fills a GPU, so every launch serves a pack: a row of slots, each with one run. The pack counts turns
 * from 1, and in a turn every run makes one tick of its own. So runs can come and go at any turn, and a slot that is
 * all zeros is empty. A submission is some turns, queued together and read back once.
 *
 * A pack has two buffers. The first stays on the device. It has a struct drove_slot for each run, then the data
 * that the model declares, which its runs share, and then each run's words:
 *
 *     the state of its reducers | its config: values, scheduled actions, tables | its planes
 *
 * The second is the transfer buffer, which is cleared for each submission:
 *
 *     a readback for each run | the samples of each | a struct drove_start for each new run | the configs of those
 *
 * The host writes the last two in one transfer, and reads the readbacks in another. A run's samples are its tallies if
 * it is an automaton's, and then its stats. */
#ifndef DROVE_COMMON_PACK_H
#define DROVE_COMMON_PACK_H

#include "common/portable.h"

struct drove_slot {
    uint64_t seed;
    uint64_t first_turn; /* the one with its tick 0 */
    uint32_t width, height;
    uint32_t end_tick; /* lowering it freezes the run there */
    uint32_t padding;
};

/* They are in the order in which they fire. */
struct drove_slot_action {
    uint32_t tick, table, stream;
    uint32_t values_at; /* if it sets parameters: the word of the config where the values are from then on. Or else 0 */
};

/* How much of a run's first state the host has written into its slot. */
enum { DROVE_GIVEN_NOTHING, DROVE_GIVEN_LINKS, DROVE_GIVEN_ALL };

/* All that the host hands over to start a run. */
struct drove_start {
    struct drove_slot slot;
    uint32_t index;     /* of the slot */
    uint32_t config_at; /* in the transfer buffer; replicates share one */
    uint32_t given, links;
};

/* The start of what a submission brings back of a run. Any diagnostics follow, and then its reducers as they stand,
 * and the new points of each stat's series. Where the first of several cases counts, its complement is kept with
 * atomic_max(), so that the cleared 0 means none. */
struct drove_readback {
    uint32_t digest_low, digest_high;
    uint32_t has_ended, end_tick;
    uint32_t has_stopped;  /* by its stop condition */
    uint32_t failed_after; /* one more than the tick at which it failed, or 0 */
    uint32_t non_finite;   /* ~(which of the new samples * DROVE_MAX_STATS + the stat), or 0 */
    uint32_t bad_cell;     /* ~(word * 32 + bit), where an automaton's initial chances are impossible, or 0 */
    uint32_t has_outgrown; /* its slot, as a sequential run may. It has then also failed */
    uint32_t padding;
    uint32_t stopped_after[2]; /* for the device alone: see automaton/driver.cl */
};

/* No launch has larger work-groups. */
enum { DROVE_LARGEST_GROUP = 256 };

/* The ways in which a stat can stand to a threshold. */
enum { DROVE_STAT_BELOW = 1, DROVE_STAT_LEVEL = 2, DROVE_STAT_ABOVE = 4 };

/* Every kernel's argument, which is the same for all of a submission. Places and sizes are in 32-bit words. */
struct drove_pack_options {
    uint64_t turn; /* the submission's first */
    uint64_t stop_threshold_bits;
    uint32_t turns;
    uint32_t warmup, last_tick, stats_every, series_every;
    uint32_t stop_stat, stop_ways, stop_min_tick;
    uint32_t scheduled_count, stat_count, tally_words;
    /* In the first buffer, and then in a run's words. */
    uint32_t data_at, words_at, slot_words;
    uint32_t values_at, schedule_at, tables_at, table_words, config_end, planes_at;
    /* In the transfer buffer, and then in a readback. */
    uint32_t readback_words, samples_at, sample_words, starts_at;
    uint32_t numbers_at;
    uint32_t samples, points; /* that a run has room for in this submission */
};

#define DROVE_WORDS_OF(type) ((uint32_t)(sizeof(type) / sizeof(uint32_t)))

/* Above every tick. */
#define DROVE_NO_TICK 0xFFFFFFFFU

/* The tick that a slot's run makes in a turn, or DROVE_NO_TICK if it has ended by then or not begun. */
DROVE_INLINE uint32_t drove_slot_tick(struct drove_slot slot, uint64_t turn)
{
    return turn - slot.first_turn <= slot.end_tick ? (uint32_t)(turn - slot.first_turn) : DROVE_NO_TICK;
}

DROVE_INLINE bool drove_pack_is_sampled(const struct drove_pack_options *options, uint32_t tick)
{
    return tick != DROVE_NO_TICK && tick >= options->warmup &&
           (options->stats_every == 1 || tick == options->last_tick ||
            (tick - options->warmup) % options->stats_every == 0);
}

/* How many samples, or points of a series, come before a tick, if they are `every` ticks apart and at the last. */
DROVE_INLINE uint32_t drove_points_before(const struct drove_pack_options *options, uint32_t every, uint32_t tick)
{
    uint32_t before = tick < options->last_tick ? tick : options->last_tick;
    return (before > options->warmup ? (before - options->warmup - 1) / every + 1 : 0) + (tick > options->last_tick);
}

/* The tick of a run's sample, counted from its first. */
DROVE_INLINE uint32_t drove_sample_tick(const struct drove_pack_options *options, uint32_t sample)
{
    uint64_t tick = options->warmup + (uint64_t)sample * options->stats_every;
    return tick < options->last_tick ? (uint32_t)tick : options->last_tick;
}

/* Which of its run's places for samples a sampled tick takes. They go round, and a submission makes at most one lap. */
DROVE_INLINE uint32_t drove_sample_place(const struct drove_pack_options *options, uint32_t tick)
{
    return drove_points_before(options, options->stats_every, tick) % options->samples;
}

DROVE_INLINE DROVE_GLOBAL struct drove_readback *drove_readback(DROVE_GLOBAL uint32_t *transfer,
                                                                const struct drove_pack_options *options, size_t index)
{
    return (DROVE_GLOBAL struct drove_readback *)(transfer + index * options->readback_words);
}

DROVE_INLINE DROVE_GLOBAL uint32_t *drove_tallies(DROVE_GLOBAL uint32_t *transfer,
                                                  const struct drove_pack_options *options, size_t index)
{
    return transfer + options->samples_at + index * options->sample_words;
}

#if !defined(__OPENCL_VERSION__) || defined(cl_khr_fp64)
/* They end the run's samples, so that they are aligned. */
DROVE_INLINE DROVE_GLOBAL double *drove_sampled_stats(DROVE_GLOBAL uint32_t *transfer,
                                                      const struct drove_pack_options *options, size_t index)
{
    return (DROVE_GLOBAL double *)drove_tallies(transfer, options, index + 1) -
           (size_t)options->samples * options->stat_count;
}

/* Whether a sample, with this value of the stop condition's stat, ends the run. */
DROVE_INLINE bool drove_pack_stops(const struct drove_pack_options *options, uint32_t tick, double stat)
{
    union {
        uint64_t bits;
        double real;
    } threshold = {options->stop_threshold_bits};
    uint32_t way = (stat < threshold.real ? DROVE_STAT_BELOW : 0U) | (stat == threshold.real ? DROVE_STAT_LEVEL : 0U) |
                   (stat > threshold.real ? DROVE_STAT_ABOVE : 0U);
    return tick >= options->stop_min_tick && (way & options->stop_ways);
}
#endif

#ifdef __OPENCL_VERSION__
DROVE_INLINE DROVE_GLOBAL uint32_t *drove_slot_words(DROVE_GLOBAL struct drove_slot *slots,
                                                     const struct drove_pack_options *options, size_t index)
{
    return (DROVE_GLOBAL uint32_t *)slots + options->words_at + index * options->slot_words;
}

DROVE_INLINE DROVE_GLOBAL const uint32_t *drove_pack_data(DROVE_GLOBAL const struct drove_slot *slots,
                                                          const struct drove_pack_options *options)
{
    return (DROVE_GLOBAL const uint32_t *)slots + options->data_at;
}

/* In a launch that starts runs, the second dimension is the start. In any other it is the slot. */
DROVE_INLINE struct drove_start drove_own_start(DROVE_GLOBAL const uint32_t *transfer,
                                                const struct drove_pack_options *options)
{
    return ((DROVE_GLOBAL const struct drove_start *)(transfer + options->starts_at))[get_group_id(1)];
}

/* Work-items take a run's items in turn, so that consecutive ones touch consecutive memory. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here */
#define DROVE_EACH(item, count) \
    for (uint32_t item = (uint32_t)get_global_id(0); item < (count); item += (uint32_t)get_global_size(0))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Put a run in its slot, and copy in its config up to the word `end`. */
DROVE_INLINE void drove_take_slot(DROVE_GLOBAL struct drove_slot *slots, DROVE_GLOBAL const uint32_t *transfer,
                                  const struct drove_pack_options *options, const struct drove_start *start,
                                  uint32_t end)
{
    DROVE_GLOBAL uint32_t *config = drove_slot_words(slots, options, start->index) + options->values_at;
    DROVE_EACH (word, end - options->values_at)
        config[word] = transfer[start->config_at + word];
    if (get_global_id(0) == 0)
        slots[start->index] = start->slot;
}

/* 64-bit atomics are an extension, so the carry is passed on by hand. */
DROVE_INLINE void drove_atomic_add_64(DROVE_GLOBAL uint32_t *low_then_high, uint64_t term)
{
    uint32_t low = (uint32_t)term, carry = atomic_add(&low_then_high[0], low) + low < low;
    atomic_add(&low_then_high[1], (uint32_t)(term >> 32) + carry);
}
#endif

#endif
