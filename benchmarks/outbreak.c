#define ABOUT "An SEIR outbreak on a contact network, for benchmarks/outbreaks.py"

enum { SUSCEPTIBLE, EXPOSED, INFECTIOUS, RECOVERED };
#define FIELDS FIELD(int, state, "0 susceptible, 1 exposed, 2 infectious or 3 recovered")
#define SENSES SENSE(float, risk)
#define SENSED_IF other->state == INFECTIOUS
#define UPDATED_IF me->state == EXPOSED || me->state == INFECTIOUS || (me->state == SUSCEPTIBLE && senses->risk > 0)

#define PARAMS                                                                            \
    INTEGER(first_cases, 100, 0, MAX_MEMBERS, "Nodes that start infectious")              \
    FLOAT(spread, 0.04, 0, 1, "Chance per tick of infection from one infectious contact") \
    REAL(onset, 0.3, 0, 1, "Chance per tick that an exposed node becomes infectious")     \
    REAL(recovery, 0.2, 0, 1, "Chance per tick that an infectious node recovers")
#define STATS                                                \
    STAT(exposed, "Exposed", "Infected, but not infectious") \
    STAT(infectious, "Infectious", "Infectious now")         \
    STAT(recovered, "Recovered", "Safe for good")

#include "drove/network.h"

enum { FIRST, CHANGE };

RULE void initial_node(const Params *p, Node *me, Run *run)
{
    me->state = draw_place(run, FIRST) < p->first_cases ? INFECTIOUS : SUSCEPTIBLE;
}

RULE void sense(const Params *p, const Node *me, const Node *other, Senses *senses, Run *run)
{
    if (other->state == INFECTIOUS)
        senses->risk += (1 - senses->risk) * p->spread;
}

RULE void update_node(const Params *p, Node *me, const Senses *senses, Run *run)
{
    if (me->state == SUSCEPTIBLE && senses->risk > 0 && draw_bernoulli(run, CHANGE, senses->risk))
        me->state = EXPOSED;
    else if (me->state == EXPOSED && draw_bernoulli(run, CHANGE, p->onset))
        me->state = INFECTIOUS;
    else if (me->state == INFECTIOUS && draw_bernoulli(run, CHANGE, p->recovery))
        me->state = RECOVERED;
}

RULE void tally_node(const Params *p, const Node *me, Sums *sums)
{
    sums->exposed = me->state == EXPOSED;
    sums->infectious = me->state == INFECTIOUS;
    sums->recovered = me->state == RECOVERED;
}
