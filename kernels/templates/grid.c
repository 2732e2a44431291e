/* A grid whose cells hold numbers. It runs vectorised on CPUs, and unchanged on GPUs.
 * Replace the weed below with your own idea, and try it with 'drove model check'. */
#define ABOUT "A weed that spreads over uneven soil, and is sprayed when it is thick"

#define BOUNDARY BOUNDED /* or TORUS */
#define REACH 1          /* how far update_cell looks */
#define GRID_SIZE 128    /* the default of grid_width and grid_height, which every grid has */

/* Each is (type, name, help), of float, double, int or byte. An input of the same name can give it as a raster. */
#define FIELDS                                      \
    FIELD(float, weed, "The share that is covered") \
    FIELD(float, soil, "The most that can be")

/* Each is (id, default, lowest, highest, help). FLOAT keeps a rule in floats. There are also REAL, INTEGER and more. */
#define PARAMS                                                 \
    FLOAT(growth, 0.2, 0, 1, "Per tick, where there is room")  \
    FLOAT(spread, 0.1, 0, 0.25, "Per tick, to each neighbour") \
    REAL(threshold, 0.3, 0, 1, "The cover above which spraying goes on")

/* Each is (field, name in the results, help), and is the sum of what tally_cell gives. */
#define STATS STAT(cover, "Cover", "The mean share of weed")
#define READS_STATS /* so that rules have run->last */

/* A spec can fire these at chosen ticks. Each is a rule below. */
#define ACTIONS ACTION(plough, "Clear the left half")

#include "drove/grid.h"

/* Each sort of draw has a name. */
enum { SOIL, SEED };

RULE void initial_cell(const Params *p, Cell *cell, Run *run)
{
    cell->soil = (float)(0.5 + 0.5 * draw_uniform(run, SOIL));
    cell->weed = draw_bernoulli(run, SEED, 0.001) ? 0.1F : 0;
}

/* NEAR reads the tick before, and is 0 beyond the edge. Use natural_exp and the like, and not math.h. */
RULE void update_cell(const Params *p, Cell *cell, Run *run)
{
    float weed = cell->weed;
    float around = NEAR(run, weed, -1, 0) + NEAR(run, weed, 1, 0) + NEAR(run, weed, 0, -1) + NEAR(run, weed, 0, 1);
    cell->weed += p->growth * weed * (1 - weed / cell->soil) + p->spread * (around - 4 * weed);
    if (run->last->cover > p->threshold)
        cell->weed *= 0.8F;
}

RULE void plough(const Params *p, Cell *cell, Run *run)
{
    if (run->x < p->grid_width / 2)
        cell->weed = 0;
}

RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums)
{
    sums->cover = cell->weed * (1.0 / p->grid_width / p->grid_height);
}
