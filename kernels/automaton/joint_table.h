/* How a rule that counts several states lies in memory, on host and device alike.
 *
 * Counts combine in up to 495 ways, too many for a mask, and most moves depend on few of them. So each move is a list
 * of terms, which name only the counts that matter to it. The rule's move_table holds no bound and no certain move, but
 * still says where each turn leads. The joint_table follows the part of it that is used, and the terms follow that. */
#ifndef AUTOMATON_JOINT_TABLE_H
#define AUTOMATON_JOINT_TABLE_H

#include "automaton/lattice.h"

/* In place of a count that does not matter. */
enum { JOINT_ANY = MAX_NEIGHBOURS + 1 };

/* A certain move's term has its destination where a bound has its highest nibble, so that one loop reads both. */
enum { JOINT_DESTINATION_SHIFT = 60 };

struct joint_term {
    uint64_t value; /* a bound, as in a chance_move, or a destination */
    unsigned char counts[MAX_COUNTED];
    uint32_t padding;
};

/* Terms, of which a cell matches one at most. */
struct joint_span {
    uint32_t first, end;
};

/* All zeros in an action's table. */
struct joint_table {
    struct joint_span certain[MAX_STATES];                /* [from] */
    struct joint_span chance[MAX_STATES - 1][MAX_STATES]; /* [turn][from] */
    uint32_t has_certain, padding;
};

/* The ways in which so many counts can add up to `neighbours` or less. */
INLINE uint32_t joint_combinations(uint32_t counts, uint32_t neighbours)
{
    uint32_t ways = 1;
    for (uint32_t taken = 1; taken <= counts; taken++)
        ways = ways * (neighbours + taken) / taken;
    return ways;
}

/* The room for one rule's tables. At each combination a state has one certain move, or a chance of each other state. */
INLINE uint32_t rule_table_bytes(uint32_t states, uint32_t counted, uint32_t neighbours)
{
    uint32_t counts = state_set_size(counted), terms = states * (states - 1) * joint_combinations(counts, neighbours);
    uint32_t joint_bytes = (uint32_t)(sizeof(struct joint_table) + terms * sizeof(struct joint_term));
    return move_table_bytes(states) + (counts > 1 ? joint_bytes : 0);
}

#endif
