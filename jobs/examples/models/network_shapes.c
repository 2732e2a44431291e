/* The two measures by which Watts and Strogatz (1998) and Barabási and Albert (1999) told their networks from random
 * ones. Nothing happens in it, so it needs no steps. */
#define ABOUT "The clustering and the degrees of a generated network"

#define NUM_AGENTS 10000
#define NETWORK UNDIRECTED
#define AVERAGE_DEGREE 10
#define NAMED_AXES NUMERIC_AXIS(degree, 31, 0, 1)
#define STATS                                                                               \
    STAT(clustering, "Clustering", "Share of a node's pairs of neighbours that are joined") \
    STAT_BY(nodes, "Nodes", degree, "With that degree. The last also has all higher ones")
#include "drove/sequential.h"

RULE void setup(const Params *p, Run *run)
{
}

RULE void act(const Params *p, Agent *me, Run *run)
{
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    double pairs = 0, joined = 0;
    FOR_AGENTS (me) {
        HISTOGRAM_ADD(stats->nodes, degree, degree_of(run, me));
        FOR_LINKED (a, me)
            FOR_LINKED (b, me) {
                pairs += a->id < b->id;
                joined += a->id < b->id && edge_between(run, a, b);
            }
    }
    stats->clustering = joined / pairs;
}
