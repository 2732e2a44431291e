/* Agents that move and sense each other. They run vectorised on CPUs, and unchanged on GPUs. The manual adds layers,
 * claims, births and deaths. Replace the epidemic below with your own idea, and try it with 'drove model check'. */
#define ABOUT "An epidemic among walkers, who stay put while many are ill"

enum { WELL, ILL, IMMUNE };
#define BOUNDARY TORUS  /* or BOUNDED */
#define NUM_AGENTS 2000 /* the default of num_agents */
#define WORLD_SIZE 100  /* and of world_width and world_height */

/* Each is (type, name, help), of float, double, int or byte. Every agent has an x and a y, and is given an id. */
#define FIELDS FIELD(float, x, "Across") FIELD(float, y, "Down") FIELD(int, health, "0 well, 1 ill or 2 immune")

/* What an agent gathers from its neighbours in each tick, starting from 0. */
#define SENSES SENSE(int, ill)

/* Each is (id, default, lowest, highest, help). There are also FLOAT, INTEGER, BOOL and CHOICE. */
#define PARAMS                                                         \
    REAL(contagion, 0.1, 0, 1, "Chance of catching it from one agent") \
    REAL(recovery, 0.1, 0, 1, "Chance per tick")                       \
    INTEGER(lockdown_above, 200, 0, 1000000, "Nobody moves while more than this are ill")

/* Each is (field, name in the results, help), and is the sum of what tally_agent gives. */
#define STATS STAT(ill, "Ill", "Agents that are ill now") STAT(immune, "Immune", "Those that have been")
#define READS_STATS /* so that rules have run->last */

/* A spec can fire these at chosen ticks. Each is a rule below. */
#define ACTIONS ACTION(vaccinate, "Make half of the well immune")

#include "drove/agents.h"

/* Each sort of draw has a name. */
enum { ACROSS, DOWN, CATCH, RECOVER };

RULE void initial_agent(const Params *p, Agent *me, Run *run)
{
    me->x = (float)(p->world_width * draw_uniform(run, ACROSS));
    me->y = (float)(p->world_height * draw_uniform(run, DOWN));
    me->health = me->id < 10 ? ILL : WELL;
}

RULE float radius(const Params *p)
{
    return 2;
}

/* For each other agent within the radius. The run has dx, dy and distance_squared. */
RULE void sense(const Params *p, const Agent *me, const Agent *other, Senses *senses, Run *run)
{
    senses->ill += other->health == ILL;
}

/* Use power, natural_exp and the like, and not math.h, whose last bits differ between machines. */
RULE void update_agent(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    if (me->health == WELL && senses->ill && draw_bernoulli(run, CATCH, 1 - power(1 - p->contagion, senses->ill)))
        me->health = ILL;
    else if (me->health == ILL && draw_bernoulli(run, RECOVER, p->recovery))
        me->health = IMMUNE;
    if (run->last->ill <= p->lockdown_above) {
        me->x += (float)(4 * draw_uniform(run, ACROSS) - 2);
        me->y += (float)(4 * draw_uniform(run, DOWN) - 2);
    }
}

RULE void vaccinate(const Params *p, Agent *me, Run *run)
{
    if (me->health == WELL && draw_bernoulli(run, CATCH, 0.5))
        me->health = IMMUNE;
}

RULE void tally_agent(const Params *p, const Agent *me, Sums *sums)
{
    sums->ill = me->health == ILL;
    sums->immune = me->health == IMMUNE;
}
