/* Wolves, sheep and grass (Wilensky 1997), as in JuliaDynamics' comparison of frameworks. */
#define ABOUT "Wolves eat sheep, sheep eat grass, and grass grows back"

#define SPACE CELLS
#define BOUNDARY BOUNDED
#define WORLD_SIZE 25
#define TYPES TYPE(SHEEP, num_sheep, 60) TYPE(WOLF, num_wolves, 40)
#define FIELDS FIELD(double, energy, "An animal dies when this is below 0")
#define CELL_FIELDS FIELD(int, countdown, "Ticks until the grass has grown")
#define STAGES EACH_AGENT(live) ONCE(grow)
#define PARAMS                                                          \
    REAL(sheep_breeding, 0.2, 0, 1, "Chance of a lamb in a tick")       \
    REAL(wolf_breeding, 0.1, 0, 1, "Chance of a cub in a tick")         \
    INTEGER(regrowth_time, 20, 1, 10000, "Ticks that grass takes")      \
    INTEGER(sheep_gain, 5, 1, 10000, "Energy from the grass of a cell") \
    INTEGER(wolf_gain, 13, 1, 10000, "Energy from a sheep")
#define STATS STAT(sheep, "Sheep", "Living") STAT(wolves, "Wolves", "Living") STAT(grass, "Grass", "Cells that have it")
#include "drove/sequential.h"

enum { ENERGY, GROWN, COUNTDOWN, WALK, PREY, BREED };

RULE void setup(const Params *p, Run *run)
{
    FOR_AGENTS (me)
        me->energy = 1 + draw_integer(run, ENERGY, 2 * (me->type == WOLF ? p->wolf_gain : p->sheep_gain));
    FOR_CELLS (cell)
        cell->countdown = draw_bernoulli(run, GROWN, 0.5) ? 0 : 1 + draw_integer(run, COUNTDOWN, p->regrowth_time);
}

RULE void graze(const Params *p, Agent *sheep, Cell *cell)
{
    if (cell->countdown == 0) {
        sheep->energy += p->sheep_gain;
        cell->countdown = p->regrowth_time;
    }
}

RULE void hunt(const Params *p, Agent *wolf, Cell *cell, Run *run)
{
    Agent *prey = draw_in_cell(run, PREY, cell, SHEEP);
    if (prey) {
        remove_agent(run, prey);
        wolf->energy += p->wolf_gain;
    }
}

RULE void live(const Params *p, Agent *me, Run *run)
{
    Cell *cell = draw_cell_near(run, WALK, cell_of(run, me), 1);
    move_to(run, me, cell);
    me->energy -= 1;
    if (me->type == WOLF)
        hunt(p, me, cell, run);
    else
        graze(p, me, cell);
    if (me->energy < 0) {
        remove_agent(run, me);
    } else if (draw_bernoulli(run, BREED, me->type == WOLF ? p->wolf_breeding : p->sheep_breeding)) {
        me->energy /= 2;
        copy_agent(run, me);
    }
}

RULE void grow(const Params *p, Run *run)
{
    FOR_CELLS (cell)
        cell->countdown -= cell->countdown > 0;
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    int grass = 0;
    FOR_CELLS (cell)
        grass += cell->countdown == 0;
    stats->grass = grass;
    stats->sheep = count_agents(run, SHEEP);
    stats->wolves = count_agents(run, WOLF);
}
