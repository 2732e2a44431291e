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
    GLOBAL struct slot *slots;
    const struct pack_options *options;
    volatile __local struct drove_progress *progress;
    __local struct drove_scan_space *space;
};

INLINE void drove_resume(const struct drove_ride *ride, struct resident *resident)
{
    resident_init(resident, ride->slots, ride->options, ride->progress->index);
    resident->cue.worker = (uint32_t)get_local_id(0);
    resident->cue.workers = (uint32_t)get_local_size(0);
    resident->cue.tick = ride->progress->tick;
    resident->cue.stream = ride->progress->stream;
    resident->cue.deed = ride->progress->deed;
}

/* After the step come the actions, and after those the stats. A sample ends the turn. */
INLINE void drove_next_stage(const struct drove_ride *ride, struct resident *resident, GLOBAL uint32_t *traffic)
{
    uint32_t tick = resident->cue.tick, stage = ride->progress->stage;
    if (stage == STAGE_STATS) {
        resident->phases = drove_phases_of_stats(resident, tick);
        resident_take_sample(resident, traffic);
        uint32_t turn = ++ride->progress->turn;
        tick = turn < ride->options->turns ? resident_tick(resident, turn) : NO_TICK;
        stage = STAGE_STEP;
    } else {
        stage = resident_find_action(resident, tick, stage) ? stage + 1 : STAGE_STATS;
    }
    ride->progress->stage = stage;
    resident_find_stage(resident, tick, stage);
}

INLINE struct drove_chunk drove_ridden_chunk(const struct drove_ride *ride)
{
    struct resident resident;
    drove_resume(ride, &resident);
    return drove_chunk_of(resident.store, ride->progress->phase == PHASE_BIT(PHASE_SCAN_BINS), true);
}

INLINE struct drove_sorting drove_ridden_sorting(const struct drove_ride *ride)
{
    struct drove_sorting sorting = {ride->progress->listed, ride->progress->size, ride->progress->gap};
    return sorting;
}

/* Move on within a scan or a sort. Returns false once there is no more of it, or if there was none. */
INLINE bool drove_goes_on(const struct drove_ride *ride, const struct resident *resident)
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
                                           ? drove_next_round(resident->store, drove_ridden_sorting(ride))
                                           : drove_sorting_of(0);
        progress->phase = DROVE_SORTING;
        progress->listed = sorting.listed;
        progress->size = sorting.size;
        progress->gap = sorting.gap;
        return sorting.listed < resident->store->bins.crowded;
    }
#endif
    return false;
}

/* For work-item 0. As on the host, no rule is called on the state that a failure has left. */
INLINE void resident_move_on(const struct drove_ride *ride, GLOBAL uint32_t *traffic)
{
    struct resident resident;
    drove_resume(ride, &resident);
    if (drove_goes_on(ride, &resident))
        return;
    uint32_t left = ride->progress->left;
    while (!left || resident.store->trouble.failure.after_tick) {
        drove_next_stage(ride, &resident, traffic);
        left = resident.phases & DROVE_RIDDEN_PHASES;
        if (resident.cue.tick == NO_TICK)
            break;
    }
    ride->progress->phase = left & -left;
    ride->progress->left = left & (left - 1);
    ride->progress->tile = ride->progress->carry = 0;
    ride->progress->tick = resident.cue.tick;
    ride->progress->stream = resident.cue.stream;
    ride->progress->deed = resident.cue.deed;
}

/* A step has code of its own, which is then free of the actions'. */
INLINE void resident_perform(const struct drove_ride *ride, enum phase phase)
{
    if (!(DROVE_RIDDEN_PHASES & PHASE_BIT(phase)) || ride->progress->phase != PHASE_BIT(phase))
        return;
    struct resident resident;
    drove_resume(ride, &resident);
    if (phase != PHASE_MEMBERS && phase != PHASE_CELLS) {
        phase_perform(resident.store, phase, &resident.cue);
    } else if (resident.cue.deed == DEED_STEP) {
        resident.cue.stream = STREAM_STEP;
        phase_perform(resident.store, phase, &resident.cue);
    } else {
        resident.cue.deed &= DROVE_ACTION_MASK;
        phase_perform(resident.store, phase, &resident.cue);
    }
}

INLINE void drove_perform_chosen(const struct drove_ride *ride)
{
    resident_perform(ride, PHASE_CHOOSE_SPLICE);
    resident_perform(ride, PHASE_SPLICE);
    resident_perform(ride, PHASE_CLEAR_BINS);
    resident_perform(ride, PHASE_COUNT_BINS);
    resident_perform(ride, PHASE_FILL_BINS);
    resident_perform(ride, PHASE_ORDER_BINS);
    resident_perform(ride, PHASE_SENSE);
    resident_perform(ride, PHASE_CLAIM);
    resident_perform(ride, PHASE_CONTEST);
    resident_perform(ride, PHASE_MEMBERS);
    resident_perform(ride, PHASE_RELEASE);
    resident_perform(ride, PHASE_DEPOSIT);
    resident_perform(ride, PHASE_ABSORB);
    resident_perform(ride, PHASE_CELLS);
    resident_perform(ride, PHASE_SETTLE_FATES);
    resident_perform(ride, PHASE_MOVE_MEMBERS);
    resident_perform(ride, PHASE_TALLY);
    resident_perform(ride, PHASE_GATHER);
#ifdef HAS_BINS
    if (ride->progress->phase == DROVE_SORTING) {
        struct resident resident;
        drove_resume(ride, &resident);
        drove_sort_round(resident.store, drove_ridden_sorting(ride));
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

__kernel void phased_ride(GLOBAL struct slot *slots, GLOBAL uint32_t *traffic, struct pack_options options)
{
    __local struct drove_scan_space space;
    __local struct drove_progress progress;
    const struct drove_ride ride = {slots, &options, &progress, &space};
    /* At the end of a turn before the first, in which it had no tick. */
    const struct drove_progress before = {
        .index = (uint32_t)get_group_id(1), .turn = ~0U, .stage = STAGE_STATS, .tick = NO_TICK};
    if (get_local_id(0) == 0)
        progress = before;
    do {
        barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0)
            resident_move_on(&ride, traffic);
        barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
        drove_perform_chosen(&ride);
        if (DROVE_SCANS)
            drove_ride_scan(&ride);
    } while (ride.progress->phase);
}
