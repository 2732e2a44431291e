/* Holme and Newman (2006), Nonequilibrium phase transition in the coevolution of networks and opinions. The paper lets
 * two people be tied several times, and one be tied to itself. So here an edge's weight counts the ties that it stands
 * for. They matter: without them the network holds together at a much higher chance of rewiring. */
#define ABOUT "People adopt a friend's opinion, or swap that friend for a like mind"

#define NETWORK UNDIRECTED
#define NUM_AGENTS 800
#define AVERAGE_DEGREE 4
#define ACTIVATION RANDOM_PICKS
#define FIELDS FIELD(int, opinion, "One of num_agents / agents_per_opinion") FIELD(int, loops, "Ties to itself")
#define PARAMS                                                              \
    REAL(rewiring, 0.458, 0, 1, "Chance of rewiring, in place of adopting") \
    INTEGER(agents_per_opinion, 10, 1, 1000000, "On average, at the start")
#define STATS                                                            \
    STAT(largest, "Largest", "Share of agents in the largest component") \
    STAT(discord, "Discord", "Edges between agents who disagree")
#include "drove/sequential.h"

enum { OPINION, FRIEND, REWIRE, LIKE_MIND };

RULE void setup(const Params *p, Run *run)
{
    FOR_AGENTS (me)
        me->opinion = draw_integer(run, OPINION, p->num_agents / p->agents_per_opinion);
}

RULE void tie(Agent *me, Agent *other, Run *run)
{
    if (other == me)
        me->loops++;
    else if (edge_between(run, me, other))
        edge_between(run, me, other)->weight++;
    else
        add_edge(run, me, other);
}

RULE void untie(Agent *me, Agent *other, Run *run)
{
    if (other == me)
        me->loops--;
    else if (--edge_between(run, me, other)->weight == 0)
        cut_edge(run, edge_between(run, me, other));
}

/* The far end of a random one of my ties, or NULL if I have none. A loop has both its ends here. */
RULE Agent *draw_friend(Agent *me, Run *run)
{
    double ends = 2 * me->loops;
    FOR_EDGES_OF (edge, me)
        ends += edge->weight;
    double chosen = ends * draw_uniform(run, FRIEND);
    FOR_EDGES_OF (edge, me) {
        chosen -= edge->weight;
        if (chosen < 0)
            return other_end(run, edge, me);
    }
    return me->loops > 0 ? me : NULL;
}

RULE void act(const Params *p, Agent *me, Run *run)
{
    Agent *other = draw_friend(me, run), *like_mind;
    if (!other)
        return;
    if (draw_bernoulli(run, REWIRE, p->rewiring)) {
        do
            like_mind = draw_agent(run, LIKE_MIND, ANY);
        while (like_mind->opinion != me->opinion);
        untie(me, other, run);
        tie(me, like_mind, run);
    } else {
        me->opinion = other->opinion;
    }
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    stats->largest = (double)largest_component(run) / p->num_agents;
    FOR_EDGES (edge)
        stats->discord += edge_from(run, edge)->opinion != edge_to(run, edge)->opinion;
}
