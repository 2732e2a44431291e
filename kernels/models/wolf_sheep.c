#define ABOUT "Wolves that eat sheep that eat grass, after Wilensky 1997"

enum { SHEEP, WOLF };
#define BOUNDARY TORUS
#define NUM_AGENTS 600
#define MAX_AGENTS 20000
#define WORLD_SIZE 100
#define FIELDS                                    \
    FIELD(float, x, "Across")                     \
    FIELD(float, y, "Down")                       \
    FIELD(int, species, "0 a sheep, or 1 a wolf") \
    FIELD(float, energy, "It starves below 0")
#define SENSES SENSE(int, prey) SENSE(float, nearness)
#define CLAIMS
#define LAYERS                                                             \
    FIELD(int, bare_for, "Ticks until its grass is back, or 0")            \
    FIELD(int, meals, "Times that a wolf has set out from here and eaten") \
    FIELD(int, kills, "Sheep that have been eaten here")
#define DEPOSITS ADDED(bare_for) ADDED(meals) ADDED(kills)

#define PARAMS                                                                       \
    REAL(wolf_share, 0.2, 0, 1, "Of the agents at the start")                        \
    FLOAT(hunting_range, 0.6, 0, 1e3, "A wolf claims the nearest sheep within this") \
    FLOAT(sheep_gain, 4, 0, 1e6, "Energy from a cell's grass; a tick costs 1")       \
    FLOAT(wolf_gain, 20, 0, 1e6, "Energy from a sheep")                              \
    REAL(sheep_birth_chance, 0.04, 0, 1, "Per tick; the lamb takes half its energy") \
    REAL(wolf_birth_chance, 0.05, 0, 1, "Likewise")                                  \
    INTEGER(regrowth_ticks, 30, 0, 1000000, "For grass to come back")
#define SUMS SUM(wolves) SUM(grass) SUM(meals) SUM(kills)
#define STATS                                           \
    STAT(sheep, "Sheep", "Alive now")                   \
    STAT(wolves, "Wolves", "Alive now")                 \
    STAT(grass, "Grass", "Cells that have grass")       \
    STAT(births, "Births", "So far, of both species")   \
    STAT(deaths, "Deaths", "So far, eaten or starved")  \
    STAT(meals, "Meals", "Times that a wolf has eaten") \
    STAT(kills, "Kills", "Sheep that have been eaten")
#define ACTIONS ACTION(cull_wolves, "Remove each wolf with a chance of a half")

#include "drove/agents.h"

enum { SPECIES, ACROSS, DOWN, ENERGY, BIRTH, GROWTH };

RULE void initial_cell(const Params *p, Cell *cell, Run *run)
{
    cell->bare_for = draw_bernoulli(run, SPECIES, 0.5) ? draw_integer(run, GROWTH, p->regrowth_ticks + 1) : 0;
}

RULE void initial_agent(const Params *p, Agent *me, Run *run)
{
    me->species = draw_place(run, SPECIES) < p->wolf_share * p->num_agents ? WOLF : SHEEP;
    me->x = (float)(p->world_width * draw_uniform(run, ACROSS));
    me->y = (float)(p->world_height * draw_uniform(run, DOWN));
    me->energy = 2 * (me->species == WOLF ? p->wolf_gain : p->sheep_gain) * (float)draw_uniform(run, ENERGY);
}

RULE float radius(const Params *p)
{
    return p->hunting_range;
}

RULE void sense(const Params *p, const Agent *me, const Agent *other, Senses *senses, Run *run)
{
    float nearness = p->hunting_range * p->hunting_range - run->distance_squared;
    if (other->species == SHEEP && nearness > senses->nearness)
        senses->prey = other->id, senses->nearness = nearness;
}

RULE void claim(const Params *p, const Agent *me, const Senses *senses, Run *run)
{
    if (me->species == WOLF && senses->nearness > 0)
        claim_agent(run, senses->prey);
    if (me->species == SHEEP && NEAR(run, bare_for, 0, 0) == 0)
        claim_cell(run, 0, 0);
}

RULE void update_agent(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    bool is_wolf = me->species == WOLF, is_eaten = run->taken_by != NOBODY;
    if (run->has_won && is_wolf)
        DEPOSIT(run, meals, 0, 0, 1);
    else if (run->has_won)
        DEPOSIT(run, bare_for, 0, 0, p->regrowth_ticks + 1);
    if (is_eaten)
        DEPOSIT(run, kills, 0, 0, 1);
    me->energy += (!run->has_won ? 0 : is_wolf ? p->wolf_gain : p->sheep_gain) - 1;
    me->x += (float)(4 * draw_uniform(run, ACROSS) - 2);
    me->y += (float)(4 * draw_uniform(run, DOWN) - 2);
    if (is_eaten || me->energy < 0) {
        die(run);
    } else if (draw_bernoulli(run, BIRTH, is_wolf ? p->wolf_birth_chance : p->sheep_birth_chance)) {
        me->energy /= 2;
        give_birth(run, 1);
    }
}

/* It is a copy of its parent. */
RULE void newborn(const Params *p, Agent *child, Run *run)
{
}

RULE void update_cell(const Params *p, Cell *cell, Run *run)
{
    cell->bare_for -= cell->bare_for > 0;
}

RULE void cull_wolves(const Params *p, Agent *me, Run *run)
{
    if (me->species == WOLF && draw_bernoulli(run, SPECIES, 0.5))
        die(run);
}

RULE void tally_agent(const Params *p, const Agent *me, Sums *sums)
{
    sums->wolves = me->species == WOLF;
}

RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums)
{
    sums->grass = cell->bare_for == 0;
    sums->meals = cell->meals;
    sums->kills = cell->kills;
}

RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    const Sums *sum = &census->sum;
    Stats found = {
        census->agents - sum->wolves, sum->wolves, sum->grass, census->births, census->deaths, sum->meals, sum->kills};
    *stats = found;
}
