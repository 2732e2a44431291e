/* The kernels of a grid, agent or network model, whose file comes first. Each launch serves a whole pack, with a row of
 * work-groups for each run. A submission is:
 *
 *     drove_start_runs, drove_populate   if it has new runs
 *     its turns                          one launch of persistent.cl, or one of phase_kernels.cl for each phase
 *     drove_finish                       diagnostics, and the digests of runs that have ended
 *     reduce                             in reduce/driver.cl
 *
 * Phases need a barrier between them. OpenCL has one only within a work-group, or at the end of a launch. So a run
 * either has one work-group, which makes many ticks in a launch, or has many and pays for a launch at each phase. The
 * host sets DROVE_HAS_PHASE_KERNELS to 1 if the study may need the second way.
 *
 * A config's one table is the head of its store, and lies where the store begins. */
#include "phased/resident.cl"
#include "phased/scan.cl"
#include "phased/sort.cl"

#include "phased/persistent.cl"
#if DROVE_HAS_PHASE_KERNELS
#include "phased/phase_kernels.cl"
#endif

/* What store_clear() does on the host. */
DROVE_INLINE void drove_clear_store(DROVE_GLOBAL struct drove_store *store, DROVE_GLOBAL const struct drove_store *head)
{
    for (int part = 0; part + 1 < DROVE_STORE_PARTS; part++) {
        DROVE_GLOBAL uint32_t *words = (DROVE_GLOBAL uint32_t *)((DROVE_GLOBAL char *)store + head->parts[part]);
        uint64_t count = drove_part_is_cleared(part) ? (head->parts[part + 1] - head->parts[part]) / sizeof *words : 0;
        DROVE_EACH (word, count)
            words[word] = part == DROVE_PART_MEMBERS && word < head->members ? word : 0;
    }
#ifdef TABLE
    DROVE_GLOBAL double *row = (DROVE_GLOBAL double *)((DROVE_GLOBAL char *)store + head->parts[DROVE_PART_TABLE]);
    if (get_global_id(0) > 0)
        return;
    *row++ = 0;
#define COLUMN(name, preset, help) *row++ = preset;
    TABLE
#undef COLUMN
#endif
}

/* The first launch of a start. */
__kernel void drove_start_runs(DROVE_GLOBAL struct drove_slot *slots, DROVE_GLOBAL uint32_t *transfer,
                               struct drove_pack_options options)
{
    struct drove_start start = drove_own_start(transfer, &options);
    DROVE_GLOBAL struct drove_store *store =
        (DROVE_GLOBAL struct drove_store *)(drove_slot_words(slots, &options, start.index) + options.planes_at);
    DROVE_GLOBAL const struct drove_store *head =
        (DROVE_GLOBAL const struct drove_store *)(transfer + start.config_at + (options.tables_at - options.values_at));
    drove_take_slot(slots, transfer, &options, &start, options.tables_at);
    if (start.given == DROVE_GIVEN_ALL && get_global_id(0) == 0)
        drove_values_find_data(store->values, transfer + start.config_at, slots, &options);
    if (start.given == DROVE_GIVEN_ALL)
        return;
    drove_clear_store(store, head);
    if (get_global_id(0) > 0)
        return;
    for (uint32_t word = 0; word < DROVE_WORDS_OF(struct drove_store); word++)
        ((DROVE_GLOBAL uint32_t *)store)[word] = ((DROVE_GLOBAL const uint32_t *)head)[word];
    drove_values_find_data(store->values, transfer + start.config_at, slots, &options);
    store->seed = start.slot.seed;
    store->links = start.links;
}

/* The rest, with a launch for each phase in which the `initial_` rules have a part. */
__kernel void drove_populate(DROVE_GLOBAL struct drove_slot *slots, DROVE_GLOBAL uint32_t *transfer,
                             struct drove_pack_options options, struct drove_phase_launch launch)
{
    struct drove_resident resident;
    drove_resident_init(&resident, slots, &options, drove_own_start(transfer, &options).index);
    resident.args.tick = 0;
    resident.args.rule = DROVE_RULE_INITIAL;
    resident.args.stream = DROVE_STREAM_INITIAL;
    resident.phases = DROVE_PHASE_BIT(launch.phase);
    if (drove_is_due(&resident, DROVE_PHASE_CELLS))
        drove_phase_execute(resident.store, DROVE_PHASE_CELLS, &resident.args);
    else if (drove_is_due(&resident, DROVE_PHASE_MEMBERS))
        drove_phase_execute(resident.store, DROVE_PHASE_MEMBERS, &resident.args);
    else if (drove_is_due(&resident, DROVE_PHASE_DEPOSIT))
        drove_phase_execute(resident.store, DROVE_PHASE_DEPOSIT, &resident.args);
    else if (drove_is_due(&resident, DROVE_PHASE_ADD_DEPOSITS))
        drove_phase_execute(resident.store, DROVE_PHASE_ADD_DEPOSITS, &resident.args);
    else if (drove_is_due(&resident, DROVE_PHASE_COUNT_OCCUPANTS))
        drove_phase_execute(resident.store, DROVE_PHASE_COUNT_OCCUPANTS, &resident.args);
    else if (drove_is_due(&resident, DROVE_PHASE_CLEAR_OCCUPANTS))
        drove_phase_execute(resident.store, DROVE_PHASE_CLEAR_OCCUPANTS, &resident.args);
}

/* After a submission's turns: each run's diagnostics, and the digest of each that it ended. */
__kernel void drove_finish(DROVE_GLOBAL struct drove_slot *slots, DROVE_GLOBAL uint32_t *transfer,
                           struct drove_pack_options options)
{
    DROVE_GLOBAL struct drove_readback *readback = drove_readback(transfer, &options, get_group_id(1));
    struct drove_resident resident;
    drove_resident_init(&resident, slots, &options, get_group_id(1));
    if (drove_resident_tick(&resident, 0) == DROVE_NO_TICK)
        return;
    uint32_t failed_after = resident.store->diagnostics.failure.after_tick;
    bool has_ended = drove_resident_tick(&resident, options.turns) == DROVE_NO_TICK;
    DROVE_EACH (word, DROVE_WORDS_OF(struct drove_diagnostics))
        ((DROVE_GLOBAL uint32_t *)(readback + 1))[word] =
            ((DROVE_GLOBAL const uint32_t *)&resident.store->diagnostics)[word];
    drove_resident_find_stage(&resident, resident.slot->end_tick, DROVE_STAGE_STATS);
    if (resident.args.worker == 0) {
        readback->failed_after = failed_after;
        readback->has_ended = has_ended;
        readback->end_tick = resident.args.tick;
    }
    if (!has_ended || failed_after)
        return;
    struct drove_context context;
    drove_context_open(&context, resident.store, &resident.args);
    uint64_t digest = drove_digest_all_but_links(&context) + drove_digest_links(&context);
    if (digest)
        drove_atomic_add_64(&readback->digest_low, digest);
}
