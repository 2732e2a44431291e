/* What an agent's rules can do beyond changing its own fields. */
#ifndef PHASED_DEEDS_H
#define PHASED_DEEDS_H

#include "phased/run.h"

INLINE void run_expect_role(Run *run, uint32_t role, Message message)
{
    if (run->role != role)
        run_fail(run, message);
}

INLINE bool run_may_act(const Run *run)
{
    return run->role == ROLE_MEMBER && run->scene->cue.deed != DEED_INITIAL;
}

#ifdef CELL_FIELDS
INLINE uint32_t run_wrap(int place, int offset, int side)
{
    int moved = place + offset % side;
    return (uint32_t)(moved < 0 ? moved + side : moved < side ? moved : moved - side);
}

/* The cell at an offset, as y and x in 16 bits each, or NO_PLACE beyond a BOUNDED edge. */
INLINE uint32_t run_cell_at(const Run *run, int dx, int dy)
{
    if (BOUNDARY == TORUS)
        return run_wrap(run->y, dy, run->scene->height) << 16 | run_wrap(run->x, dx, run->scene->width);
    return is_inside(run, dx, dy) ? (uint32_t)(run->y + dy) << 16 | (uint32_t)(run->x + dx) : NO_PLACE;
}

/* A layer at any cell of the world. */
#define AT(run, layer, x, y) (+(run)->scene->cells.layer[run_at(run, x, y)])

INLINE ptrdiff_t run_at(Run *run, int x, int y)
{
    bool is_there = x >= 0 && x < run->scene->width && y >= 0 && y < run->scene->height && run->role != ROLE_CELL;
    if (!is_there)
        run_fail(run, "AT is for an agent's rules, and needs a cell of the world");
    return is_there ? y * run->scene->stride + x : 0;
}

INLINE GLOBAL double *deposit_values(GLOBAL char *deposits, size_t slots, int sort)
{
    return (GLOBAL double *)(deposits + (size_t)sort * slots * (sizeof(double) + sizeof(uint32_t)));
}

INLINE GLOBAL uint32_t *deposit_cells(GLOBAL char *deposits, size_t slots, int sort)
{
    return (GLOBAL uint32_t *)(deposit_values(deposits, slots, sort) + slots);
}

/* Lay a value on the cell at an offset from the agent's. It lands once every agent has moved, and before the cells'
 * own rule. One beyond a BOUNDED edge is lost. */
#define DEPOSIT(run, layer, dx, dy, value) run_deposit(run, DEPOSIT_ON_##layer, dx, dy, value)

INLINE void run_deposit(Run *run, int sort, int dx, int dy, double value)
{
    bool fits = absolute(value) < 0x1p31;
    if (run->role != ROLE_MEMBER || run->deposit_cells[sort] != NO_PLACE)
        run_fail(run, "DEPOSIT is for initial_agent, update_agent and actions, once for each layer");
    if (!fits)
        run_fail(run, "a deposit must be a number between -2^31 and 2^31");
    run->deposit_cells[sort] = run_cell_at(run, dx, dy);
    run->deposit_values[sort] = fits ? value : 0;
#ifdef __OPENCL_VERSION__
    /* At once, so that it holds no registers for the rest of the rule. */
    if (run->role == ROLE_MEMBER) {
        GLOBAL char *deposits = store_part(run->scene->store, PART_DEPOSITS);
        deposit_cells(deposits, run->scene->slots, sort)[run->slot] = run->deposit_cells[sort];
        deposit_values(deposits, run->scene->slots, sort)[run->slot] = run->deposit_values[sort];
    }
#endif
}
#endif

#ifdef CLAIMS
/* An agent makes at most one claim in a tick: the last that it asks for. An id that is not alive is no claim. */
INLINE void claim_agent(Run *run, int id)
{
    GLOBAL const int *ids = run->scene->members.id;
    uint32_t low = 0;
    for (uint32_t high = run->count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        low = ids[middle] <= id ? middle : low;
        high = ids[middle] <= id ? high : middle;
    }
    run_expect_role(run, ROLE_CLAIM, "claim_agent is for the rule claim");
    run->target = ids[low] == id ? low : NO_PLACE;
}

#ifdef CELL_FIELDS
INLINE void claim_cell(Run *run, int dx, int dy)
{
    uint32_t cell = run_cell_at(run, dx, dy);
    uint32_t first = (uint32_t)run->scene->slots, width = (uint32_t)run->scene->width;
    run_expect_role(run, ROLE_CLAIM, "claim_cell is for the rule claim");
    run->target = cell == NO_PLACE ? NO_PLACE : first + (cell >> 16) * width + (cell & 0xFFFFU);
}
#endif
#endif

#ifdef MAX_AGENTS
/* Both take effect once every agent has moved. One that dies may also bear. */
INLINE void die(Run *run)
{
    if (!run_may_act(run))
        run_fail(run, "die is for update_agent and actions");
    run->dies = true;
}

INLINE void give_birth(Run *run, int children)
{
    if (!run_may_act(run) || children < 0)
        run_fail(run, "give_birth is for update_agent and actions, and needs a count of at least 0");
    run->births += children < 0 ? 0 : (uint32_t)children;
    run->births = run->births < MAX_MEMBERS ? run->births : MAX_MEMBERS;
}
#endif

#endif
