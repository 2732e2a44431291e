/* A sequential model that uses every part of a store, and whose population can leap late in a run. */
#define ABOUT "Walkers that meet, and may suddenly multiply"
#define SPACE PLANE
#define BOUNDARY TORUS
#define WORLD_SIZE 20
#define NETWORK UNDIRECTED
#define NUM_AGENTS 12
#define FIELDS FIELD(double, wealth, "") ARRAY(int, counts, 2, "Of turns, and of gifts") FIELD(Event, gift, "")
#define EDGE_FIELDS FIELD(int, made_at, "The tick")
#define WORLD_FIELDS FIELD(int, gifts, "")
#define STAGES EACH_AGENT(walk) ONCE(leap)
#define EVENTS EVENT(receive)
#define TABLE COLUMN(pace, 1, "Of walking")
#define PARAMS                                                                                \
    INTEGER(brood, 0, 0, 1000000, "Agents that come at once, with an edge and an event each") \
    INTEGER(when, 17, 0, 1000000000, "The tick of that. They leave in the next")              \
    INTEGER(doubling, 0, 0, 1, "Whether they come in every later tick too, and stay")
#define STATS STAT(agents, "Agents", "") STAT(edges, "Edges", "") STAT(gifts, "Gifts", "") STAT(gini, "Gini", "")
#define ACTIONS ACTION(cull, "Remove one") ACTION(sulk, "Is refused")
#include "drove/sequential.h"

enum { STEP, DELAY, WHO };

RULE void breed(const Params *p, Run *run)
{
    for (int left = p->doubling ? count_agents(run, ANY) : p->brood; left > 0; left--) {
        Agent *young = add_agent(run, ANY);
        young->wealth = -1e-6; /* which marks it, and leaves no total of 0 */
        add_edge(run, young, oldest_agent(run, ANY));
        young->gift = SCHEDULE(run, receive, young, draw_uniform(run, DELAY));
    }
}

RULE void setup(const Params *p, Run *run)
{
    FOR_AGENTS (me)
        me->gift = SCHEDULE(run, receive, me, draw_exponential(run, DELAY, 1));
    if (p->when == 0)
        breed(p, run);
}

RULE void receive(const Params *p, Agent *me, Run *run)
{
    run->world->gifts++;
    me->counts[1]++; /* NOLINT(clang-analyzer-core.NullDereference): it is always scheduled for an agent */
    if (me->wealth < 0)
        return;
    me->wealth += degree_of(run, me);
    me->gift = SCHEDULE(run, receive, me, draw_exponential(run, DELAY, 1));
}

RULE void walk(const Params *p, Agent *me, Run *run)
{
    if (me->wealth < 0) {
        if (!p->doubling)
            remove_agent(run, me);
        return;
    }
    double dx = draw_normal(run, STEP), dy = draw_normal(run, STEP);
    move_by(run, me, run->table->pace * dx, run->table->pace * dy);
    me->counts[0]++;
    Agent *other = draw_near(run, WHO, me, 4, ANY);
    if (degree_of(run, me) > 2)
        cut_edge(run, draw_edge_of(run, WHO, me));
    else if (other)
        add_edge(run, me, other)->made_at = (int)run->tick;
}

RULE void leap(const Params *p, Run *run)
{
    if ((int)run->tick == p->when || (p->doubling && (int)run->tick > p->when))
        breed(p, run);
}

RULE void cull(const Params *p, Run *run)
{
    remove_agent(run, draw_agent(run, WHO, ANY));
}

RULE void sulk(const Params *p, Run *run)
{
    run_refuse(run, "not in the mood");
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    stats->agents = count_agents(run, ANY);
    stats->edges = count_edges(run);
    stats->gifts = run->world->gifts;
    stats->gini = GINI(run, wealth, ANY);
}
