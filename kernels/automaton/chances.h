/* From a rule's chances to the integer bounds that draws are compared with. */
#ifndef DROVE_AUTOMATON_CHANCES_H
#define DROVE_AUTOMATON_CHANCES_H

#include "common/portable.h"

DROVE_INLINE bool drove_chance_is_certain(double chance)
{
    return chance >= 1;
}

/* Whether a cell's chances are a distribution, give or take rounding. */
DROVE_INLINE bool drove_chances_are_valid(const double *chances, int states)
{
    double total = 0;
    for (int to = 0; to < states; to++) {
        if (!(chances[to] >= 0))
            return false;
        total += chances[to];
    }
    return total <= 1 + 1e-9;
}

/* The state to which a cell in `from` is certain to move, or -1. */
DROVE_INLINE int drove_chances_certain_move(const double *chances, int states, int from)
{
    int found = -1;
    UNROLL
    for (int to = states - 1; to >= 0; to--)
        if (to != from && drove_chance_is_certain(chances[to]))
            found = to;
    return found;
}

/* A cell in `from` moves to `to`, or to an earlier state, if its draw is below this. */
DROVE_INLINE uint64_t drove_chances_bound(const double *chances, int from, int to)
{
    double total = 0;
    for (int state = 0; state <= to; state++)
        if (state != from)
            total += chances[state];
    return total >= 1 ? ~(uint64_t)0 : (uint64_t)(total * 0x1p64);
}

#endif
