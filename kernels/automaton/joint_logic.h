/* The bit-sliced rule of a model that counts several states: what its terms add to logic.h, on host and device alike.
 */
#ifndef AUTOMATON_JOINT_LOGIC_H
#define AUTOMATON_JOINT_LOGIC_H

#include "automaton/joint_table.h"
#include "automaton/logic.h"

enum { STEPS_BY_TERMS = COUNTED_STATES > 1 };

/* Terms hold all the certain moves. */
INLINE void joint_outline(struct move_outline *outline, GLOBAL const struct move_table *table)
{
    UNROLL
    for (int from = 0; from < STATES; from++) {
        UNROLL
        for (int to = 0; to < STATES; to++)
            outline->certain[from][to] = 0;
        outline->by_chance[from] = table->by_chance[from] ? ALL_COUNTS : 0;
    }
}

INLINE GLOBAL const struct joint_table *joint_table_of(GLOBAL const struct move_table *table)
{
    return (GLOBAL const struct joint_table *)((GLOBAL const char *)table + move_table_bytes(STATES));
}

/* Give each of the `wanted` cells one nibble of the value of the term that it matches. Returns those that match one. */
INLINE Word joint_look_up(GLOBAL const struct joint_table *joint, GLOBAL const struct joint_span spans[STATES],
                          const Word in[STATES], const struct count counts[COUNTED_STATES], Word wanted, uint32_t index,
                          struct nibbles *found)
{
    GLOBAL const struct joint_term *terms = (GLOBAL const struct joint_term *)(joint + 1);
    Word with_count[COUNTED_STATES][JOINT_ANY + 1], matched = word_all(0);
    UNROLL
    for (int which = 0; which < COUNTED_STATES; which++) {
        UNROLL
        for (int k = 0; k <= NEIGHBOURS; k++)
            with_count[which][k] = count_equals(counts[which], k);
        with_count[which][JOINT_ANY] = word_all(0xFFFFFFFFU);
    }
    for (int from = 0; from < STATES; from++) {
        Word in_state = in[from] & wanted;
        for (uint32_t at = spans[from].first, end = word_any(in_state) ? spans[from].end : 0; at < end; at++) {
            Word cells = in_state;
            UNROLL
            for (int which = 0; which < COUNTED_STATES; which++)
                cells &= with_count[which][terms[at].counts[which]];
            nibbles_give(found, cells, nibbles_of(terms[at].value, index));
            matched |= cells;
        }
    }
    return matched;
}

/* Make the certain moves that terms give the `movable` cells. Returns the rest, less some that cannot move by chance.
 * To find all of those would cost about as much as their draws, and a cell that matches no term has the bound 0. */
INLINE Word joint_move_certain(GLOBAL const struct move_table *table, const Word in[STATES], Word movable,
                               const struct count counts[COUNTED_STATES], Word out[STATES])
{
    GLOBAL const struct joint_table *joint = joint_table_of(table);
    Word astir = movable & cells_astir(table, in, counts);
    if (!joint->has_certain)
        return astir;
    struct nibbles destination = {0};
    Word moved = joint_look_up(joint, joint->certain, in, counts, astir, 0, &destination);
    UNROLL
    for (int to = 0; to < STATES; to++) {
        Word arriving = moved;
        UNROLL
        for (int plane = 0; plane < 4; plane++)
            arriving &= to >> (3 - plane) & 1 ? destination.plane[plane] : ~destination.plane[plane];
        out[to] = (out[to] & ~moved) | arriving;
    }
    return astir ^ moved;
}

/* Add the bounds that terms give the `undecided` cells in one turn, where they face Philox block `index`. */
INLINE void joint_give_bounds(GLOBAL const struct move_table *table, uint32_t turn, const Word in[STATES],
                              const struct count counts[COUNTED_STATES], Word undecided, uint32_t index,
                              struct nibbles *bounds)
{
    GLOBAL const struct joint_table *joint = joint_table_of(table);
    joint_look_up(joint, joint->chance[turn], in, counts, undecided, index, bounds);
}

#endif
