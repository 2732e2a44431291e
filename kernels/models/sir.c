#define ABOUT "An epidemic among fixed neighbours, with lasting immunity"

enum { SUSCEPTIBLE, INFECTED, RECOVERED };
#define STATES 3
#define STATE_NAMES "susceptible|infected|recovered"
#define COUNTED INFECTED
#define NEIGHBOURS 8
#define BOUNDARY TORUS

#define PARAMS                                                                                  \
    REAL(infection_rate, 0.3, 0, 1, "Chance per tick of infection from one infected neighbour") \
    REAL(recovery_rate, 0.05, 0, 1, "Chance per tick that an infected cell recovers")           \
    REAL(initial_infected_pct, 0.01, 0, 1, "Chance that a cell starts infected, as a fraction")
#define STATS                                                \
    STAT(susceptible, "Susceptible", "Cells never infected") \
    STAT(infected, "Infected", "Cells infected now")         \
    STAT(recovered, "Recovered", "Cells that have recovered")
#define ACTIONS ACTION(seed_outbreak, "Infect each susceptible cell with chance initial_infected_pct")

#include "drove/automaton.h"

RULE void initial(const Params *p, int x, int y, Chances *first)
{
    first->to[INFECTED] = p->initial_infected_pct;
}

RULE void transition(const Params *p, int state, int counted_neighbours, Chances *next)
{
    if (state == SUSCEPTIBLE)
        next->to[INFECTED] = 1 - power(1 - p->infection_rate, counted_neighbours);
    if (state == INFECTED)
        next->to[RECOVERED] = p->recovery_rate;
}

RULE void seed_outbreak(const Params *p, int state, Chances *next)
{
    if (state == SUSCEPTIBLE)
        next->to[INFECTED] = p->initial_infected_pct;
}

RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    stats->susceptible = census->in_state[SUSCEPTIBLE];
    stats->infected = census->in_state[INFECTED];
    stats->recovered = census->in_state[RECOVERED];
}
