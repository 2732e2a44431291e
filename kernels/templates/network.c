/* Nodes that sense each other along edges. They run vectorised on CPUs, and unchanged on GPUs. The network is
 * generated, or read from the input `edges`. Replace the fashion below with your own idea, and try it with
 * 'drove model check'. */
#define ABOUT "A fashion that is taken up once enough friends have it"

#define NUM_AGENTS 2000 /* the default of num_agents, which counts the nodes */

/* Each is (type, name, help), of float, double, int or byte. Every node is given an id. */
#define FIELDS FIELD(int, has_it, "1 once it has taken the fashion up")

/* What a node gathers from its neighbours in each tick, starting from 0. */
#define SENSES SENSE(float, pull) SENSE(float, ties)

/* Each is (id, default, lowest, highest, help). There are also REAL, BOOL and CHOICE. */
#define PARAMS                                                         \
    FLOAT(threshold, 0.2, 0, 1, "The share of friends that is enough") \
    INTEGER(pioneers, 20, 0, 1000000, "Nodes that start with it")

/* Each is (field, name in the results, help), and is the sum of what tally_node gives. */
#define STATS STAT(followers, "Followers", "Nodes that have it")

/* Values by tick, as (name, default, help). The input `table` can give them. */
#define TABLE COLUMN(advertising, 0, "The chance of taking it up unprompted")

#include "drove/network.h"

/* Each sort of draw has a name. */
enum { PIONEER, ADVERT };

RULE void initial_node(const Params *p, Node *me, Run *run)
{
    me->has_it = draw_place(run, PIONEER) < p->pioneers;
}

/* For each node with an edge to this one. The run has the edge's weight. */
RULE void sense(const Params *p, const Node *me, const Node *other, Senses *senses, Run *run)
{
    senses->ties += run->weight;
    senses->pull += other->has_it ? run->weight : 0;
}

RULE void update_node(const Params *p, Node *me, const Senses *senses, Run *run)
{
    if (senses->pull > p->threshold * senses->ties || draw_bernoulli(run, ADVERT, run->table->advertising))
        me->has_it = 1;
}

RULE void tally_node(const Params *p, const Node *me, Sums *sums)
{
    sums->followers = me->has_it;
}
