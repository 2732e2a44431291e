/* How an automaton's cells and rule lie in memory. Start here to read this driver, and go on to logic.h.
 *
 * The driver is bit-sliced. A plane holds one bit per cell, set where the cell is in that plane's state, so one logical
 * operation on a 32-bit word works on 32 cells, and on a vector on up to 512.
 *
 * The 32 cells of a word are not next to each other. The grid is cut into 32 horizontal bands of r = ceil(height / 32)
 * rows, and each band has one bit: cell (x, y) is bit y / r of the word in column x of word row y % r. With r = 3:
 *
 *     word row 0 holds   y = 0, 3, 6, ...   in bits 0, 1, 2, ...
 *     word row 1         y = 1, 4, 7, ...
 *     word row 2         y = 2, 5, 8, ...
 *
 * So the neighbours of a word's cells are the same bits of the eight words around it, with no shift. Only the first and
 * final word rows, which face each other from one band to the next, need a shift by one bit. Even a small grid fills
 * wide vectors, since a word row is as long as the grid is wide. Bits past the last row of the grid are zero.
 *
 * Random draws are counted by word, so this layout is part of every result. */
#ifndef DROVE_AUTOMATON_LATTICE_H
#define DROVE_AUTOMATON_LATTICE_H

#include "common/limits.h"
#include "common/mix.h"

/* Macros, because the preprocessor tests them. */
#define SYNCHRONOUS 1
#define TWO_COLOUR 2
#define BY_NEIGHBOURS 1
#define BY_EDGE 2
#define DROVE_BY_CLUSTERS 4 /* the driver adds it for CLUSTERED_STATE */

enum { DROVE_MAX_STATES = 16, DROVE_MAX_COUNTED = 4, DROVE_MAX_NEIGHBOURS = 8 };

enum drove_grid_edge { LEFT_EDGE, RIGHT_EDGE, TOP_EDGE, BOTTOM_EDGE, EDGES };

/* The words in the widest vector. Rows are aligned to this, and this many spare words lie between them. */
enum { DROVE_ROW_MARGIN = 16 };

struct drove_lattice_shape {
    uint32_t width, height;
    uint32_t rows;               /* of words */
    uint32_t last_row, last_bit; /* where the cells with y = height - 1 lie */
    uint32_t stride;             /* words from one row to the next */
    uint32_t plane_words;        /* words from one plane to the next */
};

DROVE_INLINE struct drove_lattice_shape drove_lattice_shape_of(uint32_t width, uint32_t height)
{
    uint32_t rows = (height + 31) / 32;
    uint32_t stride = (width + DROVE_ROW_MARGIN - 1) / DROVE_ROW_MARGIN * DROVE_ROW_MARGIN + DROVE_ROW_MARGIN;
    struct drove_lattice_shape shape = {
        width, height, rows, (height - 1) % rows, (height - 1) / rows, stride, rows * stride + DROVE_ROW_MARGIN};
    return shape;
}

/* A set of states is a mask, with bit s for state s. This takes up to 15, with no loop so that constants fold early. */
DROVE_INLINE uint32_t drove_state_set_size(uint32_t set)
{
    set -= set >> 1 & 0x5555U;
    set = (set & 0x3333U) + (set >> 2 & 0x3333U);
    return set * 0x1111U >> 12 & 15U;
}

/* Counts are numbered from 0, in ascending order of the states in the set `counted`. This is the state of one. */
DROVE_INLINE uint32_t drove_state_of_count(uint32_t counted, uint32_t which)
{
    UNROLL
    for (uint32_t earlier = 0; earlier < DROVE_MAX_COUNTED - 1; earlier++)
        counted &= earlier < which ? counted - 1 : counted;
    return drove_state_set_size(~counted & (counted - 1));
}

/* Plane s holds state s. State 0 is wherever no other is, and has a plane only if it is counted. Only counted states
 * are read by other cells, so they alone need a second plane; the rest change in place. Second planes come last, but
 * for one that takes plane 0 if that is free. */
DROVE_INLINE uint32_t drove_lattice_planes(uint32_t states, uint32_t counted)
{
    return states - 1 + (counted & 1U) + drove_state_set_size(counted);
}

/* The plane of a stored state, while the counted ones are on side 0, in their own planes, or on side 1. */
DROVE_INLINE uint32_t drove_lattice_plane_of(uint32_t states, uint32_t counted, uint32_t state, uint32_t side)
{
    uint32_t second = (counted & 1U) + drove_state_set_size(counted & ((1U << state) - 1));
    return !(counted >> state & side) ? state : second ? states - 1 + second : 0;
}

/* On a device, planes have no margins, and a side has one for each stored state. A tick's cells are on the side of its
 * parity, so a step leaves whole the tick that a stop condition may yet choose. A two-colour step has a third side
 * between its passes, which is cut into strips of so many columns if work-groups share the run. */
enum { DROVE_STRIP_COLUMNS = 32 };

DROVE_INLINE uint32_t drove_side_planes(uint32_t states, uint32_t counted)
{
    return states - 1 + (counted & 1U);
}

DROVE_INLINE uint32_t drove_strips(uint32_t width)
{
    return (width + DROVE_STRIP_COLUMNS - 1) / DROVE_STRIP_COLUMNS;
}

/* Of all the sides. */
DROVE_INLINE uint64_t drove_device_words(uint32_t states, uint32_t counted, uint32_t update,
                                         struct drove_lattice_shape shape)
{
    uint64_t between = update == TWO_COLOUR ? drove_strips(shape.width) * (DROVE_STRIP_COLUMNS + 2) : 0;
    return (uint64_t)drove_side_planes(states, counted) * shape.rows * (2 * (uint64_t)shape.width + between);
}

/* The index of the word in column 0. */
DROVE_INLINE uint32_t drove_lattice_row_start(struct drove_lattice_shape shape, uint32_t plane, uint32_t row)
{
    return plane * shape.plane_words + DROVE_ROW_MARGIN + row * shape.stride;
}

/* The bits of a row's words that are cells. */
DROVE_INLINE uint32_t drove_lattice_row_cells(struct drove_lattice_shape shape, uint32_t row)
{
    uint32_t through_last = 0xFFFFFFFFU >> (31 - shape.last_bit);
    return row <= shape.last_row ? through_last : through_last >> 1;
}

/* The bits of a word whose cells have (x + y) % 2 == colour. */
DROVE_INLINE uint32_t drove_lattice_colour_bits(struct drove_lattice_shape shape, uint32_t row, uint32_t x,
                                                uint32_t colour)
{
    uint32_t like_bit_0 = shape.rows % 2 ? 0x55555555U : 0xFFFFFFFFU;
    return (x + row) % 2 == colour ? like_bit_0 : ~like_bit_0;
}

/* One uncertain move out of a state. A set of neighbour counts is a mask, with bit k for count k. */
struct drove_chance_move {
    uint64_t below[DROVE_MAX_NEIGHBOURS + 1]; /* by count: taken if the cell's 64-bit draw is below this */
    uint32_t counts;                          /* where it is possible but not certain */
    uint32_t to;
    uint32_t is_uniform; /* `below` is the same at every count, so entry 0 serves */
    uint32_t padding;
};

/* A rule, tabulated for one config. A cell attempts its state's chance moves one after another with the same draw,
 * against bounds that accumulate, and takes the first that it falls below. */
struct drove_move_table {
    uint32_t certain[DROVE_MAX_STATES][DROVE_MAX_STATES]; /* [from][to]: the counts at which that move is certain */
    uint32_t by_chance[DROVE_MAX_STATES];                 /* [from]: the counts at which it has any chance move */
    uint32_t attempts;                                    /* the most chance moves that any state has */
    uint32_t counting;                                    /* bit s: state s behaves differently at different counts */
    uint32_t spontaneous;                                 /* bit s: state s may move with no counted neighbour */
    uint32_t padding;
    struct drove_chance_move chance[DROVE_MAX_STATES - 1][DROVE_MAX_STATES]; /* [attempt][from] */
};

/* The part of a table that a model with so many states can use. */
DROVE_INLINE uint32_t drove_move_table_bytes(uint32_t states)
{
    return (uint32_t)(sizeof(struct drove_move_table) -
                      sizeof(struct drove_chance_move) * DROVE_MAX_STATES * (DROVE_MAX_STATES - states));
}

/* One word's term of a digest, which is a sum so that parts of a lattice can be digested apart and in any order. */
DROVE_INLINE uint64_t drove_lattice_word_digest(uint32_t state, uint32_t entity, uint32_t word)
{
    return drove_hash_mix((uint64_t)(state << 28 | entity) << 32 | word);
}

DROVE_INLINE uint64_t drove_lattice_shape_digest(uint32_t width, uint32_t height)
{
    return drove_hash_mix((uint64_t)width << 16 | height);
}

/* A tally is a flat array of counts: by state, then for each counted state by state and neighbour count, then by edge
 * and state, and last what clusters.h finds. A part that the model does not ask for takes no room. Counts by state
 * leave state 0 to be worked out from the rest. */
enum {
    DROVE_CLUSTER_WORDS = 3,
    DROVE_MAX_TALLY =
        DROVE_MAX_STATES * (1 + DROVE_MAX_COUNTED * (DROVE_MAX_NEIGHBOURS + 1) + EDGES) + DROVE_CLUSTER_WORDS
};

DROVE_INLINE uint32_t drove_tally_count_start(uint32_t states, uint32_t neighbours, uint32_t which)
{
    return states + which * states * (neighbours + 1);
}

DROVE_INLINE uint32_t drove_tally_edges_start(uint32_t states, uint32_t counted, uint32_t neighbours, uint32_t census)
{
    return drove_tally_count_start(states, neighbours, census & BY_NEIGHBOURS ? drove_state_set_size(counted) : 0);
}

DROVE_INLINE uint32_t drove_tally_length(uint32_t states, uint32_t counted, uint32_t neighbours, uint32_t census)
{
    return drove_tally_edges_start(states, counted, neighbours, census) + (census & BY_EDGE ? EDGES * states : 0) +
           (census & DROVE_BY_CLUSTERS ? DROVE_CLUSTER_WORDS : 0);
}

#endif
