/* A sequential model of events in continuous time. A tick is one unit of time, and is only when stats are taken.
 * Replace the machines below with your own idea, and try it with 'drove model check'. */
#define ABOUT "Machines that break down unless they are serviced in time"

#define NUM_AGENTS 50 /* the default of num_agents */

/* Each is (type, name, help), of float, double, int, byte or Event. */
#define FIELDS FIELD(Event, breakdown, "Its next") FIELD(Event, service, "Likewise") FIELD(int, is_working, "1 or 0")
#define WORLD_FIELDS FIELD(int, breakdowns, "So far")

/* Each is a rule below. */
#define EVENTS EVENT(start) EVENT(break_down) EVENT(stop_for_service)

/* Each is (id, default, lowest, highest, help). There are also FLOAT, INTEGER, BOOL and CHOICE. */
#define PARAMS                                                         \
    REAL(life, 20, 0.001, 1000, "Typical time until a breakdown")      \
    REAL(interval, 10, 0.001, 1000, "Time from a start to a service")  \
    REAL(repair_time, 5, 0.001, 1000, "Mean time that a repair takes") \
    REAL(service_time, 0.5, 0, 1000, "Time that a service takes")

/* Each is (field, name in the results, help). */
#define STATS STAT(working, "Working", "Machines") STAT(breakdowns, "Breakdowns", "So far")

#include "drove/sequential.h"

/* Each sort of draw has a name. */
enum { WEAR, REPAIR };

RULE void setup(const Params *p, Run *run)
{
    FOR_AGENTS (me)
        SCHEDULE(run, start, me, 0);
}

/* The last argument of SCHEDULE is the delay. Wear makes a breakdown ever more likely: this is a Weibull time. */
RULE void start(const Params *p, Agent *me, Run *run)
{
    me->is_working = 1;
    me->breakdown = SCHEDULE(run, break_down, me, p->life * power(draw_exponential(run, WEAR, 1), 1.0 / 3));
    me->service = SCHEDULE(run, stop_for_service, me, p->interval);
}

RULE void break_down(const Params *p, Agent *me, Run *run)
{
    me->is_working = 0;
    run->world->breakdowns++;
    cancel_event(run, me->service);
    SCHEDULE(run, start, me, draw_exponential(run, REPAIR, 1 / p->repair_time));
}

RULE void stop_for_service(const Params *p, Agent *me, Run *run)
{
    me->is_working = 0;
    cancel_event(run, me->breakdown);
    SCHEDULE(run, start, me, p->service_time);
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    FOR_AGENTS (me)
        stats->working += me->is_working;
    stats->breakdowns = run->world->breakdowns;
}
