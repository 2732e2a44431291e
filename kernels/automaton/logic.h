/* The bit-sliced rule: what happens to the cells of one Word. Host and device both build on exactly this.
 * Expects STATES, COUNTED_STATES, COUNTED_SET, NEIGHBOURS and BOUNDARY, and a Word with its dice. */
#ifndef AUTOMATON_LOGIC_H
#define AUTOMATON_LOGIC_H

#include "automaton/lattice.h"
#ifdef __OPENCL_VERSION__
#include "automaton/word_device.cl"
#else
#include "automaton/word_host.h"
#endif

enum { ALL_COUNTS = (1 << (NEIGHBOURS + 1)) - 1 };

/* One Philox block gives four of a draw's 64 bits, for each of a word's 32 cells. */
enum { BLOCKS_PER_DRAW = 16 };

/* Each bit of a nibble as a mask, lowest first. A load is cheaper than moving a bit into a vector. */
#define NIBBLE(n) 0U - ((n)&1U), 0U - ((n) >> 1 & 1U), 0U - ((n) >> 2 & 1U), 0U - ((n) >> 3 & 1U)
CONSTANT uint32_t nibble_masks[16][4] = {
    {NIBBLE(0)}, {NIBBLE(1)}, {NIBBLE(2)},  {NIBBLE(3)},  {NIBBLE(4)},  {NIBBLE(5)},  {NIBBLE(6)},  {NIBBLE(7)},
    {NIBBLE(8)}, {NIBBLE(9)}, {NIBBLE(10)}, {NIBBLE(11)}, {NIBBLE(12)}, {NIBBLE(13)}, {NIBBLE(14)}, {NIBBLE(15)}};

/* Each cell's count of neighbours, in binary. */
struct count {
    Word ones, twos, fours, eights;
};

/* The part of a table that every word consults. The host fills it with constants where it can. */
struct move_outline {
    uint32_t certain[STATES][STATES];
    uint32_t by_chance[STATES];
};

INLINE void outline_from_table(struct move_outline *outline, GLOBAL const struct move_table *table)
{
    UNROLL
    for (int from = 0; from < STATES; from++) {
        UNROLL
        for (int to = 0; to < STATES; to++)
            outline->certain[from][to] = from == to ? 0 : table->certain[from][to];
        outline->by_chance[from] = table->by_chance[from];
    }
}

/* The cells above word row 0: those of the final word row one bit on, and on a torus the grid's bottom row. */
INLINE Word word_above_first(struct lattice_shape shape, Word final_row, Word last_row)
{
    return BOUNDARY == TORUS ? final_row << 1 | (last_row >> shape.last_bit & 1U) : final_row << 1;
}

/* The cells below a word row, given the word row after it (row 0 after the final one) and row 0. */
INLINE Word word_below(struct lattice_shape shape, uint32_t row, Word next_row, Word first_row)
{
    Word below = row + 1 == shape.rows ? next_row >> 1 : next_row;
    return BOUNDARY == TORUS && row == shape.last_row ? below | (first_row & 1U) << shape.last_bit : below;
}

/* A count of up to three cells, in binary. */
struct subtotal {
    Word ones, twos;
};

INLINE struct subtotal subtotal_of_two(Word a, Word b)
{
    struct subtotal sum = {a ^ b, a & b};
    return sum;
}

INLINE struct subtotal subtotal_of_three(Word a, Word b, Word c)
{
    struct subtotal sum = {a ^ b ^ c, (a & b) | ((a ^ b) & c)};
    return sum;
}

/* What a column of three cells adds to the count of a cell that is beside its middle. */
INLINE struct subtotal subtotal_beside(Word above, Word level, Word below)
{
    return NEIGHBOURS == 4 ? subtotal_of_two(level, word_all(0)) : subtotal_of_three(above, below, level);
}

/* From the columns on each side, and the two cells above and below. */
INLINE struct count count_neighbours(struct subtotal left, struct subtotal ends, struct subtotal right)
{
    struct count count;
    struct subtotal low = subtotal_of_three(left.ones, right.ones, ends.ones);
    struct subtotal high = subtotal_of_three(left.twos, right.twos, ends.twos);
    count.ones = low.ones;
    count.twos = high.ones ^ low.twos;
    count.fours = high.twos ^ (high.ones & low.twos);
    count.eights = high.twos & (high.ones & low.twos);
    return count;
}

INLINE void counts_clear(struct count counts[COUNTED_STATES])
{
    UNROLL
    for (int which = 0; which < COUNTED_STATES; which++)
        counts[which].ones = counts[which].twos = counts[which].fours = counts[which].eights = word_all(0);
}

INLINE Word word_choose(Word where, Word if_set, Word if_clear)
{
    return if_clear ^ ((if_clear ^ if_set) & where);
}

/* The cells whose count, modulo 4, is in the low four bits of `set`. */
INLINE Word count_among_four(struct count count, uint32_t set)
{
    uint32_t nibble = set & 15U;
    Word low = word_choose(count.ones, word_all(nibble_masks[nibble][1]), word_all(nibble_masks[nibble][0]));
    Word high = word_choose(count.ones, word_all(nibble_masks[nibble][3]), word_all(nibble_masks[nibble][2]));
    return word_choose(count.twos, high, low);
}

/* The cells whose count is in `set`. For a constant set, this folds to a few operations. */
INLINE Word count_among(struct count count, uint32_t set)
{
    if (set == 0)
        return word_all(0);
    if (set == ALL_COUNTS)
        return word_all(0xFFFFFFFFU);
    /* The highest count has no other bit set, so the lower bits have taken it for 0. */
    Word highest_differs = word_all(nibble_masks[(set ^ set >> NEIGHBOURS) & 1U][0]);
    Word low = count_among_four(count, set);
    if (NEIGHBOURS == 4)
        return low ^ (count.fours & highest_differs);
    return word_choose(count.fours, count_among_four(count, set >> 4), low) ^ (count.eights & highest_differs);
}

INLINE Word count_equals(struct count count, int k)
{
    if (k == NEIGHBOURS)
        return NEIGHBOURS == 4 ? count.fours : count.eights;
    Word low = (k & 1 ? count.ones : ~count.ones) & (k & 2 ? count.twos : ~count.twos);
    return k == 0 ? low & ~(count.fours | count.eights) : low & (k & 4 ? count.fours : ~count.fours);
}

/* Whether a state has a plane of its own. */
INLINE bool state_is_stored(int state)
{
    return state != 0 || (COUNTED_SET & 1U);
}

INLINE uint32_t state_plane(uint32_t state, uint32_t side)
{
    return lattice_plane_of(STATES, COUNTED_SET, state, side);
}

/* The plane that one of the counts is taken from. */
INLINE uint32_t count_plane(uint32_t which, uint32_t side)
{
    return state_plane(state_of_count(COUNTED_SET, which), side);
}

/* Work out state 0 from the rest, within `cells`. */
INLINE void states_complete(Word in[STATES], Word cells)
{
    UNROLL
    for (int state = 1; state < STATES; state++)
        cells &= ~in[state];
    in[0] = cells;
}

/* All but the cells that are sure to stay, because they have no counted neighbour and their state needs one to move. */
INLINE Word cells_astir(GLOBAL const struct move_table *table, const Word in[STATES],
                        const struct count counts[COUNTED_STATES])
{
    Word astir = word_all(0);
    UNROLL
    for (int which = 0; which < COUNTED_STATES; which++)
        astir |= counts[which].ones | counts[which].twos | counts[which].fours | counts[which].eights;
    UNROLL
    for (int state = 0; state < STATES; state++)
        astir |= table->restless >> state & 1U ? in[state] : word_all(0);
    return astir;
}

/* Make the certain moves of the `movable` cells, from `in` to `out`. Returns those whose move is left to chance. */
INLINE Word states_move_certain(const struct move_outline *outline, const Word in[STATES], Word movable,
                                struct count count, Word out[STATES])
{
    Word by_chance = word_all(0);
    UNROLL
    for (int state = 0; state < STATES; state++)
        out[state] = in[state];
    UNROLL
    for (int from = 0; from < STATES; from++) {
        UNROLL
        for (int to = 0; to < STATES; to++) {
            if (outline->certain[from][to]) {
                Word moving = in[from] & movable & count_among(count, outline->certain[from][to]);
                out[from] ^= moving;
                out[to] ^= moving;
            }
        }
        by_chance |= in[from] & count_among(count, outline->by_chance[from]);
    }
    return by_chance & movable;
}

/* The cells that have a move to try in this turn. */
INLINE Word states_in_turn(GLOBAL const struct chance_move moves[STATES], const Word in[STATES], struct count count)
{
    Word cells = word_all(0);
    UNROLL
    for (int from = 0; from < STATES; from++)
        cells |= in[from] & count_among(count, moves[from].counts);
    return cells;
}

/* Four bits of a bound or a draw for each cell, highest first. */
struct nibbles {
    Word plane[4];
};

/* The part of `bound` that faces Philox block `index`. */
INLINE struct nibbles nibbles_of(uint64_t bound, uint32_t index)
{
    struct nibbles nibbles;
    uint32_t nibble = (uint32_t)(bound >> (60 - 4 * index)) & 15U;
    UNROLL
    for (int plane = 0; plane < 4; plane++)
        nibbles.plane[plane] = word_all(nibble_masks[nibble][3 - plane]);
    return nibbles;
}

INLINE void nibbles_give(struct nibbles *bounds, Word cells, struct nibbles bound)
{
    UNROLL
    for (int plane = 0; plane < 4; plane++)
        bounds->plane[plane] |= cells & bound.plane[plane];
}

/* Compare four more bits of each undecided cell's draw with its bound. Returns the cells found to be below.
 * Each bit decides half of those left, so a draw of 64 bits seldom needs more than three blocks.
 * `entity` is the word's place in the lattice, row * width + x. */
INLINE Word nibbles_compare(struct nibbles bounds, const struct dice *dice, uint32_t entity, uint32_t index,
                            Word *undecided)
{
    Word planes[4], below = word_all(0), left = *undecided;
    dice_draw(dice, entity, index, planes);
    UNROLL
    for (int plane = 0; plane < 4; plane++) {
        Word decided = left & (planes[plane] ^ bounds.plane[plane]);
        below |= decided & bounds.plane[plane];
        left ^= decided;
    }
    *undecided = left;
    return below;
}

#endif
