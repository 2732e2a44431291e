/* Agents with SENSED_IF, whose results depend on the order of sensing. Unless it is misused, it gives the same without
 * that line. */
#define ABOUT "Agents that drift, and see only those who are lit"
#define BOUNDARY TORUS
#define NUM_AGENTS 300
#define WORLD_SIZE 30
#define FIELDS FIELD(float, x, "") FIELD(float, y, "") FIELD(int, memory, "") FIELD(byte, is_lit, "")
#define SENSES SENSE(int, seen) SENSE(float, pull)
#define SENSED_IF other->is_lit
#define PARAMS REAL(lit_share, 0.1, 0, 1, "") FLOAT(range, 3, 0, 100, "") CHOICE(misuse, 0, "none|sees_all", "")
#define STATS STAT(memory, "Memory", "")
#include "drove/agents.h"

enum { NONE, SEES_ALL };
enum { PLACE, LIGHT };

RULE void initial_agent(const Params *p, Agent *me, Run *run)
{
    me->x = (float)(draw_uniform(run, PLACE) * p->world_width);
    me->y = (float)(draw_uniform(run, PLACE) * p->world_height);
    me->is_lit = draw_bernoulli(run, LIGHT, p->lit_share);
}

RULE float radius(const Params *p)
{
    return p->range;
}

RULE void sense(const Params *p, const Agent *me, const Agent *other, Senses *senses, Run *run)
{
    if (other->is_lit || p->misuse == SEES_ALL) {
        senses->seen = (senses->seen * 31 + other->id + other->memory) & 0xFFFF;
        senses->pull += run->dx;
    }
}

RULE void update_agent(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    me->memory = senses->seen;
    me->x += senses->pull / 16;
    me->y += (float)draw_uniform(run, PLACE);
    me->is_lit = draw_bernoulli(run, LIGHT, p->lit_share);
}

RULE void tally_agent(const Params *p, const Agent *me, Sums *sums)
{
    sums->memory = me->memory;
}
