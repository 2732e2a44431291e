/* Counts three states of four, named out of order and with state 0 among them. It has moves that depend on all of the
 * counts, on two, on one and on none, both certain and by chance. */
#define ABOUT "A test of several counted states"

enum { GRASS, ASH, MOSS, FERN };
#define STATES 4
#define COUNTED FERN, GRASS, MOSS
#define NEIGHBOURS 4
#define BOUNDARY TORUS
#define CENSUS (BY_NEIGHBOURS | BY_EDGE)
#define GRID_SIZE 40

#define PARAMS                                   \
    REAL(rate, 0.6, 0, 1, "Scales most chances") \
    INTEGER(quorum, 1, 0, 5, "The lead of one count over another that forces a move")
#define STATS                                                                          \
    STAT(ash, "Ash", "Cells in the state that is not counted")                         \
    STAT(by_count, "By count", "A weighted sum of the cells, by each of their counts") \
    STAT(by_edge, "By edge", "The same, along each edge")
#define ACTIONS ACTION(burn, "Turn all moss and most of the rest to ash")

#include "drove/automaton.h"

RULE void initial(const Params *p, int x, int y, Chances *first)
{
    first->to[ASH] = x % 32 < 20 ? 0.2 : 1;
    first->to[MOSS] = first->to[FERN] = x % 32 < 20 ? 0.27 : 0;
}

RULE void transition(const Params *p, int state, const int neighbours[STATES], Chances *next)
{
    if (state == GRASS) {
        next->to[MOSS] = p->rate * neighbours[MOSS] / (5 + neighbours[GRASS]);
        next->to[FERN] = p->rate * neighbours[FERN] / NEIGHBOURS;
    } else if (state == ASH) {
        /* These would add up to more than 1 at counts that no cell can have. */
        for (int to = 0; to < STATES; to++)
            next->to[to] = (double)neighbours[to] / NEIGHBOURS;
    } else if (state == MOSS && neighbours[FERN] - neighbours[GRASS] >= p->quorum) {
        next->to[neighbours[MOSS] % 2 ? FERN : GRASS] = 1;
    } else if (state == MOSS) {
        next->to[ASH] = neighbours[MOSS] + neighbours[FERN] < 2 ? 0.5 : 0;
    } else {
        next->to[GRASS] = p->rate / 4;
        next->to[ASH] = p->rate * neighbours[MOSS] / 16;
    }
}

RULE void burn(const Params *p, int state, Chances *next)
{
    next->to[ASH] = state == MOSS ? 1 : 0.7;
}

RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    stats->ash = census->in_state[ASH];
    for (int state = 0; state < STATES; state++) {
        for (int other = 0; other < STATES; other++)
            for (int k = 0; k <= NEIGHBOURS; k++)
                stats->by_count +=
                    census->with_neighbours[state][other][k] * (1 + k * k * (31 + state) * (7 + 5 * other));
        for (int edge = 0; edge < EDGES; edge++)
            stats->by_edge += census->on_edge[edge][state] * (1 + 1009 * state * state * (edge + 1));
    }
}
