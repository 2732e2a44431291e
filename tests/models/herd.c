#define ABOUT "Agents that sense, claim, deposit, bear and die, all in whole numbers that a script can follow"

#define BOUNDARY TORUS
#define NUM_AGENTS 40
#define MAX_AGENTS 5000
#define WORLD_SIZE 12
#define FIELDS FIELD(int, x, "") FIELD(int, y, "") FIELD(int, memory, "A hash of all that it has met, in order")
#define SENSES SENSE(int, met) SENSE(int, rival) SENSE(double, keenest)
#define CLAIMS
#define LAYERS FIELD(float, scent, "") FIELD(double, tread, "")
#define REACH 2
#define LAYER_REACH 1
#define DEPOSITS LARGEST(scent) ADDED(tread)
#define PARAMS FLOAT(range, 2.5, 0, 1e3, "The radius") INTEGER(crowd, 50, 0, 1000000, "None is born above this")
#define SUMS SUM(tread)
#define STATS STAT(agents, "Agents", "") STAT(births, "Births", "") STAT(deaths, "Deaths", "") STAT(tread, "Tread", "")
#define READS_STATS
#define ACTIONS ACTION(thin, "Every third dies") ACTION_WITH_CELLS(flood, "All tread and bear, and scent is halved")

#include "drove/agents.h"

enum { ACROSS, DOWN, KEENNESS, FATE };

RULE int remember(int memory, int news)
{
    return (memory * 31 + news + 1000) % 1000003;
}

RULE void initial_cell(const Params *p, Cell *cell, Run *run)
{
    cell->scent = (float)(run->x - run->y);
}

RULE void initial_agent(const Params *p, Agent *me, Run *run)
{
    me->x = draw_integer(run, ACROSS, p->world_width);
    me->y = draw_integer(run, DOWN, p->world_height);
    me->memory = remember(0, (int)AT(run, scent, me->x, me->y) % 100);
}

RULE float radius(const Params *p)
{
    return p->range;
}

RULE void sense(const Params *p, const Agent *me, const Agent *other, Senses *senses, Run *run)
{
    double keenness = draw_uniform(run, KEENNESS);
    senses->met = remember(senses->met, other->id + (int)run->dx + 7 * (int)run->dy);
    if (keenness > senses->keenest)
        senses->keenest = keenness, senses->rival = other->id;
}

RULE void claim(const Params *p, const Agent *me, const Senses *senses, Run *run)
{
    if (me->id % 2)
        claim_cell(run, 1, -1);
    else
        claim_agent(run, senses->keenest > 0 ? senses->rival : me->id + 2);
}

RULE void update_agent(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    int fate = draw_integer(run, FATE, 12);
    me->memory = remember(remember(me->memory, senses->met), 2 * run->taken_by + run->has_won);
    me->memory = remember(me->memory, (int)NEAR(run, scent, -2, 2) % 100);
    DEPOSIT(run, scent, 0, 1, me->memory % 50 - 10);
    DEPOSIT(run, tread, fate - 6, 0, (fate - 3) / 8.0);
    me->x += draw_integer(run, ACROSS, 7) - 3;
    me->y += draw_integer(run, DOWN, 7) - 3;
    if (fate < 2)
        die(run);
    if (fate > 0 && fate < 4 && run->last->agents <= p->crowd)
        give_birth(run, fate);
}

RULE void newborn(const Params *p, Agent *child, Run *run)
{
    child->x += draw_integer(run, ACROSS, 3);
    child->memory = remember(child->memory, child->id);
}

RULE void update_cell(const Params *p, Cell *cell, Run *run)
{
    cell->scent = NEAR(run, scent, 1, 1) - 1;
    cell->tread = NEAR(run, tread, -1, 0);
}

RULE void thin(const Params *p, Agent *me, Run *run)
{
    if (me->id % 3 == 0)
        die(run);
}

RULE void flood(const Params *p, Agent *me, Run *run)
{
    DEPOSIT(run, tread, 0, 0, 1);
    give_birth(run, 1);
}

RULE void flood_cell(const Params *p, Cell *cell, Run *run)
{
    cell->scent /= 2;
}

RULE void tally_agent(const Params *p, const Agent *me, Sums *sums)
{
}

RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums)
{
    sums->tread = cell->tread;
}

RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    Stats found = {census->agents, census->births, census->deaths, census->sum.tread};
    *stats = found;
}
