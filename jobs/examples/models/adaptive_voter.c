/* Holme and Newman (2006), Nonequilibrium phase transition in the coevolution of networks and opinions. The paper lets
 * an edge be a loop or a repeat. Here a rewiring that would make one is not made. */
#define ABOUT "People adopt a friend's opinion, or swap that friend for a like mind"

#define NETWORK UNDIRECTED
#define NUM_AGENTS 800
#define AVERAGE_DEGREE 4
#define ACTIVATION RANDOM_PICKS
#define FIELDS FIELD(int, opinion, "One of num_agents / agents_per_opinion")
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

RULE void act(const Params *p, Agent *me, Run *run)
{
    Edge *edge = draw_edge_of(run, FRIEND, me);
    if (!edge)
        return;
    if (!draw_bernoulli(run, REWIRE, p->rewiring)) {
        me->opinion = other_end(run, edge, me)->opinion;
        return;
    }
    Agent *like_mind;
    do
        like_mind = draw_agent(run, LIKE_MIND, ANY);
    while (like_mind->opinion != me->opinion);
    if (like_mind != me && !edge_between(run, me, like_mind)) {
        cut_edge(run, edge);
        add_edge(run, me, like_mind);
    }
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    stats->largest = (double)largest_component(run) / p->num_agents;
    FOR_EDGES (edge)
        stats->discord += edge_from(run, edge)->opinion != edge_to(run, edge)->opinion;
}
