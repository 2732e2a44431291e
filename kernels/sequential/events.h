/* Events in continuous time, in a binary heap. Those at the same time happen in the order in which they were
 * scheduled. */
#ifndef DROVE_SEQUENTIAL_EVENTS_H
#define DROVE_SEQUENTIAL_EVENTS_H

#define SCHEDULE(run, rule, agent, delay) SCHEDULE_WITH(run, rule, agent, delay, 0)
#define SCHEDULE_WITH(run, rule, agent, delay, value) drove_schedule_in(run, DROVE_EVENT_##rule, agent, delay, value)
#define SCHEDULE_AT(run, rule, agent, time) drove_schedule_at(run, DROVE_EVENT_##rule, agent, time, 0)

typedef DROVE_GLOBAL struct drove_event drove_event;

/* It holds `count` entries, from place 1. */
struct drove_heap {
    DROVE_GLOBAL struct drove_array *part;
    DROVE_GLOBAL struct drove_heap_entry *entries;
    drove_event *events;
};

DROVE_INLINE struct drove_heap drove_heap_of(drove_store *store)
{
    struct drove_heap heap = {&store->parts[DROVE_HEAP], DROVE_PART(store, struct drove_heap_entry, DROVE_HEAP),
                              DROVE_PART(store, struct drove_event, DROVE_EVENTS)};
    return heap;
}

DROVE_INLINE bool drove_comes_before(const struct drove_heap *heap, struct drove_heap_entry a,
                                     struct drove_heap_entry b)
{
    return DROVE_RARE(a.time == b.time) ? heap->events[a.event].order < heap->events[b.event].order : a.time < b.time;
}

DROVE_INLINE void drove_heap_put(const struct drove_heap *heap, uint32_t place, struct drove_heap_entry entry)
{
    heap->entries[place].time = entry.time;
    heap->entries[place].event = entry.event;
    heap->events[entry.event].place = place;
}

DROVE_INLINE void drove_heap_rise(const struct drove_heap *heap, uint32_t place, struct drove_heap_entry entry)
{
    for (; place > 1 && drove_comes_before(heap, entry, heap->entries[place / 2]); place /= 2)
        drove_heap_put(heap, place, heap->entries[place / 2]);
    drove_heap_put(heap, place, entry);
}

/* The gap sinks to the bottom, and the last entry rises from there. That has fewer unpredictable branches than letting
 * the entry sink. */
DROVE_INLINE void drove_heap_take(drove_store *store, uint32_t place)
{
    const struct drove_heap heap = drove_heap_of(store);
    uint32_t slot = heap.entries[place].event, count = --heap.part->count;
    for (uint32_t child = 2 * place; child <= count; place = child, child *= 2) {
        child += (child < count) & drove_comes_before(&heap, heap.entries[child + 1], heap.entries[child]);
        drove_heap_put(&heap, place, heap.entries[child]);
    }
    if (place <= count)
        drove_heap_rise(&heap, place, heap.entries[count + 1]);
    heap.events[slot].order = 0;
    heap.events[slot].place = store->free_event;
    store->free_event = slot;
}

DROVE_INLINE Event drove_schedule_at(const Run *run, uint32_t rule, const Agent *agent, double time, double value)
{
    drove_store *store = run->store;
    const struct drove_heap heap = drove_heap_of(store);
    Event handle = {0, 0};
    if (!drove_require(run, time == time, "an event was scheduled for a time that is not a number") ||
        !drove_require(run, time >= run->time, "an event was scheduled in the past") ||
        !drove_require(run, !agent || agent->is_alive, "an event was scheduled for an agent that has been removed") ||
        time == DROVE_MATHS_INFINITY ||
        !drove_require(run, heap.part->count < store->most_events, "too many events are pending; raise max_events"))
        return handle;
    uint32_t slot = store->free_event;
    if (slot)
        store->free_event = heap.events[slot].place;
    else if (drove_use_one_more(store, DROVE_HEAP) && drove_use_one_more(store, DROVE_EVENTS))
        slot = store->parts[DROVE_EVENTS].used - 1;
    else
        return handle;
    drove_event *event = heap.events + slot;
    event->order = ++store->events_scheduled;
    event->value = value;
    event->agent = agent ? agent->id : -1;
    event->agent_slot = agent ? drove_slot_of(run, agent) : 0;
    event->rule = rule;
    struct drove_heap_entry entry = {time, slot};
    drove_heap_rise(&heap, ++heap.part->count, entry);
    handle.drove_slot = slot;
    handle.drove_order = (uint32_t)event->order;
    return handle;
}

/* A delay too small to change the time may still be negative. */
DROVE_INLINE Event drove_schedule_in(const Run *run, uint32_t rule, const Agent *agent, double delay, double value)
{
    return drove_schedule_at(run, rule, agent, delay < 0 ? -1 : run->time + delay, value);
}

/* The event's agent, or NULL if that has been removed. Compaction may have moved it. */
DROVE_INLINE Agent *drove_agent_of_event(const Run *run, const drove_event *event)
{
    Agent *agent = run->agents + event->agent_slot;
    if (event->agent_slot < run->store->parts[DROVE_AGENTS].used && agent->id == event->agent)
        return agent->is_alive ? agent : NULL;
    return find_agent(run, event->agent);
}

/* NULL unless it is still in the heap. */
DROVE_INLINE const drove_event *drove_find_event(const Run *run, Event handle)
{
    if (handle.drove_slot == 0 || handle.drove_slot >= run->store->parts[DROVE_EVENTS].used)
        return NULL;
    const drove_event *event = drove_heap_of(run->store).events + handle.drove_slot;
    return event->order && (uint32_t)event->order == handle.drove_order ? event : NULL;
}

DROVE_INLINE bool is_pending(const Run *run, Event handle)
{
    const drove_event *event = drove_find_event(run, handle);
    return event && (event->agent < 0 || drove_agent_of_event(run, event));
}

/* Infinite unless it is pending. */
DROVE_INLINE double time_of(const Run *run, Event handle)
{
    return is_pending(run, handle) ? drove_heap_of(run->store).entries[drove_find_event(run, handle)->place].time
                                   : DROVE_MATHS_INFINITY;
}

/* It does nothing if the event is past, or has been cancelled. */
DROVE_INLINE void cancel_event(const Run *run, Event handle)
{
    const drove_event *event = drove_find_event(run, handle);
    if (event)
        drove_heap_take(run->store, event->place);
}

#endif
