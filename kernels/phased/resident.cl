/* What is due for the run in one slot of a pack, stage by stage. The runs of a pack are at different ticks, so the host
 * launches whatever any of them may need, and each run skips what is not due for it. Expects the model's rules. */
#include "common/values.cl"
#include "phased/dispatch.h"

/* The phases that this model has at all. */
#ifdef DROVE_HAS_REWIRING
#define DROVE_PHASES (DROVE_PHASES_OF_REWIRING | DROVE_STEP_PHASES | DROVE_PHASES_OF_STATS)
#else
#define DROVE_PHASES (DROVE_STEP_PHASES | DROVE_PHASES_OF_STATS)
#endif

/* It changes no action's number, but lets the compiler see that one is no step and no start. */
enum { DROVE_ACTION_MASK = 0xFFFF };

/* A work-item's view of its run. The second dimension of a launch is the slot. */
struct drove_resident {
    const struct drove_pack_options *options;
    size_t index;
    DROVE_GLOBAL struct drove_slot *slot;
    DROVE_GLOBAL struct drove_store *store;
    drove_phase_set phases; /* that are due in the stage */
    struct drove_phase_args args;
};

DROVE_INLINE void drove_resident_init(struct drove_resident *resident, DROVE_GLOBAL struct drove_slot *slots,
                                      const struct drove_pack_options *options, size_t index)
{
    resident->options = options;
    resident->index = index;
    resident->slot = slots + index;
    resident->store = (DROVE_GLOBAL struct drove_store *)(drove_slot_words(slots, options, index) + options->planes_at);
    resident->args.worker = (uint32_t)get_global_id(0);
    resident->args.workers = (uint32_t)get_global_size(0);
}

DROVE_INLINE uint32_t drove_resident_tick(const struct drove_resident *resident, uint32_t turn)
{
    return drove_slot_tick(*resident->slot, resident->options->turn + turn);
}

DROVE_INLINE DROVE_GLOBAL const struct drove_slot_action *drove_resident_schedule(const struct drove_resident *resident)
{
    const struct drove_pack_options *options = resident->options;
    return (DROVE_GLOBAL const struct drove_slot_action *)((DROVE_GLOBAL const uint32_t *)resident->store -
                                                           (options->planes_at - options->schedule_at));
}

/* The tick's action number `which`, or NULL if it has no more. */
DROVE_INLINE DROVE_GLOBAL const struct drove_slot_action *
drove_resident_find_action(const struct drove_resident *resident, uint32_t tick, uint32_t which)
{
    const struct drove_pack_options *options = resident->options;
    DROVE_GLOBAL const struct drove_slot_action *schedule = drove_resident_schedule(resident);
    uint32_t at = 0, count = tick == DROVE_NO_TICK ? 0 : options->scheduled_count;
    while (at < count && schedule[at].tick < tick)
        at++;
    return at + which < count && schedule[at + which].tick == tick ? schedule + at + which : 0;
}

DROVE_INLINE drove_phase_set drove_phases_of_stats(const struct drove_resident *resident, uint32_t tick)
{
    return tick != DROVE_NO_TICK && (DROVE_IS_MEASURED_AT_EVERY_TICK || drove_pack_is_sampled(resident->options, tick))
               ? DROVE_PHASES_OF_STATS
               : 0;
}

/* Set `args` and `phases` for one stage of a tick, which may be DROVE_NO_TICK. */
DROVE_INLINE void drove_resident_find_stage(struct drove_resident *resident, uint32_t tick, uint32_t stage)
{
    resident->args.tick = tick;
    resident->args.rule = stage == DROVE_STAGE_STEP ? DROVE_RULE_STEP : DROVE_RULE_NONE;
    resident->args.stream = DROVE_STREAM_STEP;
    resident->phases = 0;
    if (stage == DROVE_STAGE_STATS) {
        resident->phases = drove_phases_of_stats(resident, tick);
    } else if (stage == DROVE_STAGE_STEP && tick != DROVE_NO_TICK && tick > 0) {
        resident->phases = drove_phases_of_stage(0);
#ifdef DROVE_HAS_REWIRING
        resident->phases |= drove_params_from(resident->store->values).keep_rewiring ? DROVE_PHASES_OF_REWIRING : 0;
#endif
    } else if (stage != DROVE_STAGE_STEP) {
        DROVE_GLOBAL const struct drove_slot_action *scheduled =
            drove_resident_find_action(resident, tick, stage - DROVE_STAGE_FIRST_ACTION);
        /* An action that sets parameters has no phases, so nothing reads them meanwhile. */
        if (scheduled && scheduled->values_at && resident->args.worker == 0)
            drove_values_set(resident->store->values, drove_resident_schedule(resident), scheduled->values_at,
                             resident->options);
        if (!scheduled || scheduled->values_at)
            return;
        resident->args.rule = (int)(scheduled->table - 1) & DROVE_ACTION_MASK;
        resident->args.stream = scheduled->stream;
        resident->phases = DROVE_ACTION_PHASES;
#ifdef DROVE_HAS_REWIRING
        resident->phases = resident->args.rule == DROVE_RULE_REWIRE ? DROVE_PHASES_OF_REWIRING : DROVE_ACTION_PHASES;
#endif
    }
}

/* After that, go on to a later one of the model's TICK_STAGES, if a step is due. */
DROVE_INLINE void drove_resident_find_stage_of_step(struct drove_resident *resident, uint32_t stage)
{
    if (DROVE_STEP_STAGES > 1 && stage > 0 && resident->args.rule == DROVE_RULE_STEP && resident->phases) {
        resident->args.stream = drove_event_of_stage(stage);
        resident->phases = drove_phases_of_stage(stage);
    }
}

/* As on the host, no rule is called on the state that a failure has left. */
DROVE_INLINE bool drove_is_due(const struct drove_resident *resident, enum drove_phase phase)
{
    return (DROVE_PHASES & resident->phases & DROVE_PHASE_BIT(phase)) &&
           !resident->store->diagnostics.failure.after_tick;
}

/* For one work-item, once the sums' subtotals are whole. It freezes a run that has failed or met its stop condition. */
DROVE_INLINE void drove_resident_take_sample(const struct drove_resident *resident, DROVE_GLOBAL uint32_t *transfer)
{
    const struct drove_pack_options *options = resident->options;
    DROVE_GLOBAL struct drove_store *store = resident->store;
    uint32_t tick = resident->args.tick;
    if (drove_is_due(resident, DROVE_PHASE_MEASURE))
        drove_phase_execute(store, DROVE_PHASE_MEASURE, &resident->args);
    if (!(resident->phases & DROVE_PHASES_OF_STATS) || !drove_pack_is_sampled(options, tick))
        return;
    DROVE_GLOBAL double *sample = drove_sampled_stats(transfer, options, resident->index) +
                                  (size_t)drove_sample_place(options, tick) * DROVE_STAT_COUNT;
    for (int stat = 0; stat < DROVE_STAT_COUNT; stat++)
        sample[stat] = drove_store_stats(store)[stat];
    if (store->diagnostics.failure.after_tick ||
        drove_pack_stops(options, tick, drove_store_stats(store)[options->stop_stat]))
        resident->slot->end_tick = tick;
}
