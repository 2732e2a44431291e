/* The kernels of a grid, agent or network model, whose file comes first. Each serves a whole pack. A submission starts
 * its new runs, makes its turns by riding or with a launch for each phase, and signs off. The host sets DROVE_LAUNCHES
 * to 1 if the study may need the second way.
 *
 * A config's one table is the head of its store, and lies where the store begins. */
#include "phased/resident.cl"
#include "phased/scan.cl"
#include "phased/sort.cl"

#include "phased/ride.cl"
#if DROVE_LAUNCHES
#include "phased/launched.cl"
#endif

/* What store_clear() does on the host. */
INLINE void drove_clear_store(GLOBAL struct store *store, GLOBAL const struct store *head)
{
    for (int part = 0; part + 1 < STORE_PARTS; part++) {
        GLOBAL uint32_t *words = (GLOBAL uint32_t *)((GLOBAL char *)store + head->parts[part]);
        uint64_t count = drove_part_is_cleared(part) ? (head->parts[part + 1] - head->parts[part]) / sizeof *words : 0;
        DROVE_EACH (word, count)
            words[word] = part == PART_MEMBERS && word < head->members ? word : 0;
    }
#ifdef TABLE
    GLOBAL double *row = (GLOBAL double *)((GLOBAL char *)store + head->parts[PART_TABLE]);
    if (get_global_id(0) > 0)
        return;
    *row++ = 0;
#define COLUMN(name, preset, help) *row++ = preset;
    TABLE
#undef COLUMN
#endif
}

/* The first launch of a start. */
__kernel void drove_start_runs(GLOBAL struct slot *slots, GLOBAL uint32_t *traffic, struct pack_options options)
{
    struct drove_start start = drove_own_start(traffic, &options);
    GLOBAL struct store *store =
        (GLOBAL struct store *)(drove_slot_words(slots, &options, start.index) + options.planes_at);
    GLOBAL const struct store *head =
        (GLOBAL const struct store *)(traffic + start.config_at + (options.tables_at - options.values_at));
    drove_take_slot(slots, traffic, &options, &start, options.tables_at);
    if (start.given == DROVE_GIVEN_ALL)
        return;
    drove_clear_store(store, head);
    if (get_global_id(0) > 0)
        return;
    for (uint32_t word = 0; word < WORDS_OF(struct store); word++)
        ((GLOBAL uint32_t *)store)[word] = ((GLOBAL const uint32_t *)head)[word];
    store->seed = start.slot.seed;
    store->links = start.links;
}

/* The rest, with a launch for each phase in which the `initial_` rules have a part. */
__kernel void drove_populate(GLOBAL struct slot *slots, GLOBAL uint32_t *traffic, struct pack_options options,
                             struct errand errand)
{
    struct resident resident;
    resident_init(&resident, slots, &options, drove_own_start(traffic, &options).index);
    resident.cue.tick = 0;
    resident.cue.deed = DEED_INITIAL;
    resident.cue.stream = STREAM_INITIAL;
    resident.phases = PHASE_BIT(errand.phase);
    if (drove_is_due(&resident, PHASE_CELLS))
        phase_perform(resident.store, PHASE_CELLS, &resident.cue);
    else if (drove_is_due(&resident, PHASE_MEMBERS))
        phase_perform(resident.store, PHASE_MEMBERS, &resident.cue);
    else if (drove_is_due(&resident, PHASE_DEPOSIT))
        phase_perform(resident.store, PHASE_DEPOSIT, &resident.cue);
    else if (drove_is_due(&resident, PHASE_ABSORB))
        phase_perform(resident.store, PHASE_ABSORB, &resident.cue);
}

/* After a submission's turns: each run's trouble, and the digest of each that it ended. */
__kernel void drove_sign_off(GLOBAL struct slot *slots, GLOBAL uint32_t *traffic, struct pack_options options)
{
    GLOBAL struct readback *readback = drove_readback(traffic, &options, get_group_id(1));
    struct resident resident;
    resident_init(&resident, slots, &options, get_group_id(1));
    if (resident_tick(&resident, 0) == NO_TICK)
        return;
    uint32_t failed_after = resident.store->trouble.failure.after_tick;
    bool has_ended = resident_tick(&resident, options.turns) == NO_TICK;
    DROVE_EACH (word, WORDS_OF(struct trouble))
        ((GLOBAL uint32_t *)(readback + 1))[word] = ((GLOBAL const uint32_t *)&resident.store->trouble)[word];
    resident_find_stage(&resident, resident.slot->end_tick, STAGE_STATS);
    if (resident.cue.worker == 0) {
        readback->failed_after = failed_after;
        readback->has_ended = has_ended;
        readback->end_tick = resident.cue.tick;
    }
    if (!has_ended || failed_after)
        return;
    struct scene scene;
    scene_open(&scene, resident.store, &resident.cue);
    uint64_t digest = digest_share(&scene);
    if (digest)
        atomic_add_64(&readback->digest_low, digest);
}
