#define FIELDS FIELD(double, wealth, "") FIELD(int, colour, "") FIELD(int, block, "")
#define SENSES SENSE(int, unused)
#define PATCHES CLUSTERS(patches) REGIONS(regions)
#include "declarations.h"

#include "drove/network.h"

#include "drove/blocks.h"
#include "rules.h"

RULE void initial_node(const Params *p, Node *me, Run *run)
{
    me->block = block_of(p, me->id);
}

RULE void sense(const Params *p, const Node *me, const Node *other, Senses *senses, Run *run)
{
}

RULE void update_node(const Params *p, Node *me, const Senses *senses, Run *run)
{
    me->wealth = draw_wealth(run);
    me->colour = draw_weighted(run, COLOUR, chances, 3);
}

RULE void tally_node(const Params *p, const Node *me, Sums *sums)
{
    tally_wealth(me->wealth, sums);
    tally_colour(p, me->colour, sums);
}
