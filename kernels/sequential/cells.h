/* A model's cells, and who is in them. */
#ifndef DROVE_SEQUENTIAL_CELLS_H
#define DROVE_SEQUENTIAL_CELLS_H

#define DROVE_IS_CELL(run, cell, function) drove_require(run, (cell) != NULL, function " was given NULL for a cell")

/* NOLINTBEGIN(bugprone-macro-parentheses): `cell` is declared here */
#define FOR_CELLS(cell) for (Cell *cell = run->cells; cell < run->cells + drove_cell_count(run); cell++)
/* NOLINTEND(bugprone-macro-parentheses) */
#define FOR_IN_CELL(agent, cell) DROVE_FOR_LISTED(Agent, agent, drove_list_in_cell(run, cell), drove_next_agent)

DROVE_INLINE bool is_inside(const Run *run, int x, int y)
{
    return BOUNDARY == TORUS || ((uint32_t)x < (uint32_t)run->width && (uint32_t)y < (uint32_t)run->height);
}

DROVE_INLINE int drove_wrapped(int at, int side)
{
    at += at < 0 ? side : at >= side ? -side : 0;
    return DROVE_RARE((uint32_t)at >= (uint32_t)side) ? (at % side + side) % side : at;
}

DROVE_INLINE Cell *cell_at(const Run *run, int x, int y)
{
    if (BOUNDARY == TORUS)
        return run->cells + (drove_wrapped(y, run->height) * run->width + drove_wrapped(x, run->width));
    bool is_there = drove_require(run, is_inside(run, x, y), "a cell outside the world was asked for; test is_inside");
    return run->cells + (is_there ? y * run->width + x : 0);
}

DROVE_INLINE Cell *cell_of(const Run *run, const Agent *agent)
{
    return run->cells + (DROVE_USABLE(run, agent, "cell_of") ? drove_cell_index_of(run, agent) : 0);
}

DROVE_INLINE bool is_empty(const Run *run, const Cell *cell)
{
    return !DROVE_IS_CELL(run, cell, "is_empty") || cell->drove_first <= 0;
}

/* The one that came last, or NULL. */
DROVE_INLINE Agent *agent_in(const Run *run, const Cell *cell)
{
    return DROVE_IS_CELL(run, cell, "agent_in") ? drove_agent_or_null(run, drove_first_in(cell)) : run->agents;
}

DROVE_INLINE int count_in_cell(const Run *run, const Cell *cell, int type)
{
    if (!drove_require(run, cell != NULL, "the agents of a NULL cell were asked for"))
        return 0;
    type = drove_checked_type(run, type);
#ifdef ONE_PER_CELL
    return cell->drove_first > 0 && drove_is_of(run->agents + cell->drove_first, type);
#else
    int count = 0;
    for (int each = 0; each < DROVE_COUNTS_IN_CELL && type == ANY; each++)
        count += cell->drove_counts[each];
    return type == ANY ? count : cell->drove_counts[type];
#endif
}

DROVE_INLINE uint32_t drove_next_in_cell(const Run *run, uint32_t slot)
{
#ifdef ONE_PER_CELL
    return 0;
#else
    return run->agents[slot].drove_next;
#endif
}

DROVE_INLINE struct drove_loop drove_list_in_cell(Run *run, const Cell *cell)
{
    struct drove_loop loop = drove_loop_begin(run);
    int count = count_in_cell(run, cell, ANY);
    if (count > 0 && drove_loop_has_room(&loop, (uint64_t)count))
        for (uint32_t slot = drove_first_in(cell); slot; slot = drove_next_in_cell(run, slot))
            drove_loop_add_if(&loop, slot, true);
    return loop;
}

DROVE_INLINE Agent *draw_in_cell(Run *run, int name, const Cell *cell, int type)
{
    uint64_t bits = draw_bits(run, name);
    uint32_t count = (uint32_t)count_in_cell(run, cell, type);
    if (count == 0)
        return drove_or_nobody(run, NULL);
    type = drove_checked_type(run, type);
    uint32_t slot = drove_first_in(cell);
    for (uint32_t left = drove_scaled(bits, count) + 1; (left -= drove_is_of(run->agents + slot, type)) > 0;)
        slot = drove_next_in_cell(run, slot);
    return run->agents + slot;
}

DROVE_INLINE Cell *draw_cell(Run *run, int name)
{
    return run->cells + drove_scaled(draw_bits(run, name), drove_cell_count(run));
}

DROVE_INLINE int count_empty_cells(const Run *run)
{
    if (!drove_tracks_empties(run))
        drove_list_empties(run->store);
    return (int)run->store->parts[DROVE_EMPTIES].count;
}

DROVE_INLINE uint32_t drove_some_empty_cell(const Run *run, uint64_t bits)
{
    return DROVE_PART(run->store, struct drove_entry,
                      DROVE_EMPTIES)[drove_scaled(bits, (uint32_t)count_empty_cells(run))]
        .slot;
}

DROVE_INLINE Cell *draw_empty_cell(Run *run, int name)
{
    bool has_one = drove_require(run, count_empty_cells(run) > 0, "draw_empty_cell found the grid full");
    return run->cells + (has_one ? drove_some_empty_cell(run, draw_bits(run, name)) : 0);
}

/* In cells, by the shortest way. */
DROVE_INLINE int drove_cell_offset(int from, int to, int side)
{
    int offset = to - from;
    return BOUNDARY == TORUS ? offset + (2 * offset > side ? -side : 2 * offset < -side ? side : 0) : offset;
}

#endif
