/* An SIR epidemic among people who meet at home and at work. A case that is detected isolates: its ties at work are
 * cut, but it still lives with its household. */
#define ABOUT "An epidemic in households and at work, where isolation cuts the ties at work"

#define NUM_AGENTS 2000
#define FIELDS FIELD(int, health, "0 susceptible, 1 infected, 2 isolated, 3 recovered")
#define SENSES SENSE(int, infections)
#define EDGE_LAYERS EDGE_LAYER(HOME, home, 0, "Who lives together") EDGE_LAYER(WORK, work, 6, "Who works together")
#define MAX_MEAN_DEGREE 20
#define TICK_STAGES SENSING(meet) EACH_NODE(fall_ill) EACH_EDGE(isolate)
#define PARAMS                                                                            \
    INTEGER(household_size, 4, 1, 10, "Make it 1 if an edge list gives the households")   \
    INTEGER(first_cases, 10, 0, 1000000, "At tick 0")                                     \
    REAL(home_chance, 0.1, 0, 1, "That a case infects one who lives with it, in a tick")  \
    REAL(work_chance, 0.05, 0, 1, "That it infects one who works with it")                \
    REAL(detection_chance, 0.1, 0, 1, "That a case is detected, and isolates, in a tick") \
    REAL(recovery_chance, 0.2, 0, 1, "That it recovers in a tick")
#define STATS                                             \
    STAT(infected, "Infected", "Cases, isolated or not")  \
    STAT(isolated, "Isolated", "Cases that stay at home") \
    STAT(recovered, "Recovered", "Those who have been cases")
#include "drove/network.h"

enum { SUSCEPTIBLE, INFECTED, ISOLATED, RECOVERED };
enum { FIRST_CASES, INFECTION, RECOVERY, DETECTION };

RULE bool is_a_case(const Node *node)
{
    return node->health == INFECTED || node->health == ISOLATED;
}

RULE void initial_node(const Params *p, Node *me, Run *run)
{
    me->health = draw_place(run, FIRST_CASES) < p->first_cases ? INFECTED : SUSCEPTIBLE;
    for (int other = me->id - me->id % p->household_size; other < me->id; other++)
        add_edge(run, HOME, me->id, other);
}

RULE void meet(const Params *p, const Node *me, const Node *other, Senses *senses, Run *run)
{
    double chance = run->edge.layer == HOME ? p->home_chance : p->work_chance;
    senses->infections += is_a_case(other) && draw_bernoulli(run, INFECTION, chance);
}

RULE void fall_ill(const Params *p, Node *me, const Senses *senses, Run *run)
{
    if (me->health == SUSCEPTIBLE && senses->infections > 0)
        me->health = INFECTED;
    else if (is_a_case(me) && draw_bernoulli(run, RECOVERY, p->recovery_chance))
        me->health = RECOVERED;
    else if (me->health == INFECTED && draw_bernoulli(run, DETECTION, p->detection_chance))
        me->health = ISOLATED;
}

RULE void isolate(const Params *p, const Node *a, const Node *b, Edge *edge, Run *run)
{
    if (edge->layer == WORK && (a->health == ISOLATED || b->health == ISOLATED))
        cut_edge(run, WORK, a->id, b->id);
}

RULE void tally_node(const Params *p, const Node *me, Sums *sums)
{
    sums->infected = is_a_case(me);
    sums->isolated = me->health == ISOLATED;
    sums->recovered = me->health == RECOVERED;
}
