/* A network whose edges have layers and fields, and are added and cut by every rule that may. test_edges.py has the
 * same rules. */
#define ABOUT "Nodes that make and break ties"
#define NUM_AGENTS 40
#define FIELDS FIELD(int, memory, "")
#define SENSES SENSE(int, heard)
#define EDGE_FIELDS FIELD(byte, age, "") FIELD(double, strength, "") FIELD(int, mark, "")
#define EDGE_LAYERS EDGE_LAYER(KIN, kin, 2, "") EDGE_LAYER(PALS, pals, 4, "")
#define MAX_MEAN_DEGREE 40
#define READS_BY_ID
#define MESSAGE_FIELDS
#define TICK_STAGES SENSING(listen) EACH_NODE(befriend) ROUNDS(2, EACH_EDGE(wear))
#define PARAMS            \
    BOOL(is_still, 0, "") \
    CHOICE(misuse, 0, "none|loop|no_node|no_layer|moves_layer|asks_when_new|no_neighbour|read|flood", "")
#define STATS STAT(memory, "Memory", "")
#define ACTIONS ACTION(gather, "")
#include "drove/network.h"

enum { NONE, LOOP, NO_NODE, NO_LAYER, MOVES_LAYER, ASKS_WHEN_NEW, NO_NEIGHBOUR, READ, FLOOD };
enum { MARK, OTHER };

RULE int fold(int memory, int news)
{
    return (memory * 31 + news) % 10007;
}

RULE void initial_node(const Params *p, Node *me, Run *run)
{
    me->memory = me->id + run->degree;
    if (me->id % 5 == 1 && !p->is_still)
        add_edge(run, KIN, me->id, me->id - 1);
}

RULE void initial_edge(const Params *p, const Node *from, const Node *to, Edge *edge, Run *run)
{
    edge->mark = draw_integer(run, MARK, 1000) + from->memory;
    edge->strength += 0.5 + edge->layer;
    edge->weight = 2;
    if (p->misuse == ASKS_WHEN_NEW)
        edge->age = has_edge(run, KIN, from->id, to->id);
}

RULE void listen(const Params *p, const Node *me, const Node *other, Senses *senses, Run *run)
{
    int luck = draw_integer(run, MARK, 9);
    senses->heard = fold(senses->heard, other->memory + run->edge.mark + run->edge.age + run->edge.layer + luck);
    if (luck == 0)
        cut_edge(run, run->edge.layer, other->id, me->id);
}

/* Each introduces its first and last pals to each other, and may both add and cut a tie of its own. */
RULE void befriend(const Params *p, Node *me, const Senses *senses, Run *run)
{
    int pals = degree_of(run, PALS, me->id), other = draw_integer(run, OTHER, p->num_agents);
    me->memory = fold(me->memory, senses->heard + run->degree + has_edge(run, PALS, other, me->id));
    me->memory = fold(me->memory, node_with_id(run, p->misuse == READ ? p->num_agents : other).memory);
    FOR_MESSAGES (message)
        me->memory = fold(me->memory, message->from);
    send_message(run, other, (Message){0});
    if (pals > 1 || p->misuse == NO_NEIGHBOUR)
        add_edge(run, PALS, neighbour_of(run, PALS, me->id, 0),
                 neighbour_of(run, PALS, me->id, pals - (p->misuse != NO_NEIGHBOUR)));
    if (other != me->id || p->misuse == LOOP)
        add_edge(run, p->misuse == NO_LAYER ? 2 : PALS, me->id,
                 p->misuse == LOOP      ? me->id
                 : p->misuse == NO_NODE ? NOBODY
                                        : other);
    if (me->memory % 3 == 0)
        cut_edge(run, PALS, me->id, other);
    for (int again = 0; p->misuse == FLOOD && again < 100; again++)
        cut_edge(run, KIN, 0, 0);
}

RULE void wear(const Params *p, const Node *from, const Node *to, Edge *edge, Run *run)
{
    edge->age++;
    edge->mark = fold(edge->mark, from->memory + 2 * to->memory + draw_integer(run, MARK, 50));
    edge->strength /= 2;
    edge->weight += 1;
    edge->layer += p->misuse == MOVES_LAYER;
    if (edge->mark % 11 == run->round)
        cut_edge(run, edge->layer, from->id, to->id);
}

RULE void gather(const Params *p, Node *me, Run *run)
{
    if (me->id > 0)
        add_edge(run, KIN, me->id, 0);
}

RULE void tally_node(const Params *p, const Node *me, Sums *sums)
{
    sums->memory = me->memory;
}
