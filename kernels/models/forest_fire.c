#define ABOUT "Fire spreading from the left edge of a random forest: site percolation"

enum { EMPTY, TREE, BURNING, BURNT };
#define STATES 4
#define STATE_NAMES "empty|tree|burning|burnt"
#define COUNTED BURNING
#define NEIGHBOURS 4
#define BOUNDARY BOUNDED
#define CENSUS BY_EDGE

#define PARAMS REAL(density, 0.592746, 0, 1, "Chance that a cell holds a tree; the default is the threshold")
#define STATS                                     \
    STAT(burning, "Burning", "Trees alight now")  \
    STAT(burnt, "Burnt", "Trees that burnt down") \
    STAT(crossed, "Crossed", "1 once the fire has reached the right edge, else 0")

#include "drove/automaton.h"

RULE void initial(const Params *p, int x, int y, Chances *first)
{
    first->to[x == 0 ? BURNING : TREE] = p->density;
}

RULE void transition(const Params *p, int state, int counted_neighbours, Chances *next)
{
    if (state == TREE && counted_neighbours > 0)
        next->to[BURNING] = 1;
    if (state == BURNING)
        next->to[BURNT] = 1;
}

RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    stats->burning = census->in_state[BURNING];
    stats->burnt = census->in_state[BURNT];
    stats->crossed = census->on_edge[RIGHT_EDGE][BURNING] + census->on_edge[RIGHT_EDGE][BURNT] > 0;
}
