/* The automaton's kernels. Each launch serves a whole pack, with a row of work-groups for each run, and a work-item has
 * one word at a time. A submission is:
 *
 *     drove_start_runs   if it has new runs
 *     its turns          one launch of drove_persistent if a run fits in local memory, or else drove_step for each
 *     drove_finish       stats from the tallies, and the digests of runs that have ended
 *     reduce             in reduce/driver.cl
 *
 * The host tabulates the rule, so stepping needs no floating point and none of the model's own code. The host defines
 * DROVE_COUNTED_STATES and DROVE_COUNTED_SET. If DROVE_HAS_RULES is 1 it puts the model's file first, and otherwise it
 * defines STATES, NEIGHBOURS, BOUNDARY, UPDATE and CENSUS. DROVE_CHECKS_STOP is 1 if the device tests a stop condition,
 * which is then on the stat DROVE_STOP_STAT. DROVE_SETS_PARAMS is 1 if an action sets parameters. */
#include "automaton/rules.cl"

__kernel void drove_start_runs(DROVE_GLOBAL struct drove_slot *slots, DROVE_GLOBAL uint32_t *transfer,
                               struct drove_pack_options options)
{
    struct drove_start start = drove_own_start(transfer, &options);
    DROVE_GLOBAL struct drove_readback *readback = drove_readback(transfer, &options, start.index);
    struct drove_resident resident;
    drove_resident_init(&resident, slots, &options, start.index, start.slot);
    /* The slot's own copy is whole only after this launch. */
    resident.config = transfer + start.config_at;
    drove_take_slot(slots, transfer, &options, &start, options.config_end);
    DROVE_EACH (word, resident.cells.plane_words) {
        struct drove_site site = drove_site_of(&resident, word);
        drove_word cells[STATES] = {0};
        uint32_t after_bad_bit = 0;
        if (start.given == DROVE_GIVEN_ALL)
            drove_site_load(&site, &resident.cells, cells);
        else
            after_bad_bit = drove_populate(&resident, &site, cells);
        if (after_bad_bit) {
            atomic_max(&readback->bad_cell, ~(word * 32 + after_bad_bit - 1));
            atomic_max(&readback->failed_after, 1U);
        }
        drove_resident_act(&resident, &site, 0, cells);
        drove_site_store(&site, &resident.cells, cells);
    }
}

DROVE_INLINE void drove_sums_clear(__local uint32_t *sums, uint32_t count)
{
    for (size_t slot = get_local_id(0); slot < count; slot += get_local_size(0))
        sums[slot] = 0;
}

/* All of a submission's turns, for runs that fit in local memory. A run has one work-group. Ticks alternate between two
 * sets of sums, so that one barrier a pass is enough. */
__kernel void drove_persistent(DROVE_GLOBAL struct drove_slot *slots, DROVE_GLOBAL uint32_t *transfer,
                               struct drove_pack_options options, __local uint32_t *planes)
{
    __local uint32_t sums[2 * DROVE_TALLY_WORDS], has_stopped[1];
    __local struct drove_group_state group;
    struct drove_resident resident;
    drove_resident_init(&resident, slots, &options, get_group_id(1), slots[get_group_id(1)]);
    uint32_t tick = drove_slot_tick(resident.slot, options.turn),
             words = tick == DROVE_NO_TICK ? 0 : drove_side_words(&resident);
    uint32_t last = tick == DROVE_NO_TICK ? DROVE_NO_TICK : tick + options.turns - 1;
    last = tick != DROVE_NO_TICK && last > resident.slot.end_tick ? resident.slot.end_tick : last;
    DROVE_GLOBAL uint32_t *kept = resident.cells.global_words + resident.cells.origin;
    drove_prepare_steps(&resident, tick, &group);
    resident.cells.origin = 0;
    resident.cells.is_local = true;
    resident.cells.local_words = planes;
    DROVE_EACH (at, words)
        planes[tick % 2 * words + at] = kept[tick % 2 * words + at];
    drove_sums_clear(sums, 2 * DROVE_TALLY_WORDS);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    /* Even an empty slot goes round once: PoCL 3.1 miscompiles barriers in a loop that may be skipped. */
    do {
        __local uint32_t *tally = sums + (size_t)(tick % 2) * DROVE_TALLY_WORDS;
        if (DROVE_SETS_PARAMS) {
            drove_follow_settings(&resident, tick, &group);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        drove_resident_tally(&resident, tick, tally);
        drove_pass(&resident, tick, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        DROVE_EACH (slot, drove_pack_is_sampled(&options, tick) ? DROVE_TALLY_WORDS : 0) {
            drove_resident_sample(&options, transfer, tick)[slot] = tally[slot];
            tally[slot] = 0;
        }
        if (DROVE_PASSES == 2) {
            drove_pass(&resident, tick, 1);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (DROVE_CHECKS_STOP) {
            barrier(CLK_GLOBAL_MEM_FENCE);
            if (get_local_id(0) == 0)
                *has_stopped = drove_resident_stops(&resident, transfer, tick);
            barrier(CLK_LOCAL_MEM_FENCE);
            /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): work-item 0 has set it */
            if (*has_stopped)
                last = resident.slot.end_tick = tick;
        }
    } while (tick++ != last);
    uint32_t side = (last == resident.slot.end_tick ? last : tick) % 2;
    DROVE_EACH (at, words)
        kept[side * words + at] = planes[side * words + at];
    if (DROVE_CHECKS_STOP && get_local_id(0) == 0)
        slots[get_group_id(1)].end_tick = resident.slot.end_tick;
}

/* For one work-item of each group: one more than the tick at which the run has stopped before the submission's turn
 * `turn`, or 0. A tally is whole only once its launch has ended, so every work-group of the next tests it. Launches
 * hand the answer on through two words alternately, so that none is written in a launch that reads it. */
DROVE_INLINE uint32_t drove_stopped_after(const struct drove_resident *resident, DROVE_GLOBAL uint32_t *transfer,
                                          uint32_t turn)
{
    if (!DROVE_CHECKS_STOP)
        return 0;
    DROVE_GLOBAL uint32_t *verdicts = drove_readback(transfer, resident->options, get_group_id(1))->stopped_after;
    uint32_t after = verdicts[turn % 2];
    uint32_t before = turn ? drove_slot_tick(resident->slot, resident->options->turn + turn - 1) : DROVE_NO_TICK;
    after = !after && drove_resident_stops(resident, transfer, before) ? before + 1 : after;
    if (get_group_id(0) == 0)
        verdicts[(turn + 1) % 2] = after;
    return after;
}

/* One turn, for larger runs. Each work-item sums several words and each group its work-items, so that few atomics
 * reach global memory. */
__kernel void drove_step(DROVE_GLOBAL struct drove_slot *slots, DROVE_GLOBAL uint32_t *transfer,
                         struct drove_pack_options options, uint32_t turn)
{
    __local uint32_t sums[DROVE_TALLY_WORDS];
    __local struct drove_group_state group;
    struct drove_resident resident;
    drove_resident_init(&resident, slots, &options, get_group_id(1), slots[get_group_id(1)]);
    drove_sums_clear(sums, DROVE_TALLY_WORDS);
    uint32_t tick = drove_slot_tick(resident.slot, options.turn + turn);
    drove_prepare_steps(&resident, tick, &group);
    if (get_local_id(0) == 0 && drove_stopped_after(&resident, transfer, turn))
        group.words = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    drove_resident_tally(&resident, tick, sums);
    if (DROVE_PASSES == 1)
        drove_pass(&resident, tick, 0);
    else
        drove_pass_in_strips(&resident, tick, 0);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (DROVE_PASSES == 2)
        drove_pass_in_strips(&resident, tick, 1);
    for (size_t slot = get_local_id(0); slot < DROVE_TALLY_WORDS; slot += get_local_size(0))
        if (sums[slot])
            atomic_add(&drove_resident_sample(&options, transfer, tick)[slot], sums[slot]);
}

/* After a submission's turns: the stats of its samples, and the digest of each run that it ended. */
__kernel void drove_finish(DROVE_GLOBAL struct drove_slot *slots, DROVE_GLOBAL uint32_t *transfer,
                           struct drove_pack_options options)
{
    __local uint32_t stopped_after[1];
    DROVE_GLOBAL struct drove_readback *readback = drove_readback(transfer, &options, get_group_id(1));
    struct drove_resident resident;
    drove_resident_init(&resident, slots, &options, get_group_id(1), slots[get_group_id(1)]);
    if (get_local_id(0) == 0)
        *stopped_after = drove_stopped_after(&resident, transfer, options.turns);
    barrier(CLK_LOCAL_MEM_FENCE);
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): work-item 0 has set it */
    if (*stopped_after)
        resident.slot.end_tick = *stopped_after - 1;
    uint32_t first = drove_slot_tick(resident.slot, options.turn), end_tick = resident.slot.end_tick;
    bool has_ended = drove_slot_tick(resident.slot, options.turn + options.turns) == DROVE_NO_TICK;
    if (first == DROVE_NO_TICK)
        return;
    drove_measure_samples(&resident, transfer, first, has_ended ? end_tick + 1 : first + options.turns);
    if (!has_ended)
        return;
    struct drove_cells cells = drove_side(&resident, end_tick % 2);
    uint64_t digest = 0;
    DROVE_EACH (word, cells.plane_words) {
        struct drove_site site = drove_site_of(&resident, word);
        digest += drove_site_digest(&site, &cells);
    }
    if (get_global_id(0) == 0) {
        digest += drove_lattice_shape_digest(resident.slot.width, resident.slot.height);
        readback->has_ended = 1;
        readback->end_tick = end_tick;
    }
    if (digest)
        drove_atomic_add_64(&readback->digest_low, digest);
}
