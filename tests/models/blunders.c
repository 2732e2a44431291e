/* A sequential model that makes one mistake, at a chosen tick. A test may put `#define IN_PLANE` in front. */
#define ABOUT "Makes mistakes"
#ifdef IN_PLANE
#define SPACE PLANE
#define CELL_FIELDS FIELD(int, unused, "")
#else
#define SPACE CELLS
#define ONE_PER_CELL
#endif
#define BOUNDARY BOUNDED
#define WORLD_SIZE 3
#define NETWORK DIRECTED
#define TYPES TYPE(RED, num_red, 4) TYPE(BLUE, num_blue, 0)
#define FIELDS FIELD(int, luck, "")
#define STAGES ONCE(turn_over)
#define EVENTS EVENT(ring) EVENT(echo)
#define PARAMS                                                         \
    INTEGER(mistake, 0, 0, 999, "By its case below")                   \
    CHOICE(where, 0, "stage|event|action|measure|setup", "It is made") \
    INTEGER(when, 3, 0, 99, "The tick")
#define STATS STAT(luck, "Luck", "")
#define ACTIONS ACTION(prod, "")
#include "drove/sequential.h"

#define APART static __attribute__((noinline))

enum { PICK };
enum { IN_STAGE, IN_EVENT, IN_ACTION, IN_MEASURE, IN_SETUP };

/* From 10, `bad` is NULL. From 40, it has been removed. */
APART void misuse_agent(int mistake, Agent *me, Agent *bad, Run *run)
{
    switch (mistake) {
    case 0:
        remove_agent(run, bad);
        break;
    case 1:
        copy_agent(run, bad)->luck++;
        break;
    case 2:
#ifdef IN_PLANE
        move_to(run, bad, 1, 1);
#else
        move_to(run, bad, cell_of(run, me));
#endif
        break;
    case 3:
        move_by(run, bad, 0, 0);
        break;
    case 4:
        swap_places(run, me, bad);
        break;
    case 5:
        me->luck += cell_of(run, bad)->x;
        break;
    case 6:
        me->luck += (int)distance_to(run, me, bad);
        break;
    case 7:
        me->luck += (int)offset_to(run, bad, me).x;
        break;
    case 8:
        FOR_NEAR (other, bad, 1)
            other->luck++;
        break;
    case 9:
        me->luck += count_near(run, bad, 1, ANY);
        break;
    case 10:
        draw_near(run, PICK, bad, 9, ANY)->luck++;
        break;
    case 11:
        nearest(run, bad, 9, ANY)->luck++;
        break;
    case 12:
        add_edge(run, me, bad)->weight++;
        break;
    case 13:
        me->luck += edge_between(run, bad, me) != NULL;
        break;
    case 14:
        me->luck += degree_of(run, bad);
        break;
    case 15:
        me->luck += in_degree_of(run, bad);
        break;
    case 16:
        draw_linked(run, PICK, bad)->luck++;
        break;
    case 17:
        draw_edge_of(run, PICK, bad)->weight++;
        break;
    case 18:
        FOR_LINKED (other, bad)
            other->luck++;
        break;
    default:
        FOR_EDGES_TO (edge, bad)
            edge->weight++;
    }
}

/* From 70, `bad` is NULL. From 80, it has been cut. */
APART void misuse_edge(int mistake, Agent *me, Edge *bad, Run *run)
{
    if (mistake == 0)
        cut_edge(run, bad);
    else
        (mistake == 1 ? edge_from(run, bad) : mistake == 2 ? edge_to(run, bad) : other_end(run, bad, me))->luck++;
}

/* From 90. */
APART void misuse_cell(int mistake, Agent *me, Cell *bad, Run *run)
{
    switch (mistake) {
    case 0:
        me->luck += is_empty(run, bad);
        break;
    case 1:
        agent_in(run, bad)->luck++;
        break;
    case 2:
        me->luck += count_in_cell(run, bad, ANY);
        break;
    case 3:
        draw_in_cell(run, PICK, bad, ANY)->luck++;
        break;
    case 4:
        me->luck += draw_cell_near(run, PICK, bad, 1)->x;
        break;
    case 5:
        me->luck += draw_empty_cell_near(run, PICK, bad, 1) != NULL;
        break;
    case 6:
        FOR_CELLS_NEAR (cell, bad, 1)
            me->luck++;
        break;
#ifndef IN_PLANE
    case 7:
        move_to(run, me, bad);
        break;
    case 8:
        me->luck += distance_between_cells(run, cell_of(run, me), bad);
        break;
#endif
    }
}

/* From 100. */
APART void err_otherwise(int mistake, Agent *me, Agent *other, Agent *gone, Run *run)
{
    double zero = me->id;
    switch (mistake) {
    case 0:
        me->luck += cell_at(run, 3, 0)->x;
        break;
    case 1:
        me->luck += count_near(run, me, -1, ANY);
        break;
    case 2:
        me->luck += draw_cell_near(run, PICK, cell_of(run, me), 0)->x;
        break;
    case 3:
        agent_with_id(run, gone->id)->luck++;
        break;
    case 4:
        add_agent(run, ANY)->luck++;
        break;
    case 5:
        me->luck += count_agents(run, 2);
        break;
    case 6:
        me->luck += draw_integer(run, 32, 2);
        break;
    case 7:
        add_edge(run, me, me)->weight++;
        break;
    case 8:
        other_end(run, add_edge(run, me, other), agent_with_id(run, 2))->luck++;
        break;
    case 9:
        SCHEDULE(run, ring, me, -1e-300);
        break;
    case 10:
        SCHEDULE_AT(run, ring, me, run->time - 0.5);
        break;
    case 11:
        SCHEDULE(run, ring, me, zero / zero);
        break;
    case 12:
        SCHEDULE(run, ring, gone, 1);
        break;
    case 13:
        run_fail(run, "gave up");
        run_fail(run, "gave up again");
        break;
    case 14:
        run_refuse(run, "not now");
        break;
    case 15:
        while (count_agents(run, ANY) < 20)
            add_agent(run, BLUE)->luck++;
        break;
    case 16:
        while (count_edges(run) < 6)
            FOR_AGENTS (from)
                FOR_AGENTS (to)
                    if (from != to)
                        add_edge(run, from, to);
        break;
    case 17:
        for (int left = 20; left > 0; left--)
            SCHEDULE(run, ring, NULL, 99);
        break;
#ifdef IN_PLANE
    case 18:
        move_to(run, me, 1 / zero, 0);
        break;
    case 19:
        move_by(run, me, 0, zero / zero);
        break;
#else
    case 18:
        move_to(run, me, cell_of(run, other));
        break;
    case 19:
        move_by(run, me, 0, -3);
        break;
    case 20:
        for (int left = count_empty_cells(run); left > 0; left--)
            add_agent(run, BLUE);
        me->luck += draw_empty_cell(run, PICK)->x;
        break;
#endif
    /* These are for the CPU alone. */
    case 21:
        ((volatile Agent *)find_agent(run, 99 + me->luck))->luck++;
        break;
    case 22:
        for (volatile int spins = 1; spins;)
            continue;
        break;
    case 23:
        SCHEDULE(run, echo, NULL, 0);
        break;
    case 24:
        for (;;)
            add_agent(run, BLUE);
    }
}

APART void err(const Params *p, Run *run, int where)
{
    if (p->mistake == 0 || p->where != where || (int)run->tick != p->when)
        return;
    int mistake = p->mistake;
    Agent *me = agent_with_id(run, 0), *other = agent_with_id(run, 1), *gone = agent_with_id(run, 3);
    Edge *cut = add_edge(run, me, gone);
    remove_agent(run, gone);
    if (mistake < 70)
        misuse_agent((mistake - 10) % 30, me, mistake < 40 ? NULL : gone, run);
    else if (mistake < 90)
        misuse_edge(mistake % 10, me, mistake < 80 ? NULL : cut, run);
    else if (mistake < 100)
        misuse_cell(mistake % 10, me, NULL, run);
    else
        err_otherwise(mistake - 100, me, other, gone, run);
}

RULE void setup(const Params *p, Run *run)
{
    SCHEDULE(run, ring, NULL, 0.5);
    err(p, run, IN_SETUP);
}

RULE void ring(const Params *p, Agent *me, Run *run)
{
    SCHEDULE(run, ring, NULL, 1);
    err(p, run, IN_EVENT);
}

RULE void echo(const Params *p, Agent *me, Run *run)
{
    SCHEDULE(run, echo, NULL, 0);
}

RULE void turn_over(const Params *p, Run *run)
{
    oldest_agent(run, ANY)->luck += draw_integer(run, PICK, 100);
    err(p, run, IN_STAGE);
}

RULE void prod(const Params *p, Run *run)
{
    err(p, run, IN_ACTION);
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    stats->luck = oldest_agent(run, ANY)->luck;
    err(p, run, IN_MEASURE);
}
