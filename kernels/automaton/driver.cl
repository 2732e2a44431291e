/* The automaton's kernels, each of which serves a whole pack.
 *
 * The host tabulates the rule, so stepping needs no floating point and none of the model's own code. The host defines
 * COUNTED_STATES and COUNTED_SET. It also defines STATES, NEIGHBOURS, BOUNDARY, UPDATE and CENSUS; or, if JUDGES is 1,
 * it puts the model's file first, so that a run can be frozen at the tick where its stop condition holds. */
#include "automaton/rider.cl"

INLINE void sums_clear(__local uint32_t *sums)
{
    for (size_t slot = get_local_id(0); slot < TALLY_WORDS; slot += get_local_size(0))
        sums[slot] = 0;
}

/* Many turns in one launch, for runs that fit in local memory. A run has one work-group. */
__kernel void automaton_ride(GLOBAL uint32_t *seats, GLOBAL uint32_t *landings, struct pack_orders orders,
                             __local uint32_t *planes)
{
    __local uint32_t sums[TALLY_WORDS], end_tick;
    struct rider rider;
    rider_init(&rider, seats, landings, orders);
    uint32_t first_tick = seat_tick(rider.seat, orders.turn), is_live = first_tick != NO_TICK;
    uint32_t words = is_live ? lattice_planes(STATES, COUNTED_SET) * rider.cells.shape.plane_words : 0;
    uint32_t tick = is_live ? first_tick : 0, beyond = is_live ? first_tick + orders.turns : 0;
    uint32_t added[TALLY_WORDS] = {0};
    rider.first_row = is_live ? rider.first_row : rider.cells.shape.rows;
    rider.cells.is_local = true;
    rider.cells.local_words = planes;
    for (uint32_t at = rider.first; at < words; at += rider.stride)
        planes[at] = rider.cells.global_words[at];
    sums_clear(sums);
    if (rider.first == 0)
        end_tick = rider.seat.end_tick;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    /* Even an empty seat goes round once: PoCL 3.1 miscompiles barriers in a loop that may be skipped. */
    do {
        bool is_sampled = is_live && pack_is_sampled(&orders, tick);
        rider_step(&rider, tick, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (PASSES == 2) {
            rider_step(&rider, tick, 1);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        rider_act(&rider, tick);
        if ((CENSUS)&BY_NEIGHBOURS)
            barrier(CLK_LOCAL_MEM_FENCE);
        if (is_sampled)
            rider_tally(&rider, tick, added, sums);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (is_sampled && rider.first == 0) {
            GLOBAL uint32_t *sample = rider_sample(&rider, tick);
            for (int slot = 0; slot < TALLY_WORDS; slot++)
                sample[slot] = sums[slot];
            if (rider_stops(&rider, tick))
                end_tick = ((GLOBAL struct seat *)rider.words)->end_tick = tick;
        }
        if (JUDGES)
            barrier(CLK_LOCAL_MEM_FENCE);
        tick++;
        /* NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult): work-item 0 has set end_tick */
    } while (tick < beyond && tick <= end_tick);
    if (is_live && tick > end_tick)
        /* NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult) */
        rider_sign_off(&rider, end_tick);
    else
        for (uint32_t at = rider.first; at < words; at += rider.stride)
            rider.cells.global_words[at] = planes[at];
}

/* For larger runs, a launch for each part of one turn. */

__kernel void automaton_step(GLOBAL uint32_t *seats, GLOBAL uint32_t *landings, struct pack_orders orders,
                             uint32_t pass)
{
    struct rider rider;
    rider_init(&rider, seats, landings, orders);
    uint32_t tick = seat_tick(rider.seat, orders.turn);
    if (tick != NO_TICK)
        rider_step(&rider, tick, pass);
}

__kernel void automaton_act(GLOBAL uint32_t *seats, GLOBAL uint32_t *landings, struct pack_orders orders)
{
    struct rider rider;
    rider_init(&rider, seats, landings, orders);
    uint32_t tick = seat_tick(rider.seat, orders.turn);
    if (tick != NO_TICK)
        rider_act(&rider, tick);
}

/* Each work-item sums several words and each group its work-items, so that few atomics reach global memory. */
__kernel void automaton_tally(GLOBAL uint32_t *seats, GLOBAL uint32_t *landings, struct pack_orders orders)
{
    __local uint32_t sums[TALLY_WORDS];
    struct rider rider;
    rider_init(&rider, seats, landings, orders);
    uint32_t tick = seat_tick(rider.seat, orders.turn), added[TALLY_WORDS] = {0};
    sums_clear(sums);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (pack_is_sampled(&orders, tick))
        rider_tally(&rider, tick, added, sums);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t slot = get_local_id(0); slot < TALLY_WORDS; slot += get_local_size(0))
        if (sums[slot])
            atomic_add(&rider_sample(&rider, tick)[slot], sums[slot]);
}

/* With one work-item for each run. */
__kernel void automaton_judge(GLOBAL uint32_t *seats, GLOBAL uint32_t *landings, struct pack_orders orders)
{
    struct rider rider;
    rider_init(&rider, seats, landings, orders);
    uint32_t tick = seat_tick(rider.seat, orders.turn);
    if (pack_is_sampled(&orders, tick) && rider_stops(&rider, tick))
        ((GLOBAL struct seat *)rider.words)->end_tick = tick;
}

/* After all of a submission's turns, for the runs that ended in them. */
__kernel void automaton_sign_off(GLOBAL uint32_t *seats, GLOBAL uint32_t *landings, struct pack_orders orders)
{
    struct rider rider;
    rider_init(&rider, seats, landings, orders);
    if (seat_tick(rider.seat, orders.turn) != NO_TICK && seat_tick(rider.seat, orders.turn + orders.turns) == NO_TICK)
        rider_sign_off(&rider, rider.seat.end_tick);
}
