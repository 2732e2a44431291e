/* A kernel for each phase, for runs that many work-groups share. Each holds only its own phase, and so takes only that
 * one's registers. A kernel's name ends in its phase's. */
#include "phased/tally.cl"

#define DROVE_ARGUMENTS                                                                                        \
    DROVE_GLOBAL struct drove_slot *slots, DROVE_GLOBAL uint32_t *transfer, struct drove_pack_options options, \
        struct drove_phase_launch launch

/* `stage` is a constant where a phase comes in only one. */
DROVE_INLINE void drove_open_stage(struct drove_resident *resident, DROVE_GLOBAL struct drove_slot *slots,
                                   const struct drove_pack_options *options, struct drove_phase_launch launch,
                                   uint32_t stage)
{
    drove_resident_init(resident, slots, options, get_group_id(1));
    drove_resident_find_stage(resident, drove_resident_tick(resident, launch.turn), stage);
    drove_resident_find_stage_of_step(resident, launch.stage_of_step);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these are declarations */
#define DROVE_KERNEL(name, phase, stage)                                \
    __kernel void drove_##name(DROVE_ARGUMENTS)                         \
    {                                                                   \
        struct drove_resident resident;                                 \
        drove_open_stage(&resident, slots, &options, launch, stage);    \
        if (drove_is_due(&resident, phase))                             \
            drove_phase_execute(resident.store, phase, &resident.args); \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* Both rules of an action, which is too rare to need a kernel for each. */
__kernel void drove_act(DROVE_ARGUMENTS)
{
    struct drove_resident resident;
    drove_open_stage(&resident, slots, &options, launch,
                     DROVE_STAGE_FIRST_ACTION + (launch.stage - 1) % (DROVE_STAGE_STATS / 2));
    if (launch.phase == DROVE_PHASE_MEMBERS && drove_is_due(&resident, DROVE_PHASE_MEMBERS))
        drove_phase_execute(resident.store, DROVE_PHASE_MEMBERS, &resident.args);
    if (launch.phase == DROVE_PHASE_CELLS && drove_is_due(&resident, DROVE_PHASE_CELLS))
        drove_phase_execute(resident.store, DROVE_PHASE_CELLS, &resident.args);
}

#ifdef DROVE_HAS_REWIRING
DROVE_KERNEL(choose_splice, DROVE_PHASE_CHOOSE_SPLICE, launch.stage)
DROVE_KERNEL(splice, DROVE_PHASE_SPLICE, launch.stage)
#endif

#if defined(READS_BY_ID) && defined(DROVE_MEMBER_FIELDS)
DROVE_KERNEL(copy_members, DROVE_PHASE_COPY_MEMBERS, launch.stage)
#endif

#ifdef DROVE_HAS_MESSAGES
DROVE_KERNEL(clear_inboxes, DROVE_PHASE_CLEAR_INBOXES, DROVE_STAGE_STEP)
DROVE_KERNEL(fill_inboxes, DROVE_PHASE_FILL_INBOXES, DROVE_STAGE_STEP)
DROVE_KERNEL(order_inboxes, DROVE_PHASE_ORDER_INBOXES, DROVE_STAGE_STEP)
#endif

#if defined(DROVE_HAS_BINS) || defined(MAX_AGENTS) || defined(DROVE_HAS_EDITS)
/* These two serve bins and turnover alike. They must have the same work-groups. */
__kernel void drove_sum(DROVE_ARGUMENTS)
{
    __local struct drove_scan_space space;
    struct drove_resident resident;
    drove_open_stage(&resident, slots, &options, launch, launch.stage);
    struct drove_chunk chunk = drove_chunk_of(resident.store, launch.phase == DROVE_PHASE_SUM_BINS,
                                              drove_is_due(&resident, (enum drove_phase)launch.phase));
    drove_sum_chunk(&chunk, &space);
}

__kernel void drove_scan(DROVE_ARGUMENTS)
{
    __local struct drove_scan_space space;
    struct drove_resident resident;
    drove_open_stage(&resident, slots, &options, launch, launch.stage);
    struct drove_chunk chunk = drove_chunk_of(resident.store, launch.phase == DROVE_PHASE_SCAN_BINS,
                                              drove_is_due(&resident, (enum drove_phase)launch.phase));
    drove_scan_chunk(&chunk, &space);
}
#endif

#ifdef DROVE_HAS_BINS
DROVE_KERNEL(clear_bins, DROVE_PHASE_CLEAR_BINS, DROVE_STAGE_STEP)
DROVE_KERNEL(count_bins, DROVE_PHASE_COUNT_BINS, DROVE_STAGE_STEP)
DROVE_KERNEL(fill_bins, DROVE_PHASE_FILL_BINS, DROVE_STAGE_STEP)

__kernel void drove_order_bins(DROVE_ARGUMENTS)
{
    struct drove_resident resident;
    drove_open_stage(&resident, slots, &options, launch, DROVE_STAGE_STEP);
    bool is_due = drove_is_due(&resident, DROVE_PHASE_ORDER_BINS);
    if (is_due)
        drove_phase_execute(resident.store, DROVE_PHASE_ORDER_BINS, &resident.args);
    drove_order_crowded_bins(resident.store, is_due);
}
#endif

#if defined(DROVE_HAS_LINKS) && defined(DROVE_HIDES_MEMBERS)
DROVE_KERNEL(mark_sensed, DROVE_PHASE_MARK_SENSED, DROVE_STAGE_STEP)
#endif

#ifdef SENSES
DROVE_KERNEL(sense, DROVE_PHASE_SENSE, DROVE_STAGE_STEP)
#endif

#ifdef CLAIMS
DROVE_KERNEL(claim, DROVE_PHASE_CLAIM, DROVE_STAGE_STEP)
DROVE_KERNEL(resolve, DROVE_PHASE_RESOLVE, DROVE_STAGE_STEP)
DROVE_KERNEL(release, DROVE_PHASE_RELEASE, DROVE_STAGE_STEP)
#endif

#ifdef DROVE_MEMBER_FIELDS
DROVE_KERNEL(members, DROVE_PHASE_MEMBERS, DROVE_STAGE_STEP)
#endif

#ifdef LAYERS
DROVE_KERNEL(deposit, DROVE_PHASE_DEPOSIT, launch.stage)
DROVE_KERNEL(add_deposits, DROVE_PHASE_ADD_DEPOSITS, launch.stage)
#endif

#ifdef DROVE_HAS_CELL_RULES
DROVE_KERNEL(cells, DROVE_PHASE_CELLS, DROVE_STAGE_STEP)
#endif

#ifdef DROVE_HAS_EDGES
DROVE_KERNEL(edges, DROVE_PHASE_EDGES, DROVE_STAGE_STEP)
#endif

#ifdef DROVE_HAS_EDITS
DROVE_KERNEL(list_edits, DROVE_PHASE_LIST_EDITS, launch.stage)
DROVE_KERNEL(count_links, DROVE_PHASE_COUNT_LINKS, launch.stage)
#endif

#ifdef DROVE_HAS_OCCUPANCY
DROVE_KERNEL(clear_occupants, DROVE_PHASE_CLEAR_OCCUPANTS, launch.stage)
DROVE_KERNEL(count_occupants, DROVE_PHASE_COUNT_OCCUPANTS, launch.stage)
#endif

#if defined(MAX_AGENTS) || defined(DROVE_HAS_EDITS)
DROVE_KERNEL(resize, DROVE_PHASE_RESIZE, launch.stage)
DROVE_KERNEL(compact, DROVE_PHASE_COMPACT, launch.stage)
#endif

__kernel void drove_tally(DROVE_ARGUMENTS)
{
    __local struct drove_tally_space space;
    struct drove_resident resident;
    struct drove_context context;
    drove_open_stage(&resident, slots, &options, launch, DROVE_STAGE_STATS);
    bool is_due = drove_is_due(&resident, DROVE_PHASE_TALLY);
    if (is_due)
        drove_context_open(&context, resident.store, &resident.args);
    drove_tally_units(&context, is_due, &space);
}

/* With one work-group for each run. It gathers too. */
__kernel void drove_measure(DROVE_ARGUMENTS)
{
    struct drove_resident resident;
    drove_open_stage(&resident, slots, &options, launch, DROVE_STAGE_STATS);
    if (drove_is_due(&resident, DROVE_PHASE_GATHER))
        drove_phase_execute(resident.store, DROVE_PHASE_GATHER, &resident.args);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        drove_resident_take_sample(&resident, transfer);
}
