/* Moves and distances among square or hexagonal cells. Hexagons lie in rows, of which the odd ones are half a cell to
 * the right. */
#ifndef DROVE_SEQUENTIAL_LATTICE_H
#define DROVE_SEQUENTIAL_LATTICE_H

typedef int drove_length;

DROVE_INLINE void move_to(const Run *run, Agent *agent, Cell *cell) /* NOLINT(readability-non-const-parameter) */
{
    if (!DROVE_USABLE(run, agent, "move_to") || !DROVE_IS_CELL(run, cell, "move_to") || drove_is_placed(run, agent))
        return;
#ifdef ONE_PER_CELL
    if (cell->drove_first > 0) {
        drove_require(run, run->agents + cell->drove_first == agent,
                      "an agent was moved to a cell that holds another; test is_empty, or use swap_places");
        return;
    }
#endif
    drove_leave(run, agent);
    drove_enter(run, agent, (uint32_t)(cell - run->cells));
}

DROVE_INLINE void move_by(const Run *run, Agent *agent, int dx, int dy)
{
    if (DROVE_USABLE(run, agent, "move_by"))
        move_to(run, agent, cell_at(run, agent->x + dx, agent->y + dy));
}

DROVE_INLINE void swap_places(const Run *run, Agent *first, Agent *second)
{
    if (!DROVE_USABLE(run, first, "swap_places") || !DROVE_USABLE(run, second, "swap_places") || first == second ||
        drove_is_placed(run, first) || drove_is_placed(run, second))
        return;
    uint32_t first_cell = drove_cell_index_of(run, first), second_cell = drove_cell_index_of(run, second);
    drove_leave(run, first);
    drove_leave(run, second);
    drove_enter(run, first, second_cell);
    drove_enter(run, second, first_cell);
}

DROVE_INLINE Vector offset_to(const Run *run, const Agent *from, const Agent *to)
{
    Vector offset = {0, 0, 0};
    if (DROVE_USABLE(run, from, "offset_to") && DROVE_USABLE(run, to, "offset_to")) {
        offset.x = drove_cell_offset(from->x, to->x, run->width);
        offset.y = drove_cell_offset(from->y, to->y, run->height);
    }
    return offset;
}

/* In steps from a cell to a neighbour. */
DROVE_INLINE int distance_between_cells(const Run *run, const Cell *from, const Cell *to)
{
    if (!DROVE_IS_CELL(run, from, "distance_between_cells") || !DROVE_IS_CELL(run, to, "distance_between_cells"))
        return 0;
    int down = drove_cell_offset(from->y, to->y, run->height);
    int across = DROVE_NEIGHBOURS == 6
                     ? drove_cell_offset(2 * from->x + from->y % 2, 2 * to->x + to->y % 2, 2 * run->width)
                     : drove_cell_offset(from->x, to->x, run->width);
    down = down < 0 ? -down : down;
    across = across < 0 ? -across : across;
    if (DROVE_NEIGHBOURS == 4)
        return across + down;
    return across <= down ? down : DROVE_NEIGHBOURS == 6 ? (across + down) / 2 : across;
}

DROVE_INLINE int distance_to(const Run *run, const Agent *from, const Agent *to)
{
    return DROVE_USABLE(run, from, "distance_to") && DROVE_USABLE(run, to, "distance_to")
               ? distance_between_cells(run, cell_of(run, from), cell_of(run, to))
               : 0;
}

DROVE_INLINE bool drove_has_place_for_one_more(const Run *run)
{
#ifdef ONE_PER_CELL
    return drove_require(run, count_empty_cells(run) > 0, "the grid is full, so there is no cell for another agent");
#else
    return true;
#endif
}

DROVE_INLINE void drove_place_at_random(Run *run, Agent *agent)
{
    uint64_t bits = drove_next_bits(run, DROVE_DRAW_PLACE);
#ifdef ONE_PER_CELL
    drove_enter(run, agent, drove_some_empty_cell(run, bits));
#else
    drove_enter(run, agent, drove_scaled(bits, drove_cell_count(run)));
#endif
}

/* At the position that has been written into it. */
DROVE_INLINE void drove_place_as_given(const Run *run, Agent *agent)
{
#ifdef ONE_PER_CELL
    if (!drove_require(run, is_empty(run, cell_of(run, agent)), "the input files put two agents in one cell"))
        return;
#endif
    drove_enter(run, agent, drove_cell_index_of(run, agent));
}

#endif
