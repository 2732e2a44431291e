/* Uses what the built-in models do not: state 0 counted, several outcomes from one state, a bounded grid with eight
 * neighbours, chances that differ from cell to cell at the start, and every part of the census. */
#define ABOUT "A test of the driver's rarer paths"

#define STATES 5
#define COUNTED 0
#define NEIGHBOURS 8
#define BOUNDARY BOUNDED
#define CENSUS (BY_NEIGHBOURS | BY_EDGE)
#define GRID_SIZE 40

#define PARAMS                                   \
    REAL(rate, 0.4, 0, 1, "Scales every chance") \
    INTEGER(quorum, 2, 0, 9, "Neighbours that force a move")
#define STATS                                                  \
    STAT(by_state, "By state", "A weighted sum of the counts") \
    STAT(by_count, "By count", "The same, by neighbour count") \
    STAT(by_edge, "By edge", "The same, along each edge")
#define ACTIONS ACTION(scatter, "Draw a new state") ACTION(rotate, "Move every cell on by one state")

#include "drove/automaton.h"

RULE void initial(const Params *p, int x, int y, Chances *first)
{
    if ((x + 2 * y) % 11 == 0) {
        first->to[4] = 1;
    } else {
        first->to[1] = p->rate * (y % 7) / 14;
        first->to[3] = x < y ? 0.25 : 0.5;
    }
}

RULE void transition(const Params *p, int state, int counted_neighbours, Chances *next)
{
    if (state == 2 && counted_neighbours >= p->quorum) {
        next->to[0] = 1;
    } else {
        next->to[(state + 1) % STATES] = p->rate * (counted_neighbours + 1) / 18;
        next->to[(state + 3) % STATES] = counted_neighbours % 2 ? p->rate / 4 : 0;
        next->to[(state + 4) % STATES] = state % 2 ? 0.25 : 0;
    }
}

RULE void scatter(const Params *p, int state, Chances *next)
{
    for (int to = 0; to < STATES; to++)
        next->to[to] = 0.2;
}

RULE void rotate(const Params *p, int state, Chances *next)
{
    next->to[(state + 1) % STATES] = 1;
}

RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    for (int state = 0; state < STATES; state++) {
        stats->by_state += census->in_state[state] * (1 + 1009 * state * state);
        for (int k = 0; k <= NEIGHBOURS; k++)
            stats->by_count +=
                census->with_neighbours[state][k] * (1 + 1009 * state * state + 31 * k * k * (state + 1));
        for (int edge = 0; edge < EDGES; edge++)
            stats->by_edge += census->on_edge[edge][state] * (1 + 1009 * state * state * (edge + 1) + 31 * edge * edge);
    }
}
