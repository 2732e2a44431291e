/* What happens in a sequential run, for host and device alike. Expects the model's rules.
 *
 *     its start   drove_populate, then whatever the host adds from files, drove_set_up, and drove_settle
 *     a step      the events up to the tick's time, each stage in turn, and drove_settle
 *     an action   its rule, and drove_settle
 *
 * So a sample sees every event up to and including its tick. */
#ifndef DROVE_SEQUENTIAL_TICKS_H
#define DROVE_SEQUENTIAL_TICKS_H

#include "sequential/compaction.h"

/* The fourth word of the Philox counter that gives a key. A step's is its stage's number, from 0. */
enum { DROVE_KEY_OF_PLACES, DROVE_KEY_OF_SETUP, DROVE_KEY_OF_EVENTS, DROVE_KEY_OF_MEASURE };

/* Events that keep scheduling each other with no delay would otherwise never let a tick end. */
enum { DROVE_MOST_EVENTS_AT_ONCE = 100000000 };

/* One key for a stage's rules, and one for its order. */
struct drove_keys {
    uint64_t rules, order;
};

DROVE_INLINE struct drove_keys drove_keys_of(const drove_store *store, uint32_t stream, uint32_t index)
{
    struct drove_philox block = drove_philox_draw(store->seed, 0, store->tick, stream, index);
    struct drove_keys keys = {(uint64_t)block.word[1] << 32 | block.word[0],
                              (uint64_t)block.word[3] << 32 | block.word[2]};
    return keys;
}

#ifdef EVENTS
DROVE_INLINE void drove_call_event(const Params *p, uint32_t rule, Agent *agent, Run *run)
{
#define EVENT(name)                 \
    if (rule == DROVE_EVENT_##name) \
        name(p, agent, run);
    EVENTS
#undef EVENT
}

/* An event's draws go by its rule, its agent, and how many events that agent, or else that rule, has had. The time has
 * no part in them, so the tenth arrival draws the same numbers however fast the servers are. */
DROVE_INLINE void drove_fire_next_event(const Params *p, Run *run)
{
    drove_store *store = run->store;
    const struct drove_heap heap = drove_heap_of(store);
    const drove_event *event = heap.events + heap.entries[1].event;
    bool has_agent = event->agent >= 0;
    Agent *agent = has_agent ? drove_agent_of_event(run, event) : NULL;
    uint32_t rule = event->rule;
    run->value = event->value;
    run->top = 0;
    drove_run_set_time(run, heap.entries[1].time);
    drove_heap_take(store, 1);
    if (has_agent && !agent)
        return;
    uint64_t turn = agent ? ((uint64_t)agent->id + 0x80000000U) << 32 | agent->drove_events_had++
                          : run->world->drove_events_had[rule]++;
    drove_run_set_key(run, drove_split(store->event_key + rule * DROVE_NAME_STEP, turn));
    drove_call_event(p, rule, agent, run);
    drove_compact_if_due(store);
}

DROVE_INLINE bool drove_has_event_due(drove_store *store)
{
    const struct drove_heap heap = drove_heap_of(store);
    return heap.part->count && heap.entries[1].time <= store->tick && !drove_has_failed(store);
}

DROVE_APART void drove_fire_events(drove_store *store)
{
    const Params params = drove_params_from(store->values);
    Run run;
    drove_run_open(&run, store);
    for (uint64_t at_once = 0; drove_has_event_due(store);) {
        at_once = drove_heap_of(store).entries[1].time == run.time ? at_once + 1 : 0;
        if (drove_require(&run, at_once < DROVE_MOST_EVENTS_AT_ONCE || at_once < 4 * (uint64_t)store->most_events,
                          "events keep scheduling others with no delay, so time cannot move on"))
            drove_fire_next_event(&params, &run);
    }
}
#endif

DROVE_INLINE void drove_settle(drove_store *store)
{
    drove_compact_if_due(store);
#ifdef EVENTS
    if (drove_has_event_due(store))
        drove_fire_events(store);
#endif
    store->time = store->tick;
}

DROVE_INLINE void drove_clear_cells(const Run *run, uint32_t agents)
{
#ifdef DROVE_HAS_CELLS
    Cell *cell = run->cells;
#if DROVE_SPACE == DROVE_SPACE_HEXAGONS && BOUNDARY == TORUS
    drove_require(run, run->height % 2 == 0, "a torus of hexagons needs an even number of rows");
#endif
    for (int y = 0; y < run->height; y++)
        for (int x = 0; x < run->width; x++, cell++) {
            drove_clear_record(cell, sizeof *cell);
            cell->drove_x = (short)x;
            cell->drove_y = (short)y;
        }
    run->store->bins[0] = (uint32_t)run->width;
    run->store->bins[1] = (uint32_t)run->height;
    run->store->bins_per_length[0] = run->store->bins_per_length[1] = 1;
#ifdef ONE_PER_CELL
    drove_clear_record(run->marks, run->store->parts[DROVE_MARKS].used);
    drove_list_empties(run->store);
#endif
#elif defined(DROVE_IS_CONTINUOUS)
    drove_rebin(run->store, agents);
#endif
}

/* Make the cells and the first agents, who are nowhere yet. Only the store's head need have been written. */
DROVE_APART void drove_populate(drove_store *store)
{
    Run run;
    DROVE_GLOBAL double *defaults = DROVE_PART(store, double, DROVE_TABLE);
    *defaults++ = 0;
#ifdef TABLE
#define COLUMN(name, preset, help) *defaults++ = preset;
    TABLE
#undef COLUMN
#endif
    drove_run_open(&run, store);
    drove_clear_record(run.world, sizeof *run.world);
    drove_clear_record(run.agents, sizeof *run.agents);
#ifdef NETWORK
    drove_clear_record(drove_edges(&run), sizeof(Edge));
#endif
    store->event_key = drove_keys_of(store, DROVE_STREAM_INITIAL, DROVE_KEY_OF_EVENTS).rules;
    for (int type = 0; type < DROVE_COUNTS; type++)
        store->first_agents += (uint32_t)store->values[type];
    drove_clear_cells(&run, store->first_agents);
    for (int type = 0; type < DROVE_COUNTS; type++)
        for (uint32_t left = (uint32_t)store->values[type]; left && drove_new_agent(&run, type, NULL); left--)
            continue;
}

/* Those whose places are given go first, since the others may need empty cells. */
DROVE_INLINE void drove_place_first_agents(Run *run)
{
#ifdef DROVE_HAS_SPACE
    uint64_t key = drove_keys_of(run->store, DROVE_STREAM_INITIAL, DROVE_KEY_OF_PLACES).rules;
    for (uint32_t slot = 1; slot <= run->store->first_agents && run->placed_types; slot++)
        if (drove_is_placed(run, run->agents + slot))
            drove_place_as_given(run, run->agents + slot);
    for (uint32_t slot = 1; slot <= run->store->first_agents && !drove_has_failed(run->store); slot++) {
        drove_run_set_key(run, drove_split(key, slot - 1));
        if (!drove_is_placed(run, run->agents + slot) && drove_has_place_for_one_more(run))
            drove_place_at_random(run, run->agents + slot);
    }
#endif
}

DROVE_APART void drove_set_up(drove_store *store)
{
    const Params params = drove_params_from(store->values);
    Run run;
    drove_run_open(&run, store);
    run.placed_types = store->placed_types;
    drove_place_first_agents(&run);
    drove_run_set_key(&run, drove_keys_of(store, DROVE_STREAM_INITIAL, DROVE_KEY_OF_SETUP).rules);
    if (!drove_has_failed(store))
        setup(&params, &run);
}

#ifdef STAGES
#include "sequential/stages.h"
#endif

DROVE_INLINE void drove_step(drove_store *store, uint32_t tick)
{
    store->tick = tick;
    drove_settle(store);
#ifdef STAGES
    drove_do_stages(store);
    drove_settle(store);
#endif
}

DROVE_APART void drove_act(drove_store *store, int action, uint32_t stream)
{
    const Params params = drove_params_from(store->values);
    Run run;
    int number = 0;
    drove_run_open(&run, store);
    drove_run_set_key(&run, drove_keys_of(store, stream, 0).rules);
#define ACTION(id, help)    \
    if (action == number++) \
        id(&params, &run);
    ACTIONS
#undef ACTION
        (void)
    params, (void)number;
    drove_settle(store);
}

DROVE_APART void drove_measure(drove_store *store)
{
    const Params params = drove_params_from(store->values);
    union drove_sample sample = {.each = {0}};
    Run run;
    drove_run_open(&run, store);
    drove_run_set_key(&run, drove_keys_of(store, DROVE_STREAM_INITIAL, DROVE_KEY_OF_MEASURE).rules);
    /* The order of the empty cells depends on when they were first listed, and sampling must have no part in that. */
    bool had_listed = store->tracks_empties;
    measure(&params, &sample.stats, &run);
    if (!had_listed)
        store->tracks_empties = store->parts[DROVE_EMPTIES].count = 0;
    drove_sample_store(&sample, DROVE_PART(store, double, DROVE_STATS));
}

#endif
