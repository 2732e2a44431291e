/* What is due for the run in one slot of a pack, stage by stage. Expects the model's rules. */
#include "drove/pack.h"
#include "phased/perform.h"

/* The phases that this model has at all. */
#ifdef HAS_LINKS
#define DROVE_PHASES (PHASES_OF_REWIRING | STEP_PHASES | PHASES_OF_STATS)
#else
#define DROVE_PHASES (STEP_PHASES | PHASES_OF_STATS)
#endif

/* It changes no action's number, but lets the compiler see that one is no step and no start. */
enum { DROVE_ACTION_MASK = 0xFFFF };

/* A work-item's view of its run. The second dimension of a launch is the slot. */
struct resident {
    const struct pack_options *options;
    size_t index;
    GLOBAL struct slot *slot;
    GLOBAL struct store *store;
    uint32_t phases; /* that are due in the stage */
    struct cue cue;
};

INLINE void resident_init(struct resident *resident, GLOBAL struct slot *slots, const struct pack_options *options,
                          size_t index)
{
    resident->options = options;
    resident->index = index;
    resident->slot = slots + index;
    resident->store = (GLOBAL struct store *)(drove_slot_words(slots, options, index) + options->planes_at);
    resident->cue.worker = (uint32_t)get_global_id(0);
    resident->cue.workers = (uint32_t)get_global_size(0);
}

INLINE uint32_t resident_tick(const struct resident *resident, uint32_t turn)
{
    return slot_tick(*resident->slot, resident->options->turn + turn);
}

/* The tick's action number `which`, or NULL if it has no more. */
INLINE GLOBAL const struct slot_action *resident_find_action(const struct resident *resident, uint32_t tick,
                                                             uint32_t which)
{
    const struct pack_options *options = resident->options;
    GLOBAL const struct slot_action *schedule =
        (GLOBAL const struct slot_action *)((GLOBAL const uint32_t *)resident->store -
                                            (options->planes_at - options->schedule_at));
    uint32_t at = 0, count = tick == NO_TICK ? 0 : options->scheduled_count;
    while (at < count && schedule[at].tick < tick)
        at++;
    return at + which < count && schedule[at + which].tick == tick ? schedule + at + which : 0;
}

INLINE uint32_t drove_phases_of_stats(const struct resident *resident, uint32_t tick)
{
    return tick != NO_TICK && (IS_MEASURED_AT_EVERY_TICK || pack_is_sampled(resident->options, tick)) ? PHASES_OF_STATS
                                                                                                      : 0;
}

/* Set the resident run's cue and phases for one stage of a tick, which may be NO_TICK. */
INLINE void resident_find_stage(struct resident *resident, uint32_t tick, uint32_t stage)
{
    resident->cue.tick = tick;
    resident->cue.deed = stage == STAGE_STEP ? DEED_STEP : DEED_NONE;
    resident->cue.stream = STREAM_STEP;
    resident->phases = 0;
    if (stage == STAGE_STATS) {
        resident->phases = drove_phases_of_stats(resident, tick);
    } else if (stage == STAGE_STEP && tick != NO_TICK && tick > 0) {
        resident->phases = STEP_PHASES;
#ifdef HAS_LINKS
        resident->phases |= params_from(resident->store->values).keep_rewiring ? PHASES_OF_REWIRING : 0;
#endif
    } else if (stage != STAGE_STEP) {
        GLOBAL const struct slot_action *scheduled = resident_find_action(resident, tick, stage - STAGE_FIRST_ACTION);
        if (!scheduled)
            return;
        resident->cue.deed = (int)(scheduled->table - 1) & DROVE_ACTION_MASK;
        resident->cue.stream = scheduled->stream;
        resident->phases = ACTION_PHASES;
#ifdef HAS_LINKS
        resident->phases = resident->cue.deed == DEED_REWIRE ? PHASES_OF_REWIRING : ACTION_PHASES;
#endif
    }
}

/* As on the host, no rule is called on the state that a failure has left. */
INLINE bool drove_is_due(const struct resident *resident, enum phase phase)
{
    return (DROVE_PHASES & resident->phases & PHASE_BIT(phase)) && !resident->store->trouble.failure.after_tick;
}

/* For one work-item, once the ropes of the sums are whole. It freezes a run that has failed or met its stop condition.
 */
INLINE void resident_take_sample(const struct resident *resident, GLOBAL uint32_t *traffic)
{
    const struct pack_options *options = resident->options;
    GLOBAL struct store *store = resident->store;
    uint32_t tick = resident->cue.tick;
    if (drove_is_due(resident, PHASE_MEASURE))
        phase_perform(store, PHASE_MEASURE, &resident->cue);
    if (!(resident->phases & PHASES_OF_STATS) || !pack_is_sampled(options, tick))
        return;
    GLOBAL double *sample =
        drove_sampled_stats(traffic, options, resident->index) + (size_t)drove_sample_place(options, tick) * STAT_COUNT;
    for (int stat = 0; stat < STAT_COUNT; stat++)
        sample[stat] = store->stats[stat];
    if (store->trouble.failure.after_tick || pack_stops(options, tick, store->stats[options->stop_stat]))
        resident->slot->end_tick = tick;
}
