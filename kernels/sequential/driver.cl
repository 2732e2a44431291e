/* The kernels of a sequential model, whose file comes first. A run is one work-item, so the only parallelism is that of
 * the pack, and there is no barrier. A submission is:
 *
 *     drove_start_runs   if it has new runs
 *     drove_persistent   all its turns, and each run's readback
 *     reduce             in reduce/driver.cl
 *
 * A config's one table is the head of its store, and lies where the store begins. */
#include "common/values.cl"
#include "sequential/digest.h"
#include "sequential/ticks.h"

DROVE_INLINE drove_store *drove_store_in_slot(DROVE_GLOBAL struct drove_slot *slots,
                                              const struct drove_pack_options *options, size_t index)
{
    return (drove_store *)(drove_slot_words(slots, options, index) + options->planes_at);
}

__kernel void drove_start_runs(DROVE_GLOBAL struct drove_slot *slots, DROVE_GLOBAL uint32_t *transfer,
                               struct drove_pack_options options, uint32_t starts)
{
    if (get_global_id(0) >= starts)
        return;
    struct drove_start start =
        ((DROVE_GLOBAL const struct drove_start *)(transfer + options.starts_at))[get_global_id(0)];
    DROVE_GLOBAL uint32_t *words = drove_slot_words(slots, &options, start.index);
    drove_store *store = drove_store_in_slot(slots, &options, start.index);
    uint32_t end = start.given == DROVE_GIVEN_ALL ? options.tables_at : options.config_end;
    drove_copy_record(words + options.values_at, transfer + start.config_at, sizeof *words * (end - options.values_at));
    slots[start.index] = start.slot;
    drove_values_find_data(store->values, transfer + start.config_at, slots, &options);
    if (start.given == DROVE_GIVEN_ALL)
        return;
    store->seed = start.slot.seed;
    drove_populate(store);
    if (!drove_has_failed(store))
        drove_set_up(store);
    drove_settle(store);
}

/* Returns whether the run goes on. */
DROVE_INLINE bool drove_make_tick(drove_store *store, uint32_t tick,
                                  DROVE_GLOBAL const struct drove_slot_action *schedule, DROVE_GLOBAL double *samples,
                                  const struct drove_pack_options *options)
{
    if (tick > 0)
        drove_step(store, tick);
    for (uint32_t at = 0; at < options->scheduled_count && schedule[at].tick <= tick; at++) {
        if (schedule[at].tick == tick && schedule[at].values_at)
            drove_values_set(store->values, schedule, schedule[at].values_at, options);
        else if (schedule[at].tick == tick && !drove_has_failed(store))
            drove_act(store, (int)schedule[at].table - 1, schedule[at].stream);
    }
    if (drove_has_failed(store) || !drove_pack_is_sampled(options, tick))
        return !drove_has_failed(store);
    drove_measure(store);
    DROVE_GLOBAL const double *stats = DROVE_PART(store, double, DROVE_STATS);
    for (uint32_t stat = 0; stat < options->stat_count; stat++)
        samples[drove_sample_place(options, tick) * options->stat_count + stat] = stats[stat];
    return !drove_has_failed(store) && !drove_pack_stops(options, tick, stats[options->stop_stat]);
}

DROVE_INLINE void drove_write_readback(drove_store *store, struct drove_slot slot,
                                       DROVE_GLOBAL struct drove_readback *readback,
                                       const struct drove_pack_options *options)
{
    *(DROVE_GLOBAL struct drove_diagnostics *)(readback + 1) = store->diagnostics;
    readback->failed_after = store->diagnostics.failure.after_tick;
    readback->has_outgrown = store->outgrown;
    readback->has_ended = drove_slot_tick(slot, options->turn + options->turns) == DROVE_NO_TICK;
    readback->end_tick = slot.end_tick;
    if (readback->has_ended && !drove_has_failed(store)) {
        uint64_t digest = drove_digest(store);
        readback->digest_low = (uint32_t)digest;
        readback->digest_high = (uint32_t)(digest >> 32);
    }
}

__kernel void drove_persistent(DROVE_GLOBAL struct drove_slot *slots, DROVE_GLOBAL uint32_t *transfer,
                               struct drove_pack_options options, uint32_t used)
{
    size_t index = get_global_id(0);
    if (index >= used || drove_slot_tick(slots[index], options.turn) == DROVE_NO_TICK)
        return;
    drove_store *store = drove_store_in_slot(slots, &options, index);
    DROVE_GLOBAL const struct drove_slot_action *schedule =
        (DROVE_GLOBAL const struct drove_slot_action *)(drove_slot_words(slots, &options, index) + options.schedule_at);
    for (uint32_t turn = 0; turn < options.turns; turn++) {
        uint32_t tick = drove_slot_tick(slots[index], options.turn + turn);
        if (tick == DROVE_NO_TICK)
            break;
        if (!drove_make_tick(store, tick, schedule, drove_sampled_stats(transfer, &options, index), &options))
            slots[index].end_tick = tick;
    }
    drove_write_readback(store, slots[index], drove_readback(transfer, &options, index), &options);
}
