/* A sequential model whose setup notes what the input files gave, and then tries to overwrite it. A test may put
 * `#define WITH_TYPES` in front, for two types of agent in a plane with directed edges. */
#define ABOUT "Takes every sort of input"
#ifdef WITH_TYPES
#define SPACE PLANE
#define NETWORK DIRECTED
#define TYPES                 \
    TYPE(SHEEP, num_sheep, 2) \
    FIELD(float, wool, "")    \
    TYPE(WOLF, num_wolves, 3) \
    FIELD(int, teeth, "")     \
    EMPTY_TYPE(DOG)           \
    FIELD(int, bark, "")
#else
#define SPACE CELLS
#define ONE_PER_CELL
#define NETWORK UNDIRECTED
#define NUM_AGENTS 5
#endif
#define AVERAGE_DEGREE 2
#define BOUNDARY TORUS
#define WORLD_SIZE 6
#define FIELDS                \
    ARRAY(int, spare, 2, "")  \
    FIELD(double, wealth, "") \
    FIELD(Event, next, "")    \
    FIELD(byte, age, "")      \
    FIELD(double, saw, "")
#define CELL_FIELDS ARRAY(int, spare, 2, "") FIELD(int, soil, "") FIELD(double, height, "") FIELD(Event, due, "")
#define WORLD_FIELDS              \
    FIELD(int, was_listed, "")    \
    FIELD(int, soil_seen, "")     \
    FIELD(double, first_rain, "") \
    FIELD(double, early_rain, "")
#define TABLE COLUMN(rain, 7, "") COLUMN(sun, 2, "")
#define STAGES EACH_AGENT(grow_older)
#define EVENTS EVENT(look_out)
#define STATS                \
    STAT(rain, "Rain", "")   \
    STAT(sun, "Sun", "")     \
    STAT(edges, "Edges", "") \
    STAT(first_degree, "First degree", "")
#include "drove/sequential.h"

RULE void setup(const Params *p, Run *run)
{
    run->world->was_listed = run->is_listed;
    run->world->first_rain = run->table->rain;
    FOR_AGENTS (me) {
        me->saw = me->wealth;
        me->wealth = -1;
        me->age = 9;
        if (is_empty(run, cell_at(run, 0, 0)))
            move_by(run, me, -me->x, -me->y);
    }
    FOR_CELLS (cell) {
        run->world->soil_seen += cell->soil;
        cell->soil = -1;
        cell->height = 0.5;
    }
    SCHEDULE(run, look_out, NULL, 0.5);
}

RULE void look_out(const Params *p, Agent *me, Run *run)
{
    run->world->early_rain = run->table->rain;
    SCHEDULE(run, look_out, NULL, 1);
}

RULE void grow_older(const Params *p, Agent *me, Run *run)
{
    me->age++;
    Cell *cell = draw_empty_cell_near(run, 0, cell_of(run, me), 1);
    if (cell)
        move_by(run, me, cell->x - me->x, cell->y - me->y);
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    stats->rain = run->table->rain;
    stats->sun = run->table->sun;
    stats->edges = count_edges(run);
    stats->first_degree = count_agents(run, ANY) ? degree_of(run, oldest_agent(run, ANY)) : 0;
}
