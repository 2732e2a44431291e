/* Where agents are. Each cell, or each bin of a plane or volume, heads a chain of its agents. */
#ifndef DROVE_SEQUENTIAL_SPACE_H
#define DROVE_SEQUENTIAL_SPACE_H

DROVE_INLINE uint32_t drove_first_in(DROVE_GLOBAL const struct drove_cell *cell)
{
    return cell->drove_first > 0 ? (uint32_t)cell->drove_first : 0;
}

#ifdef DROVE_HAS_CELLS
DROVE_INLINE uint32_t drove_cell_count(const Run *run)
{
    return (uint32_t)(run->width * run->height);
}

/* Where several agents may share a cell, the list of empty ones is made only once a rule has asked for one. */
DROVE_INLINE bool drove_tracks_empties(const Run *run)
{
#ifdef ONE_PER_CELL
    return true;
#else
    return DROVE_RARE(run->store->tracks_empties);
#endif
}

DROVE_INLINE void drove_empties_add(const Run *run, uint32_t cell)
{
    uint32_t place = run->store->parts[DROVE_EMPTIES].count++;
    DROVE_PART(run->store, struct drove_entry, DROVE_EMPTIES)[place].slot = cell;
    run->cells[cell].drove_first = -(int)place;
}

DROVE_INLINE void drove_empties_take(const Run *run, uint32_t cell)
{
    DROVE_GLOBAL struct drove_entry *empties = DROVE_PART(run->store, struct drove_entry, DROVE_EMPTIES);
    uint32_t last = empties[--run->store->parts[DROVE_EMPTIES].count].slot;
    int minus_place = run->cells[cell].drove_first;
    empties[-minus_place].slot = last;
    run->cells[last].drove_first = minus_place;
}

DROVE_APART void drove_list_empties(drove_store *store)
{
    Run run;
    drove_run_open(&run, store);
    store->tracks_empties = true;
    for (uint32_t cell = 0; cell < drove_cell_count(&run); cell++)
        if (run.cells[cell].drove_first <= 0)
            drove_empties_add(&run, cell);
}
#endif

DROVE_INLINE uint32_t drove_cell_index_of(const Run *run, const Agent *agent)
{
#ifdef DROVE_HAS_LATTICE
    return (uint32_t)(agent->y * run->width + agent->x);
#else
    return agent->drove_bin;
#endif
}

/* Slot 0 takes the writes that are meant for the end of a chain, so neither of these need look for it. */
DROVE_INLINE void drove_enter(const Run *run, Agent *agent, uint32_t index)
{
    DROVE_GLOBAL struct drove_cell *cell = run->cells + index;
#ifdef DROVE_HAS_CELLS
    if (drove_tracks_empties(run) && cell->drove_first <= 0)
        drove_empties_take(run, index);
#ifndef ONE_PER_CELL
    cell->drove_counts[drove_type_of(agent)]++;
#endif
#endif
#ifdef ONE_PER_CELL
    run->marks[index] = (byte)(drove_type_of(agent) + 1);
#else
    agent->drove_next = drove_first_in(cell);
    agent->drove_previous = 0;
    run->agents[agent->drove_next].drove_previous = drove_slot_of(run, agent);
#endif
    cell->drove_first = (int)drove_slot_of(run, agent);
#ifdef DROVE_HAS_LATTICE
    agent->drove_x = cell->x;
    agent->drove_y = cell->y;
#else
    agent->drove_bin = index;
#endif
}

DROVE_INLINE void drove_leave(const Run *run, const Agent *agent)
{
    uint32_t index = drove_cell_index_of(run, agent);
#ifdef ONE_PER_CELL
    run->marks[index] = 0;
    drove_empties_add(run, index);
#else
    DROVE_GLOBAL struct drove_cell *cell = run->cells + index;
    uint32_t next = agent->drove_next, previous = agent->drove_previous;
    run->agents[next].drove_previous = previous;
    run->agents[previous].drove_next = next;
    /* By arithmetic, since a branch here would be a toss-up. */
    int is_first = -(previous == 0);
    DROVE_OPAQUE(is_first);
    cell->drove_first ^= (cell->drove_first ^ (int)next) & is_first;
#ifdef DROVE_HAS_CELLS
    cell->drove_counts[drove_type_of(agent)]--;
    if (drove_tracks_empties(run) && cell->drove_first == 0)
        drove_empties_add(run, index);
#endif
#endif
}

/* Whether an input file has put it where it is. In setup it then stays there. */
DROVE_INLINE bool drove_is_placed(const Run *run, const Agent *agent)
{
    return (run->placed_types >> drove_type_of(agent) & 1U) && (uint32_t)agent->id < run->store->first_agents;
}

#ifdef DROVE_HAS_CELLS
#include "sequential/cells.h"
#endif
#ifdef DROVE_HAS_LATTICE
#include "sequential/lattice.h"
#else
#include "sequential/continuum.h"
#endif

#endif
