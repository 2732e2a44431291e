/* The M/M/c queue (Erlang 1917), by discrete events. The agents are the customers who are waiting. */
#define ABOUT "Customers arrive at random, and wait in one line for the next free server"

#define FIELDS FIELD(double, arrived, "The time at which it joined the line")
#define WORLD_FIELDS                                       \
    FIELD(int, busy, "Servers")                            \
    FIELD(double, served, "Customers whose service began") \
    FIELD(double, waited, "Those of them who had to wait") \
    FIELD(double, wait, "Their total time in the line")
#define EVENTS EVENT(arrive) EVENT(depart)
#define PARAMS                                                              \
    REAL(arrival_rate, 2, 0, 1e6, "Customers in a tick")                    \
    REAL(service_rate, 1, 0, 1e6, "Customers that a server does in a tick") \
    INTEGER(servers, 3, 1, 1000000, "How many there are")
#define STATS                                                         \
    STAT(waited, "Waited", "Share of those served so far who waited") \
    STAT(wait, "Wait", "Mean time in the line of all those served")
#include "drove/sequential.h"

enum { ARRIVAL, SERVICE };

RULE void setup(const Params *p, Run *run)
{
    SCHEDULE(run, arrive, NULL, draw_exponential(run, ARRIVAL, p->arrival_rate));
}

RULE void serve(const Params *p, Run *run)
{
    run->world->busy++;
    run->world->served++;
    SCHEDULE(run, depart, NULL, draw_exponential(run, SERVICE, p->service_rate));
}

RULE void arrive(const Params *p, Agent *nobody, Run *run)
{
    SCHEDULE(run, arrive, NULL, draw_exponential(run, ARRIVAL, p->arrival_rate));
    if (run->world->busy < p->servers)
        serve(p, run);
    else
        add_agent(run, ANY)->arrived = run->time;
}

RULE void depart(const Params *p, Agent *nobody, Run *run)
{
    Agent *next = oldest_agent(run, ANY);
    run->world->busy--;
    if (next) {
        run->world->waited++;
        run->world->wait += run->time - next->arrived;
        remove_agent(run, next);
        serve(p, run);
    }
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    const World *world = run->world;
    stats->waited = world->served > 0 ? world->waited / world->served : 0;
    stats->wait = world->served > 0 ? world->wait / world->served : 0;
}
