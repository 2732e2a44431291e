/* The bit-sliced rule of a model that counts several states: what its terms add to logic.h, on host and device alike.
 */
#ifndef DROVE_AUTOMATON_JOINT_LOGIC_H
#define DROVE_AUTOMATON_JOINT_LOGIC_H

#include "automaton/joint_table.h"
#include "automaton/logic.h"

enum { DROVE_STEPS_BY_TERMS = DROVE_COUNTED_STATES > 1 };

/* Terms hold all the certain moves. */
DROVE_INLINE void drove_joint_summary(struct drove_move_summary *summary,
                                      DROVE_GLOBAL const struct drove_move_table *table)
{
    UNROLL
    for (int from = 0; from < STATES; from++) {
        UNROLL
        for (int to = 0; to < STATES; to++)
            summary->certain[from][to] = 0;
        summary->by_chance[from] = table->by_chance[from] ? DROVE_ALL_COUNTS : 0;
    }
}

DROVE_INLINE DROVE_GLOBAL const struct drove_joint_table *
drove_joint_table_of(DROVE_GLOBAL const struct drove_move_table *table)
{
    return (DROVE_GLOBAL const struct drove_joint_table *)((DROVE_GLOBAL const char *)table +
                                                           drove_move_table_bytes(STATES));
}

/* Give each of the `wanted` cells one nibble of the value of the term that it matches. Returns those that match one. */
DROVE_INLINE drove_word drove_joint_look_up(DROVE_GLOBAL const struct drove_joint_table *joint,
                                            DROVE_GLOBAL const struct drove_joint_span spans[STATES],
                                            const drove_word in[STATES],
                                            const struct drove_count counts[DROVE_COUNTED_STATES], drove_word wanted,
                                            uint32_t index, struct drove_nibbles *found)
{
    DROVE_GLOBAL const struct drove_joint_term *terms = (DROVE_GLOBAL const struct drove_joint_term *)(joint + 1);
    drove_word with_count[DROVE_COUNTED_STATES][DROVE_JOINT_ANY + 1], matched = drove_word_all(0);
    UNROLL
    for (int which = 0; which < DROVE_COUNTED_STATES; which++) {
        UNROLL
        for (int k = 0; k <= NEIGHBOURS; k++)
            with_count[which][k] = drove_count_equals(counts[which], k);
        with_count[which][DROVE_JOINT_ANY] = drove_word_all(0xFFFFFFFFU);
    }
    for (int from = 0; from < STATES; from++) {
        drove_word in_state = in[from] & wanted;
        for (uint32_t at = spans[from].first, end = drove_word_any(in_state) ? spans[from].end : 0; at < end; at++) {
            drove_word cells = in_state;
            UNROLL
            for (int which = 0; which < DROVE_COUNTED_STATES; which++)
                cells &= with_count[which][terms[at].counts[which]];
            drove_nibbles_give(found, cells, drove_nibbles_of(terms[at].value, index));
            matched |= cells;
        }
    }
    return matched;
}

/* Make the certain moves that terms give the `movable` cells. Returns the rest, less some that cannot move by chance.
 * To find all of those would cost about as much as their draws, and a cell that matches no term has the bound 0. */
DROVE_INLINE drove_word drove_joint_move_certain(DROVE_GLOBAL const struct drove_move_table *table,
                                                 const drove_word in[STATES], drove_word movable,
                                                 const struct drove_count counts[DROVE_COUNTED_STATES],
                                                 drove_word out[STATES])
{
    DROVE_GLOBAL const struct drove_joint_table *joint = drove_joint_table_of(table);
    drove_word active = movable & drove_cells_active(table, in, counts);
    if (!joint->has_certain)
        return active;
    struct drove_nibbles destination = {0};
    drove_word moved = drove_joint_look_up(joint, joint->certain, in, counts, active, 0, &destination);
    UNROLL
    for (int to = 0; to < STATES; to++) {
        drove_word arriving = moved;
        UNROLL
        for (int plane = 0; plane < 4; plane++)
            arriving &= to >> (3 - plane) & 1 ? destination.plane[plane] : ~destination.plane[plane];
        out[to] = (out[to] & ~moved) | arriving;
    }
    return active ^ moved;
}

/* Add the bounds that terms give the `undecided` cells in one attempt, where they face Philox block `index`. */
DROVE_INLINE void drove_joint_give_bounds(DROVE_GLOBAL const struct drove_move_table *table, uint32_t attempt,
                                          const drove_word in[STATES],
                                          const struct drove_count counts[DROVE_COUNTED_STATES], drove_word undecided,
                                          uint32_t index, struct drove_nibbles *bounds)
{
    DROVE_GLOBAL const struct drove_joint_table *joint = drove_joint_table_of(table);
    drove_joint_look_up(joint, joint->chance[attempt], in, counts, undecided, index, bounds);
}

#endif
