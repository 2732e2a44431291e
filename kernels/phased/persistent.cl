/* The persistent kernel: all of a submission's turns in one launch, with one work-group for each run.
 *
 * It is a state machine. Work-item 0 chooses each phase, and all then do it. Every phase has a branch of its own, in
 * which it is a constant, and learns all that it needs from local memory. So the kernel takes the registers of its
 * largest phase, and not of them all.
 *
 * There is one loop, with the same barriers each time round, because PoCL 3.1 miscompiles some barriers that may be
 * skipped, and is slow to compile nested ones. So a scan goes round that loop once for each tile, and a sort once for
 * each of its passes. */

/* Measuring has one item, and a lone work-group scans with no sums. */
#define DROVE_PERSISTENT_PHASES                                                                      \
    (DROVE_PHASES & ~(DROVE_PHASE_BIT(DROVE_PHASE_MEASURE) | DROVE_PHASE_BIT(DROVE_PHASE_SUM_BINS) | \
                      DROVE_PHASE_BIT(DROVE_PHASE_SUM_TURNOVER)))

/* In place of a phase: the sort of crowded bins that follows DROVE_PHASE_ORDER_BINS, and the end of the launch. */
enum { DROVE_SORTING = DROVE_PHASE_LIMIT, DROVE_NO_PHASE };

DROVE_INLINE bool drove_is_scan(uint32_t phase)
{
    return (DROVE_PHASES & DROVE_PHASE_BIT(DROVE_PHASE_SCAN_BINS) && phase == DROVE_PHASE_SCAN_BINS) ||
           (DROVE_PHASES & DROVE_PHASE_BIT(DROVE_PHASE_SCAN_TURNOVER) && phase == DROVE_PHASE_SCAN_TURNOVER);
}

/* Where a work-group is. Only work-item 0 writes it. */
struct drove_progress {
    drove_phase_set left; /* the rest of the stage */
    uint32_t index, turn, stage, phase;
    uint32_t tick, stream;
    int rule;
    uint32_t tile, carry;       /* of a scan */
    uint32_t listed, size, gap; /* of a sort */
};

struct drove_persistent_state {
    DROVE_GLOBAL struct drove_slot *slots;
    const struct drove_pack_options *options;
    volatile __local struct drove_progress *progress;
    __local struct drove_scan_space *space;
};

DROVE_INLINE void drove_persistent_find_run(const struct drove_persistent_state *state, struct drove_resident *resident)
{
    drove_resident_init(resident, state->slots, state->options, state->progress->index);
    resident->args.worker = (uint32_t)get_local_id(0);
    resident->args.workers = (uint32_t)get_local_size(0);
    resident->args.tick = state->progress->tick;
    resident->args.stream = state->progress->stream;
    resident->args.rule = state->progress->rule;
}

/* After the step's own stages come the actions, and after those the stats. A sample ends the turn. */
DROVE_INLINE void drove_persistent_next_stage(const struct drove_persistent_state *state,
                                              struct drove_resident *resident, DROVE_GLOBAL uint32_t *transfer)
{
    uint32_t tick = resident->args.tick, stage = state->progress->stage;
    uint32_t stage_of_step = 0;
    if (DROVE_STEP_STAGES > 1 && stage == DROVE_STAGE_STEP && tick > 0 &&
        drove_stage_of_event(resident->args.stream) + 1 < DROVE_STEP_STAGES) {
        stage_of_step = drove_stage_of_event(resident->args.stream) + 1;
    } else if (stage == DROVE_STAGE_STATS) {
        resident->phases = drove_phases_of_stats(resident, tick);
        drove_resident_take_sample(resident, transfer);
        uint32_t turn = ++state->progress->turn;
        tick = turn < state->options->turns ? drove_resident_tick(resident, turn) : DROVE_NO_TICK;
        stage = DROVE_STAGE_STEP;
    } else {
        stage = drove_resident_find_action(resident, tick, stage) ? stage + 1 : DROVE_STAGE_STATS;
    }
    state->progress->stage = stage;
    drove_resident_find_stage(resident, tick, stage);
    drove_resident_find_stage_of_step(resident, stage_of_step);
}

DROVE_INLINE struct drove_chunk drove_persistent_chunk(const struct drove_persistent_state *state)
{
    struct drove_resident resident;
    drove_persistent_find_run(state, &resident);
    return drove_chunk_of(resident.store, state->progress->phase == DROVE_PHASE_SCAN_BINS, true);
}

DROVE_INLINE struct drove_sorting drove_persistent_sorting(const struct drove_persistent_state *state)
{
    struct drove_sorting sorting = {state->progress->listed, state->progress->size, state->progress->gap};
    return sorting;
}

/* Move on within a scan or a sort. Returns false once there is no more of it, or if there was none. */
DROVE_INLINE bool drove_persistent_phase_goes_on(const struct drove_persistent_state *state,
                                                 const struct drove_resident *resident)
{
    volatile __local struct drove_progress *progress = state->progress;
    if (drove_is_scan(progress->phase)) {
        progress->carry = drove_scan_add(progress->carry, drove_group_total(state->space));
        progress->tile += drove_tile_entries();
        return progress->tile < drove_persistent_chunk(state).end;
    }
#ifdef DROVE_HAS_BINS
    if (progress->phase == DROVE_PHASE_ORDER_BINS || progress->phase == DROVE_SORTING) {
        struct drove_sorting sorting = progress->phase == DROVE_SORTING
                                           ? drove_next_sort_pass(resident->store, drove_persistent_sorting(state))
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
DROVE_INLINE void drove_persistent_choose_phase(const struct drove_persistent_state *state,
                                                DROVE_GLOBAL uint32_t *transfer)
{
    struct drove_resident resident;
    drove_persistent_find_run(state, &resident);
    if (drove_persistent_phase_goes_on(state, &resident))
        return;
    drove_phase_set left = state->progress->left;
    while (!left || resident.store->diagnostics.failure.after_tick) {
        drove_persistent_next_stage(state, &resident, transfer);
        left = resident.phases & DROVE_PERSISTENT_PHASES;
        if (resident.args.tick == DROVE_NO_TICK)
            break;
    }
    state->progress->phase = left ? (uint32_t)drove_first_phase(left) : DROVE_NO_PHASE;
    state->progress->left = left & (left - 1);
    state->progress->tile = state->progress->carry = 0;
    state->progress->tick = resident.args.tick;
    state->progress->stream = resident.args.stream;
    state->progress->rule = resident.args.rule;
}

/* A step has code of its own, which is then free of the actions'. */
DROVE_INLINE void drove_persistent_execute(const struct drove_persistent_state *state, enum drove_phase phase)
{
    if (!(DROVE_PERSISTENT_PHASES & DROVE_PHASE_BIT(phase)) || state->progress->phase != phase)
        return;
    struct drove_resident resident;
    drove_persistent_find_run(state, &resident);
    if (phase != DROVE_PHASE_MEMBERS && phase != DROVE_PHASE_CELLS) {
        drove_phase_execute(resident.store, phase, &resident.args);
    } else if (resident.args.rule == DROVE_RULE_STEP) {
        resident.args.stream = DROVE_STAGE_EVENT(resident.args);
        drove_phase_execute(resident.store, phase, &resident.args);
    } else {
        resident.args.rule &= DROVE_ACTION_MASK;
        drove_phase_execute(resident.store, phase, &resident.args);
    }
}

DROVE_INLINE void drove_persistent_execute_chosen(const struct drove_persistent_state *state)
{
    drove_persistent_execute(state, DROVE_PHASE_CHOOSE_SPLICE);
    drove_persistent_execute(state, DROVE_PHASE_SPLICE);
    drove_persistent_execute(state, DROVE_PHASE_COPY_MEMBERS);
    drove_persistent_execute(state, DROVE_PHASE_CLEAR_INBOXES);
    drove_persistent_execute(state, DROVE_PHASE_FILL_INBOXES);
    drove_persistent_execute(state, DROVE_PHASE_ORDER_INBOXES);
    drove_persistent_execute(state, DROVE_PHASE_CLEAR_BINS);
    drove_persistent_execute(state, DROVE_PHASE_COUNT_BINS);
    drove_persistent_execute(state, DROVE_PHASE_FILL_BINS);
    drove_persistent_execute(state, DROVE_PHASE_ORDER_BINS);
    drove_persistent_execute(state, DROVE_PHASE_MARK_SENSED);
    drove_persistent_execute(state, DROVE_PHASE_SENSE);
    drove_persistent_execute(state, DROVE_PHASE_CLAIM);
    drove_persistent_execute(state, DROVE_PHASE_RESOLVE);
    drove_persistent_execute(state, DROVE_PHASE_MEMBERS);
    drove_persistent_execute(state, DROVE_PHASE_RELEASE);
    drove_persistent_execute(state, DROVE_PHASE_DEPOSIT);
    drove_persistent_execute(state, DROVE_PHASE_ADD_DEPOSITS);
    drove_persistent_execute(state, DROVE_PHASE_CELLS);
    drove_persistent_execute(state, DROVE_PHASE_EDGES);
    drove_persistent_execute(state, DROVE_PHASE_LIST_EDITS);
    drove_persistent_execute(state, DROVE_PHASE_COUNT_LINKS);
    drove_persistent_execute(state, DROVE_PHASE_RESIZE);
    drove_persistent_execute(state, DROVE_PHASE_COMPACT);
    drove_persistent_execute(state, DROVE_PHASE_CLEAR_OCCUPANTS);
    drove_persistent_execute(state, DROVE_PHASE_COUNT_OCCUPANTS);
    drove_persistent_execute(state, DROVE_PHASE_TALLY);
    drove_persistent_execute(state, DROVE_PHASE_GATHER);
#ifdef DROVE_HAS_BINS
    if (state->progress->phase == DROVE_SORTING) {
        struct drove_resident resident;
        drove_persistent_find_run(state, &resident);
        drove_sort_pass(resident.store, drove_persistent_sorting(state));
    }
#endif
}

/* One tile, if a scan is in hand. */
DROVE_INLINE void drove_persistent_scan(const struct drove_persistent_state *state)
{
    struct drove_chunk chunk;
    if (drove_is_scan(state->progress->phase)) {
        chunk = drove_persistent_chunk(state);
        drove_read_tile(&chunk, state->progress->tile, state->space);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (drove_is_scan(state->progress->phase))
        drove_scan_segments(state->space);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (drove_is_scan(state->progress->phase)) {
        chunk = drove_persistent_chunk(state);
        drove_write_tile(&chunk, state->progress->tile, state->progress->carry, state->space);
    }
}

__kernel void drove_persistent(DROVE_GLOBAL struct drove_slot *slots, DROVE_GLOBAL uint32_t *transfer,
                               struct drove_pack_options options)
{
    __local struct drove_scan_space space;
    __local struct drove_progress progress;
    const struct drove_persistent_state state = {slots, &options, &progress, &space};
    /* At the end of a turn before the first, in which it had no tick. */
    const struct drove_progress before = {.index = (uint32_t)get_group_id(1),
                                          .turn = ~0U,
                                          .stage = DROVE_STAGE_STATS,
                                          .phase = DROVE_NO_PHASE,
                                          .tick = DROVE_NO_TICK};
    if (get_local_id(0) == 0)
        progress = before;
    do {
        barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0)
            drove_persistent_choose_phase(&state, transfer);
        barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
        drove_persistent_execute_chosen(&state);
        if (drove_is_scan(DROVE_PHASE_SCAN_BINS) || drove_is_scan(DROVE_PHASE_SCAN_TURNOVER))
            drove_persistent_scan(&state);
    } while (state.progress->phase != DROVE_NO_PHASE);
}
