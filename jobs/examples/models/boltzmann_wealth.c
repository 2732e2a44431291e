/* Dragulescu and Yakovenko (2000), Statistical mechanics of money. */
#define ABOUT "Equal agents give away coins at random, and end up unequal"

#define NUM_AGENTS 1000
#define FIELDS FIELD(int, wealth, "Coins")
#define STATS                                                    \
    STAT(penniless, "Penniless", "Share of agents with nothing") \
    STAT(gini, "Gini", "The Gini coefficient of wealth")
#include "drove/sequential.h"

enum { RECEIVER };

RULE void setup(const Params *p, Run *run)
{
    FOR_AGENTS (me)
        me->wealth = 1;
}

RULE void act(const Params *p, Agent *me, Run *run)
{
    if (me->wealth > 0) {
        me->wealth--;
        draw_agent(run, RECEIVER, ANY)->wealth++;
    }
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    FOR_AGENTS (me)
        stats->penniless += me->wealth == 0;
    stats->penniless /= p->num_agents;
    stats->gini = GINI(run, wealth, ANY);
}
