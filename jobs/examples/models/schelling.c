/* Schelling (1971), Dynamic models of segregation, as in JuliaDynamics' comparison of frameworks. */
#define ABOUT "Two groups sort themselves, though each would be content in a minority"

#define SPACE CELLS
#define BOUNDARY BOUNDED
#define ONE_PER_CELL
#define WORLD_SIZE 40
#define TYPES EMPTY_TYPE(BLUE) EMPTY_TYPE(RED)
#define PARAMS                                                      \
    INTEGER(num_agents, 1000, 1, MAX_MEMBERS, "Half of each group") \
    INTEGER(reach, 1, 1, 100, "How many cells away an agent sees")  \
    INTEGER(min_alike, 3, 0, 1000, "Neighbours of its own group that an agent wants")
#define STATS                                                 \
    STAT(alike, "Alike", "Share of neighbouring pairs alike") \
    STAT(unhappy, "Unhappy", "Share of agents that want to move")
#include "drove/sequential.h"

enum { MOVE };

RULE void setup(const Params *p, Run *run)
{
    for (int made = 0; made < p->num_agents; made++)
        add_agent(run, made % 2 ? RED : BLUE);
}

RULE void act(const Params *p, Agent *me, Run *run)
{
    if (count_near(run, me, p->reach, me->type) < p->min_alike)
        move_to(run, me, draw_empty_cell(run, MOVE));
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    double pairs = 0, like_pairs = 0, unhappy = 0;
    FOR_AGENTS (me) {
        int alike = count_near(run, me, p->reach, me->type);
        pairs += count_near(run, me, p->reach, ANY);
        like_pairs += alike;
        unhappy += alike < p->min_alike;
    }
    stats->alike = pairs > 0 ? like_pairs / pairs : 0;
    stats->unhappy = unhappy / p->num_agents;
}
