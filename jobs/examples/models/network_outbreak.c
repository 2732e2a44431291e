/* A Markovian SIR epidemic on a random network, by events (Kiss, Miller and Simon 2017, Mathematics of Epidemics on
 * Networks). Each case draws when it will recover, and when it would reach each of its contacts. */
#define ABOUT "An epidemic that spreads along a network's edges in continuous time"

enum { SUSCEPTIBLE, INFECTED, RECOVERED };
#define NETWORK UNDIRECTED
#define NUM_AGENTS 10000
#define AVERAGE_DEGREE 6
#define FIELDS FIELD(byte, health, "0 susceptible, 1 infected or 2 recovered")
#define EVENTS EVENT(infect) EVENT(recover)
#define PARAMS                                                     \
    REAL(infection_rate, 0.5, 0, 1e6, "Along one edge, in a tick") \
    REAL(recovery_rate, 1, 0, 1e6, "In a tick")
#define STATS STAT(infected, "Infected", "Share of agents") STAT(recovered, "Recovered", "Share of agents")
#include "drove/sequential.h"

enum { FIRST_CASE, RECOVERY, CONTACT };

RULE void setup(const Params *p, Run *run)
{
    SCHEDULE(run, infect, draw_agent(run, FIRST_CASE, ANY), 0);
}

RULE void infect(const Params *p, Agent *me, Run *run)
{
    if (me->health != SUSCEPTIBLE)
        return;
    me->health = INFECTED;
    double illness = draw_exponential(run, RECOVERY, p->recovery_rate);
    SCHEDULE(run, recover, me, illness);
    FOR_LINKED (other, me) {
        double delay = draw_exponential(run, CONTACT, p->infection_rate);
        if (delay < illness && other->health == SUSCEPTIBLE)
            SCHEDULE(run, infect, other, delay);
    }
}

RULE void recover(const Params *p, Agent *me, Run *run)
{
    me->health = RECOVERED;
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    FOR_AGENTS (me) {
        stats->infected += me->health == INFECTED;
        stats->recovered += me->health == RECOVERED;
    }
    stats->infected /= p->num_agents;
    stats->recovered /= p->num_agents;
}
