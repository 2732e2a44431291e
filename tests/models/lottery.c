/* A sequential model that makes one sort of draw again and again in a fixed scene, and tallies what comes. A test puts
 * SPACE and BOUNDARY in front, and IN_PLANE if the space is that. */
#define ABOUT "Tallies draws"
#define WORLD_SIZE 7
#define NETWORK UNDIRECTED
#define TYPES EMPTY_TYPE(RED) EMPTY_TYPE(BLUE)
#define CELL_FIELDS FIELD(int, unused, "")
enum { OUTCOMES = 256 };
#define WORLD_FIELDS ARRAY(int, tally, OUTCOMES, "")
#define STAGES ONCE(play)
#define PARAMS                                                                                             \
    CHOICE(draw, 0,                                                                                        \
           "agent|typed_agent|near|typed_near|nearest|in_cell|cell|empty_cell|cell_near|corner_cell_near|" \
           "empty_cell_near|linked|edge_of|edge|shuffle|place",                                            \
           "")
#define STATS STAT(seen, "Seen", "Outcomes") STAT(chi_square, "Chi square", "Against equal chances for those")
#include "drove/sequential.h"

enum { PICK };
/* Agent 0 is at the centre, with two red ones beside it in its row, and a blue one farther along on each side. Ids 5 to
 * 9 share the cell (0, 0). Then come a few that are removed, and one more in that cell. */
CONSTANT int columns[] = {3, 2, 4, 1, 5, 0, 0, 0, 0, 0, 3, 3, 3, 0};
enum { EVERYBODY = 14 };

RULE void setup(const Params *p, Run *run)
{
    for (int id = 0; id < EVERYBODY; id++) {
        Agent *agent = add_agent(run, id == 3 || id == 4 || id > 7 ? BLUE : RED);
#ifdef IN_PLANE
        move_to(run, agent, columns[id], columns[id] ? 3 : 0);
#else
        move_to(run, agent, cell_at(run, columns[id], columns[id] ? 3 : 0));
#endif
        if (id > 0)
            add_edge(run, agent_with_id(run, id % 2 ? 0 : 1), agent);
    }
    for (int id = 10; id < 13; id++)
        remove_agent(run, agent_with_id(run, id));
}

RULE int number_of(const Cell *cell)
{
    return 7 * cell->y + cell->x;
}

/* The order of the four blue ones that come first. */
RULE int shuffle(Run *run)
{
    int order = 0;
    FOR_SHUFFLED (agent, PICK, BLUE)
        if (agent->id < 10)
            order = 4 * order + (agent->id < 5 ? agent->id - 3 : agent->id - 6);
    return order;
}

RULE int place(Run *run)
{
    Agent *agent = add_agent(run, RED);
    int number = number_of(cell_of(run, agent));
    remove_agent(run, agent);
    return number;
}

RULE int outcome(int draw, Run *run)
{
    const Agent *me = agent_with_id(run, 0);
    const Cell *corner = cell_at(run, 0, 0), *centre = cell_of(run, me);
    switch (draw) {
    case 0:
    case 1:
        return draw_agent(run, PICK, draw == 0 ? ANY : BLUE)->id;
    case 2:
    case 3:
        return draw_near(run, PICK, me, 2, draw == 2 ? ANY : BLUE)->id;
    case 4:
        return nearest(run, me, 99, BLUE)->id;
    case 5:
        return draw_in_cell(run, PICK, corner, RED)->id;
    case 6:
        return number_of(draw_cell(run, PICK));
    case 7:
        return number_of(draw_empty_cell(run, PICK));
    case 8:
    case 9:
        return number_of(draw_cell_near(run, PICK, draw == 8 ? centre : corner, 2));
    case 10:
        return number_of(draw_empty_cell_near(run, PICK, centre, 1));
    case 11:
        return draw_linked(run, PICK, me)->id;
    case 12:
        return other_end(run, draw_edge_of(run, PICK, me), me)->id;
    case 13:
        return edge_to(run, draw_edge(run, PICK))->id;
    case 14:
        return shuffle(run);
    default:
        return place(run);
    }
}

RULE void play(const Params *p, Run *run)
{
    for (int left = 100; left > 0; left--)
        run->world->tally[outcome(p->draw, run)]++;
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    double total = 0, squares = 0;
    for (int at = 0; at < OUTCOMES; at++) {
        double count = run->world->tally[at];
        stats->seen += count > 0;
        total += count;
        squares += count * count;
    }
    stats->chi_square = total > 0 ? squares * stats->seen / total - total : 0;
}
