/* The one kernel of a grid, agent or network model, whose file comes first. It serves a whole pack. A launch either
 * does one phase of one turn, or has one work-group for each run and does every phase of all its turns. */
#include "drove/pack.h"
#include "phased/perform.h"

/* Where a work-item's run is in its turns. The second dimension of a launch is the seat. */
struct rider {
    GLOBAL uint32_t *words, *landing;
    GLOBAL struct seat *seat;
    GLOBAL struct store *store;
    uint64_t turn;
    uint32_t stage, phases; /* that are left of the stage */
    struct cue cue;
};

INLINE uint32_t rider_tick(const struct rider *rider, uint64_t turn)
{
    return seat_tick(*rider->seat, turn);
}

INLINE uint32_t rider_find_action(struct rider *rider, const struct pack_orders *orders)
{
    GLOBAL const struct seat_firing *firings = (GLOBAL const struct seat_firing *)(rider->words + orders->firings_at);
    uint32_t at = 0;
    while (at < orders->firing_count && firings[at].tick < rider->cue.tick)
        at++;
    at += rider->stage - STAGE_FIRST_ACTION;
    if (at >= orders->firing_count || firings[at].tick != rider->cue.tick)
        return 0;
    rider->cue.deed = (int)firings[at].table - 1;
    rider->cue.stream = firings[at].stream;
#ifdef HAS_LINKS
    if (rider->cue.deed == DEED_REWIRE)
        return PHASES_OF_REWIRING;
#endif
    return ACTION_PHASES;
}

/* Set the cue of the rider's stage, and give the phases that are due in it. */
INLINE uint32_t rider_find_stage(struct rider *rider, const struct pack_orders *orders)
{
    rider->cue.tick = rider_tick(rider, rider->stage == STAGE_SIGN_OFF ? orders->turn : rider->turn);
    rider->cue.deed = rider->stage == STAGE_STEP ? DEED_STEP : DEED_NONE;
    rider->cue.stream = STREAM_STEP;
    if (rider->cue.tick == NO_TICK)
        return 0;
    if (rider->stage == STAGE_SIGN_OFF)
        return PHASE_BIT(PHASE_SIGN_OFF);
    if (rider->stage == STAGE_STATS)
        return IS_MEASURED_AT_EVERY_TICK || pack_is_sampled(orders, rider->cue.tick) ? PHASES_OF_STATS : 0;
    if (rider->stage != STAGE_STEP)
        return rider_find_action(rider, orders);
    uint32_t phases = STEP_PHASES;
#ifdef HAS_LINKS
    Params params;
    params_read(rider->store->values, &params);
    phases |= params.keep_rewiring ? PHASES_OF_REWIRING : 0;
#endif
    return rider->cue.tick > 0 ? phases : 0;
}

/* To the next stage that has something due, if there is one. */
INLINE void rider_move_on(struct rider *rider, const struct pack_orders *orders, bool stage_was_due)
{
    while (rider->phases == 0 && rider->stage != STAGE_SIGN_OFF) {
        if (rider->stage != STAGE_STATS)
            rider->stage = stage_was_due || rider->stage == STAGE_STEP ? rider->stage + 1 : STAGE_STATS;
        else if (++rider->turn - orders->turn < orders->turns && rider_tick(rider, rider->turn) != NO_TICK)
            rider->stage = STAGE_STEP;
        else
            rider->stage = STAGE_SIGN_OFF;
        rider->phases = rider_find_stage(rider, orders);
        stage_was_due = false;
    }
}

/* Freeze a run that has failed or met its stop condition. The host judges that again, and has the last word. */
INLINE void rider_take_sample(const struct rider *rider, const struct pack_orders *orders)
{
    GLOBAL struct store *store = rider->store;
    uint32_t tick = rider->cue.tick;
    if (!pack_is_sampled(orders, tick))
        return;
    GLOBAL double *sample =
        (GLOBAL double *)(rider->landing + pack_tally_at(orders, tick, STAT_COUNT * WORDS_OF(double)));
    for (int stat = 0; stat < STAT_COUNT; stat++)
        sample[stat] = store->stats[stat];
    if (store->trouble.failure.after_tick || pack_stops(orders, tick, store->stats[orders->stop_stat]))
        rider->seat->end_tick = tick;
}

INLINE void rider_sign_off(struct rider *rider, const struct pack_orders *orders, bool has_failed)
{
    GLOBAL struct landing *landing = (GLOBAL struct landing *)rider->landing;
    EACH_ITEM (word, rider->cue, WORDS_OF(struct trouble))
        rider->landing[orders->trouble_at + word] = ((GLOBAL const uint32_t *)&rider->store->trouble)[word];
    if (rider_tick(rider, orders->turn + orders->turns) != NO_TICK)
        return;
    struct scene scene;
    rider->cue.tick = rider->seat->end_tick;
    scene_open(&scene, rider->store, &rider->cue);
    uint64_t digest = has_failed ? 0 : digest_share(&scene);
    if (digest)
        atomic_add_64(&landing->digest_low, digest);
    if (rider->cue.worker == 0) {
        landing->has_ended = 1;
        landing->end_tick = rider->cue.tick;
    }
}

/* As on the host, no rule is called on the state that a failure has left. */
INLINE void rider_perform(struct rider *rider, const struct pack_orders *orders, bool has_failed)
{
    enum phase phase = (enum phase)(31 - clz(rider->phases & -rider->phases));
    rider->phases &= rider->phases - 1;
    if (phase == PHASE_SIGN_OFF)
        rider_sign_off(rider, orders, has_failed);
    else if (!has_failed)
        phase_perform(rider->store, phase, &rider->cue);
    if (phase == PHASE_MEASURE && rider->cue.worker == 0)
        rider_take_sample(rider, orders);
}

__kernel void phased_ride(GLOBAL uint32_t *seats, GLOBAL uint32_t *landings, struct pack_orders orders,
                          struct errand errand)
{
    bool rides = errand.stage == STAGE_ALL;
    struct rider rider;
    rider.words = seats + get_global_id(1) * orders.seat_words;
    rider.landing = landings + get_global_id(1) * orders.landing_words;
    rider.seat = (GLOBAL struct seat *)rider.words;
    rider.store = (GLOBAL struct store *)(rider.words + orders.planes_at);
    rider.turn = orders.turn;
    rider.stage = rides ? STAGE_STEP : errand.stage;
    rider.cue.worker = (uint32_t)get_global_id(0);
    rider.cue.workers = (uint32_t)get_global_size(0);
    rider.phases = rider_find_stage(&rider, &orders) & errand.phases;
    /* Even an empty seat goes round once: PoCL 3.1 miscompiles barriers in a loop that may be skipped. The first
     * barrier lets every work-item look at its run before one of them may freeze or fail it. */
    do {
        bool is_due = rider.phases != 0, has_failed = is_due && rider.store->trouble.failure.after_tick;
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (is_due)
            rider_perform(&rider, &orders, has_failed);
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (rides)
            rider_move_on(&rider, &orders, is_due);
    } while (rider.phases);
}
