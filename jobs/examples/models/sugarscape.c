/* Epstein and Axtell (1996), Growing Artificial Societies, chapter II: the rules G1, M and R[60,100]. */
#define ABOUT "Foragers on two hills of sugar, whose wealth grows very unequal"

#define SPACE CELLS
#define BOUNDARY TORUS
#define ONE_PER_CELL
#define WORLD_SIZE 50
#define NUM_AGENTS 250
#define FIELDS                                      \
    FIELD(int, wealth, "Sugar in store")            \
    FIELD(int, vision, "Cells that it sees ahead")  \
    FIELD(int, metabolism, "Sugar eaten in a tick") \
    FIELD(int, life, "Ticks left to live")
#define CELL_FIELDS FIELD(int, sugar, "Now") FIELD(int, capacity, "The most that grows")
#define STAGES EACH_AGENT(forage) ONCE(grow_back)
#define NAMED_AXES NUMERIC_AXIS(sugar, 10, 0, 20)
#define STATS                                            \
    STAT(gini, "Gini", "The Gini coefficient of wealth") \
    STAT(mean, "Mean wealth", "Sugar in store")          \
    STAT_BY(wealth, "Wealth", sugar, "Agents with at least so much, and less than the next")
#include "drove/sequential.h"

enum { TRAITS, TIE };

RULE void endow(Agent *me, Run *run)
{
    me->wealth = 5 + draw_integer(run, TRAITS, 21);
    me->vision = 1 + draw_integer(run, TRAITS, 6);
    me->metabolism = 1 + draw_integer(run, TRAITS, 4);
    me->life = 60 + draw_integer(run, TRAITS, 41);
}

RULE int hill(const Cell *cell, int x, int y)
{
    int square = (cell->x - x) * (cell->x - x) + (cell->y - y) * (cell->y - y);
    return (square < 25) + (square < 100) + (square < 225) + (square < 400);
}

RULE void setup(const Params *p, Run *run)
{
    FOR_CELLS (cell) {
        int first = hill(cell, 15, 35), second = hill(cell, 35, 15);
        cell->sugar = cell->capacity = first > second ? first : second;
    }
    FOR_AGENTS (me)
        endow(me, run);
}

CONSTANT int across[] = {1, 0, -1, 0}, down[] = {0, 1, 0, -1};

/* The empty cell in sight with the most sugar. Of equals the nearest, and of those any. */
RULE Cell *best_in_sight(const Agent *me, Run *run)
{
    Cell *best = cell_of(run, me);
    for (int steps = 1; steps <= me->vision; steps++)
        for (int way = 0, equals = 0; way < 4; way++) {
            Cell *cell = cell_at(run, me->x + steps * across[way], me->y + steps * down[way]);
            if (!is_empty(run, cell) || cell->sugar < best->sugar + (equals == 0))
                continue;
            equals = cell->sugar > best->sugar ? 1 : equals + 1;
            if (draw_integer(run, TIE, equals) == 0)
                best = cell;
        }
    return best;
}

RULE void forage(const Params *p, Agent *me, Run *run)
{
    Cell *cell = best_in_sight(me, run);
    move_to(run, me, cell);
    me->wealth += cell->sugar - me->metabolism;
    cell->sugar = 0;
    if (--me->life == 0 || me->wealth <= 0) {
        remove_agent(run, me);
        endow(add_agent(run, ANY), run);
    }
}

RULE void grow_back(const Params *p, Run *run)
{
    FOR_CELLS (cell)
        cell->sugar += cell->sugar < cell->capacity;
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    stats->gini = GINI(run, wealth, ANY);
    FOR_AGENTS (me) {
        HISTOGRAM_ADD(stats->wealth, sugar, me->wealth);
        stats->mean += (double)me->wealth / p->num_agents;
    }
}
