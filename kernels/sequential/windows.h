/* The window of cells within some reach of one cell. */
#ifndef DROVE_SEQUENTIAL_WINDOWS_H
#define DROVE_SEQUENTIAL_WINDOWS_H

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
        drove_add_first_agent(loop, cell);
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

DROVE_INLINE bool drove_is_inner(const Run *run, int x, int y, int reach)
{
    return (x >= reach) & (y >= reach) & (x < run->width - reach) & (y < run->height - reach);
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

/* As offsets from `y`. On a torus each row comes once, by the shorter way. */
DROVE_INLINE struct drove_range drove_rows_in_reach(const Run *run, int y, int reach, bool is_inner)
{
    int above = BOUNDARY == TORUS ? (run->height - 1) / 2 : y, below = run->height - 1 - above;
    above = is_inner || reach < above ? reach : above;
    struct drove_range rows = {-above, above + 1 + (is_inner || reach < below ? reach : below)};
    return rows;
}

DROVE_INLINE void drove_add_any_window(struct drove_loop *loop, int x, int y, int reach, bool wants_agents)
{
    const Run *run = loop->run;
    struct drove_range rows = drove_rows_in_reach(run, y, reach, false);
    const Cell *centre = run->cells + (y * run->width + x);
    for (int dy = rows.first; dy < rows.first + rows.count; dy++) {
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

/* The cells in reach but for the centre, or the first agent of each, row by row. */
DROVE_INLINE void drove_add_window(struct drove_loop *loop, int x, int y, int reach, bool wants_agents)
{
    const Run *run = loop->run;
    bool is_inner = drove_is_inner(run, x, y, reach);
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
    if (DROVE_NEIGHBOURS == 8 && reach > 0 && drove_is_inner(run, x, y, reach)) {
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
    size_t count = loop.count;
    loop.count = 0;
    for (size_t at = 0; at < count; at++)
        drove_loop_add_if(&loop, loop.entries[at].slot, run->cells[loop.entries[at].slot].drove_first <= 0);
    return drove_draw_listed_cell(run, name, &loop);
}

#endif
