#define ABOUT "Conway's Game of Life, B3/S23"

enum { DEAD, ALIVE };
#define STATES 2
#define STATE_NAMES "dead|alive"
#define COUNTED ALIVE
#define NEIGHBOURS 8
#define BOUNDARY TORUS

#define PARAMS REAL(density, 0.3, 0, 1, "Chance that a cell starts alive")
#define STATS STAT(alive, "Alive", "Living cells")
#define ACTIONS                                                    \
    ACTION(randomise, "Draw every cell again at the same density") \
    ACTION(clear, "Kill every cell")

#include "drove/automaton.h"

RULE void initial(const Params *p, int x, int y, Chances *first)
{
    first->to[ALIVE] = p->density;
}

RULE void transition(const Params *p, int state, int counted_neighbours, Chances *next)
{
    int lives = counted_neighbours == 3 || (state == ALIVE && counted_neighbours == 2);
    next->to[lives ? ALIVE : DEAD] = 1;
}

RULE void randomise(const Params *p, int state, Chances *next)
{
    next->to[ALIVE] = p->density;
    next->to[DEAD] = 1 - p->density;
}

RULE void clear(const Params *p, int state, Chances *next)
{
    next->to[DEAD] = 1;
}

RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    stats->alive = census->in_state[ALIVE];
}
