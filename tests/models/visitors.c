/* The least that a model may declare of occupancy, messages and reading by id: no layers, senses, stages or births. */
#define ABOUT "Agents that leave a crowd, and tell the next of it"
#define BOUNDARY BOUNDED
#define NUM_AGENTS 50
#define WORLD_SIZE 6
#define REACH 2
#define FIELDS FIELD(float, x, "") FIELD(float, y, "") FIELD(int, crowd, "") FIELD(int, told, "") FIELD(int, seen, "")
#define CELL_OCCUPANCY OCCUPANTS(here, true, "Agents in the cell")
#define READS_BY_ID
#define MESSAGE_FIELDS FIELD(int, crowd, "")
#define STATS STAT(crowd, "Crowd", "")
#include "drove/agents.h"

enum { PLACE };

RULE void initial_agent(const Params *p, Agent *me, Run *run)
{
    me->x = (float)(draw_uniform(run, PLACE) * p->world_width);
    me->y = (float)(draw_uniform(run, PLACE) * p->world_height);
}

RULE void update_agent(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    me->crowd = COUNT_NEAR(run, here, 1);
    me->seen = agent_with_id(run, (me->id + p->num_agents - 1) % p->num_agents).crowd;
    FOR_MESSAGES (message)
        me->told = message->crowd;
    send_message(run, (me->id + 1) % p->num_agents, (Message){.crowd = me->crowd});
    if (NEAR(run, here, 0, 0) > NEAR(run, here, 2, 0))
        initial_agent(p, me, run);
}

RULE void tally_agent(const Params *p, const Agent *me, Sums *sums)
{
    sums->crowd = me->crowd;
}
