/* All of a submission's turns in one launch, with one work-group for each run.
 *
 * Work-item 0 chooses each phase, and all then do it. Every phase has a branch of its own, in which it is a constant,
 * and learns all that it needs from local memory. So the kernel takes the registers of its largest phase, and not of
 * them all. There is one loop, with the same barriers each time round, so a scan goes round once for each tile, and
 * a sort for each of its rounds. PoCL 3.1 miscompiles some barriers that may be skipped, and is slow to compile nested
 * ones. */

/* Measuring has one item, and a lone work-group scans with no sums. */
#define DROVE_RIDDEN_PHASES \
    (DROVE_PHASES & ~(PHASE_BIT(PHASE_MEASURE) | PHASE_BIT(PHASE_SUM_BINS) | PHASE_BIT(PHASE_SUM_FATES)))

#define DROVE_SCANS (DROVE_PHASES & (PHASE_BIT(PHASE_SCAN_BINS) | PHASE_BIT(PHASE_SCAN_FATES)))
/* In place of a phase, after PHASE_ORDER_BINS. */
#define DROVE_SORTING 0x80000000U

/* Phases are masks here. `phase` is the one in hand, or 0 at the end, and `left` has the rest of its stage. */
struct drove_progress {
    uint32_t index, turn, stage, phase, left;
    uint32_t tick, stream;
    int deed;
    uint32_t tile, carry;       /* of a scan */
    uint32_t listed, size, gap; /* of a sort */
};

struct drove_ride {
    GLOBAL struct seat *seats;
    const struct pack_orders *orders;
    volatile __local struct drove_progress *progress;
    __local struct drove_scan_space *space;
};

INLINE void drove_resume(const struct drove_ride *ride, struct rider *rider)
{
    rider_init(rider, ride->seats, ride->orders, ride->progress->index);
    rider->cue.worker = (uint32_t)get_local_id(0);
    rider->cue.workers = (uint32_t)get_local_size(0);
    rider->cue.tick = ride->progress->tick;
    rider->cue.stream = ride->progress->stream;
    rider->cue.deed = ride->progress->deed;
}

/* After the step come the actions, and after those the stats. A sample ends the turn. */
INLINE void drove_next_stage(const struct drove_ride *ride, struct rider *rider, GLOBAL uint32_t *traffic)
{
    uint32_t tick = rider->cue.tick, stage = ride->progress->stage;
    if (stage == STAGE_STATS) {
        rider->phases = drove_phases_of_stats(rider, tick);
        rider_take_sample(rider, traffic);
        uint32_t turn = ++ride->progress->turn;
        tick = turn < ride->orders->turns ? rider_tick(rider, turn) : NO_TICK;
        stage = STAGE_STEP;
    } else {
        stage = rider_find_action(rider, tick, stage) ? stage + 1 : STAGE_STATS;
    }
    ride->progress->stage = stage;
    rider_find_stage(rider, tick, stage);
}

INLINE struct drove_chunk drove_ridden_chunk(const struct drove_ride *ride)
{
    struct rider rider;
    drove_resume(ride, &rider);
    return drove_chunk_of(rider.store, ride->progress->phase == PHASE_BIT(PHASE_SCAN_BINS), true);
}

INLINE struct drove_sorting drove_ridden_sorting(const struct drove_ride *ride)
{
    struct drove_sorting sorting = {ride->progress->listed, ride->progress->size, ride->progress->gap};
    return sorting;
}

/* Move on within a scan or a sort. Returns false once there is no more of it, or if there was none. */
INLINE bool drove_goes_on(const struct drove_ride *ride, const struct rider *rider)
{
    volatile __local struct drove_progress *progress = ride->progress;
    if (progress->phase & DROVE_SCANS) {
        progress->carry = scan_add(progress->carry, drove_group_total(ride->space));
        progress->tile += drove_tile_entries();
        return progress->tile < drove_ridden_chunk(ride).end;
    }
#ifdef HAS_BINS
    if (progress->phase & (PHASE_BIT(PHASE_ORDER_BINS) | DROVE_SORTING)) {
        struct drove_sorting sorting = progress->phase == DROVE_SORTING
                                           ? drove_next_round(rider->store, drove_ridden_sorting(ride))
                                           : drove_sorting_of(0);
        progress->phase = DROVE_SORTING;
        progress->listed = sorting.listed;
        progress->size = sorting.size;
        progress->gap = sorting.gap;
        return sorting.listed < rider->store->bins.crowded;
    }
#endif
    return false;
}

/* For work-item 0. As on the host, no rule is called on the state that a failure has left. */
INLINE void rider_move_on(const struct drove_ride *ride, GLOBAL uint32_t *traffic)
{
    struct rider rider;
    drove_resume(ride, &rider);
    if (drove_goes_on(ride, &rider))
        return;
    uint32_t left = ride->progress->left;
    while (!left || rider.store->trouble.failure.after_tick) {
        drove_next_stage(ride, &rider, traffic);
        left = rider.phases & DROVE_RIDDEN_PHASES;
        if (rider.cue.tick == NO_TICK)
            break;
    }
    ride->progress->phase = left & -left;
    ride->progress->left = left & (left - 1);
    ride->progress->tile = ride->progress->carry = 0;
    ride->progress->tick = rider.cue.tick;
    ride->progress->stream = rider.cue.stream;
    ride->progress->deed = rider.cue.deed;
}

/* A step has code of its own, which is then free of the actions'. */
INLINE void rider_perform(const struct drove_ride *ride, enum phase phase)
{
    if (!(DROVE_RIDDEN_PHASES & PHASE_BIT(phase)) || ride->progress->phase != PHASE_BIT(phase))
        return;
    struct rider rider;
    drove_resume(ride, &rider);
    if (phase != PHASE_MEMBERS && phase != PHASE_CELLS) {
        phase_perform(rider.store, phase, &rider.cue);
    } else if (rider.cue.deed == DEED_STEP) {
        rider.cue.stream = STREAM_STEP;
        phase_perform(rider.store, phase, &rider.cue);
    } else {
        rider.cue.deed &= DROVE_ACTION_MASK;
        phase_perform(rider.store, phase, &rider.cue);
    }
}

INLINE void drove_perform_chosen(const struct drove_ride *ride)
{
    rider_perform(ride, PHASE_CHOOSE_SPLICE);
    rider_perform(ride, PHASE_SPLICE);
    rider_perform(ride, PHASE_CLEAR_BINS);
    rider_perform(ride, PHASE_COUNT_BINS);
    rider_perform(ride, PHASE_FILL_BINS);
    rider_perform(ride, PHASE_ORDER_BINS);
    rider_perform(ride, PHASE_SENSE);
    rider_perform(ride, PHASE_CLAIM);
    rider_perform(ride, PHASE_CONTEST);
    rider_perform(ride, PHASE_MEMBERS);
    rider_perform(ride, PHASE_RELEASE);
    rider_perform(ride, PHASE_DEPOSIT);
    rider_perform(ride, PHASE_ABSORB);
    rider_perform(ride, PHASE_CELLS);
    rider_perform(ride, PHASE_SETTLE_FATES);
    rider_perform(ride, PHASE_MOVE_MEMBERS);
    rider_perform(ride, PHASE_TALLY);
    rider_perform(ride, PHASE_GATHER);
#ifdef HAS_BINS
    if (ride->progress->phase == DROVE_SORTING) {
        struct rider rider;
        drove_resume(ride, &rider);
        drove_sort_round(rider.store, drove_ridden_sorting(ride));
    }
#endif
}

/* One tile, if a scan is in hand. */
INLINE void drove_ride_scan(const struct drove_ride *ride)
{
    struct drove_chunk chunk;
    if (ride->progress->phase & DROVE_SCANS) {
        chunk = drove_ridden_chunk(ride);
        drove_read_tile(&chunk, ride->progress->tile, ride->space);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ride->progress->phase & DROVE_SCANS)
        drove_scan_segments(ride->space);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ride->progress->phase & DROVE_SCANS) {
        chunk = drove_ridden_chunk(ride);
        drove_write_tile(&chunk, ride->progress->tile, ride->progress->carry, ride->space);
    }
}

__kernel void phased_ride(GLOBAL struct seat *seats, GLOBAL uint32_t *traffic, struct pack_orders orders)
{
    __local struct drove_scan_space space;
    __local struct drove_progress progress;
    const struct drove_ride ride = {seats, &orders, &progress, &space};
    /* At the end of a turn before the first, in which it had no tick. */
    const struct drove_progress before = {
        .index = (uint32_t)get_group_id(1), .turn = ~0U, .stage = STAGE_STATS, .tick = NO_TICK};
    if (get_local_id(0) == 0)
        progress = before;
    do {
        barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0)
            rider_move_on(&ride, traffic);
        barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
        drove_perform_chosen(&ride);
        if (DROVE_SCANS)
            drove_ride_scan(&ride);
    } while (ride.progress->phase);
}
