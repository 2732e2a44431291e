#define ABOUT "Two chemicals that react and diffuse into spots and stripes (Pearson 1993)"

#define BOUNDARY TORUS
#define GRID_SIZE 256
#define FIELDS                                     \
    FIELD(float, u, "The chemical that is fed in") \
    FIELD(float, v, "The one that makes more of itself from u")

#define PARAMS                                                                  \
    FLOAT(feed, 0.035, 0, 0.2, "The rate at which u is fed in, and both drain") \
    FLOAT(kill, 0.06, 0, 0.2, "The further rate at which v decays")             \
    FLOAT(diffusion_u, 0.16, 0, 0.25, "In square cells per tick")               \
    FLOAT(diffusion_v, 0.08, 0, 0.25, "Likewise")                               \
    FLOAT(noise, 0.02, 0, 0.25, "The most that is added at random to the first v")
#define STATS                                         \
    STAT(u, "Mean U", "The mean of u over the cells") \
    STAT(v, "Mean V", "The mean of v over the cells")

#include "drove/grid.h"

enum { NOISE };

/* All u, but for a patch in the middle that is a fifth of each side. */
RULE void initial_cell(const Params *p, Cell *cell, Run *run)
{
    bool is_in_patch = 5 * run->x / p->grid_width == 2 && 5 * run->y / p->grid_height == 2;
    cell->u = is_in_patch ? 0.5F : 1;
    cell->v = is_in_patch ? 0.25F + p->noise * (float)draw_uniform(run, NOISE) : 0;
}

/* Forward Euler, with the five-point Laplacian. */
RULE void update_cell(const Params *p, Cell *cell, Run *run)
{
    float u = cell->u, v = cell->v, reaction = u * v * v;
    float spread_u = NEAR(run, u, -1, 0) + NEAR(run, u, 1, 0) + NEAR(run, u, 0, -1) + NEAR(run, u, 0, 1) - 4 * u;
    float spread_v = NEAR(run, v, -1, 0) + NEAR(run, v, 1, 0) + NEAR(run, v, 0, -1) + NEAR(run, v, 0, 1) - 4 * v;
    cell->u += p->diffusion_u * spread_u - reaction + p->feed * (1 - u);
    cell->v += p->diffusion_v * spread_v + reaction - (p->feed + p->kill) * v;
}

RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums)
{
    double share = 1 / ((double)p->grid_width * p->grid_height);
    sums->u = share * cell->u;
    sums->v = share * cell->v;
}
