/* How a rule that counts several states lies in memory, on host and device alike.
 *
 * Counts combine in up to 495 ways, too many for a mask, and most moves depend on few of them. So each move is a list
 * of terms, which name only the counts that matter to it. The rule's move table holds no bound and no certain move, but
 * still says where each attempt leads. The joint table follows the part of it that is used, and the terms follow
 * that. */
#ifndef DROVE_AUTOMATON_JOINT_TABLE_H
#define DROVE_AUTOMATON_JOINT_TABLE_H

#include "automaton/lattice.h"

/* In place of a count that does not matter. */
enum { DROVE_JOINT_ANY = DROVE_MAX_NEIGHBOURS + 1 };

/* A certain move's term has its destination where a bound has its highest nibble, so that one loop reads both. */
enum { DROVE_JOINT_DESTINATION_SHIFT = 60 };

struct drove_joint_term {
    uint64_t value; /* a bound, as in a drove_chance_move, or a destination */
    unsigned char counts[DROVE_MAX_COUNTED];
    uint32_t padding;
};

/* Terms, of which a cell matches one at most. */
struct drove_joint_span {
    uint32_t first, end;
};

/* All zeros in an action's table. */
struct drove_joint_table {
    struct drove_joint_span certain[DROVE_MAX_STATES];                      /* [from] */
    struct drove_joint_span chance[DROVE_MAX_STATES - 1][DROVE_MAX_STATES]; /* [attempt][from] */
    uint32_t has_certain, padding;
};

/* The ways in which so many counts can add up to `neighbours` or less. */
DROVE_INLINE uint32_t drove_joint_combinations(uint32_t counts, uint32_t neighbours)
{
    uint32_t ways = 1;
    for (uint32_t taken = 1; taken <= counts; taken++)
        ways = ways * (neighbours + taken) / taken;
    return ways;
}

/* The room for one rule's tables. At each combination a state has one certain move, or a chance of each other state. */
DROVE_INLINE uint32_t drove_rule_table_bytes(uint32_t states, uint32_t counted, uint32_t neighbours)
{
    uint32_t counts = drove_state_set_size(counted),
             terms = states * (states - 1) * drove_joint_combinations(counts, neighbours);
    uint32_t joint_bytes = (uint32_t)(sizeof(struct drove_joint_table) + terms * sizeof(struct drove_joint_term));
    return drove_move_table_bytes(states) + (counts > 1 ? joint_bytes : 0);
}

#endif
