/* A sequential model to draw, in any SPACE, and with or without a NETWORK: the test puts those lines in front. In each
 * tick the oldest agent dies and two are born, so every agent's place in a replay keeps changing. */
#define ABOUT "Passers-by, who come and go"

#define TYPES TYPE(ANT, num_ants, 12) TYPE(BEE, num_bees, 8)
#define FIELDS FIELD(int, age, "In ticks") ARRAY(double, marks, 2, "The second is a tenth of its id")
#define WORLD_FIELDS FIELD(int, births, "So far")
#define STAGES ONCE(renew) EACH_AGENT(walk)
#define STATS STAT(agents, "Agents", "Living")
#ifdef HAS_SOIL
#define CELL_FIELDS FIELD(int, soil, "Its x, and 100 times its y")
#endif
#include "drove/sequential.h"

enum { STEP };

/* It is joined to the one before it, so the network is a chain. */
RULE void enrol(Agent *me, Run *run)
{
    me->marks[1] = me->id / 10.0;
#ifdef NETWORK
    if (me->id > 0)
        add_edge(run, agent_with_id(run, me->id - 1), me);
#endif
}

RULE void setup(const Params *p, Run *run)
{
    FOR_AGENTS (me)
        enrol(me, run);
#ifdef HAS_SOIL
    FOR_CELLS (cell)
        cell->soil = cell->x + 100 * cell->y;
#endif
}

RULE void renew(const Params *p, Run *run)
{
    remove_agent(run, oldest_agent(run, ANY));
    enrol(add_agent(run, ANT), run);
    enrol(add_agent(run, BEE), run);
    run->world->births += 2;
}

RULE void walk(const Params *p, Agent *me, Run *run)
{
    me->age++;
#ifdef HAS_SOIL
    move_to(run, me, draw_cell_near(run, STEP, cell_of(run, me), 1));
#endif
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    stats->agents = count_agents(run, ANY);
}
