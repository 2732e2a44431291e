#define ABOUT "A virus on a network of computers that are checked now and then (Stonedahl and Wilensky 2008)"

enum { SUSCEPTIBLE, INFECTED, RESISTANT };
#define NUM_AGENTS 10000
#define FIELDS                                                    \
    FIELD(int, state, "0 susceptible, 1 infected or 2 resistant") \
    FIELD(int, timer, "Ticks since its last check")
#define SENSES SENSE(double, risk)
#define SENSED_IF other->state == INFECTED

#define PARAMS                                                                                         \
    INTEGER(initial_outbreak_size, 3, 0, MAX_MEMBERS, "Nodes that start infected")                     \
    REAL(virus_spread_chance, 0.025, 0, 1, "Chance per tick of infection from one infected neighbour") \
    INTEGER(virus_check_frequency, 1, 1, 1000000, "Ticks from one check of a node to the next")        \
    REAL(recovery_chance, 0.05, 0, 1, "Chance that a check cures an infected node")                    \
    REAL(gain_resistance_chance, 0.05, 0, 1, "Chance that a cure leaves it resistant")
#define STATS                                                   \
    STAT(susceptible, "Susceptible", "Nodes open to infection") \
    STAT(infected, "Infected", "Nodes infected now")            \
    STAT(resistant, "Resistant", "Nodes that are safe for good")

#include "drove/network.h"

enum { OUTBREAK, TIMER, SPREAD, CHECK };

RULE void initial_node(const Params *p, Node *me, Run *run)
{
    me->state = draw_place(run, OUTBREAK) < p->initial_outbreak_size ? INFECTED : SUSCEPTIBLE;
    me->timer = draw_integer(run, TIMER, p->virus_check_frequency);
}

/* Each infected neighbour has its own chance at what the others leave. */
RULE void sense(const Params *p, const Node *me, const Node *other, Senses *senses, Run *run)
{
    if (other->state == INFECTED)
        senses->risk += (1 - senses->risk) * p->virus_spread_chance;
}

RULE void update_node(const Params *p, Node *me, const Senses *senses, Run *run)
{
    me->timer = me->timer < p->virus_check_frequency - 1 ? me->timer + 1 : 0;
    if (me->state == SUSCEPTIBLE && senses->risk > 0 && draw_bernoulli(run, SPREAD, senses->risk))
        me->state = INFECTED;
    if (me->state == INFECTED && me->timer == 0) {
        double luck = draw_uniform(run, CHECK);
        if (luck < p->recovery_chance)
            me->state = luck < p->recovery_chance * p->gain_resistance_chance ? RESISTANT : SUSCEPTIBLE;
    }
}

RULE void tally_node(const Params *p, const Node *me, Sums *sums)
{
    sums->susceptible = me->state == SUSCEPTIBLE;
    sums->infected = me->state == INFECTED;
    sums->resistant = me->state == RESISTANT;
}
