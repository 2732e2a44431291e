/* The automaton's kernels, each of which serves a whole pack. A submission starts its new runs, makes its turns by
 * riding or with a launch for each, and signs off.
 *
 * The host tabulates the rule, so stepping needs no floating point and none of the model's own code. The host defines
 * COUNTED_STATES and COUNTED_SET. If DROVE_HAS_RULES is 1 it puts the model's file first, and otherwise it defines
 * STATES, NEIGHBOURS, BOUNDARY, UPDATE and CENSUS. JUDGES is 1 if the rules can judge a stop condition, which is then
 * on the stat DROVE_STOP_STAT. */
#include "automaton/rules.cl"

__kernel void drove_start_runs(GLOBAL struct slot *slots, GLOBAL uint32_t *traffic, struct pack_options options)
{
    struct drove_start start = drove_own_start(traffic, &options);
    GLOBAL struct readback *readback = drove_readback(traffic, &options, start.index);
    struct resident resident;
    resident_init(&resident, slots, &options, start.index, start.slot);
    /* The slot's own copy is whole only after this launch. */
    resident.config = traffic + start.config_at;
    drove_take_slot(slots, traffic, &options, &start, options.config_end);
    DROVE_EACH (word, resident.cells.plane_words) {
        struct site site = drove_site_of(&resident, word);
        Word cells[STATES] = {0};
        uint32_t after_bad_bit = 0;
        if (start.given == DROVE_GIVEN_ALL)
            site_load(&site, &resident.cells, cells);
        else
            after_bad_bit = drove_populate(&resident, &site, cells);
        if (after_bad_bit) {
            atomic_max(&readback->bad_cell, ~(word * 32 + after_bad_bit - 1));
            atomic_max(&readback->failed_after, 1U);
        }
        resident_act(&resident, &site, 0, cells);
        site_store(&site, &resident.cells, cells);
    }
}

INLINE void sums_clear(__local uint32_t *sums, uint32_t count)
{
    for (size_t slot = get_local_id(0); slot < count; slot += get_local_size(0))
        sums[slot] = 0;
}

/* All of a submission's turns, for runs that fit in local memory. A run has one work-group. Ticks take two sets of sums
 * by turns, so that one barrier a pass is enough. */
__kernel void automaton_ride(GLOBAL struct slot *slots, GLOBAL uint32_t *traffic, struct pack_options options,
                             __local uint32_t *planes)
{
    __local uint32_t sums[2 * TALLY_WORDS], has_stopped[1];
    __local struct drove_group_notes notes;
    struct resident resident;
    resident_init(&resident, slots, &options, get_group_id(1), slots[get_group_id(1)]);
    uint32_t tick = slot_tick(resident.slot, options.turn), words = tick == NO_TICK ? 0 : drove_side_words(&resident);
    uint32_t last = tick == NO_TICK ? NO_TICK : tick + options.turns - 1;
    last = tick != NO_TICK && last > resident.slot.end_tick ? resident.slot.end_tick : last;
    GLOBAL uint32_t *kept = resident.cells.global_words + resident.cells.origin;
    drove_prepare_steps(&resident, tick != NO_TICK, &notes);
    resident.cells.origin = 0;
    resident.cells.is_local = true;
    resident.cells.local_words = planes;
    DROVE_EACH (at, words)
        planes[tick % 2 * words + at] = kept[tick % 2 * words + at];
    sums_clear(sums, 2 * TALLY_WORDS);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    /* Even an empty slot goes round once: PoCL 3.1 miscompiles barriers in a loop that may be skipped. */
    do {
        __local uint32_t *tally = sums + (size_t)(tick % 2) * TALLY_WORDS;
        resident_tally(&resident, tick, tally);
        drove_pass(&resident, tick, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        DROVE_EACH (slot, pack_is_sampled(&options, tick) ? TALLY_WORDS : 0) {
            resident_sample(&options, traffic, tick)[slot] = tally[slot];
            tally[slot] = 0;
        }
        if (PASSES == 2) {
            drove_pass(&resident, tick, 1);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (JUDGES) {
            barrier(CLK_GLOBAL_MEM_FENCE);
            if (get_local_id(0) == 0)
                *has_stopped = resident_stops(&resident, traffic, tick);
            barrier(CLK_LOCAL_MEM_FENCE);
            /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): work-item 0 has set it */
            if (*has_stopped)
                last = resident.slot.end_tick = tick;
        }
    } while (tick++ != last);
    uint32_t side = (last == resident.slot.end_tick ? last : tick) % 2;
    DROVE_EACH (at, words)
        kept[side * words + at] = planes[side * words + at];
    if (JUDGES && get_local_id(0) == 0)
        slots[get_group_id(1)].end_tick = resident.slot.end_tick;
}

/* For one work-item of each group: one more than the tick at which the run has stopped before the submission's turn
 * `turn`, or 0. A tally is whole only once its launch has ended, so every work-group of the next judges it. They hand
 * the verdict on through two words by turns, so that none is written in a launch that reads it. */
INLINE uint32_t drove_stopped_after(const struct resident *resident, GLOBAL uint32_t *traffic, uint32_t turn)
{
    if (!JUDGES)
        return 0;
    GLOBAL uint32_t *verdicts = drove_readback(traffic, resident->options, get_group_id(1))->stopped_after;
    uint32_t after = verdicts[turn % 2];
    uint32_t before = turn ? slot_tick(resident->slot, resident->options->turn + turn - 1) : NO_TICK;
    after = !after && resident_stops(resident, traffic, before) ? before + 1 : after;
    if (get_group_id(0) == 0)
        verdicts[(turn + 1) % 2] = after;
    return after;
}

/* One turn, for larger runs. Each work-item sums several words and each group its work-items, so that few atomics
 * reach global memory. */
__kernel void automaton_step(GLOBAL struct slot *slots, GLOBAL uint32_t *traffic, struct pack_options options,
                             uint32_t turn)
{
    __local uint32_t sums[TALLY_WORDS];
    __local struct drove_group_notes notes;
    struct resident resident;
    resident_init(&resident, slots, &options, get_group_id(1), slots[get_group_id(1)]);
    sums_clear(sums, TALLY_WORDS);
    uint32_t tick = slot_tick(resident.slot, options.turn + turn);
    drove_prepare_steps(&resident, tick != NO_TICK, &notes);
    if (get_local_id(0) == 0 && drove_stopped_after(&resident, traffic, turn))
        notes.words = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    resident_tally(&resident, tick, sums);
    if (PASSES == 1)
        drove_pass(&resident, tick, 0);
    else
        drove_pass_in_strips(&resident, tick, 0);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (PASSES == 2)
        drove_pass_in_strips(&resident, tick, 1);
    for (size_t slot = get_local_id(0); slot < TALLY_WORDS; slot += get_local_size(0))
        if (sums[slot])
            atomic_add(&resident_sample(&options, traffic, tick)[slot], sums[slot]);
}

/* After a submission's turns: the stats of its samples, and the digest of each run that it ended. */
__kernel void automaton_sign_off(GLOBAL struct slot *slots, GLOBAL uint32_t *traffic, struct pack_options options)
{
    __local uint32_t stopped_after[1];
    GLOBAL struct readback *readback = drove_readback(traffic, &options, get_group_id(1));
    struct resident resident;
    resident_init(&resident, slots, &options, get_group_id(1), slots[get_group_id(1)]);
    if (get_local_id(0) == 0)
        *stopped_after = drove_stopped_after(&resident, traffic, options.turns);
    barrier(CLK_LOCAL_MEM_FENCE);
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): work-item 0 has set it */
    if (*stopped_after)
        resident.slot.end_tick = *stopped_after - 1;
    uint32_t first = slot_tick(resident.slot, options.turn), end_tick = resident.slot.end_tick;
    bool has_ended = slot_tick(resident.slot, options.turn + options.turns) == NO_TICK;
    if (first == NO_TICK)
        return;
    drove_measure_samples(&resident, traffic, first, has_ended ? end_tick + 1 : first + options.turns);
    if (!has_ended)
        return;
    struct cells cells = drove_side(&resident, end_tick % 2);
    uint64_t digest = 0;
    DROVE_EACH (word, cells.plane_words) {
        struct site site = drove_site_of(&resident, word);
        digest += site_digest(&site, &cells);
    }
    if (get_global_id(0) == 0) {
        digest += lattice_shape_digest(resident.slot.width, resident.slot.height);
        readback->has_ended = 1;
        readback->end_tick = end_tick;
    }
    if (digest)
        atomic_add_64(&readback->digest_low, digest);
}
