/* Gale and Shapley (1962), College admissions and the stability of marriage: deferred acceptance. Those with even ids
 * propose, and those with odd ids choose. Each has two traits, x and y, and prefers whoever is closer to its ideal. */
#define ABOUT "Proposals and rejections, which end in a matching that no pair would leave for each other"

#define BOUNDARY BOUNDED
#define WORLD_SIZE 1
#define NUM_AGENTS 200
#define FIELDS                                                                 \
    FIELD(double, x, "A trait")                                                \
    FIELD(double, y, "Another")                                                \
    FIELD(double, ideal_x, "In a partner")                                     \
    FIELD(double, ideal_y, "Likewise")                                         \
    FIELD(int, partner, "An id, or -1")                                        \
    FIELD(double, settles_for, "How far from the ideal the last rejecter was") \
    FIELD(int, blocking, "How many would leave their partner for this proposer, who prefers them")
#define READS_BY_ID
#define MESSAGE_FIELDS
#define TICK_STAGES EACH_AGENT(propose) EACH_AGENT(choose) EACH_AGENT(hear) EACH_AGENT(count_blocking)
#define STATS                                                                   \
    STAT(blocking, "Blocking", "Pairs who prefer each other to what they have") \
    STAT(single, "Single", "Agents with no partner")
#include "drove/agents.h"

enum { TRAIT };

RULE bool proposes(const Agent *me)
{
    return me->id % 2 == 0;
}

/* From the ideal. Anybody is better than nobody. */
RULE double distance_of(int id, const Agent *me, Run *run)
{
    if (id == NOBODY)
        return 2;
    Agent other = agent_with_id(run, id);
    double dx = other.x - me->ideal_x, dy = other.y - me->ideal_y;
    return square_root(dx * dx + dy * dy);
}

RULE void initial_agent(const Params *p, Agent *me, Run *run)
{
    me->x = draw_uniform(run, TRAIT);
    me->y = draw_uniform(run, TRAIT);
    me->ideal_x = draw_uniform(run, TRAIT);
    me->ideal_y = draw_uniform(run, TRAIT);
    me->partner = NOBODY;
    me->blocking = proposes(me) ? p->num_agents / 2 : 0;
}

/* To the best who has not yet said no. */
RULE void propose(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    if (!proposes(me) || me->partner != NOBODY)
        return;
    for (int id = 1; id < p->num_agents; id += 2)
        if (distance_of(id, me, run) > me->settles_for && distance_of(id, me, run) < distance_of(me->partner, me, run))
            me->partner = id;
    if (me->partner != NOBODY)
        send_message(run, me->partner, (Message){0});
}

/* Keep the best so far, and reject the other. */
RULE void choose(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    FOR_MESSAGES (proposal) {
        int rejected = proposal->from;
        if (distance_of(proposal->from, me, run) < distance_of(me->partner, me, run)) {
            rejected = me->partner;
            me->partner = proposal->from;
        }
        if (rejected != NOBODY)
            send_message(run, rejected, (Message){0});
    }
}

RULE void hear(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    FOR_MESSAGES (rejection) {
        me->settles_for = distance_of(rejection->from, me, run);
        me->partner = NOBODY;
    }
}

RULE void count_blocking(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    me->blocking = 0;
    for (int id = 1; id < p->num_agents && proposes(me); id += 2) {
        Agent other = agent_with_id(run, id);
        me->blocking += distance_of(id, me, run) < distance_of(me->partner, me, run) &&
                        distance_of(me->id, &other, run) < distance_of(other.partner, &other, run);
    }
}

RULE void tally_agent(const Params *p, const Agent *me, Sums *sums)
{
    sums->blocking = me->blocking;
    sums->single = me->partner == NOBODY;
}
