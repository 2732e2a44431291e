/* Asking for the memory that coming turns will need. The order of a shuffled stage is random to the processor, but is
 * known here. Nothing in this file changes a result. */
#ifndef DROVE_SEQUENTIAL_PREFETCH_HOST_H
#define DROVE_SEQUENTIAL_PREFETCH_HOST_H

enum { DROVE_TURNS_AHEAD = 8, DROVE_BATCH = 16, DROVE_BATCH_ENTRIES = 2048, DROVE_CACHED_BYTES = 1 << 21 };

DROVE_INLINE const Agent *drove_agent_ahead(const struct drove_loop *loop, size_t turns)
{
    return loop->run->agents + loop->entries[loop->at + turns < loop->count ? loop->at + turns : 0].slot;
}

DROVE_INLINE void drove_prefetch_agent(const Agent *agent)
{
    __builtin_prefetch(agent);
    if (64 % sizeof *agent != 0)
        __builtin_prefetch((const char *)(agent + 1) - 1);
}

#ifdef DROVE_HAS_SPACE
/* Both ends of each row of the square around its cell. The address of a prefetch may lie outside the cells. */
/* NOLINTBEGIN(performance-no-int-to-ptr): which a pointer may not */
DROVE_INLINE void drove_prefetch_cells(const Run *run, const Agent *agent, int rows)
{
    int64_t cell = drove_cell_index_of(run, agent), width = run->store->bins[0];
    for (int64_t row = -rows; row <= rows; row++) {
        uintptr_t middle = (uintptr_t)run->cells + (uintptr_t)(cell + row * width) * sizeof *run->cells;
        __builtin_prefetch((const void *)(middle - (size_t)rows * sizeof *run->cells));
        __builtin_prefetch((const void *)(middle + (size_t)(rows + 1) * sizeof *run->cells - 1));
    }
}

DROVE_INLINE void drove_prefetch_marks(const Run *run, const Agent *agent)
{
    int64_t cell = drove_cell_index_of(run, agent), width = run->store->bins[0];
    __builtin_prefetch(run->cells + cell);
    for (int64_t row = -2; row <= 2; row++)
        __builtin_prefetch((const void *)((uintptr_t)run->marks + (uintptr_t)(cell + row * width)));
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* Where agents do not fit in the cache, the neighbours of a batch of coming turns are walked together, so that many
 * loads are in flight at once. */
DROVE_APART void drove_prefetch_neighbours(drove_store *store, const struct drove_entry *turns, double reach)
{
    struct drove_entry entries[DROVE_BATCH_ENTRIES + 1];
    Run run;
    drove_run_open(&run, store);
    struct drove_loop queue = {.run = &run, .entries = entries};
    double cells = 1;
    for (int axis = 0; axis < DROVE_DIMENSIONS; axis++)
        cells *= 2 * reach * store->bins_per_length[axis] + 3;
    for (int turn = DROVE_BATCH; turn < 2 * DROVE_BATCH; turn++) {
        drove_prefetch_agent(run.agents + turns[turn + DROVE_BATCH].slot);
        drove_prefetch_cells(&run, run.agents + turns[turn].slot, 2);
    }
    for (int turn = 0; turn < DROVE_BATCH && (double)queue.count + cells <= DROVE_BATCH_ENTRIES; turn++)
        drove_add_first_agents(&queue, run.agents + turns[turn].slot, (drove_length)reach);
    for (size_t at = 0; at < queue.count; at++)
        drove_prefetch_agent(run.agents + entries[at].slot);
#ifndef ONE_PER_CELL
    for (; queue.at < queue.count && queue.count < DROVE_BATCH_ENTRIES; queue.at++) {
        uint32_t next = run.agents[entries[queue.at].slot].drove_next;
        drove_prefetch_agent(run.agents + next);
        drove_loop_add_if(&queue, next, next != 0);
    }
#endif
}
#endif

DROVE_INLINE void drove_prefetch_turns(const struct drove_loop *loop)
{
    if (loop->at >= loop->count)
        return;
    drove_prefetch_agent(drove_agent_ahead(loop, 2 * DROVE_TURNS_AHEAD));
#ifdef DROVE_HAS_SPACE
    const Run *run = loop->run;
#ifdef ONE_PER_CELL
    if (loop->count > DROVE_CACHED_BYTES / sizeof(Agent))
        drove_prefetch_marks(run, drove_agent_ahead(loop, DROVE_TURNS_AHEAD));
#else
    drove_prefetch_cells(run, drove_agent_ahead(loop, DROVE_TURNS_AHEAD), 1);
#endif
    if (run->latest_reach >= 0 && loop->count > DROVE_CACHED_BYTES / sizeof(Agent) && loop->at % DROVE_BATCH == 0 &&
        loop->at + 3 * DROVE_BATCH <= loop->count)
        drove_prefetch_neighbours(run->store, loop->entries + loop->at, run->latest_reach);
#endif
#ifdef NETWORK
    __builtin_prefetch(drove_links_of(loop->run, &drove_agent_ahead(loop, DROVE_TURNS_AHEAD)->drove_links[0]));
#endif
}

#endif
