/* The bounds that a word's cells face in one block of a draw, which is most of a step's work after Philox itself.
 *
 * A work-group first spreads the step's bounds out in local memory, with a word of zeros or of ones for each bit. Each
 * bit of the cells' bounds is then chosen by their counts, in one instruction for each count. Four blocks settle all
 * but one cell in 65,536, so later ones go the long way, as do actions and a state's third move. */
#include "automaton/joint_logic.h"

enum { DROVE_SPREAD_BLOCKS = 4, DROVE_SPREAD_ATTEMPTS = DROVE_STEPS_BY_TERMS ? 0 : STATES > 2 ? 2 : 1 };

/* By attempt, state, block and count. One more keeps it from being empty. */
struct drove_spread {
    uint4 bits[DROVE_SPREAD_ATTEMPTS * STATES * DROVE_SPREAD_BLOCKS * (NEIGHBOURS + 1) + 1];
};

/* A barrier must follow. */
DROVE_INLINE void drove_spread_bounds(DROVE_GLOBAL const struct drove_move_table *table,
                                      __local struct drove_spread *spread)
{
    uint32_t attempts = table->attempts < DROVE_SPREAD_ATTEMPTS ? table->attempts : DROVE_SPREAD_ATTEMPTS;
    for (uint32_t at = (uint32_t)get_local_id(0); at < attempts * STATES * DROVE_SPREAD_BLOCKS * (NEIGHBOURS + 1);
         at += (uint32_t)get_local_size(0)) {
        uint32_t block = at / (NEIGHBOURS + 1), move = block / DROVE_SPREAD_BLOCKS;
        uint64_t bound = table->chance[move / STATES][move % STATES].below[at % (NEIGHBOURS + 1)];
        struct drove_nibbles bits = drove_nibbles_of(bound, block % DROVE_SPREAD_BLOCKS);
        uint4 entry = {bits.plane[0], bits.plane[1], bits.plane[2], bits.plane[3]};
        spread->bits[at] = entry;
    }
}

DROVE_INLINE struct drove_nibbles drove_spread_entry(__local const uint4 *entries, int k)
{
    uint4 entry = entries[k];
    struct drove_nibbles bits = {{entry.x, entry.y, entry.z, entry.w}};
    return bits;
}

DROVE_INLINE struct drove_nibbles drove_nibbles_choose(drove_word where, struct drove_nibbles if_set,
                                                       struct drove_nibbles if_clear)
{
    UNROLL
    for (int plane = 0; plane < 4; plane++)
        if_clear.plane[plane] = drove_word_choose(where, if_set.plane[plane], if_clear.plane[plane]);
    return if_clear;
}

/* Each cell's entry of four, by its count modulo 4. */
DROVE_INLINE struct drove_nibbles drove_entry_of_four(__local const uint4 *entries, struct drove_count count)
{
    return drove_nibbles_choose(
        count.twos, drove_nibbles_choose(count.ones, drove_spread_entry(entries, 3), drove_spread_entry(entries, 2)),
        drove_nibbles_choose(count.ones, drove_spread_entry(entries, 1), drove_spread_entry(entries, 0)));
}

/* A loop, so that only four entries are in registers at once. */
DROVE_INLINE void drove_give_spread(struct drove_nibbles *bounds, drove_word cells, __local const uint4 *entries,
                                    struct drove_count count)
{
    drove_word lower = cells & ~drove_count_equals(count, NEIGHBOURS);
    drove_nibbles_give(bounds, cells ^ lower, drove_spread_entry(entries, NEIGHBOURS));
    cells = lower & ~count.fours;
#pragma unroll 1
    for (int first = 0; first < NEIGHBOURS; first += 4, cells ^= lower)
        drove_nibbles_give(bounds, cells, drove_entry_of_four(entries + first, count));
}

/* The long way, which is a loop so that it takes few registers. */
DROVE_INLINE void drove_give_bounds(struct drove_nibbles *bounds, drove_word cells,
                                    DROVE_GLOBAL const struct drove_chance_move *move, struct drove_count count,
                                    uint32_t index)
{
#pragma unroll 1
    for (uint32_t k = 0; cells; k++) {
        drove_word others = (count.ones ^ -(k & 1U)) | (count.twos ^ -(k >> 1 & 1U)) | (count.fours ^ -(k >> 2 & 1U)) |
                            (count.eights ^ -(k >> 3));
        others = move->is_uniform ? 0 : others;
        drove_nibbles_give(bounds, cells & ~others, drove_nibbles_of(move->below[k], index));
        cells &= others;
    }
}

/* For the `undecided` cells, in one attempt. `is_spread` is a constant, and says that the table is the step's. */
DROVE_INLINE struct drove_nibbles drove_bounds_of(DROVE_GLOBAL const struct drove_move_table *table,
                                                  __local const struct drove_spread *spread, bool is_spread,
                                                  uint32_t attempt, const drove_word in[STATES],
                                                  struct drove_count count, drove_word undecided, uint32_t index)
{
    struct drove_nibbles bounds = {{0}};
    UNROLL
    for (uint32_t from = 0; from < STATES; from++) {
        DROVE_GLOBAL const struct drove_chance_move *move = &table->chance[attempt][from];
        drove_word cells = in[from] & undecided;
        if (!cells)
            continue;
        uint32_t first = ((attempt * STATES + from) * DROVE_SPREAD_BLOCKS + index) * (NEIGHBOURS + 1);
        if (!is_spread || attempt >= DROVE_SPREAD_ATTEMPTS || index >= DROVE_SPREAD_BLOCKS)
            drove_give_bounds(&bounds, cells, move, count, index);
        else if (move->is_uniform)
            drove_nibbles_give(&bounds, cells, drove_spread_entry(spread->bits + first, 0));
        else
            drove_give_spread(&bounds, cells, spread->bits + first, count);
    }
    return bounds;
}
