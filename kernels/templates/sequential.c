/* Agents that act one at a time, each on the state that the last one left, as in Mesa, NetLogo and Agents.jl. The
 * manual adds types of agent, other spaces, networks and events. Replace the foragers below with your own idea, and try
 * it with 'drove model check'. */
#define ABOUT "Foragers that eat, breed and starve on a pasture"

#define SPACE CELLS    /* or NONE, HEXAGONS, PLANE or VOLUME */
#define BOUNDARY TORUS /* or BOUNDED */
#define WORLD_SIZE 40  /* the default of world_width and world_height */
#define NUM_AGENTS 100 /* and of num_agents. Each starts at a random place */

/* Each is (type, name, help), of float, double, int or byte. Every agent also has an id, an x and a y. */
#define FIELDS FIELD(double, energy, "It starves at 0, and breeds at 10")
#define CELL_FIELDS FIELD(double, grass, "From 0 to 1")

/* What a tick consists of, in order. The parameter `activation` says whose turn comes next. */
#define STAGES EACH_AGENT(forage) ONCE(grow)

/* Each is (id, default, lowest, highest, help). There are also FLOAT, INTEGER, BOOL and CHOICE. */
#define PARAMS                                          \
    REAL(growth, 0.05, 0, 1, "Of the grass, in a tick") \
    REAL(hunger, 0.4, 0, 10, "Energy used in a tick")

/* Each is (field, name in the results, help). */
#define STATS STAT(foragers, "Foragers", "Living") STAT(grass, "Grass", "In all cells")

/* A spec can fire these at chosen ticks. Each is a rule below. */
#define ACTIONS ACTION(cull, "Remove about half of the foragers")

#include "drove/sequential.h"

/* Each sort of draw has a name. */
enum { ENERGY, WALK, CULL };

RULE void setup(const Params *p, Run *run)
{
    FOR_AGENTS (me)
        me->energy = 10 * draw_uniform(run, ENERGY);
    FOR_CELLS (cell)
        cell->grass = 1;
}

/* Every change takes effect at once. */
RULE void forage(const Params *p, Agent *me, Run *run)
{
    Cell *cell = draw_cell_near(run, WALK, cell_of(run, me), 1);
    move_to(run, me, cell);
    me->energy += cell->grass - p->hunger;
    cell->grass = 0;
    if (me->energy <= 0) {
        remove_agent(run, me);
    } else if (me->energy >= 10) {
        me->energy /= 2;
        copy_agent(run, me);
    }
}

RULE void grow(const Params *p, Run *run)
{
    FOR_CELLS (cell)
        cell->grass += p->growth * (1 - cell->grass);
}

RULE void cull(const Params *p, Run *run)
{
    FOR_AGENTS (me)
        if (draw_bernoulli(run, CULL, 0.5))
            remove_agent(run, me);
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    stats->foragers = count_agents(run, ANY);
    FOR_CELLS (cell)
        stats->grass += cell->grass;
}
