/* The automaton's kernels, each of which serves a whole pack. A submission starts its new runs, makes its turns by
 * riding or with a launch for each, and signs off.
 *
 * The host tabulates the rule, so stepping needs no floating point and none of the model's own code. The host defines
 * COUNTED_STATES and COUNTED_SET. If DROVE_HAS_RULES is 1 it puts the model's file first, and otherwise it defines
 * STATES, NEIGHBOURS, BOUNDARY, UPDATE and CENSUS. JUDGES is 1 if the rules can judge a stop condition, which is then
 * on the stat DROVE_STOP_STAT. */
#include "automaton/rules.cl"

__kernel void drove_start_runs(GLOBAL struct seat *seats, GLOBAL uint32_t *traffic, struct pack_orders orders)
{
    struct drove_start start = drove_own_start(traffic, &orders);
    GLOBAL struct landing *landing = drove_landing(traffic, &orders, start.index);
    struct rider rider;
    rider_init(&rider, seats, &orders, start.index, start.seat);
    /* The seat's own copy is whole only after this launch. */
    rider.config = traffic + start.config_at;
    drove_take_seat(seats, traffic, &orders, &start, orders.config_end);
    DROVE_EACH (word, rider.cells.plane_words) {
        struct site site = drove_site_of(&rider, word);
        Word cells[STATES] = {0};
        uint32_t after_bad_bit = 0;
        if (start.given == DROVE_GIVEN_ALL)
            site_load(&site, &rider.cells, cells);
        else
            after_bad_bit = drove_populate(&rider, &site, cells);
        if (after_bad_bit) {
            atomic_max(&landing->bad_cell, ~(word * 32 + after_bad_bit - 1));
            atomic_max(&landing->failed_after, 1U);
        }
        rider_act(&rider, &site, 0, cells);
        site_store(&site, &rider.cells, cells);
    }
}

INLINE void sums_clear(__local uint32_t *sums, uint32_t count)
{
    for (size_t slot = get_local_id(0); slot < count; slot += get_local_size(0))
        sums[slot] = 0;
}

/* All of a submission's turns, for runs that fit in local memory. A run has one work-group. Ticks take two sets of sums
 * by turns, so that one barrier a pass is enough. */
__kernel void automaton_ride(GLOBAL struct seat *seats, GLOBAL uint32_t *traffic, struct pack_orders orders,
                             __local uint32_t *planes)
{
    __local uint32_t sums[2 * TALLY_WORDS], has_stopped[1];
    __local struct drove_group_notes notes;
    struct rider rider;
    rider_init(&rider, seats, &orders, get_group_id(1), seats[get_group_id(1)]);
    uint32_t tick = seat_tick(rider.seat, orders.turn), words = tick == NO_TICK ? 0 : drove_side_words(&rider);
    uint32_t last = tick == NO_TICK ? NO_TICK : tick + orders.turns - 1;
    last = tick != NO_TICK && last > rider.seat.end_tick ? rider.seat.end_tick : last;
    GLOBAL uint32_t *kept = rider.cells.global_words + rider.cells.origin;
    drove_prepare_steps(&rider, tick != NO_TICK, &notes);
    rider.cells.origin = 0;
    rider.cells.is_local = true;
    rider.cells.local_words = planes;
    DROVE_EACH (at, words)
        planes[tick % 2 * words + at] = kept[tick % 2 * words + at];
    sums_clear(sums, 2 * TALLY_WORDS);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    /* Even an empty seat goes round once: PoCL 3.1 miscompiles barriers in a loop that may be skipped. */
    do {
        __local uint32_t *tally = sums + (size_t)(tick % 2) * TALLY_WORDS;
        rider_tally(&rider, tick, tally);
        drove_pass(&rider, tick, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        DROVE_EACH (slot, pack_is_sampled(&orders, tick) ? TALLY_WORDS : 0) {
            rider_sample(&orders, traffic, tick)[slot] = tally[slot];
            tally[slot] = 0;
        }
        if (PASSES == 2) {
            drove_pass(&rider, tick, 1);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (JUDGES) {
            barrier(CLK_GLOBAL_MEM_FENCE);
            if (get_local_id(0) == 0)
                *has_stopped = rider_stops(&rider, traffic, tick);
            barrier(CLK_LOCAL_MEM_FENCE);
            /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): work-item 0 has set it */
            if (*has_stopped)
                last = rider.seat.end_tick = tick;
        }
    } while (tick++ != last);
    uint32_t side = (last == rider.seat.end_tick ? last : tick) % 2;
    DROVE_EACH (at, words)
        kept[side * words + at] = planes[side * words + at];
    if (JUDGES && get_local_id(0) == 0)
        seats[get_group_id(1)].end_tick = rider.seat.end_tick;
}

/* For one work-item of each group: one more than the tick at which the run has stopped before the submission's turn
 * `turn`, or 0. A tally is whole only once its launch has ended, so every work-group of the next judges it. They hand
 * the verdict on through two words by turns, so that none is written in a launch that reads it. */
INLINE uint32_t drove_stopped_after(const struct rider *rider, GLOBAL uint32_t *traffic, uint32_t turn)
{
    if (!JUDGES)
        return 0;
    GLOBAL uint32_t *verdicts = drove_landing(traffic, rider->orders, get_group_id(1))->stopped_after;
    uint32_t after = verdicts[turn % 2];
    uint32_t before = turn ? seat_tick(rider->seat, rider->orders->turn + turn - 1) : NO_TICK;
    after = !after && rider_stops(rider, traffic, before) ? before + 1 : after;
    if (get_group_id(0) == 0)
        verdicts[(turn + 1) % 2] = after;
    return after;
}

/* One turn, for larger runs. Each work-item sums several words and each group its work-items, so that few atomics
 * reach global memory. */
__kernel void automaton_step(GLOBAL struct seat *seats, GLOBAL uint32_t *traffic, struct pack_orders orders,
                             uint32_t turn)
{
    __local uint32_t sums[TALLY_WORDS];
    __local struct drove_group_notes notes;
    struct rider rider;
    rider_init(&rider, seats, &orders, get_group_id(1), seats[get_group_id(1)]);
    sums_clear(sums, TALLY_WORDS);
    uint32_t tick = seat_tick(rider.seat, orders.turn + turn);
    drove_prepare_steps(&rider, tick != NO_TICK, &notes);
    if (get_local_id(0) == 0 && drove_stopped_after(&rider, traffic, turn))
        notes.words = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    rider_tally(&rider, tick, sums);
    if (PASSES == 1)
        drove_pass(&rider, tick, 0);
    else
        drove_pass_in_strips(&rider, tick, 0);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (PASSES == 2)
        drove_pass_in_strips(&rider, tick, 1);
    for (size_t slot = get_local_id(0); slot < TALLY_WORDS; slot += get_local_size(0))
        if (sums[slot])
            atomic_add(&rider_sample(&orders, traffic, tick)[slot], sums[slot]);
}

/* After a submission's turns: the stats of its samples, and the digest of each run that it ended. */
__kernel void automaton_sign_off(GLOBAL struct seat *seats, GLOBAL uint32_t *traffic, struct pack_orders orders)
{
    __local uint32_t stopped_after[1];
    GLOBAL struct landing *landing = drove_landing(traffic, &orders, get_group_id(1));
    struct rider rider;
    rider_init(&rider, seats, &orders, get_group_id(1), seats[get_group_id(1)]);
    if (get_local_id(0) == 0)
        *stopped_after = drove_stopped_after(&rider, traffic, orders.turns);
    barrier(CLK_LOCAL_MEM_FENCE);
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): work-item 0 has set it */
    if (*stopped_after)
        rider.seat.end_tick = *stopped_after - 1;
    uint32_t first = seat_tick(rider.seat, orders.turn), end_tick = rider.seat.end_tick;
    bool has_ended = seat_tick(rider.seat, orders.turn + orders.turns) == NO_TICK;
    if (first == NO_TICK)
        return;
    drove_measure_samples(&rider, traffic, first, has_ended ? end_tick + 1 : first + orders.turns);
    if (!has_ended)
        return;
    struct cells cells = drove_side(&rider, end_tick % 2);
    uint64_t digest = 0;
    DROVE_EACH (word, cells.plane_words) {
        struct site site = drove_site_of(&rider, word);
        digest += site_digest(&site, &cells);
    }
    if (get_global_id(0) == 0) {
        digest += lattice_shape_digest(rider.seat.width, rider.seat.height);
        landing->has_ended = 1;
        landing->end_tick = end_tick;
    }
    if (digest)
        atomic_add_64(&landing->digest_low, digest);
}
