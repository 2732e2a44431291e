/* Finding the agents within some reach. Each is found once, even if the reach goes round a torus. */
#ifndef DROVE_SEQUENTIAL_NEAR_H
#define DROVE_SEQUENTIAL_NEAR_H

#define FOR_NEAR(other, agent, reach) \
    DROVE_FOR_LISTED(Agent, other, drove_list_near(run, agent, reach), drove_next_agent)

/* Some cells or bins along an axis. After the last one of the side comes 0. */
struct drove_range {
    int first, count;
};

/* `low` is below the side. On a torus it is at least minus the side, unless the range covers that. */
DROVE_INLINE struct drove_range drove_range_of(int low, int high, int side)
{
    struct drove_range range = {low < 0 ? 0 : low, side};
    if (BOUNDARY == BOUNDED)
        range.count = (high < side ? high + 1 : side) - range.first;
    else if (high - low < side)
        range.first = low < 0 ? low + side : low, range.count = high - low + 1;
    return range;
}

DROVE_INLINE int drove_range_at(struct drove_range range, int step, int side)
{
    return range.first + step - (BOUNDARY == TORUS && range.first + step >= side ? side : 0);
}

DROVE_INLINE void drove_add_first_agent(struct drove_loop *loop, DROVE_GLOBAL const struct drove_cell *cell)
{
    drove_loop_add_if(loop, (uint32_t)cell->drove_first, cell->drove_first > 0);
}

#ifdef DROVE_HAS_CELLS
#include "sequential/windows.h"
#endif

#ifdef DROVE_HAS_LATTICE
DROVE_INLINE void drove_add_first_agents(struct drove_loop *loop, const Agent *agent, int reach)
{
#ifndef ONE_PER_CELL
    drove_add_first_agent(loop, loop->run->cells + drove_cell_index_of(loop->run, agent));
#endif
    drove_add_window(loop, agent->x, agent->y, drove_checked_reach(loop->run, reach), true);
}

DROVE_INLINE bool drove_is_in_reach(const Run *run, const Agent *agent, const Agent *other, int reach)
{
    return true;
}

/* The reach with which a search for the nearest begins, and one that takes in the whole world. */
DROVE_INLINE int drove_least_reach(const Run *run)
{
    return 1;
}

DROVE_INLINE int drove_whole_reach(const Run *run)
{
    return run->width + run->height;
}

/* In the order of distances. */
#define drove_apart distance_to
#else
/* It is a little wider than the reach, so that no rounding can leave out a bin that holds a neighbour. */
DROVE_INLINE struct drove_range drove_bins_in_reach(const Run *run, const Agent *agent, double reach, int axis)
{
    struct drove_range whole = {0, axis < DROVE_DIMENSIONS ? (int)run->store->bins[axis] : 1};
    if (axis >= DROVE_DIMENSIONS || reach >= run->sides[axis])
        return whole;
    double per_length = run->store->bins_per_length[axis];
    /* Whole sides are added and taken off again, because a cast rounds towards 0. */
    double centre = drove_coordinate(agent, axis) * per_length + 2.0 * whole.count, bins = reach * per_length + 0x1p-18;
    return drove_range_of((int)(centre - bins) - 2 * whole.count, (int)(centre + bins) - 2 * whole.count, whole.count);
}

DROVE_INLINE void drove_add_first_agents(struct drove_loop *loop, const Agent *agent, double reach)
{
    const Run *run = loop->run;
    if (!drove_require(run, reach >= 0, "a reach must be at least 0"))
        return;
    int width = (int)run->store->bins[0], height = (int)run->store->bins[1], depth = (int)run->store->bins[2];
    struct drove_range xs = drove_bins_in_reach(run, agent, reach, 0), ys = drove_bins_in_reach(run, agent, reach, 1);
    struct drove_range zs = drove_bins_in_reach(run, agent, reach, 2);
    for (int z = 0; z < zs.count; z++)
        for (int y = 0; y < ys.count; y++) {
            int plane = DROVE_DIMENSIONS == 3 ? drove_range_at(zs, z, depth) : 0;
            int row = (plane * height + drove_range_at(ys, y, height)) * width;
            for (int x = 0; x < xs.count; x++)
                drove_add_first_agent(loop, run->cells + (row + drove_range_at(xs, x, width)));
        }
}

/* It allows for rounding, so that a reach of distance_to() somebody includes them. */
DROVE_INLINE bool drove_is_in_reach(const Run *run, const Agent *agent, const Agent *other, double reach)
{
    return drove_distance_squared(run, agent, other) <= reach * reach * (1 + 0x1p-50);
}

DROVE_INLINE double drove_least_reach(const Run *run)
{
    return 1 / run->store->bins_per_length[0];
}

DROVE_INLINE double drove_whole_reach(const Run *run)
{
    return run->sides[0] + run->sides[1] + run->sides[DROVE_DIMENSIONS - 1];
}

#define drove_apart drove_distance_squared
#endif

/* The chains of all the cells are walked side by side, as a queue. Their loads then overlap, and no branch depends on
 * where a chain ends. Distances are judged afterwards, so that the walk does not wait for them. */
DROVE_INLINE struct drove_loop drove_list_near(Run *run, const Agent *agent, drove_length reach)
{
    struct drove_loop loop = drove_loop_begin(run);
    if (!DROVE_USABLE(run, agent, "a search for neighbours") ||
        !drove_loop_has_room(&loop, run->store->parts[DROVE_AGENTS].count))
        return loop;
    run->latest_reach = reach;
    drove_add_first_agents(&loop, agent, reach);
#ifndef ONE_PER_CELL
    struct drove_loop queue = loop;
    for (; queue.at < queue.count; queue.at++) {
        uint32_t next = run->agents[queue.entries[queue.at].slot].drove_next;
        drove_loop_add_if(&queue, next, next != 0);
    }
    for (loop.count = 0, queue.at = 0; queue.at < queue.count; queue.at++) {
        uint32_t slot = queue.entries[queue.at].slot;
        const Agent *other = run->agents + slot;
        drove_loop_add_if(&loop, slot, drove_is_in_reach(run, agent, other, reach) & (other != agent));
    }
#endif
    return loop;
}

#ifdef ONE_PER_CELL
#include "sequential/marks.h"
#else
DROVE_INLINE int count_near(Run *run, const Agent *agent, drove_length reach, int type)
{
    struct drove_loop loop = drove_list_near(run, agent, reach);
    drove_loop_keep_type(&loop, type);
    return (int)loop.count;
}
#endif

DROVE_INLINE Agent *draw_near(Run *run, int name, const Agent *agent, drove_length reach, int type)
{
    struct drove_loop loop = drove_list_near(run, agent, reach);
    drove_loop_keep_type(&loop, type);
    return drove_agent_or_null(run, drove_loop_pick(&loop, draw_bits(run, name)));
}

/* It looks twice as far each time, so a long reach costs nothing if somebody is close. Of equals it takes any. */
DROVE_INLINE Agent *nearest(Run *run, const Agent *agent, drove_length reach, int type)
{
    struct drove_loop loop = drove_loop_begin(run);
    bool is_last = !DROVE_USABLE(run, agent, "nearest") ||
                   drove_roster(run, drove_checked_type(run, type))->count == (uint32_t)drove_is_of(agent, type);
    for (drove_length tried = drove_least_reach(run); !is_last && loop.count == 0; tried *= 2) {
        is_last = !(tried < reach) || tried >= drove_whole_reach(run);
        loop = drove_list_near(run, agent, is_last ? reach : tried);
        drove_loop_keep_type(&loop, type);
    }
    size_t count = loop.count;
    drove_length least = 0;
    for (size_t at = 0; at < count; at++) {
        uint32_t slot = loop.entries[at].slot;
        drove_length apart = drove_apart(run, agent, run->agents + slot);
        if (at == 0 || apart < least)
            least = apart, loop.count = 0;
        drove_loop_add_if(&loop, slot, apart == least);
    }
    return drove_agent_or_null(run, drove_loop_pick(&loop, drove_next_bits(run, DROVE_DRAW_TIE)));
}

#endif
