/* Tosses a coin for every cell at every tick, and misbehaves on request. */
#define ABOUT "A test of sampling and of failures"

#define STATES 2
#define COUNTED 1
#define NEIGHBOURS 4
#define BOUNDARY TORUS
#define GRID_SIZE 16

#define PARAMS                                                             \
    REAL(bias, 0.5, 0, 1, "Chance of heads")                               \
    REAL(offset, 0, -1e300, 1e300, "Added to Clock")                       \
    INTEGER(ticket, 0, 0, 1000, "Number 5 gives impossible chances")       \
    INTEGER(pole, -1, -1, 1000, "The tick at which Clock is not a number") \
    BOOL(loaded, 0, "Always heads")                                        \
    CHOICE(label, 0, "plain|a,\"b\"|two words", "Changes nothing")
#define STATS STAT(heads, "Heads", "Cells in state 1") STAT(clock, "Clock", "The tick")

#include "drove/automaton.h"

RULE void initial(const Params *p, int x, int y, Chances *first)
{
    first->to[1] = p->bias;
}

RULE void transition(const Params *p, int state, int counted_neighbours, Chances *next)
{
    next->to[1] = p->ticket == 5 ? 2 : p->loaded ? 1 : p->bias;
    next->to[0] = 1 - next->to[1];
}

RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    stats->heads = census->in_state[1];
    stats->clock = census->tick == p->pole ? __builtin_nan("") : census->tick + p->offset;
}
