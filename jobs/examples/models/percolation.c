/* Site percolation on the square lattice (Broadbent and Hammersley 1957), whose threshold is 0.592746. Sites open one
 * batch at a time, so a long run passes through every density. */
#define ABOUT "Sites open at random, until a cluster of them spans the grid"

enum { CLOSED, OPEN };
#define STATES 2
#define STATE_NAMES "closed|open"
#define COUNTED OPEN
#define CLUSTERED_STATE OPEN
#define NEIGHBOURS 4
#define BOUNDARY BOUNDED
#define GRID_SIZE 128
#define PARAMS                                                        \
    REAL(density, 0.55, 0, 1, "Chance that a site is open at tick 0") \
    REAL(opening, 0.002, 0, 1, "Chance that a closed site opens in a tick")
#define STATS                                                         \
    STAT(density, "Density", "Share of sites that are open")          \
    STAT(clusters, "Clusters", "For each site")                       \
    STAT(largest, "Largest", "Share of sites in the largest cluster") \
    STAT(spans, "Spans", "1 if a cluster joins the left edge to the right")
#include "drove/automaton.h"

RULE void initial(const Params *p, int x, int y, Chances *first)
{
    first->to[OPEN] = p->density;
}

RULE void transition(const Params *p, int state, int open_neighbours, Chances *next)
{
    if (state == CLOSED)
        next->to[OPEN] = p->opening;
}

RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    stats->density = census->in_state[OPEN] / census->cells;
    stats->clusters = census->clusters.count / census->cells;
    stats->largest = census->clusters.largest / census->cells;
    stats->spans = census->clusters.spans_x;
}
