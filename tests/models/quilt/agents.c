#define FIELDS FIELD(float, x, "") FIELD(float, y, "") FIELD(double, wealth, "")
#define LAYERS FIELD(int, colour, "")
#define BOUNDARY TORUS
#define MAX_AGENTS 100000
#define PATCHES CLUSTERS(patches, 4) REGIONS(regions, 8)
#include "declarations.h"

#include "drove/agents.h"

#include "rules.h"

RULE void initial_cell(const Params *p, Cell *cell, Run *run)
{
}

RULE void update_cell(const Params *p, Cell *cell, Run *run)
{
    cell->colour = draw_weighted(run, COLOUR, chances, 3);
}

RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums)
{
    tally_colour(p, cell->colour, sums);
}

RULE void initial_agent(const Params *p, Agent *me, Run *run)
{
}

RULE void update_agent(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    me->wealth = draw_wealth(run);
    if (draw_bernoulli(run, DEATH, 0.05))
        die(run);
}

RULE void newborn(const Params *p, Agent *child, Run *run)
{
}

RULE void tally_agent(const Params *p, const Agent *me, Sums *sums)
{
    tally_wealth(me->wealth, sums);
}
