/* The bit-sliced rule: what happens to the cells of one drove_word, which is a vector on the host and 32 bits on a
 * device. Both build on exactly this. Every value here has one bit for each cell, so a number is several words, and a
 * condition is a mask. A step has three parts:
 *
 *   1. Count each cell's neighbours with a network of adders, into four words of binary digits.
 *   2. Make the certain moves. "The count is in this set" is a boolean function of those four words.
 *   3. Make the chance moves, by comparing a uniform 64-bit draw for each cell with its bound.
 *
 * The third is done from the highest bit down. A random word gives every cell the next bit of its draw, and the first
 * bit in which a draw differs from its bound decides that cell. So half of the cells are decided by each bit, and a few
 * Philox blocks serve 32 cells with chances that are exact to 2^-64.
 *
 * Expects STATES, DROVE_COUNTED_STATES, DROVE_COUNTED_SET, NEIGHBOURS and BOUNDARY. */
#ifndef DROVE_AUTOMATON_LOGIC_H
#define DROVE_AUTOMATON_LOGIC_H

#include "automaton/lattice.h"
#ifdef __OPENCL_VERSION__
#include "automaton/word_device.cl"
#else
#include "common/word_host.h"
#endif

enum { DROVE_ALL_COUNTS = (1 << (NEIGHBOURS + 1)) - 1 };

/* One Philox block gives four of a draw's 64 bits, for each of a word's 32 cells. */
enum { DROVE_BLOCKS_PER_DRAW = 16 };

/* Each bit of a nibble as a mask, lowest first. A load is cheaper than moving a bit into a vector. */
#define DROVE_NIBBLE(n) 0U - ((n)&1U), 0U - ((n) >> 1 & 1U), 0U - ((n) >> 2 & 1U), 0U - ((n) >> 3 & 1U)
CONSTANT uint32_t drove_nibble_masks[16][4] = {
    {DROVE_NIBBLE(0)},  {DROVE_NIBBLE(1)},  {DROVE_NIBBLE(2)},  {DROVE_NIBBLE(3)},
    {DROVE_NIBBLE(4)},  {DROVE_NIBBLE(5)},  {DROVE_NIBBLE(6)},  {DROVE_NIBBLE(7)},
    {DROVE_NIBBLE(8)},  {DROVE_NIBBLE(9)},  {DROVE_NIBBLE(10)}, {DROVE_NIBBLE(11)},
    {DROVE_NIBBLE(12)}, {DROVE_NIBBLE(13)}, {DROVE_NIBBLE(14)}, {DROVE_NIBBLE(15)}};

/* Each cell's count of neighbours, in binary. */
struct drove_count {
    drove_word ones, twos, fours, eights;
};

/* The part of a table that every word consults. The host fills it with constants where it can. */
struct drove_move_summary {
    uint32_t certain[STATES][STATES];
    uint32_t by_chance[STATES];
};

DROVE_INLINE void drove_summary_from_table(struct drove_move_summary *summary,
                                           DROVE_GLOBAL const struct drove_move_table *table)
{
    UNROLL
    for (int from = 0; from < STATES; from++) {
        UNROLL
        for (int to = 0; to < STATES; to++)
            summary->certain[from][to] = from == to ? 0 : table->certain[from][to];
        summary->by_chance[from] = table->by_chance[from];
    }
}

/* The cells above word row 0: those of the final word row one bit on, and on a torus the grid's bottom row. */
DROVE_INLINE drove_word drove_word_above_first(struct drove_lattice_shape shape, drove_word final_row,
                                               drove_word last_row)
{
    return BOUNDARY == TORUS ? final_row << 1 | (last_row >> shape.last_bit & 1U) : final_row << 1;
}

/* The cells below a word row, given the word row after it (row 0 after the final one) and row 0. */
DROVE_INLINE drove_word drove_word_below(struct drove_lattice_shape shape, uint32_t row, drove_word next_row,
                                         drove_word first_row)
{
    drove_word below = row + 1 == shape.rows ? next_row >> 1 : next_row;
    return BOUNDARY == TORUS && row == shape.last_row ? below | (first_row & 1U) << shape.last_bit : below;
}

/* A count of up to three cells, in binary. */
struct drove_subtotal {
    drove_word ones, twos;
};

/* A half adder. */
DROVE_INLINE struct drove_subtotal drove_subtotal_of_two(drove_word a, drove_word b)
{
    struct drove_subtotal sum = {a ^ b, a & b};
    return sum;
}

/* A full adder. */
DROVE_INLINE struct drove_subtotal drove_subtotal_of_three(drove_word a, drove_word b, drove_word c)
{
    struct drove_subtotal sum = {a ^ b ^ c, (a & b) | ((a ^ b) & c)};
    return sum;
}

/* What a column of three cells adds to the count of a cell that is beside its middle. */
DROVE_INLINE struct drove_subtotal drove_subtotal_beside(drove_word above, drove_word level, drove_word below)
{
    return NEIGHBOURS == 4 ? drove_subtotal_of_two(level, drove_word_all(0))
                           : drove_subtotal_of_three(above, below, level);
}

/* Add three 2-bit numbers: the columns on each side, and the two cells above and below. One full adder takes their ones
 * and another their twos. The first one's carry is worth two, so it ripples through the second one's result. */
DROVE_INLINE struct drove_count drove_count_neighbours(struct drove_subtotal left, struct drove_subtotal ends,
                                                       struct drove_subtotal right)
{
    struct drove_count count;
    struct drove_subtotal low = drove_subtotal_of_three(left.ones, right.ones, ends.ones);
    struct drove_subtotal high = drove_subtotal_of_three(left.twos, right.twos, ends.twos);
    count.ones = low.ones;
    count.twos = high.ones ^ low.twos;
    count.fours = high.twos ^ (high.ones & low.twos);
    count.eights = high.twos & (high.ones & low.twos);
    return count;
}

DROVE_INLINE void drove_counts_clear(struct drove_count counts[DROVE_COUNTED_STATES])
{
    UNROLL
    for (int which = 0; which < DROVE_COUNTED_STATES; which++)
        counts[which].ones = counts[which].twos = counts[which].fours = counts[which].eights = drove_word_all(0);
}

/* A multiplexer for each bit. */
DROVE_INLINE drove_word drove_word_choose(drove_word where, drove_word if_set, drove_word if_clear)
{
    return if_clear ^ ((if_clear ^ if_set) & where);
}

/* The cells whose count, modulo 4, is in the low four bits of `set`. */
DROVE_INLINE drove_word drove_count_among_four(struct drove_count count, uint32_t set)
{
    uint32_t nibble = set & 15U;
    drove_word low = drove_word_choose(count.ones, drove_word_all(drove_nibble_masks[nibble][1]),
                                       drove_word_all(drove_nibble_masks[nibble][0]));
    drove_word high = drove_word_choose(count.ones, drove_word_all(drove_nibble_masks[nibble][3]),
                                        drove_word_all(drove_nibble_masks[nibble][2]));
    return drove_word_choose(count.twos, high, low);
}

/* The cells whose count is in `set`. The set is a truth table, and the count's digits choose its entry through a tree
 * of multiplexers. For a constant set, this folds to a few operations. */
DROVE_INLINE drove_word drove_count_among(struct drove_count count, uint32_t set)
{
    if (set == 0)
        return drove_word_all(0);
    if (set == DROVE_ALL_COUNTS)
        return drove_word_all(0xFFFFFFFFU);
    /* The highest count has no other bit set, so the lower bits have taken it for 0. */
    drove_word highest_differs = drove_word_all(drove_nibble_masks[(set ^ set >> NEIGHBOURS) & 1U][0]);
    drove_word low = drove_count_among_four(count, set);
    if (NEIGHBOURS == 4)
        return low ^ (count.fours & highest_differs);
    return drove_word_choose(count.fours, drove_count_among_four(count, set >> 4), low) ^
           (count.eights & highest_differs);
}

DROVE_INLINE drove_word drove_count_equals(struct drove_count count, int k)
{
    if (k == NEIGHBOURS)
        return NEIGHBOURS == 4 ? count.fours : count.eights;
    drove_word low = (k & 1 ? count.ones : ~count.ones) & (k & 2 ? count.twos : ~count.twos);
    return k == 0 ? low & ~(count.fours | count.eights) : low & (k & 4 ? count.fours : ~count.fours);
}

/* Whether a state has a plane of its own. */
DROVE_INLINE bool drove_state_is_stored(int state)
{
    return state != 0 || (DROVE_COUNTED_SET & 1U);
}

DROVE_INLINE uint32_t drove_state_plane(uint32_t state, uint32_t side)
{
    return drove_lattice_plane_of(STATES, DROVE_COUNTED_SET, state, side);
}

/* The plane that one of the counts is taken from. */
DROVE_INLINE uint32_t drove_count_plane(uint32_t which, uint32_t side)
{
    return drove_state_plane(drove_state_of_count(DROVE_COUNTED_SET, which), side);
}

/* Work out state 0 from the rest, within `cells`. */
DROVE_INLINE void drove_states_complete(drove_word in[STATES], drove_word cells)
{
    UNROLL
    for (int state = 1; state < STATES; state++)
        cells &= ~in[state];
    in[0] = cells;
}

/* All but the cells that are sure to stay, because they have no counted neighbour and their state needs one to move. */
DROVE_INLINE drove_word drove_cells_active(DROVE_GLOBAL const struct drove_move_table *table,
                                           const drove_word in[STATES],
                                           const struct drove_count counts[DROVE_COUNTED_STATES])
{
    drove_word active = drove_word_all(0);
    UNROLL
    for (int which = 0; which < DROVE_COUNTED_STATES; which++)
        active |= counts[which].ones | counts[which].twos | counts[which].fours | counts[which].eights;
    UNROLL
    for (int state = 0; state < STATES; state++)
        active |= table->spontaneous >> state & 1U ? in[state] : drove_word_all(0);
    return active;
}

/* Make the certain moves of the `movable` cells, from `in` to `out`. Returns those whose move is left to chance. */
DROVE_INLINE drove_word drove_states_move_certain(const struct drove_move_summary *summary, const drove_word in[STATES],
                                                  drove_word movable, struct drove_count count, drove_word out[STATES])
{
    drove_word by_chance = drove_word_all(0);
    UNROLL
    for (int state = 0; state < STATES; state++)
        out[state] = in[state];
    UNROLL
    for (int from = 0; from < STATES; from++) {
        UNROLL
        for (int to = 0; to < STATES; to++) {
            if (summary->certain[from][to]) {
                drove_word moving = in[from] & movable & drove_count_among(count, summary->certain[from][to]);
                out[from] ^= moving;
                out[to] ^= moving;
            }
        }
        by_chance |= in[from] & drove_count_among(count, summary->by_chance[from]);
    }
    return by_chance & movable;
}

/* The cells that have a move to try in this attempt. */
DROVE_INLINE drove_word drove_states_in_attempt(DROVE_GLOBAL const struct drove_chance_move moves[STATES],
                                                const drove_word in[STATES], struct drove_count count)
{
    drove_word cells = drove_word_all(0);
    UNROLL
    for (int from = 0; from < STATES; from++)
        cells |= in[from] & drove_count_among(count, moves[from].counts);
    return cells;
}

/* Four bits of a bound or a draw for each cell, highest first. */
struct drove_nibbles {
    drove_word plane[4];
};

/* The part of `bound` that faces Philox block `index`. */
DROVE_INLINE struct drove_nibbles drove_nibbles_of(uint64_t bound, uint32_t index)
{
    struct drove_nibbles nibbles;
    uint32_t nibble = (uint32_t)(bound >> (60 - 4 * index)) & 15U;
    UNROLL
    for (int plane = 0; plane < 4; plane++)
        nibbles.plane[plane] = drove_word_all(drove_nibble_masks[nibble][3 - plane]);
    return nibbles;
}

/* Cells differ in their bounds, by state and by count. This sets those of `cells`, which must be 0 so far. */
DROVE_INLINE void drove_nibbles_give(struct drove_nibbles *bounds, drove_word cells, struct drove_nibbles bound)
{
    UNROLL
    for (int plane = 0; plane < 4; plane++)
        bounds->plane[plane] |= cells & bound.plane[plane];
}

/* Compare four more bits of each undecided cell's draw with its bound. Returns the cells found to be below: those whose
 * first differing bit is 1 in the bound. A word seldom needs more than three blocks. */
DROVE_INLINE drove_word drove_nibbles_decide(struct drove_nibbles bounds, const drove_word planes[4],
                                             drove_word *undecided)
{
    drove_word below = drove_word_all(0), left = *undecided;
    UNROLL
    for (int plane = 0; plane < 4; plane++) {
        drove_word decided = left & (planes[plane] ^ bounds.plane[plane]);
        below |= decided & bounds.plane[plane];
        left ^= decided;
    }
    *undecided = left;
    return below;
}

/* The same, with Philox block `index` of the word whose place in the lattice, row * width + x, is `entity`. */
DROVE_INLINE drove_word drove_nibbles_compare(struct drove_nibbles bounds, const struct drove_rng *rng, uint32_t entity,
                                              uint32_t index, drove_word *undecided)
{
    drove_word planes[4];
    drove_rng_draw(rng, entity, index, planes);
    return drove_nibbles_decide(bounds, planes, undecided);
}

#endif
