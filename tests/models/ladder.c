/* The most states that an automaton may have, with a two-colour update on eight neighbours. */
#define ABOUT "A test of sixteen states"

#define STATES 16
#define COUNTED 15
#define NEIGHBOURS 8
#define BOUNDARY TORUS
#define UPDATE TWO_COLOUR
#define GRID_SIZE 40

#define STATS STAT(height, "Height", "The sum of the squares of the states")

#include "drove/automaton.h"

RULE void initial(const Params *p, int x, int y, Chances *first)
{
    first->to[7] = first->to[13] = first->to[15] = 0.25;
}

RULE void transition(const Params *p, int state, int counted_neighbours, Chances *next)
{
    next->to[(state + 1) % STATES] = state < 12 ? 1 : 0.2 + 0.1 * counted_neighbours;
}

RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    for (int state = 0; state < STATES; state++)
        stats->height += census->in_state[state] * state * state;
}
