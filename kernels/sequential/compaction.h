/* Closing the holes that removed agents and cut edges leave. It comes between stages and between events, when no rule
 * holds a pointer, and only once holes outnumber the living, so it costs each removal a constant. */
#ifndef DROVE_SEQUENTIAL_COMPACTION_H
#define DROVE_SEQUENTIAL_COMPACTION_H

/* Tell all that refers to an agent of its new slot. */
DROVE_INLINE void drove_follow_agent(const Run *run, const Agent *agent, uint32_t was, uint32_t slot)
{
#ifdef DROVE_HAS_SPACE
    DROVE_GLOBAL struct drove_cell *cell = run->cells + drove_cell_index_of(run, agent);
    cell->drove_first = cell->drove_first == (int)was ? (int)slot : cell->drove_first;
#ifndef ONE_PER_CELL
    run->agents[agent->drove_next].drove_previous = slot;
    run->agents[agent->drove_previous].drove_next = slot;
#endif
#endif
#ifdef NETWORK
    for (int which = 0; which < DROVE_LINK_LISTS; which++)
        for (uint32_t at = 0; at < agent->drove_links[which].count; at++) {
            Edge *edge = drove_edges(run) + drove_links_of(run, &agent->drove_links[which])[at].edge;
            int end = edge->drove_ends[0] != was;
            edge->drove_ends[end] = slot;
            drove_link_at_end(run, edge, 1 - end)->agent = slot;
        }
#endif
}

DROVE_INLINE void drove_compact_agents(const Run *run)
{
    struct drove_array all = run->store->parts[DROVE_AGENTS];
    uint32_t slot = 1;
    for (int type = 0; type < DROVE_DECLARED_TYPES; type++)
        drove_roster(run, type)->used = drove_roster(run, type)->oldest = 1;
    for (uint32_t was = all.oldest; was < all.used; was++) {
        Agent *agent = run->agents + slot;
        if (!run->agents[was].is_alive)
            continue;
        if (was != slot) {
            drove_copy_record(agent, run->agents + was, sizeof *agent);
            drove_follow_agent(run, agent, was, slot);
        }
#ifdef TYPES
        uint32_t place = drove_roster(run, agent->type)->used++;
        DROVE_PART(run->store, struct drove_entry, DROVE_ROSTERS + agent->type)[place].slot = slot;
#endif
        slot++;
    }
    drove_roster(run, ANY)->oldest = 1;
    drove_roster(run, ANY)->used = slot;
}

DROVE_INLINE void drove_compact_roster(const Run *run, int type)
{
    DROVE_GLOBAL struct drove_array *roster = drove_roster(run, type);
    DROVE_GLOBAL struct drove_entry *entries = DROVE_PART(run->store, struct drove_entry, DROVE_ROSTERS + type);
    uint32_t used = 1;
    for (uint32_t place = roster->oldest; place < roster->used; place++) {
        entries[used] = entries[place];
        used += run->agents[entries[place].slot].is_alive;
    }
    roster->oldest = 1;
    roster->used = used;
}

#ifdef NETWORK
DROVE_INLINE void drove_compact_edges(const Run *run)
{
    Edge *edges = drove_edges(run);
    uint32_t slot = 1;
    for (uint32_t was = 1; was < run->store->parts[DROVE_EDGES].used; was++) {
        if (!edges[was].drove_ends[0])
            continue;
        if (was != slot)
            drove_copy_record(edges + slot, edges + was, sizeof *edges);
        drove_link_at_end(run, edges + slot, 0)->edge = slot;
        drove_link_at_end(run, edges + slot, 1)->edge = slot;
        slot++;
    }
    run->store->parts[DROVE_EDGES].used = slot;
}
#endif

DROVE_APART void drove_compact(drove_store *store)
{
    Run run;
    drove_run_open(&run, store);
    store->has_holes = false;
    if (drove_has_many_holes(&store->parts[DROVE_AGENTS]))
        drove_compact_agents(&run);
    for (int type = 0; type < DROVE_DECLARED_TYPES; type++)
        if (drove_has_many_holes(drove_roster(&run, type)))
            drove_compact_roster(&run, type);
#ifdef NETWORK
    if (drove_has_many_holes(&store->parts[DROVE_EDGES]))
        drove_compact_edges(&run);
#endif
}

DROVE_INLINE void drove_compact_if_due(drove_store *store)
{
    if (DROVE_RARE(store->has_holes) && !drove_has_failed(store))
        drove_compact(store);
}

#endif
