/* The population: finding agents, adding them and removing them. A removed agent keeps its slot until the rule or stage
 * is over, so that a pointer to it stays safe to test. */
#ifndef DROVE_SEQUENTIAL_AGENTS_H
#define DROVE_SEQUENTIAL_AGENTS_H

#define FOR_AGENTS(agent) FOR_TYPE (agent, ANY)
#define FOR_TYPE(agent, type) DROVE_FOR(Agent, agent, drove_walk_roster(run, type), drove_next_on_roster)
#define FOR_SHUFFLED(agent, name, type) \
    DROVE_FOR_LISTED(Agent, agent, drove_list_shuffled(run, type, draw_bits(run, name)), drove_next_agent)

DROVE_INLINE struct drove_loop drove_walk_roster(Run *run, int type)
{
    struct drove_loop loop = drove_loop_begin(run);
    loop.type = drove_checked_type(run, type);
    loop.at = drove_roster(run, loop.type)->oldest;
    loop.count = drove_roster(run, loop.type)->used;
    return loop;
}

DROVE_INLINE bool drove_next_on_roster(struct drove_loop *loop, Agent **agent)
{
    while (loop->at < loop->count) {
        *agent = drove_on_roster(loop->run, loop->type, (uint32_t)loop->at++);
        if ((*agent)->is_alive)
            return true;
    }
    return false;
}

/* In order of id. */
DROVE_INLINE struct drove_loop drove_list_roster(Run *run, int type)
{
    struct drove_loop loop = drove_loop_begin(run);
    type = drove_checked_type(run, type);
    DROVE_GLOBAL const struct drove_array *roster = drove_roster(run, type);
    uint32_t end = drove_loop_has_room(&loop, roster->count) ? roster->used : 0;
    bool is_whole = roster->count + 1 == end;
    for (uint32_t place = roster->oldest; place < end; place++) {
        const Agent *agent = drove_on_roster(run, type, place);
        drove_loop_add_if(&loop, drove_slot_of(run, agent), is_whole || agent->is_alive);
    }
    return loop;
}

DROVE_INLINE struct drove_loop drove_list_shuffled(Run *run, int type, uint64_t key)
{
    struct drove_loop loop = drove_list_roster(run, type);
    drove_loop_shuffle(&loop, key);
    return loop;
}

DROVE_INLINE int count_agents(const Run *run, int type)
{
    return (int)drove_roster(run, drove_checked_type(run, type))->count + drove_refused(run);
}

/* Holes are at most about half of a roster, so this takes two tries or fewer on average. */
DROVE_INLINE Agent *drove_some_agent(const Run *run, int type, uint64_t bits)
{
    DROVE_GLOBAL const struct drove_array *roster = drove_roster(run, type);
    if (roster->count == 0)
        return NULL;
    for (uint64_t key = bits, tries = 1;; bits = drove_split(key, tries++)) {
        Agent *agent = drove_on_roster(run, type, roster->oldest + drove_scaled(bits, roster->used - roster->oldest));
        if (agent->is_alive)
            return agent;
    }
}

DROVE_INLINE Agent *draw_agent(Run *run, int name, int type)
{
    return drove_or_nobody(run, drove_some_agent(run, drove_checked_type(run, type), draw_bits(run, name)));
}

DROVE_INLINE Agent *oldest_agent(const Run *run, int type)
{
    type = drove_checked_type(run, type);
    DROVE_GLOBAL const struct drove_array *roster = drove_roster(run, type);
    return drove_or_nobody(run, roster->count ? drove_on_roster(run, type, roster->oldest) : NULL);
}

/* An id's slot is one more than itself, less the holes before it that have been compacted. Until there are any, the
 * range to search is that one slot. */
DROVE_INLINE Agent *find_agent(const Run *run, int id)
{
    const drove_store *store = run->store;
    uint32_t last = store->parts[DROVE_AGENTS].used - 1, compacted = store->next_id - last;
    if ((uint32_t)id >= store->next_id || last == 0)
        return NULL;
    uint32_t low = (uint32_t)id >= compacted ? (uint32_t)id + 1 - compacted : 1;
    uint32_t high = (uint32_t)id < last ? (uint32_t)id + 1 : last;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        bool is_before = run->agents[middle].id < id;
        low = is_before ? middle + 1 : low;
        high = is_before ? high : middle;
    }
    return run->agents[low].id == id && run->agents[low].is_alive ? run->agents + low : NULL;
}

DROVE_INLINE Agent *agent_with_id(const Run *run, int id)
{
    Agent *agent = find_agent(run, id);
    return drove_require(run, agent != NULL, "agent_with_id found no living agent with that id; use find_agent to test")
               ? agent
               : run->agents;
}

/* Its slot has zeros for the model's fields, or `parent`'s. It is nowhere yet. Returns NULL if the run has failed. */
DROVE_INLINE Agent *drove_new_agent(const Run *run, int type, const Agent *parent)
{
    drove_store *store = run->store;
    DROVE_GLOBAL struct drove_array *all = &store->parts[DROVE_AGENTS];
    if (drove_has_failed(store) ||
        !drove_require(run, all->count < store->most_agents, "there are too many agents; raise max_agents") ||
        !drove_require(run, store->next_id < 0x7FFFFFFFU, "the run has used all of its 2^31 ids for agents") ||
        !drove_use_one_more(store, DROVE_AGENTS))
        return NULL;
    Agent *agent = run->agents + (all->used - 1);
    if (parent)
        drove_copy_record(agent, parent, sizeof *agent);
    else
        drove_clear_record(agent, sizeof *agent);
    agent->drove_is_alive = false;
#ifdef TYPES
    if (!drove_use_one_more(store, DROVE_ROSTERS + type))
        return NULL;
    DROVE_PART(store, struct drove_entry, DROVE_ROSTERS + type)[drove_roster(run, type)->used - 1].slot = all->used - 1;
    drove_roster(run, type)->count++;
    agent->drove_type = (byte)type;
#endif
#ifdef NETWORK
    drove_clear_record(agent->drove_links, sizeof agent->drove_links);
#endif
#ifdef EVENTS
    agent->drove_events_had = 0;
#endif
    all->count++;
    agent->drove_id = (int)store->next_id++;
    agent->drove_is_alive = true;
    return agent;
}

DROVE_INLINE Agent *drove_add_agent(Run *run, int type, const Agent *parent)
{
#ifdef DROVE_HAS_SPACE
    Agent *agent = drove_has_place_for_one_more(run) ? drove_new_agent(run, type, parent) : NULL;
#ifdef ONE_PER_CELL
    parent = NULL;
#endif
    if (agent && parent)
        drove_place_as_given(run, agent);
    else if (agent)
        drove_place_at_random(run, agent);
#else
    Agent *agent = drove_new_agent(run, type, parent);
#endif
    return agent ? agent : run->agents;
}

DROVE_INLINE Agent *add_agent(Run *run, int type)
{
    type = drove_checked_type(run, type);
#ifdef TYPES
    drove_require(run, type != ANY, "add_agent needs one of TYPES, and not ANY");
#endif
    return drove_add_agent(run, type, NULL);
}

/* The copy has an id of its own, and no edges. It is where its parent is, unless a cell holds only one. */
DROVE_INLINE Agent *copy_agent(Run *run, const Agent *parent)
{
    return DROVE_USABLE(run, parent, "copy_agent") ? drove_add_agent(run, drove_type_of(parent), parent) : run->agents;
}

DROVE_INLINE void drove_strike_off(const Run *run, int type)
{
    DROVE_GLOBAL struct drove_array *roster = drove_roster(run, type);
    roster->count--;
    while (roster->oldest < roster->used && !drove_on_roster(run, type, roster->oldest)->is_alive)
        roster->oldest++;
    run->store->has_holes |= drove_has_many_holes(roster);
}

/* Its edges are cut, and its events will not happen. */
DROVE_INLINE void remove_agent(Run *run, Agent *agent)
{
    if (!DROVE_USABLE(run, agent, "remove_agent"))
        return;
#ifdef NETWORK
    drove_cut_edges_of(run->store, drove_slot_of(run, agent));
#endif
#ifdef DROVE_HAS_SPACE
    drove_leave(run, agent);
#endif
    agent->drove_is_alive = false;
    run->removals++;
    drove_strike_off(run, ANY);
#ifdef TYPES
    drove_strike_off(run, agent->type);
#endif
}

#endif
