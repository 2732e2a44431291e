/* The kernels of a grid, agent or network model, whose file comes first. Each serves a whole pack. A submission starts
 * its new runs, makes its turns by riding or with a launch for each phase, and signs off. The host sets DROVE_LAUNCHES
 * to 1 if the study may need the second way.
 *
 * A config's one table is the head of its store, and lies where the store begins. */
#include "phased/rider.cl"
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
__kernel void drove_start_runs(GLOBAL struct seat *seats, GLOBAL uint32_t *traffic, struct pack_orders orders)
{
    struct drove_start start = drove_own_start(traffic, &orders);
    GLOBAL struct store *store =
        (GLOBAL struct store *)(drove_seat_words(seats, &orders, start.index) + orders.planes_at);
    GLOBAL const struct store *head =
        (GLOBAL const struct store *)(traffic + start.config_at + (orders.tables_at - orders.values_at));
    drove_take_seat(seats, traffic, &orders, &start, orders.tables_at);
    if (start.given == DROVE_GIVEN_ALL)
        return;
    drove_clear_store(store, head);
    if (get_global_id(0) > 0)
        return;
    for (uint32_t word = 0; word < WORDS_OF(struct store); word++)
        ((GLOBAL uint32_t *)store)[word] = ((GLOBAL const uint32_t *)head)[word];
    store->seed = start.seat.seed;
    store->links = start.links;
}

/* The rest, with a launch for each phase in which the `initial_` rules have a part. */
__kernel void drove_populate(GLOBAL struct seat *seats, GLOBAL uint32_t *traffic, struct pack_orders orders,
                             struct errand errand)
{
    struct rider rider;
    rider_init(&rider, seats, &orders, drove_own_start(traffic, &orders).index);
    rider.cue.tick = 0;
    rider.cue.deed = DEED_INITIAL;
    rider.cue.stream = STREAM_INITIAL;
    rider.phases = PHASE_BIT(errand.phase);
    if (drove_is_due(&rider, PHASE_CELLS))
        phase_perform(rider.store, PHASE_CELLS, &rider.cue);
    else if (drove_is_due(&rider, PHASE_MEMBERS))
        phase_perform(rider.store, PHASE_MEMBERS, &rider.cue);
    else if (drove_is_due(&rider, PHASE_DEPOSIT))
        phase_perform(rider.store, PHASE_DEPOSIT, &rider.cue);
    else if (drove_is_due(&rider, PHASE_ABSORB))
        phase_perform(rider.store, PHASE_ABSORB, &rider.cue);
}

/* After a submission's turns: each run's trouble, and the digest of each that it ended. */
__kernel void drove_sign_off(GLOBAL struct seat *seats, GLOBAL uint32_t *traffic, struct pack_orders orders)
{
    GLOBAL struct landing *landing = drove_landing(traffic, &orders, get_group_id(1));
    struct rider rider;
    rider_init(&rider, seats, &orders, get_group_id(1));
    if (rider_tick(&rider, 0) == NO_TICK)
        return;
    uint32_t failed_after = rider.store->trouble.failure.after_tick;
    bool has_ended = rider_tick(&rider, orders.turns) == NO_TICK;
    DROVE_EACH (word, WORDS_OF(struct trouble))
        ((GLOBAL uint32_t *)(landing + 1))[word] = ((GLOBAL const uint32_t *)&rider.store->trouble)[word];
    rider_find_stage(&rider, rider.seat->end_tick, STAGE_STATS);
    if (rider.cue.worker == 0) {
        landing->failed_after = failed_after;
        landing->has_ended = has_ended;
        landing->end_tick = rider.cue.tick;
    }
    if (!has_ended || failed_after)
        return;
    struct scene scene;
    scene_open(&scene, rider.store, &rider.cue);
    uint64_t digest = digest_share(&scene);
    if (digest)
        atomic_add_64(&landing->digest_low, digest);
}
