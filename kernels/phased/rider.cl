/* What is due for the run in one seat of a pack, stage by stage. Expects the model's rules. */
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

/* A work-item's view of its run. The second dimension of a launch is the seat. */
struct rider {
    const struct pack_orders *orders;
    size_t index;
    GLOBAL struct seat *seat;
    GLOBAL struct store *store;
    uint32_t phases; /* that are due in the stage */
    struct cue cue;
};

INLINE void rider_init(struct rider *rider, GLOBAL struct seat *seats, const struct pack_orders *orders, size_t index)
{
    rider->orders = orders;
    rider->index = index;
    rider->seat = seats + index;
    rider->store = (GLOBAL struct store *)(drove_seat_words(seats, orders, index) + orders->planes_at);
    rider->cue.worker = (uint32_t)get_global_id(0);
    rider->cue.workers = (uint32_t)get_global_size(0);
}

INLINE uint32_t rider_tick(const struct rider *rider, uint32_t turn)
{
    return seat_tick(*rider->seat, rider->orders->turn + turn);
}

/* The tick's action number `which`, or NULL if it has no more. */
INLINE GLOBAL const struct seat_firing *rider_find_action(const struct rider *rider, uint32_t tick, uint32_t which)
{
    const struct pack_orders *orders = rider->orders;
    GLOBAL const struct seat_firing *firings =
        (GLOBAL const struct seat_firing *)((GLOBAL const uint32_t *)rider->store -
                                            (orders->planes_at - orders->firings_at));
    uint32_t at = 0, count = tick == NO_TICK ? 0 : orders->firing_count;
    while (at < count && firings[at].tick < tick)
        at++;
    return at + which < count && firings[at + which].tick == tick ? firings + at + which : 0;
}

INLINE uint32_t drove_phases_of_stats(const struct rider *rider, uint32_t tick)
{
    return tick != NO_TICK && (IS_MEASURED_AT_EVERY_TICK || pack_is_sampled(rider->orders, tick)) ? PHASES_OF_STATS : 0;
}

/* Set the rider's cue and phases for one stage of a tick, which may be NO_TICK. */
INLINE void rider_find_stage(struct rider *rider, uint32_t tick, uint32_t stage)
{
    rider->cue.tick = tick;
    rider->cue.deed = stage == STAGE_STEP ? DEED_STEP : DEED_NONE;
    rider->cue.stream = STREAM_STEP;
    rider->phases = 0;
    if (stage == STAGE_STATS) {
        rider->phases = drove_phases_of_stats(rider, tick);
    } else if (stage == STAGE_STEP && tick != NO_TICK && tick > 0) {
        rider->phases = STEP_PHASES;
#ifdef HAS_LINKS
        rider->phases |= params_from(rider->store->values).keep_rewiring ? PHASES_OF_REWIRING : 0;
#endif
    } else if (stage != STAGE_STEP) {
        GLOBAL const struct seat_firing *firing = rider_find_action(rider, tick, stage - STAGE_FIRST_ACTION);
        if (!firing)
            return;
        rider->cue.deed = (int)(firing->table - 1) & DROVE_ACTION_MASK;
        rider->cue.stream = firing->stream;
        rider->phases = ACTION_PHASES;
#ifdef HAS_LINKS
        rider->phases = rider->cue.deed == DEED_REWIRE ? PHASES_OF_REWIRING : ACTION_PHASES;
#endif
    }
}

/* As on the host, no rule is called on the state that a failure has left. */
INLINE bool drove_is_due(const struct rider *rider, enum phase phase)
{
    return (DROVE_PHASES & rider->phases & PHASE_BIT(phase)) && !rider->store->trouble.failure.after_tick;
}

/* For one work-item, once the ropes of the sums are whole. It freezes a run that has failed or met its stop condition.
 */
INLINE void rider_take_sample(const struct rider *rider, GLOBAL uint32_t *traffic)
{
    const struct pack_orders *orders = rider->orders;
    GLOBAL struct store *store = rider->store;
    uint32_t tick = rider->cue.tick;
    if (drove_is_due(rider, PHASE_MEASURE))
        phase_perform(store, PHASE_MEASURE, &rider->cue);
    if (!(rider->phases & PHASES_OF_STATS) || !pack_is_sampled(orders, tick))
        return;
    GLOBAL double *sample =
        drove_sampled_stats(traffic, orders, rider->index) + (size_t)drove_sample_place(orders, tick) * STAT_COUNT;
    for (int stat = 0; stat < STAT_COUNT; stat++)
        sample[stat] = store->stats[stat];
    if (store->trouble.failure.after_tick || pack_stops(orders, tick, store->stats[orders->stop_stat]))
        rider->seat->end_tick = tick;
}
