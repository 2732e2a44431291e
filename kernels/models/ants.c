#define ABOUT "Ants that find food round obstacles by laying two trails (Panait and Luke 2004)"

#define BOUNDARY BOUNDED
#define NUM_AGENTS 2000
#define WORLD_SIZE 200
#define FIELDS                                                    \
    FIELD(int, x, "Its cell, across")                             \
    FIELD(int, y, "Its cell, down")                               \
    FIELD(int, step_x, "Its last step, or 0 if it has made none") \
    FIELD(int, step_y, "Likewise")                                \
    FIELD(int, is_laden, "1 while it carries food")               \
    FIELD(float, reward, "What it has just earned, and will lay") \
    FIELD(int, deliveries, "Loads that it has brought to the nest")
#define LAYERS                                       \
    FIELD(float, home, "The trail back to the nest") \
    FIELD(float, food, "The trail to the food")      \
    FIELD(int, blocked, "1 where no ant may step")
#define DEPOSITS LARGEST(home) LARGEST(food)

#define PARAMS                                                                         \
    FLOAT(update_cutdown, 0.9, 0, 1, "What is left of a trail one cell further on")    \
    FLOAT(reward, 1, 0, 1e6, "What an ant lays on reaching the food or the nest")      \
    REAL(momentum, 0.8, 0, 1, "The chance of keeping its way where there is no trail") \
    REAL(random_action, 0.1, 0, 1, "The chance of a random step otherwise")            \
    FLOAT(evaporation, 0.999, 0, 1, "What is left of a trail after a tick")
#define STATS                                                   \
    STAT(laden, "Carrying Food", "Ants that carry food")        \
    STAT(deliveries, "Deliveries", "Loads brought home so far") \
    STAT(pheromone, "Total Pheromone", "Both trails, summed over the cells")
#define ACTIONS ACTION_WITH_CELLS(reset_colony, "Clear the trails, and recall the ants to the nest")

#include "drove/agents.h"

enum { TIE, WHIM };

#define NEST 0.875
#define FOOD 0.125

RULE bool is_in_obstacle(const Params *p, const Run *run, double across, double down)
{
    double x = run->x - across * p->world_width, y = run->y - down * p->world_height;
    double scale = 0.407 * 200 / p->world_width, a = scale * (x + y), b = scale * (x - y);
    return a * a / 36 + b * b / 1024 <= 1;
}

RULE void initial_cell(const Params *p, Cell *cell, Run *run)
{
    cell->blocked = is_in_obstacle(p, run, 0.5, 0.725) || is_in_obstacle(p, run, 0.45, 0.275);
}

RULE void reset_colony(const Params *p, Agent *me, Run *run)
{
    me->x = (int)(NEST * p->world_width);
    me->y = (int)(NEST * p->world_height);
    me->step_x = me->step_y = me->is_laden = 0;
    me->reward = p->reward;
}

RULE void reset_colony_cell(const Params *p, Cell *cell, Run *run)
{
    cell->home = cell->food = 0;
}

RULE void initial_agent(const Params *p, Agent *me, Run *run)
{
    reset_colony(p, me, run);
}

RULE float trail(Run *run, bool is_food, int dx, int dy)
{
    float food = NEAR(run, food, dx, dy), home = NEAR(run, home, dx, dy);
    return is_food ? food : home;
}

/* Its own cell is no step. */
RULE bool is_open(Run *run, int dx, int dy)
{
    bool is_clear = NEAR(run, blocked, dx, dy) == 0, is_there = is_inside(run, dx, dy);
    return is_clear & is_there & ((dx | dy) != 0);
}

/* A laden ant lays the trail to where it has come from, which is the food. */
RULE void lay_trail(const Params *p, const Agent *me, Run *run)
{
    float cut = p->update_cutdown, diagonal_cut = (float)power(cut, square_root(2)), strongest = 0;
    UNROLL
    for (int way = 0; way < 9; way++) {
        int dx = way / 3 - 1, dy = way % 3 - 1;
        float strength = trail(run, me->is_laden, dx, dy) * (dx && dy ? diagonal_cut : cut);
        strongest = strength > strongest ? strength : strongest;
    }
    if (me->is_laden)
        DEPOSIT(run, food, 0, 0, strongest + me->reward);
    else
        DEPOSIT(run, home, 0, 0, strongest + me->reward);
}

/* Gives the strength of the way that it takes. Ties favour the ways that come first, as in the published model. One
 * draw settles them all: after each, what is left of it is stretched to be uniform again. */
RULE float follow_trail(const Agent *me, Run *run, int *step_x, int *step_y)
{
    double luck = draw_uniform(run, TIE), counter = 2;
    float best = -1;
    UNROLL
    for (int way = 0; way < 9; way++) {
        int dx = way / 3 - 1, dy = way % 3 - 1;
        float strength = trail(run, !me->is_laden, dx, dy);
        if (!is_open(run, dx, dy))
            continue;
        double roll = strength > best ? 0 : strength == best ? luck * counter : 1;
        luck = strength == best ? roll - round_down(roll) : luck;
        counter = strength > best ? 3 : counter + 1;
        if (roll < 1)
            best = strength, *step_x = dx, *step_y = dy;
    }
    return best;
}

RULE void update_agent(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    int step_x = 0, step_y = 0;
    lay_trail(p, me, run);
    float best = follow_trail(me, run, &step_x, &step_y);
    double whim = draw_uniform(run, WHIM);
    int dx = 0, dy = 0;
    if (best == 0 && (me->step_x | me->step_y)) {
        if (whim < p->momentum)
            dx = me->step_x, dy = me->step_y;
    } else if (whim < p->random_action) {
        int way = (int)(9 * whim / p->random_action) % 9;
        dx = way / 3 - 1, dy = way % 3 - 1;
    }
    if (is_open(run, dx, dy))
        step_x = dx, step_y = dy;
    me->x += me->step_x = step_x;
    me->y += me->step_y = step_y;
    double goal = me->is_laden ? NEST : FOOD;
    me->reward = 0;
    if (me->x == (int)(goal * p->world_width) && me->y == (int)(goal * p->world_height)) {
        me->reward = p->reward;
        me->deliveries += me->is_laden;
        me->is_laden = 1 - me->is_laden;
    }
}

RULE float evaporated(const Params *p, float strength)
{
    return strength * p->evaporation < 1e-14F ? 0 : strength * p->evaporation;
}

RULE void update_cell(const Params *p, Cell *cell, Run *run)
{
    cell->home = evaporated(p, cell->home);
    cell->food = evaporated(p, cell->food);
}

RULE void tally_agent(const Params *p, const Agent *me, Sums *sums)
{
    sums->laden = me->is_laden != 0;
    sums->deliveries = me->deliveries;
}

RULE void tally_cell(const Params *p, const Cell *cell, Sums *sums)
{
    sums->pheromone = cell->home + cell->food;
}
