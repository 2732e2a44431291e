/* Agents with everything that stages bring: rounds of claims, reading by id, messages and occupancy, amid births and
 * deaths. What each learns is folded into its memory in an order that matters. test_stages.py has the same rules. */
#define ABOUT "Agents that write to each other, and look for seats"
#ifndef BOUNDARY
#define BOUNDARY TORUS
#endif
#define NUM_AGENTS 60
#define MAX_AGENTS 400
#define WORLD_SIZE 7
#define FIELDS FIELD(int, x, "") FIELD(int, y, "") FIELD(int, memory, "") FIELD(int, pen_pal, "") FIELD(byte, seat, "")
#define LAYERS FIELD(int, trail, "")
#define LAYER_REACH 1
#define DEPOSITS ADDED(trail)
#define CELL_OCCUPANCY OCCUPANTS(everyone, true, "") OCCUPANTS(odd, me->memory % 2 == 1, "")
#define SENSES SENSE(int, others)
#define CLAIMS
#define READS_BY_ID
#define MESSAGE_FIELDS FIELD(byte, number, "") FIELD(double, news, "")
#define TICK_STAGES \
    SENSING(look) EACH_AGENT(live) ROUNDS(3, CLAIMING(ask) EACH_AGENT(sit) EACH_CELL(spread)) EACH_AGENT(report)
#define PARAMS \
    CHOICE(misuse, 0, "none|read_nobody|read_dead|read_first|send_unborn|send_dead|send_in_action|hear_in_cell|far", "")
#define STATS STAT(memory, "Memory", "") STAT(counted, "Counted", "") STAT(agents, "Agents", "")
#define ACTIONS ACTION(thin, "")
#include "drove/agents.h"

enum { NONE, READ_NOBODY, READ_DEAD, READ_FIRST, SEND_UNBORN, SEND_DEAD, SEND_IN_ACTION, HEAR_IN_CELL, FAR };
enum { ACROSS, DOWN, FATE };

RULE int fold(int memory, int news)
{
    return (memory * 31 + news) % 10007;
}

RULE void read_messages(Agent *me, Run *run)
{
    FOR_MESSAGES (message) {
        me->memory = fold(fold(me->memory, message->from), message->number + (int)message->news);
        me->pen_pal = message->from;
    }
}

RULE void initial_cell(const Params *p, Cell *cell, Run *run)
{
    cell->trail = run->x;
}

RULE void initial_agent(const Params *p, Agent *me, Run *run)
{
    me->x = draw_integer(run, ACROSS, p->world_width);
    me->y = draw_integer(run, DOWN, p->world_height);
    me->memory = p->misuse == READ_FIRST ? agent_with_id(run, 0).memory : me->id;
    me->pen_pal = (7 * me->id + 1) % p->num_agents;
}

RULE float radius(const Params *p)
{
    return 1.2F;
}

RULE void look(const Params *p, const Agent *me, const Agent *other, Senses *senses, Run *run)
{
    senses->others += other->memory;
}

RULE void live(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    read_messages(me, run);
    me->memory = fold(me->memory, senses->others + COUNT_NEAR(run, odd, 2) + 5 * NEAR(run, everyone, 1, 0));
    me->seat = 0;
    if (is_alive(run, me->pen_pal) || p->misuse == READ_DEAD)
        me->memory = fold(me->memory, agent_with_id(run, p->misuse == READ_NOBODY ? NOBODY : me->pen_pal).memory);
    for (int number = 0; number < me->memory % 3 && (is_alive(run, me->pen_pal) || p->misuse == SEND_DEAD); number++)
        send_message(run, p->misuse == SEND_UNBORN ? 1 << 30 : me->pen_pal,
                     (Message){.number = (byte)number, .news = me->memory});
    int fate = me->id > 0 ? draw_integer(run, FATE, 8) : 2;
    if (fate == 0)
        die(run);
    give_birth(run, fate == 1);
}

RULE void newborn(const Params *p, Agent *child, Run *run)
{
    child->memory = fold(child->memory, agent_with_id(run, 0).memory + NEAR(run, trail, 0, 0));
}

RULE void ask(const Params *p, const Agent *me, const Senses *senses, Run *run)
{
    if (!me->seat)
        claim_cell(run, draw_integer(run, ACROSS, 3) - 1, run->round - 1);
}

RULE void sit(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    read_messages(me, run);
    me->memory = fold(me->memory, senses->others + NEAR(run, trail, 0, 0));
    if (run->has_won) {
        me->x = run->claimed_x;
        me->y = run->claimed_y;
        me->seat = (byte)(run->round + 1);
        DEPOSIT(run, trail, 0, 0, 3);
    }
}

RULE void spread(const Params *p, Cell *cell, Run *run)
{
    int near = COUNT_NEAR(run, odd, p->misuse == FAR ? 2 : 1);
    cell->trail = fold(cell->trail, NEAR(run, trail, 1, 0) + cell->everyone + near + run->round);
    if (p->misuse == HEAR_IN_CELL)
        FOR_MESSAGES (message)
            cell->trail++;
}

/* Everybody writes to agent 0, which never dies. */
RULE void report(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    me->memory = fold(me->memory, run->has_won + run->round);
    send_message(run, 0, (Message){.number = 9, .news = me->memory});
    if (me->id % 4 == 1)
        send_message(run, me->id, (Message){.number = 7});
}

RULE void thin(const Params *p, Agent *me, Run *run)
{
    me->memory = fold(me->memory, agent_with_id(run, 0).memory);
    if (me->id % 3 == 2)
        die(run);
    if (p->misuse == SEND_IN_ACTION)
        send_message(run, 0, (Message){0});
}

RULE void tally_agent(const Params *p, const Agent *me, Sums *sums)
{
    sums->memory = me->memory;
    sums->agents = 1;
}

RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums)
{
    sums->counted = cell->everyone;
}
