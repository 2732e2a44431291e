/* A sequential model that reports whose turns came in what order, and what they drew. An order is a decimal number
 * with a digit for each turn, which is one more than the agent's id or the cell's number. */
#define ABOUT "Reports its turns"
#define SPACE CELLS
#define BOUNDARY TORUS
#define GRID_SIZE 2
#define TYPES TYPE(RED, num_red, 3) TYPE(BLUE, num_blue, 1)
#define WORLD_FIELDS             \
    FIELD(double, mixed, "")     \
    FIELD(double, red, "")       \
    FIELD(double, cells, "")     \
    FIELD(double, last, "")      \
    FIELD(int, phases, "")       \
    FIELD(double, draw, "")      \
    FIELD(double, again, "")     \
    FIELD(double, later, "")     \
    FIELD(double, cell_draw, "") \
    FIELD(double, own_event, "") \
    FIELD(double, shared_event, "")
#define STAGES ONCE(begin) EACH_AGENT(first) EACH_OF(RED, second) EACH_CELL(third) EACH_AGENT(fourth)
#define EVENTS EVENT(own) EVENT(shared)
#define PARAMS                                                                                  \
    BOOL(upheaval, false, "In tick 1, the first to act removes the next id, and adds an agent") \
    INTEGER(noise, 0, 0, 9, "Draws by another name, and in other turns") REAL(delay, 0.5, 0, 1, "Of events")
#define STATS                        \
    STAT(mixed, "Mixed", "")         \
    STAT(red, "Red", "")             \
    STAT(cells, "Cells", "")         \
    STAT(last, "Last", "")           \
    STAT(draw, "Draw", "Agent 1's")  \
    STAT(again, "Again", "")         \
    STAT(later, "Later", "")         \
    STAT(cell_draw, "Cell draw", "") \
    STAT(own_event, "Own event", "") \
    STAT(shared_event, "Shared event", "")
#include "drove/sequential.h"

enum { LUCK, NOISE };

RULE void enter_phase(Run *run, int phase)
{
    if (run->world->phases > phase)
        run_fail(run, "a stage began before the last had ended");
    run->world->phases = phase;
}

RULE void make_noise(const Params *p, Run *run, bool is_watched)
{
    for (int left = p->noise; left > 0; left--)
        draw_uniform(run, is_watched ? NOISE : LUCK);
}

RULE void setup(const Params *p, Run *run)
{
}

RULE void begin(const Params *p, Run *run)
{
    World *world = run->world;
    world->mixed = world->red = world->cells = world->last = world->phases = 0;
    FOR_AGENTS (agent)
        SCHEDULE(run, own, agent, p->delay);
    SCHEDULE(run, shared, NULL, p->delay);
}

RULE void first(const Params *p, Agent *me, Run *run)
{
    enter_phase(run, 1);
    if (p->upheaval && run->tick == 1 && run->world->mixed == 0) {
        remove_agent(run, agent_with_id(run, (me->id + 1) % 4));
        add_agent(run, BLUE);
    }
    run->world->mixed = 10 * run->world->mixed + me->id + 1;
    make_noise(p, run, me->id == 1);
    if (me->id == 1) {
        run->world->draw = draw_uniform(run, LUCK);
        run->world->again = draw_uniform(run, LUCK);
    }
}

RULE void second(const Params *p, Agent *me, Run *run)
{
    enter_phase(run, 2);
    run->world->red = 10 * run->world->red + me->id + 1;
    if (me->id == 1)
        run->world->later = draw_uniform(run, LUCK);
}

RULE void third(const Params *p, Cell *me, Run *run)
{
    enter_phase(run, 3);
    run->world->cells = 10 * run->world->cells + 2 * me->y + me->x + 1;
    if (me->x == 1 && me->y == 0)
        run->world->cell_draw = draw_uniform(run, LUCK);
}

RULE void fourth(const Params *p, Agent *me, Run *run)
{
    enter_phase(run, 4);
    run->world->last = 10 * run->world->last + me->id + 1;
}

RULE void own(const Params *p, Agent *me, Run *run)
{
    make_noise(p, run, me->id == 1);
    if (me->id == 1)
        run->world->own_event = draw_uniform(run, LUCK);
}

RULE void shared(const Params *p, Agent *me, Run *run)
{
    run->world->shared_event = draw_uniform(run, LUCK);
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
#define STAT(field, name, help) stats->field = run->world->field;
    STATS
#undef STAT
}
