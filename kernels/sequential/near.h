/* Finding the agents and cells within some reach. Each is found once, even if the reach goes round a torus. */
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

#ifdef DROVE_HAS_CELLS
#define FOR_CELLS_NEAR(cell, centre, reach) \
    DROVE_FOR_LISTED(Cell, cell, drove_list_cells_near(run, centre, reach), drove_next_cell)

DROVE_INLINE bool drove_next_cell(struct drove_loop *loop, Cell **cell)
{
    if (loop->at >= loop->count)
        return false;
    *cell = loop->run->cells + loop->entries[loop->at++].slot;
    return true;
}

DROVE_INLINE void drove_add_cell(struct drove_loop *loop, const Cell *cell, bool wants_agents)
{
    if (wants_agents)
        drove_add_occupants(loop, cell);
    else
        drove_loop_add_if(loop, (uint32_t)(cell - loop->run->cells), true);
}

/* In the row `dy` away: the first x in reach, and how many there are. */
DROVE_INLINE int drove_row_start(int x, int y, int dy, int reach)
{
    int down = dy < 0 ? -dy : dy;
    return x - reach +
           (DROVE_NEIGHBOURS == 4   ? down
            : DROVE_NEIGHBOURS == 6 ? (down + (y & 1) - ((y + dy) & 1)) / 2
                                    : 0);
}

DROVE_INLINE int drove_row_length(int dy, int reach)
{
    return 2 * reach + 1 - (dy < 0 ? -dy : dy) * (8 - DROVE_NEIGHBOURS) / 2;
}

/* Away from the edges, and with a constant reach, all of this unrolls. */
DROVE_INLINE void drove_add_inner_window(struct drove_loop *loop, int x, int y, int reach, bool wants_agents)
{
    const Run *run = loop->run;
    UNROLL
    for (int dy = -reach; dy <= reach; dy++) {
        const Cell *row = run->cells + ((y + dy) * run->width + drove_row_start(x, y, dy, reach));
        UNROLL
        for (int step = 0; step < drove_row_length(dy, reach); step++)
            if (dy != 0 || step != reach)
                drove_add_cell(loop, row + step, wants_agents);
    }
}

DROVE_INLINE void drove_add_any_window(struct drove_loop *loop, int x, int y, int reach, bool wants_agents)
{
    const Run *run = loop->run;
    int above = BOUNDARY == TORUS ? (run->height - 1) / 2 : y, below = run->height - 1 - above;
    const Cell *centre = run->cells + (y * run->width + x);
    for (int dy = reach < above ? -reach : -above; dy <= reach && dy <= below; dy++) {
        int low = drove_row_start(x, y, dy, reach);
        struct drove_range range = drove_range_of(low, low + drove_row_length(dy, reach) - 1, run->width);
        int row = (BOUNDARY == TORUS ? drove_wrapped(y + dy, run->height) : y + dy) * run->width;
        for (int step = 0; step < range.count; step++) {
            const Cell *cell = run->cells + (row + drove_range_at(range, step, run->width));
            if (cell != centre)
                drove_add_cell(loop, cell, wants_agents);
        }
    }
}

DROVE_INLINE int drove_checked_reach(const Run *run, int reach)
{
    return !drove_require(run, reach >= 0, "a reach must be at least 0") ? 0
           : reach < 2 * DROVE_MAX_GRID_SIZE                             ? reach
                                                                         : 2 * DROVE_MAX_GRID_SIZE;
}

/* The cells in reach but for the centre, or their agents, row by row. */
DROVE_INLINE void drove_add_window(struct drove_loop *loop, int x, int y, int reach, bool wants_agents)
{
    const Run *run = loop->run;
    bool is_inner = (x >= reach) & (y >= reach) & (x + reach < run->width) & (y + reach < run->height);
    if (is_inner && reach == 1)
        drove_add_inner_window(loop, x, y, 1, wants_agents);
    else if (is_inner && reach == 2)
        drove_add_inner_window(loop, x, y, 2, wants_agents);
    else
        drove_add_any_window(loop, x, y, reach, wants_agents);
}

DROVE_INLINE struct drove_loop drove_list_cells_near(Run *run, const Cell *centre, int reach)
{
    struct drove_loop loop = drove_loop_begin(run);
    reach = drove_checked_reach(run, reach);
    uint64_t across = 2 * (uint64_t)reach + 1, cells = drove_cell_count(run);
    if (drove_require(run, centre != NULL, "the cells near a NULL cell were asked for") &&
        drove_loop_has_room(&loop, across * across < cells ? across * across : cells))
        drove_add_window(&loop, centre->x, centre->y, reach, false);
    return loop;
}

DROVE_INLINE Cell *drove_draw_listed_cell(Run *run, int name, const struct drove_loop *loop)
{
    uint32_t cell = drove_loop_pick(loop, draw_bits(run, name));
    return loop->count ? run->cells + cell : NULL;
}

DROVE_INLINE Cell *draw_cell_near(Run *run, int name, const Cell *centre, int reach)
{
    if (!DROVE_IS_CELL(run, centre, "draw_cell_near"))
        return run->cells;
    int x = centre->x, y = centre->y;
    reach = drove_checked_reach(run, reach);
    /* A random walk's step. It takes the cell that the list below would give. */
    if (DROVE_NEIGHBOURS == 8 && reach > 0 &&
        ((x >= reach) & (y >= reach) & (x + reach < run->width) & (y + reach < run->height))) {
        uint32_t across = 2 * (uint32_t)reach + 1, others = across * across - 1;
        uint32_t which = drove_scaled(draw_bits(run, name), others);
        which += which >= others / 2;
        return run->cells + ((y - reach + (int)(which / across)) * run->width + x - reach + (int)(which % across));
    }
    struct drove_loop loop = drove_list_cells_near(run, centre, reach);
    drove_require(run, loop.count > 0, "draw_cell_near found no other cell in reach");
    return run->cells + drove_loop_pick(&loop, draw_bits(run, name));
}

/* NULL if there is none. */
DROVE_INLINE Cell *draw_empty_cell_near(Run *run, int name, const Cell *centre, int reach)
{
    struct drove_loop loop = drove_list_cells_near(run, centre, reach);
    uint32_t count = loop.count;
    loop.count = 0;
    for (uint32_t at = 0; at < count; at++)
        drove_loop_add_if(&loop, loop.entries[at].slot, run->cells[loop.entries[at].slot].drove_first <= 0);
    return drove_draw_listed_cell(run, name, &loop);
}
#endif

#ifdef DROVE_HAS_LATTICE
DROVE_INLINE void drove_add_near(struct drove_loop *loop, const Agent *agent, int reach)
{
    const Run *run = loop->run;
#ifndef ONE_PER_CELL
    for (uint32_t slot = drove_first_in(cell_of(run, agent)); slot; slot = run->agents[slot].drove_next)
        drove_loop_add_if(loop, slot, run->agents + slot != agent);
#endif
    drove_add_window(loop, agent->x, agent->y, drove_checked_reach(run, reach), true);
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

DROVE_INLINE void drove_add_near(struct drove_loop *loop, const Agent *agent, double reach)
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
                for (uint32_t slot = drove_first_in(run->cells + (row + drove_range_at(xs, x, width))); slot;
                     slot = run->agents[slot].drove_next)
                    drove_loop_add_if(loop, slot,
                                      (drove_distance_squared(run, agent, run->agents + slot) <= reach * reach) &
                                          (run->agents + slot != agent));
        }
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

DROVE_INLINE struct drove_loop drove_list_near(Run *run, const Agent *agent, drove_length reach)
{
    struct drove_loop loop = drove_loop_begin(run);
    if (DROVE_USABLE(run, agent, "a search for neighbours") &&
        drove_loop_has_room(&loop, run->store->parts[DROVE_AGENTS].count))
        drove_add_near(&loop, agent, reach);
    return loop;
}

DROVE_INLINE int count_near(Run *run, const Agent *agent, drove_length reach, int type)
{
    struct drove_loop loop = drove_list_near(run, agent, reach);
    drove_loop_keep_type(&loop, type);
    return (int)loop.count;
}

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
    uint32_t count = loop.count;
    drove_length least = 0;
    for (uint32_t at = 0; at < count; at++) {
        uint32_t slot = loop.entries[at].slot;
        drove_length apart = drove_apart(run, agent, run->agents + slot);
        if (at == 0 || apart < least)
            least = apart, loop.count = 0;
        drove_loop_add_if(&loop, slot, apart == least);
    }
    return drove_agent_or_null(run, drove_loop_pick(&loop, drove_next_bits(run, DROVE_DRAW_TIE)));
}

#endif
