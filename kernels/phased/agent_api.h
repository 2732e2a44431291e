/* What an agent's rules can do beyond changing its own fields. */
#ifndef DROVE_PHASED_AGENT_API_H
#define DROVE_PHASED_AGENT_API_H

#include "phased/run.h"

DROVE_INLINE void drove_run_expect_role(Run *run, uint32_t role, drove_message message)
{
    if (run->role != role)
        run_fail(run, message);
}

DROVE_INLINE bool drove_run_may_act(const Run *run)
{
    return run->role == DROVE_ROLE_MEMBER && run->context->args.rule != DROVE_RULE_INITIAL;
}

#ifdef DROVE_CELL_FIELDS
enum { DROVE_CELL_X_BITS = 16 };

/* A cell's coordinates in one word, which is never DROVE_NO_PLACE. */
DROVE_INLINE uint32_t drove_cell_pack(uint32_t x, uint32_t y)
{
    return y << DROVE_CELL_X_BITS | x;
}

DROVE_INLINE uint32_t drove_cell_x(uint32_t packed)
{
    return packed & ((1U << DROVE_CELL_X_BITS) - 1);
}

DROVE_INLINE uint32_t drove_cell_y(uint32_t packed)
{
    return packed >> DROVE_CELL_X_BITS;
}

/* The packed cell at an offset, or DROVE_NO_PLACE beyond a BOUNDED edge. */
DROVE_INLINE uint32_t drove_run_cell_at(const Run *run, int dx, int dy)
{
    if (BOUNDARY == TORUS)
        return drove_cell_pack(drove_run_wrap(run->x, dx, run->context->width),
                               drove_run_wrap(run->y, dy, run->context->height));
    return is_inside(run, dx, dy) ? drove_cell_pack((uint32_t)(run->x + dx), (uint32_t)(run->y + dy)) : DROVE_NO_PLACE;
}

/* A layer at any cell of the world. */
#define AT(run, layer, x, y) (+(run)->context->cells.layer[drove_run_at(run, x, y)])

DROVE_INLINE ptrdiff_t drove_run_at(Run *run, int x, int y)
{
    bool is_there =
        x >= 0 && x < run->context->width && y >= 0 && y < run->context->height && run->role != DROVE_ROLE_CELL;
    if (!is_there)
        run_fail(run, "AT is for an agent's rules, and needs a cell of the world");
    return is_there ? y * run->context->stride + x : 0;
}

#ifdef CELL_OCCUPANCY
/* The total of an int layer over the square of cells within `reach`, each taken once. */
#define COUNT_NEAR(run, layer, reach) drove_run_count_near(run, (run)->context->cells.layer, reach)

/* How many places along one axis are within reach, and the first of them, which is never below 0. */
DROVE_INLINE int drove_span_near(int place, int reach, int side, int *first)
{
    reach = reach < side ? reach : side;
    if (BOUNDARY == TORUS) {
        *first = (int)drove_run_wrap(place, -reach, side);
        return 2 * reach + 1 < side ? 2 * reach + 1 : side;
    }
    *first = place > reach ? place - reach : 0;
    return (place + reach < side ? place + reach + 1 : side) - *first;
}

DROVE_INLINE int drove_run_count_near(Run *run, DROVE_GLOBAL const int *layer, int reach)
{
    if (reach < 0 || (run->role == DROVE_ROLE_CELL && reach > run->reach)) {
        run_fail(run, "COUNT_NEAR needs a reach of at least 0, and in a cell's rule of at most LAYER_REACH");
        return 0;
    }
    int width = run->context->width, height = run->context->height, left, top, total = 0;
    int across = drove_span_near(run->x, reach, width, &left), down = drove_span_near(run->y, reach, height, &top);
    for (int y = top; y < top + down; y++)
        for (int x = left; x < left + across; x++)
            total += layer[(y < height ? y : y - height) * run->context->stride + (x < width ? x : x - width)];
    return total;
}
#endif

DROVE_INLINE DROVE_GLOBAL double *drove_deposit_values(DROVE_GLOBAL char *deposits, size_t slots, int deposit)
{
    return (DROVE_GLOBAL double *)(deposits + (size_t)deposit * slots * (sizeof(double) + sizeof(uint32_t)));
}

DROVE_INLINE DROVE_GLOBAL uint32_t *drove_deposit_cells(DROVE_GLOBAL char *deposits, size_t slots, int deposit)
{
    return (DROVE_GLOBAL uint32_t *)(drove_deposit_values(deposits, slots, deposit) + slots);
}

/* Lay a value on the cell at an offset from the agent's. It is applied once every agent has moved, and before the
 * cells' own rule. One beyond a BOUNDED edge is lost. */
#define DEPOSIT(run, layer, dx, dy, value) drove_run_deposit(run, DROVE_DEPOSIT_ON_##layer, dx, dy, value)

DROVE_INLINE void drove_run_deposit(Run *run, int deposit, int dx, int dy, double value)
{
    bool fits = absolute(value) < 0x1p31;
    if (run->role != DROVE_ROLE_MEMBER || run->deposit_cells[deposit] != DROVE_NO_PLACE)
        run_fail(run, "DEPOSIT is for initial_agent, update_agent and actions, once for each layer");
    if (!fits)
        run_fail(run, "a deposit must be a number between -2^31 and 2^31");
    run->deposit_cells[deposit] = drove_run_cell_at(run, dx, dy);
    run->deposit_values[deposit] = fits ? value : 0;
#ifdef __OPENCL_VERSION__
    /* At once, so that it holds no registers for the rest of the rule. */
    if (run->role == DROVE_ROLE_MEMBER) {
        DROVE_GLOBAL char *deposits = drove_store_part(run->context->store, DROVE_PART_DEPOSITS);
        drove_deposit_cells(deposits, run->context->slots, deposit)[run->slot] = run->deposit_cells[deposit];
        drove_deposit_values(deposits, run->context->slots, deposit)[run->slot] = run->deposit_values[deposit];
    }
#endif
}
#endif

#ifdef CLAIMS
/* An agent makes at most one claim in a stage: the last that it asks for. An id that is not alive is no claim. */
DROVE_INLINE void claim_agent(Run *run, int id)
{
    DROVE_GLOBAL const int *ids = run->context->members.id;
    uint32_t low = 0;
    for (uint32_t high = run->count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        low = ids[middle] <= id ? middle : low;
        high = ids[middle] <= id ? high : middle;
    }
    drove_run_expect_role(run, DROVE_ROLE_CLAIM, "claim_agent is for the rule claim");
    run->target = ids[low] == id ? low : DROVE_NO_PLACE;
}

#ifdef DROVE_CELL_FIELDS
DROVE_INLINE void claim_cell(Run *run, int dx, int dy)
{
    uint32_t cell = drove_run_cell_at(run, dx, dy);
    uint32_t first = (uint32_t)run->context->slots, width = (uint32_t)run->context->width;
    drove_run_expect_role(run, DROVE_ROLE_CLAIM, "claim_cell is for the rule claim");
    run->target = cell == DROVE_NO_PLACE ? DROVE_NO_PLACE : first + drove_cell_y(cell) * width + drove_cell_x(cell);
}
#endif
#endif

#ifdef MAX_AGENTS
/* Both take effect once every agent has moved. One that dies may also give birth. */
DROVE_INLINE void die(Run *run)
{
    if (!drove_run_may_act(run))
        run_fail(run, "die is for update_agent and actions");
    run->dies = true;
}

DROVE_INLINE void give_birth(Run *run, int children)
{
    if (!drove_run_may_act(run) || children < 0)
        run_fail(run, "give_birth is for update_agent and actions, and needs a count of at least 0");
    run->births += children < 0 ? 0 : (uint32_t)children;
    run->births = run->births < MAX_MEMBERS ? run->births : MAX_MEMBERS;
}
#endif

#endif
