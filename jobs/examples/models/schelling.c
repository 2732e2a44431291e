/* Schelling (1971), Dynamic models of segregation, as in JuliaDynamics' comparison of frameworks. */
#define ABOUT "Two groups sort themselves, though each would be content in a minority"

#define SPACE CELLS
#define BOUNDARY BOUNDED
#define ONE_PER_CELL
#define WORLD_SIZE 40
#define NUM_AGENTS 1000
#define FIELDS FIELD(int, group, "0 or 1")
#define PARAMS                                                     \
    INTEGER(reach, 1, 1, 100, "How many cells away an agent sees") \
    INTEGER(min_alike, 3, 0, 1000, "Neighbours of its own group that an agent wants")
#define STATS                                                 \
    STAT(alike, "Alike", "Share of neighbouring pairs alike") \
    STAT(unhappy, "Unhappy", "Share of agents that want to move")
#include "drove/sequential.h"

enum { MOVE };

RULE void setup(const Params *p, Run *run)
{
    FOR_AGENTS (me)
        me->group = me->id % 2;
}

RULE void act(const Params *p, Agent *me, Run *run)
{
    int alike = 0;
    FOR_NEAR (other, me, p->reach)
        alike += other->group == me->group;
    if (alike < p->min_alike)
        move_to(run, me, draw_empty_cell(run, MOVE));
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    double pairs = 0, like_pairs = 0, unhappy = 0;
    FOR_AGENTS (me) {
        int near = 0, alike = 0;
        FOR_NEAR (other, me, p->reach) {
            near++;
            alike += other->group == me->group;
        }
        pairs += near;
        like_pairs += alike;
        unhappy += alike < p->min_alike;
    }
    stats->alike = pairs > 0 ? like_pairs / pairs : 0;
    stats->unhappy = unhappy / p->num_agents;
}
