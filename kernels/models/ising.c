#define ABOUT "The square-lattice Ising ferromagnet under checkerboard Metropolis updates, from an ordered start"

enum { DOWN, UP };
#define STATES 2
#define STATE_NAMES "down|up"
#define COUNTED UP
#define NEIGHBOURS 4
#define BOUNDARY TORUS
#define UPDATE TWO_COLOUR
#define CENSUS BY_NEIGHBOURS

#define PARAMS REAL(temperature, 2, 0, 1000, "In units of the coupling; the critical point is 2.269")
#define STATS                                                  \
    STAT(magnetisation, "Magnetisation", "Absolute, per spin") \
    STAT(energy, "Energy", "Per spin, in units of the coupling")

#include "drove/automaton.h"

/* A spin times the sum of its four neighbours' spins. */
RULE int alignment(int state, int up_neighbours)
{
    return (state == UP ? 1 : -1) * (2 * up_neighbours - 4);
}

RULE void initial(const Params *p, int x, int y, Chances *first)
{
    first->to[UP] = 1;
}

RULE void transition(const Params *p, int state, int counted_neighbours, Chances *next)
{
    int cost = 2 * alignment(state, counted_neighbours);
    next->to[state == UP ? DOWN : UP] = cost <= 0 ? 1 : natural_exp(-cost / p->temperature);
}

RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    double twice_energy = 0; /* each bond is met from both ends */
    for (int state = DOWN; state <= UP; state++)
        for (int k = 0; k <= 4; k++)
            twice_energy -= alignment(state, k) * census->with_neighbours[state][k];
    stats->energy = twice_energy / 2 / census->cells;
    stats->magnetisation = absolute(census->in_state[UP] - census->in_state[DOWN]) / census->cells;
}
