/* A kernel for each phase, for runs that many work-groups share. Each holds only its own phase, and so takes only that
 * one's registers. A kernel's name ends in its phase's. */
#include "phased/tally.cl"

#define DROVE_ARGUMENTS \
    GLOBAL struct slot *slots, GLOBAL uint32_t *traffic, struct pack_options options, struct errand errand

/* `stage` is a constant where a phase comes in only one. */
INLINE void drove_open_stage(struct resident *resident, GLOBAL struct slot *slots, const struct pack_options *options,
                             uint32_t turn, uint32_t stage)
{
    resident_init(resident, slots, options, get_group_id(1));
    resident_find_stage(resident, resident_tick(resident, turn), stage);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these are declarations */
#define DROVE_KERNEL(name, phase, stage)                                  \
    __kernel void drove_##name(DROVE_ARGUMENTS)                           \
    {                                                                     \
        struct resident resident;                                         \
        drove_open_stage(&resident, slots, &options, errand.turn, stage); \
        if (drove_is_due(&resident, phase))                               \
            phase_perform(resident.store, phase, &resident.cue);          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* Both rules of an action, which is too rare to need a kernel for each. */
__kernel void drove_act(DROVE_ARGUMENTS)
{
    struct resident resident;
    drove_open_stage(&resident, slots, &options, errand.turn,
                     STAGE_FIRST_ACTION + (errand.stage - 1) % (STAGE_STATS / 2));
    if (errand.phase == PHASE_MEMBERS && drove_is_due(&resident, PHASE_MEMBERS))
        phase_perform(resident.store, PHASE_MEMBERS, &resident.cue);
    if (errand.phase == PHASE_CELLS && drove_is_due(&resident, PHASE_CELLS))
        phase_perform(resident.store, PHASE_CELLS, &resident.cue);
}

#ifdef HAS_LINKS
DROVE_KERNEL(choose_splice, PHASE_CHOOSE_SPLICE, errand.stage)
DROVE_KERNEL(splice, PHASE_SPLICE, errand.stage)
#endif

#if defined(HAS_BINS) || defined(MAX_AGENTS)
/* These two serve bins and fates alike. They must have the same work-groups. */
__kernel void drove_sum(DROVE_ARGUMENTS)
{
    __local struct drove_scan_space space;
    struct resident resident;
    drove_open_stage(&resident, slots, &options, errand.turn, errand.stage);
    struct drove_chunk chunk = drove_chunk_of(resident.store, errand.phase == PHASE_SUM_BINS,
                                              drove_is_due(&resident, (enum phase)errand.phase));
    drove_sum_chunk(&chunk, &space);
}

__kernel void drove_scan(DROVE_ARGUMENTS)
{
    __local struct drove_scan_space space;
    struct resident resident;
    drove_open_stage(&resident, slots, &options, errand.turn, errand.stage);
    struct drove_chunk chunk = drove_chunk_of(resident.store, errand.phase == PHASE_SCAN_BINS,
                                              drove_is_due(&resident, (enum phase)errand.phase));
    drove_scan_chunk(&chunk, &space);
}
#endif

#ifdef HAS_BINS
DROVE_KERNEL(clear_bins, PHASE_CLEAR_BINS, STAGE_STEP)
DROVE_KERNEL(count_bins, PHASE_COUNT_BINS, STAGE_STEP)
DROVE_KERNEL(fill_bins, PHASE_FILL_BINS, STAGE_STEP)

__kernel void drove_order_bins(DROVE_ARGUMENTS)
{
    struct resident resident;
    drove_open_stage(&resident, slots, &options, errand.turn, STAGE_STEP);
    bool is_due = drove_is_due(&resident, PHASE_ORDER_BINS);
    if (is_due)
        phase_perform(resident.store, PHASE_ORDER_BINS, &resident.cue);
    drove_order_crowded_bins(resident.store, is_due);
}
#endif

#ifdef SENSES
DROVE_KERNEL(sense, PHASE_SENSE, STAGE_STEP)
#endif

#ifdef CLAIMS
DROVE_KERNEL(claim, PHASE_CLAIM, STAGE_STEP)
DROVE_KERNEL(contest, PHASE_CONTEST, STAGE_STEP)
DROVE_KERNEL(release, PHASE_RELEASE, STAGE_STEP)
#endif

#ifdef MEMBER_FIELDS
DROVE_KERNEL(members, PHASE_MEMBERS, STAGE_STEP)
#endif

#ifdef LAYERS
DROVE_KERNEL(deposit, PHASE_DEPOSIT, errand.stage)
DROVE_KERNEL(absorb, PHASE_ABSORB, errand.stage)
#endif

#ifdef CELL_FIELDS
DROVE_KERNEL(cells, PHASE_CELLS, STAGE_STEP)
#endif

#ifdef MAX_AGENTS
DROVE_KERNEL(settle_fates, PHASE_SETTLE_FATES, errand.stage)
DROVE_KERNEL(move_members, PHASE_MOVE_MEMBERS, errand.stage)
#endif

__kernel void drove_tally(DROVE_ARGUMENTS)
{
    __local struct drove_tally_space space;
    struct resident resident;
    struct scene scene;
    drove_open_stage(&resident, slots, &options, errand.turn, STAGE_STATS);
    bool is_due = drove_is_due(&resident, PHASE_TALLY);
    if (is_due)
        scene_open(&scene, resident.store, &resident.cue);
    drove_tally_units(&scene, is_due, &space);
}

/* With one work-group for each run. It gathers too. */
__kernel void drove_measure(DROVE_ARGUMENTS)
{
    struct resident resident;
    drove_open_stage(&resident, slots, &options, errand.turn, STAGE_STATS);
    if (drove_is_due(&resident, PHASE_GATHER))
        phase_perform(resident.store, PHASE_GATHER, &resident.cue);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        resident_take_sample(&resident, traffic);
}
