/* A network with SENSED_IF and UPDATED_IF, whose results depend on the order of sensing and on all that an edge has.
 * Unless it is misused, it gives the same without those two lines. */
#define ABOUT "Nodes that pass on what they have heard, for a while"
#define NUM_AGENTS 300
#define FIELDS FIELD(int, memory, "") FIELD(byte, breath, "Stages for which it goes on talking")
#define SENSES SENSE(int, heard) SENSE(float, loudness)
#define SENSED_IF other->breath > p->hush
#define UPDATED_IF me->breath > 0 || senses->heard != 0
#define EDGE_FIELDS FIELD(int, mark, "")
#define EDGE_LAYERS EDGE_LAYER(KIN, kin, 2, "") EDGE_LAYER(PALS, pals, 5, "")
#define MAX_MEAN_DEGREE 30
#define TICK_STAGES SENSING(listen) EACH_NODE(talk) ROUNDS(2, SENSING(overhear) EACH_NODE(talk))
#define PARAMS                 \
    INTEGER(hush, 0, 0, 9, "") \
    REAL(zeal, 0.1, 0, 1, "")  \
    INTEGER(talkers, 9, 0, 9999, "") CHOICE(misuse, 0, "none|hears_all|cuts_any|changes_idle|draws_idle", "")
#define STATS STAT(memory, "Memory", "") STAT(talking, "Talking", "")
#define ACTIONS ACTION(rouse, "")
#include "drove/network.h"

enum { NONE, HEARS_ALL, CUTS_ANY, CHANGES_IDLE, DRAWS_IDLE };
enum { WHO, LUCK };

RULE void rouse(const Params *p, Node *me, Run *run)
{
    me->breath = draw_place(run, WHO) < p->talkers ? 4 : me->breath;
    me->memory = draw_place(run, LUCK);
}

RULE void initial_node(const Params *p, Node *me, Run *run)
{
    rouse(p, me, run);
}

RULE void initial_edge(const Params *p, const Node *from, const Node *to, Edge *edge, Run *run)
{
    edge->mark = draw_integer(run, LUCK, 1000);
    edge->weight = (float)draw_uniform(run, LUCK);
}

RULE void listen(const Params *p, const Node *me, const Node *other, Senses *senses, Run *run)
{
    int luck = draw_integer(run, LUCK, 50);
    if (other->breath > p->hush || p->misuse == HEARS_ALL) {
        int news = other->memory + other->id + me->memory + run->edge.mark + run->edge.layer + run->degree + luck;
        senses->heard = 1 + (senses->heard * 31 + news) % 10007;
        senses->loudness += run->weight;
    }
    if ((other->breath > p->hush && luck == 0 && run->degree > 6) || p->misuse == CUTS_ANY)
        cut_edge(run, run->edge.layer, other->id, me->id);
}

RULE void overhear(const Params *p, const Node *me, const Node *other, Senses *senses, Run *run)
{
    if (other->breath > p->hush && run->edge.layer == PALS)
        senses->heard = 1 + (senses->heard * 7 + other->id + run->round) % 10007;
}

RULE void talk(const Params *p, Node *me, const Senses *senses, Run *run)
{
    if (me->breath > 0)
        me->breath--;
    if (senses->heard || p->misuse == CHANGES_IDLE)
        me->memory = (me->memory * 31 + senses->heard + (int)(senses->loudness * 1e6F) + 1) % 10007;
    if ((senses->heard || p->misuse == DRAWS_IDLE) && draw_bernoulli(run, LUCK, senses->heard ? p->zeal : 1e-12)) {
        me->breath = 4;
        if (me->memory % 9 == 0 && me->id > 0)
            add_edge(run, PALS, me->id, me->memory % me->id);
    }
}

RULE void tally_node(const Params *p, const Node *me, Sums *sums)
{
    sums->memory = me->memory / (0.3 + p->zeal);
    sums->talking = me->breath > 0;
}
