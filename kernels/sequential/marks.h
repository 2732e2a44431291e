/* Counting neighbours where a cell holds one agent at most. A type never changes, so each cell keeps its agent's as a
 * mark of one byte, and a count reads only those. */
#ifndef DROVE_SEQUENTIAL_MARKS_H
#define DROVE_SEQUENTIAL_MARKS_H

/* How many of some cells side by side do not have this mark. */
DROVE_INLINE int drove_count_other_marks(DROVE_GLOBAL const byte *marks, int count, uint64_t mark)
{
    int others = 0;
#if defined(__OPENCL_VERSION__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
    for (int at = 0; at < count; at++)
        others += marks[at] != mark;
#else
    /* Eight at a time. Marks are below 128, so adding 127 to a difference carries into its top bit and no further. */
    const uint64_t ones = 0x0101010101010101U;
    for (; count > 0; count -= 8, marks += 8) {
        uint64_t eight, wanted = count < 8 ? ones >> (64 - 8 * count) : ones;
        __builtin_memcpy(&eight, marks, sizeof eight);
        others += (int)(((((eight ^ mark * ones) + 127 * ones) >> 7) & wanted) * ones >> 56);
    }
#endif
    return others;
}

/* In the cells in reach, with the centre. */
DROVE_INLINE int drove_count_marked(const Run *run, int x, int y, int reach, int type, bool is_inner)
{
    DROVE_GLOBAL const byte *marks = run->marks;
    struct drove_range rows = drove_rows_in_reach(run, y, reach, is_inner);
    int cells = 0, others = 0;
    for (int dy = rows.first; dy < rows.first + rows.count; dy++) {
        struct drove_range range = {drove_row_start(x, y, dy, reach), drove_row_length(dy, reach)};
        range = is_inner ? range : drove_range_of(range.first, range.first + range.count - 1, run->width);
        int row = (is_inner || BOUNDARY == BOUNDED ? y + dy : drove_wrapped(y + dy, run->height)) * run->width;
        int wrapped = is_inner || BOUNDARY == BOUNDED ? 0 : range.first + range.count - run->width;
        wrapped = wrapped > 0 ? wrapped : 0;
        others += drove_count_other_marks(marks + (row + range.first), range.count - wrapped, (byte)(type + 1)) +
                  drove_count_other_marks(marks + row, wrapped, (byte)(type + 1));
        cells += range.count;
    }
    return type == ANY ? others : cells - others;
}

DROVE_INLINE int count_near(Run *run, const Agent *agent, int reach, int type)
{
    if (!DROVE_USABLE(run, agent, "count_near"))
        return 0;
    int x = agent->x, y = agent->y, own = drove_is_of(agent, type);
    type = drove_checked_type(run, type);
    reach = drove_checked_reach(run, reach);
    bool is_inner = drove_is_inner(run, x, y, reach);
    return (is_inner && reach == 1   ? drove_count_marked(run, x, y, 1, type, true)
            : is_inner && reach == 2 ? drove_count_marked(run, x, y, 2, type, true)
                                     : drove_count_marked(run, x, y, reach, type, false)) -
           own;
}

#endif
