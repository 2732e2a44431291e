#define THREE_DIMENSIONS
#define FIELDS FIELD(double, wealth, "") FIELD(int, colour, "")
#define BOUNDARY TORUS
#define PATCHES CLUSTERS(patches, 6) REGIONS(regions, 26)
#include "declarations.h"

#include "drove/grid.h"

#include "rules.h"

RULE void initial_cell(const Params *p, Cell *cell, Run *run)
{
}

RULE void update_cell(const Params *p, Cell *cell, Run *run)
{
    cell->colour = draw_weighted(run, COLOUR, chances, 3);
    cell->colour *= draw_bernoulli(run, DEATH, 0.5);
    cell->wealth = draw_wealth(run);
}

RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums)
{
    tally_colour(p, cell->colour, sums);
    tally_wealth(cell->wealth, sums);
}
