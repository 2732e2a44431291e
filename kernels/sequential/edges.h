/* A network among the agents. Each agent has an array of links to its edges, and each edge knows its place in both, so
 * that drawing an edge and cutting one take constant time. */
#ifndef DROVE_SEQUENTIAL_EDGES_H
#define DROVE_SEQUENTIAL_EDGES_H

#define FOR_EDGES(edge) DROVE_FOR(Edge, edge, drove_walk_edges(run), drove_next_of_all_edges)
#define FOR_EDGES_OF(edge, agent) DROVE_FOR_LISTED(Edge, edge, drove_list_links(run, agent, 0, true), drove_next_edge)
#define FOR_EDGES_TO(edge, agent) \
    DROVE_FOR_LISTED(Edge, edge, drove_list_links(run, agent, DROVE_LINK_LISTS - 1, true), drove_next_edge)
#define FOR_LINKED(other, agent) \
    DROVE_FOR_LISTED(Agent, other, drove_list_links(run, agent, 0, false), drove_next_agent)

#define DROVE_IS_EDGE(run, edge, function)                                         \
    (drove_require(run, (edge) != NULL, function " was given NULL for an edge") && \
     drove_require(run, (edge)->drove_ends[0], function " was given an edge that has been cut"))

typedef DROVE_GLOBAL struct drove_link_list drove_link_list;

DROVE_INLINE Edge *drove_edges(const Run *run)
{
    return DROVE_PART(run->store, struct drove_edge, DROVE_EDGES);
}

DROVE_INLINE DROVE_GLOBAL struct drove_link *drove_links_of(const Run *run, const drove_link_list *list)
{
    return DROVE_PART(run->store, struct drove_link, DROVE_LINKS) + list->first;
}

/* The list in which one of an edge's ends has it, and its link there. */
DROVE_INLINE drove_link_list *drove_list_at_end(const Run *run, const Edge *edge, int end)
{
    return &run->agents[edge->drove_ends[end]].drove_links[end % DROVE_LINK_LISTS];
}

DROVE_INLINE DROVE_GLOBAL struct drove_link *drove_link_at_end(const Run *run, const Edge *edge, int end)
{
    return drove_links_of(run, drove_list_at_end(run, edge, end)) + edge->drove_places[end];
}

DROVE_INLINE struct drove_loop drove_walk_edges(Run *run)
{
    struct drove_loop loop = drove_loop_begin(run);
    loop.count = run->store->parts[DROVE_EDGES].used;
    return loop;
}

DROVE_INLINE bool drove_next_of_all_edges(struct drove_loop *loop, Edge **edge)
{
    while (loop->at < loop->count) {
        *edge = drove_edges(loop->run) + loop->at++;
        if ((*edge)->drove_ends[0])
            return true;
    }
    return false;
}

DROVE_INLINE struct drove_loop drove_list_links(Run *run, const Agent *agent, int which, bool wants_edges)
{
    struct drove_loop loop = drove_loop_begin(run);
    if (!DROVE_USABLE(run, agent, "a loop over edges") || !drove_loop_has_room(&loop, agent->drove_links[which].count))
        return loop;
    DROVE_GLOBAL const struct drove_link *links = drove_links_of(run, &agent->drove_links[which]);
    for (uint32_t at = 0; at < agent->drove_links[which].count; at++)
        drove_loop_add_if(&loop, wants_edges ? links[at].edge : links[at].agent, true);
    return loop;
}

DROVE_INLINE bool drove_next_edge(struct drove_loop *loop, Edge **edge)
{
    while (loop->at < loop->count) {
        *edge = drove_edges(loop->run) + loop->entries[loop->at++].slot;
        if (loop->removals == loop->run->removals || (*edge)->drove_ends[0])
            return true;
    }
    return false;
}

DROVE_INLINE int count_edges(const Run *run)
{
    return (int)run->store->parts[DROVE_EDGES].count + drove_refused(run);
}

DROVE_INLINE int degree_of(const Run *run, const Agent *agent)
{
    return (DROVE_USABLE(run, agent, "degree_of") ? (int)agent->drove_links[0].count : 0) + drove_refused(run);
}

DROVE_INLINE int in_degree_of(const Run *run, const Agent *agent)
{
    return (DROVE_USABLE(run, agent, "in_degree_of") ? (int)agent->drove_links[DROVE_LINK_LISTS - 1].count : 0) +
           drove_refused(run);
}

DROVE_INLINE Agent *edge_from(const Run *run, const Edge *edge)
{
    return run->agents + (DROVE_IS_EDGE(run, edge, "edge_from") ? edge->drove_ends[0] : 0);
}

DROVE_INLINE Agent *edge_to(const Run *run, const Edge *edge)
{
    return run->agents + (DROVE_IS_EDGE(run, edge, "edge_to") ? edge->drove_ends[1] : 0);
}

DROVE_INLINE Agent *other_end(const Run *run, const Edge *edge, const Agent *agent)
{
    if (!DROVE_IS_EDGE(run, edge, "other_end"))
        return run->agents;
    Agent *from = edge_from(run, edge), *to = edge_to(run, edge);
    drove_require(run, (agent == from) | (agent == to), "other_end was given an agent that is at neither end");
    return agent == from ? to : from;
}

/* It searches the shorter of their lists. */
DROVE_INLINE Edge *edge_between(const Run *run, const Agent *from, const Agent *to)
{
    if (!DROVE_USABLE(run, from, "edge_between") || !DROVE_USABLE(run, to, "edge_between"))
        return NULL;
    const drove_link_list *out = &from->drove_links[0], *in = &to->drove_links[DROVE_LINK_LISTS - 1];
    const drove_link_list *list = out->count <= in->count ? out : in;
    uint32_t sought = drove_slot_of(run, list == out ? to : from);
    DROVE_GLOBAL const struct drove_link *links = drove_links_of(run, list);
    for (uint32_t at = 0; at < list->count; at++)
        if (links[at].agent == sought)
            return drove_edges(run) + links[at].edge;
    return NULL;
}

/* NULL if it has no edge. */
DROVE_INLINE DROVE_GLOBAL const struct drove_link *drove_draw_link(Run *run, int name, const Agent *agent)
{
    const drove_link_list *list = &agent->drove_links[0];
    uint32_t place = drove_scaled(draw_bits(run, name), list->count);
    return list->count ? drove_links_of(run, list) + place : NULL;
}

DROVE_INLINE Edge *drove_or_no_edge(const Run *run, Edge *edge)
{
    return !edge && drove_has_failed(run->store) ? drove_edges(run) : edge;
}

DROVE_INLINE Edge *draw_edge_of(Run *run, int name, const Agent *agent)
{
    DROVE_GLOBAL const struct drove_link *link =
        DROVE_USABLE(run, agent, "draw_edge_of") ? drove_draw_link(run, name, agent) : NULL;
    return drove_or_no_edge(run, link ? drove_edges(run) + link->edge : NULL);
}

DROVE_INLINE Agent *draw_linked(Run *run, int name, const Agent *agent)
{
    DROVE_GLOBAL const struct drove_link *link =
        DROVE_USABLE(run, agent, "draw_linked") ? drove_draw_link(run, name, agent) : NULL;
    return drove_or_nobody(run, link ? run->agents + link->agent : NULL);
}

DROVE_INLINE Edge *draw_edge(Run *run, int name)
{
    DROVE_GLOBAL const struct drove_array *all = &run->store->parts[DROVE_EDGES];
    uint64_t key = draw_bits(run, name);
    for (uint64_t tries = 0; all->count; tries++) {
        Edge *edge = drove_edges(run) + 1 + drove_scaled(drove_split(key, tries), all->used - 1);
        if (edge->drove_ends[0])
            return edge;
    }
    return drove_or_no_edge(run, NULL);
}

/* A list has room for a power of two of links. Spare ones are chained by their first link, and link 0 is in none. */
DROVE_INLINE DROVE_GLOBAL uint32_t *drove_spare_lists(drove_store *store, uint32_t room)
{
    int power = 0;
    while (room >>= 1)
        power++;
    return &store->free_links[power];
}

DROVE_INLINE void drove_give_up_list(const Run *run, drove_link_list *list)
{
    if (list->room) {
        drove_links_of(run, list)->edge = *drove_spare_lists(run->store, list->room);
        *drove_spare_lists(run->store, list->room) = list->first;
    }
    list->room = 0;
}

DROVE_INLINE bool drove_make_room_in_list(const Run *run, drove_link_list *list)
{
    drove_store *store = run->store;
    if (list->count < list->room)
        return true;
    DROVE_GLOBAL struct drove_link *links = DROVE_PART(store, struct drove_link, DROVE_LINKS);
    uint32_t room = list->room ? 2 * list->room : 4, first = *drove_spare_lists(store, room);
    if (first)
        *drove_spare_lists(store, room) = links[first].edge;
    else if (!drove_use(store, DROVE_LINKS, (uint64_t)(first = store->parts[DROVE_LINKS].used) + room))
        return false;
    for (uint32_t at = 0; at < list->count; at++)
        links[first + at] = links[list->first + at];
    drove_give_up_list(run, list);
    list->first = first;
    list->room = room;
    return true;
}

/* Between two slots that have no such edge. Returns its slot, or 0 if the run has failed. */
DROVE_APART uint32_t drove_join(drove_store *store, uint32_t from, uint32_t to)
{
    Run run;
    drove_run_open(&run, store);
    DROVE_GLOBAL struct drove_array *all = &store->parts[DROVE_EDGES];
    if (drove_has_failed(store) ||
        !drove_require(&run, all->count < store->most_edges, "there are too many edges; raise max_edges") ||
        !drove_make_room_in_list(&run, &run.agents[from].drove_links[0]) ||
        !drove_make_room_in_list(&run, &run.agents[to].drove_links[DROVE_LINK_LISTS - 1]) ||
        !drove_use_one_more(store, DROVE_EDGES))
        return 0;
    uint32_t slot = all->used - 1;
    Edge *edge = drove_edges(&run) + slot;
    drove_clear_record(edge, sizeof *edge);
    edge->drove_ends[0] = from;
    edge->drove_ends[1] = to;
    edge->weight = 1;
    for (int end = 0; end < 2; end++) {
        struct drove_link link = {edge->drove_ends[1 - end], slot};
        edge->drove_places[end] = drove_list_at_end(&run, edge, end)->count++;
        *drove_link_at_end(&run, edge, end) = link;
    }
    all->count++;
    return slot;
}

/* If they have that edge already, it is the one that is returned. */
DROVE_INLINE Edge *add_edge(const Run *run, const Agent *from, const Agent *to)
{
    uint32_t slot = 0;
    if (DROVE_USABLE(run, from, "add_edge") && DROVE_USABLE(run, to, "add_edge") &&
        drove_require(run, from != to, "add_edge was given the same agent for both ends")) {
        Edge *edge = edge_between(run, from, to);
        if (edge)
            return edge;
        slot = drove_join(run->store, drove_slot_of(run, from), drove_slot_of(run, to));
    }
    return drove_edges(run) + slot;
}

/* The last link of each end's list takes its place. */
DROVE_INLINE void drove_cut(const Run *run, Edge *edge)
{
    for (int end = 0; end < 2; end++) {
        drove_link_list *list = drove_list_at_end(run, edge, end);
        struct drove_link last = drove_links_of(run, list)[--list->count];
        Edge *moved = drove_edges(run) + last.edge;
        *drove_link_at_end(run, edge, end) = last;
        moved->drove_places[moved->drove_ends[0] != edge->drove_ends[end]] = edge->drove_places[end];
    }
    edge->drove_ends[0] = edge->drove_ends[1] = 0;
    run->store->parts[DROVE_EDGES].count--;
    run->store->has_holes |= drove_has_many_holes(&run->store->parts[DROVE_EDGES]);
}

DROVE_INLINE void cut_edge(Run *run, Edge *edge)
{
    if (DROVE_IS_EDGE(run, edge, "cut_edge"))
        drove_cut(run, edge);
    run->removals++;
}

DROVE_APART void drove_cut_edges_of(drove_store *store, uint32_t slot)
{
    Run run;
    drove_run_open(&run, store);
    for (int which = 0; which < DROVE_LINK_LISTS; which++) {
        drove_link_list *list = &run.agents[slot].drove_links[which];
        while (list->count)
            drove_cut(&run, drove_edges(&run) + drove_links_of(&run, list)[list->count - 1].edge);
        drove_give_up_list(&run, list);
    }
}

#endif
