/* A grid of cells that change state by chance. It runs at vector speed on CPUs, and unchanged on GPUs.
 * Replace the rumour below with your own idea, and try it with 'drove model check'. */
#define ABOUT "A rumour that is passed on until people tire of it"

/* Up to 16 states, numbered from 0. Each cell knows how many of its neighbours are in the COUNTED one.
 * COUNTED may list up to 4, as in TELLING, BORED. `transition` then takes `const int neighbours[STATES]`, by state. */
enum { UNAWARE, TELLING, BORED };
#define STATES 3
#define STATE_NAMES "unaware|telling|bored"
#define COUNTED TELLING
#define NEIGHBOURS 8   /* or 4 */
#define BOUNDARY TORUS /* or BOUNDED */
#define GRID_SIZE 128  /* the default of grid_width and grid_height, which every automaton has */

/* Each is (id, default, lowest, highest, help). There are also INTEGER, BOOL and CHOICE. */
#define PARAMS                                                       \
    REAL(telling, 0.2, 0, 1, "Chance of hearing from one neighbour") \
    REAL(tiring, 0.3, 0, 1, "Chance that a teller tires in a tick")  \
    REAL(sources, 0.002, 0, 1, "Chance of knowing at the start")

/* Each is (field, name in the results, help). */
#define STATS                                             \
    STAT(telling, "Telling", "Cells that pass it on now") \
    STAT(reach, "Reach", "The fraction that have heard")

/* A spec can fire these at chosen ticks. Each is a rule below. */
#define ACTIONS ACTION(denial, "Half of the tellers stop")

#include "drove/automaton.h"

/* Rules give the chance of moving to each state. What is left of 1 is the chance of staying. Every cell starts in 0. */
RULE void initial(const Params *p, int x, int y, Chances *first)
{
    first->to[TELLING] = p->sources;
}

/* Use power, natural_exp and the like, and not math.h, whose last bits differ between machines. */
RULE void transition(const Params *p, int state, int counted_neighbours, Chances *next)
{
    if (state == UNAWARE)
        next->to[TELLING] = 1 - power(1 - p->telling, counted_neighbours);
    if (state == TELLING)
        next->to[BORED] = p->tiring;
}

RULE void denial(const Params *p, int state, Chances *next)
{
    if (state == TELLING)
        next->to[BORED] = 0.5;
}

RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    stats->telling = census->in_state[TELLING];
    stats->reach = 1 - census->in_state[UNAWARE] / census->cells;
}
