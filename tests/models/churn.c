/* A sequential model that changes its world at random, and after each change compares every query with brute force and
 * with records of its own. A test chooses the space and the network, by lines that it puts in front. */
#define ABOUT "Checks every query after every change"

#define PASTED(a, b) a##b
#define CHOSEN(a, b) PASTED(a, b)
#define IS_CELLS 1
#define IS_HEXAGONS 2
#define IS_PLANE 3
#define IS_VOLUME 4
#define IS_UNDIRECTED 0
#define IS_DIRECTED 1
#define SHAPE CHOSEN(IS_, SPACE)
#define ON_LATTICE (SHAPE == IS_CELLS || SHAPE == IS_HEXAGONS)
#if ON_LATTICE || defined(CELL_FIELDS)
#define WITH_CELLS 1
#else
#define WITH_CELLS 0
#endif
#define ONE_WAY CHOSEN(IS_, NETWORK)

#ifdef WITH_TYPES
#define TYPES TYPE(RED, num_agents, 1) TYPE(BLUE, num_blue, 0) FIELD(float, tint, "Unused") EMPTY_TYPE(RARE)
#else
#define NUM_AGENTS 1
#endif
#define FIELDS                            \
    FIELD(int, own_id, "")                \
    FIELD(int, sort, "Its type")          \
    FIELD(int, arrival, "In its cell")    \
    FIELD(double, wealth, "")             \
    FIELD(int, label, "Of its component") \
    FIELD(byte, seen, "By a check")       \
    FIELD(byte, due, "In the open loop")  \
    ARRAY(double, place, 3, "Where it should be")
#ifdef NETWORK
#define EDGE_FIELDS FIELD(int, serial, "") FIELD(byte, seen, "By a check") FIELD(byte, due, "In the open loop")
#endif
enum { MOST_AGENTS = 64, MOST_EDGES = 160 };
#define WORLD_FIELDS                              \
    FIELD(int, agents, "")                        \
    FIELD(int, births, "")                        \
    ARRAY(int, ids, MOST_AGENTS, "Of the living") \
    FIELD(int, edges, "")                         \
    FIELD(int, joins, "")                         \
    ARRAY(int, serials, MOST_EDGES, "Of edges")   \
    ARRAY(int, froms, MOST_EDGES, "")             \
    ARRAY(int, tos, MOST_EDGES, "")               \
    FIELD(int, arrivals, "In any cell")           \
    FIELD(int, checks, "")
#define STAGES ONCE(stir) EACH_AGENT(take_turn)
#define PARAMS                                                         \
    INTEGER(changes, 30, 0, 1000, "In a tick")                         \
    INTEGER(flurry, 0, 0, 100000, "Brief lives, in each seventh tick") \
    REAL(vision, 1, 0, 1000, "For REACH")
#define STATS STAT(agents, "Agents", "") STAT(births, "Births", "") STAT(joins, "Joins", "") STAT(checks, "Checks", "")
#define ACTIONS ACTION(purge, "Remove everybody")
#include "drove/sequential.h"

/* Inlining all of this would make it slow to compile. */
#define APART static __attribute__((noinline))
#define EXPECT(claim) ((claim) ? (void)0 : run_fail(run, #claim))

enum { PICK };
#define SLACK 1e-9

APART int pick(Run *run, int count)
{
    return draw_integer(run, PICK, count);
}

RULE bool is_of(const Agent *agent, int type)
{
    return type == ANY || agent->sort == type;
}

RULE int some_type(Run *run)
{
#ifdef TYPES
    return pick(run, 4) - 1;
#else
    return ANY;
#endif
}

APART Agent *somebody(Run *run)
{
    return run->world->agents ? agent_with_id(run, run->world->ids[pick(run, run->world->agents)]) : NULL;
}

#if SHAPE
#if ON_LATTICE
typedef int Length;
#else
typedef double Length;
#endif

RULE double side(const Params *p, int axis)
{
#if SHAPE == IS_VOLUME
    if (axis == 2)
        return p->world_depth;
#endif
    return axis == 0 ? p->world_width : axis == 1 ? p->world_height : 1;
}

RULE double coordinate(const Agent *agent, int axis)
{
#if SHAPE == IS_VOLUME
    if (axis == 2)
        return agent->z;
#endif
    return axis == 0 ? agent->x : axis == 1 ? agent->y : 0;
}

RULE double gap(const Params *p, double from, double to, int axis)
{
    double direct = absolute(to - from);
    return BOUNDARY == TORUS && 2 * direct > side(p, axis) ? side(p, axis) - direct : direct;
}

RULE double inside(const Params *p, double at, int axis)
{
    if (BOUNDARY == TORUS)
        return at - round_down(at / side(p, axis)) * side(p, axis);
    return at < 0 ? 0 : at > side(p, axis) ? side(p, axis) : at;
}

/* Records where an agent is, which must be where it was sent. */
APART void arrive(const Params *p, Run *run, Agent *agent, double x, double y, double z)
{
    for (int axis = 0; axis < 3; axis++) {
        double at = coordinate(agent, axis), sent = axis == 0 ? x : axis == 1 ? y : SHAPE == IS_VOLUME ? z : 0;
        EXPECT(at >= 0 && at < side(p, axis));
        EXPECT(gap(p, at, inside(p, sent, axis), axis) < SLACK);
        agent->place[axis] = at;
    }
    agent->arrival = ++run->world->arrivals;
}

#if WITH_CELLS
/* The least over the copies of the world around it. Hexagons go by their cube coordinates. */
APART int steps_between(const Params *p, int x, int y, int to_x, int to_y)
{
    int least = 1 << 30, copies = BOUNDARY == TORUS;
    for (int row = -copies; row <= copies; row++)
        for (int column = -copies; column <= copies; column++) {
            int far_y = to_y + row * p->world_height;
            double dx = to_x + column * p->world_width - x, dy = far_y - y;
#if SHAPE == IS_HEXAGONS
            dx -= round_down(far_y / 2.0) - round_down(y / 2.0);
            double steps = (absolute(dx) + absolute(dy) + absolute(dx + dy)) / 2;
#elif NEIGHBOURS == 4
            double steps = absolute(dx) + absolute(dy);
#else
            double steps = absolute(dx) > absolute(dy) ? absolute(dx) : absolute(dy);
#endif
            least = steps < least ? (int)steps : least;
        }
    return least;
}

RULE bool is_in(const Agent *agent, const Cell *cell)
{
    return (int)agent->place[0] == cell->x && (int)agent->place[1] == cell->y;
}

APART int occupants(Run *run, const Cell *cell, int type)
{
    int count = 0;
    FOR_AGENTS (agent)
        count += is_in(agent, cell) && is_of(agent, type);
    return count;
}

APART Cell *some_cell(const Params *p, Run *run)
{
    int x = pick(run, p->world_width), y = pick(run, p->world_height), laps = BOUNDARY == TORUS ? pick(run, 7) - 3 : 0;
    Cell *cell = cell_at(run, x + laps * p->world_width, y - laps * p->world_height);
    EXPECT(cell->x == x && cell->y == y);
    return cell;
}

RULE int some_steps(Run *run)
{
    return pick(run, 8) ? pick(run, 4) : pick(run, 2) ? pick(run, 20) : 2000000000;
}

APART void check_cell(const Params *p, Run *run, const Cell *cell, int type)
{
    int all = occupants(run, cell, ANY), of_type = occupants(run, cell, type), visits = 0;
    Agent *last = agent_in(run, cell), *drawn = draw_in_cell(run, PICK, cell, type);
    EXPECT(is_empty(run, cell) == (all == 0));
    EXPECT(count_in_cell(run, cell, type) == of_type);
    EXPECT(all ? last && last->is_alive && is_in(last, cell) : !last);
    EXPECT(of_type ? drawn && drawn->is_alive && is_in(drawn, cell) && is_of(drawn, type) : !drawn);
    FOR_IN_CELL (agent, cell) {
        EXPECT(agent->is_alive && is_in(agent, cell) && !agent->seen && cell_of(run, agent) == cell);
        EXPECT(!ON_LATTICE || agent->arrival <= last->arrival);
        agent->seen = 1;
        visits++;
    }
    EXPECT(visits == all);
    FOR_AGENTS (agent)
        agent->seen = 0;
}

APART void check_cells_near(const Params *p, Run *run, const Cell *centre, int reach)
{
    int cells = 0, near = 0, empty = 0, empty_near = 0;
    unsigned sum = 0;
    FOR_CELLS (cell) {
        int steps = steps_between(p, centre->x, centre->y, cell->x, cell->y);
        bool is_near = cell != centre && steps <= reach;
        EXPECT(cell->y * p->world_width + cell->x == cells);
#if ON_LATTICE
        EXPECT(distance_between_cells(run, centre, cell) == steps);
#endif
        cells++;
        near += is_near;
        sum += is_near ? (unsigned)(cells * cells * cells) : 0;
        empty += is_empty(run, cell);
        empty_near += is_near && is_empty(run, cell);
    }
    EXPECT(cells == p->world_width * p->world_height);
    const Cell *drawn = near ? draw_cell_near(run, PICK, centre, reach) : centre;
    EXPECT(!near || (drawn != centre && steps_between(p, centre->x, centre->y, drawn->x, drawn->y) <= reach));
    FOR_CELLS_NEAR (cell, centre, reach) {
        int number = cell->y * p->world_width + cell->x + 1;
        EXPECT(cell != centre && steps_between(p, centre->x, centre->y, cell->x, cell->y) <= reach);
        near--;
        sum -= (unsigned)(number * number * number);
    }
    EXPECT(near == 0 && sum == 0);
    drawn = draw_empty_cell_near(run, PICK, centre, reach);
    EXPECT(empty_near ? drawn && drawn != centre && !occupants(run, drawn, ANY) : !drawn);
    EXPECT(!drawn || steps_between(p, centre->x, centre->y, drawn->x, drawn->y) <= reach);
    /* The first ticks go without, as a model may first ask for an empty cell at any time. */
    if (run->tick > 3) {
        EXPECT(count_empty_cells(run) == empty);
        EXPECT(!empty || !occupants(run, draw_empty_cell(run, PICK), ANY));
    }
    int x = pick(run, p->world_width + 2) - 1, y = pick(run, p->world_height + 2) - 1;
    bool is_within = x >= 0 && y >= 0 && x < p->world_width && y < p->world_height;
    EXPECT(is_inside(run, x, y) == (BOUNDARY == TORUS || is_within));
}
#endif

APART double apart(const Params *p, const Agent *from, const Agent *to)
{
#if ON_LATTICE
    return steps_between(p, from->x, from->y, to->x, to->y);
#else
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += gap(p, from->place[axis], to->place[axis], axis) * gap(p, from->place[axis], to->place[axis], axis);
    return square_root(sum);
#endif
}

/* Many are exactly the distance to somebody. */
APART Length some_reach(Run *run, const Agent *me)
{
    if (pick(run, 4) == 0)
        return distance_to(run, me, somebody(run));
#if ON_LATTICE
    return some_steps(run);
#else
    return pick(run, 2) ? pick(run, 12) / 4.0 : pick(run, 8) ? 6 * draw_uniform(run, PICK) : 1e300;
#endif
}

APART void check_near(const Params *p, Run *run, const Agent *me, Length reach, int type)
{
    int count = 0;
    double least = 1e308;
    FOR_NEAR (other, me, reach) {
        EXPECT(other != me && other->is_alive && !other->seen && apart(p, me, other) <= reach + SLACK);
        other->seen = 1;
        count += is_of(other, type);
        least = is_of(other, type) && apart(p, me, other) < least ? apart(p, me, other) : least;
    }
    const Agent *drawn = draw_near(run, PICK, me, reach, type), *closest = nearest(run, me, reach, type);
    EXPECT(count_near(run, me, reach, type) == count);
    EXPECT(count ? drawn && drawn->seen && is_of(drawn, type) : !drawn);
    EXPECT(count ? closest && closest->seen && is_of(closest, type) : !closest);
    EXPECT(!closest || apart(p, me, closest) <= least + SLACK);
    FOR_AGENTS (other) {
        Vector offset = offset_to(run, me, other);
        EXPECT(absolute(distance_to(run, me, other) - apart(p, me, other)) < SLACK);
        EXPECT(other->seen || other == me || distance_to(run, me, other) > reach);
        for (int axis = 0; axis < 3; axis++) {
            double along = axis == 0 ? offset.x : axis == 1 ? offset.y : offset.z;
            EXPECT(absolute(absolute(along) - gap(p, me->place[axis], other->place[axis], axis)) < SLACK);
            EXPECT(gap(p, inside(p, me->place[axis] + along, axis), other->place[axis], axis) < SLACK);
        }
        other->seen = 0;
    }
}

#if ON_LATTICE
APART void move(const Params *p, Run *run, Agent *agent)
{
    bool wants_empty = run->tick > 3 && pick(run, 4) == 0 && count_empty_cells(run) > 0;
    Cell *cell = wants_empty ? draw_empty_cell(run, PICK) : some_cell(p, run);
    int laps = BOUNDARY == TORUS ? pick(run, 5) - 2 : 0;
    bool stays = is_in(agent, cell);
#ifdef ONE_PER_CELL
    if (!stays && occupants(run, cell, ANY))
        return;
#endif
    if (pick(run, 2))
        move_to(run, agent, cell);
    else
        move_by(run, agent, cell->x - agent->x + laps * p->world_width, cell->y - agent->y - laps * p->world_height);
    /* Whether one that stays has arrived again is left open. */
    int arrival = stays && agent_in(run, cell) != agent ? agent->arrival : 0;
    arrive(p, run, agent, cell->x, cell->y, 0);
    agent->arrival = arrival ? arrival : agent->arrival;
}
#else
/* Quarters make exact ties. Others lie on an edge, just beyond it, or far beyond. */
APART double some_coordinate(const Params *p, Run *run, int axis)
{
    int how = pick(run, 12);
    return how < 5    ? pick(run, (int)(4 * side(p, axis)) + 1) / 4.0
           : how < 8  ? side(p, axis) * draw_uniform(run, PICK)
           : how == 8 ? side(p, axis) * (pick(run, 5) - 2)
           : how == 9 ? -1e-300
                      : side(p, axis) * (9 * draw_uniform(run, PICK) - 4);
}

APART void move(const Params *p, Run *run, Agent *agent)
{
    double x = some_coordinate(p, run, 0), y = some_coordinate(p, run, 1), z = some_coordinate(p, run, 2);
#if SHAPE == IS_VOLUME
    if (pick(run, 2))
        move_to(run, agent, x, y, z);
    else
        move_by(run, agent, x - agent->x, y - agent->y, z - agent->z);
#else
    if (pick(run, 2))
        move_to(run, agent, x, y);
    else
        move_by(run, agent, x - agent->x, y - agent->y);
#endif
    arrive(p, run, agent, x, y, z);
}
#endif

APART void swap(const Params *p, Run *run, Agent *first, Agent *second)
{
    Vector was = {first->place[0], first->place[1], first->place[2]};
    bool are_together = apart(p, first, second) == 0;
    if (are_together && first != second)
        return;
    swap_places(run, first, second);
    if (are_together)
        return;
    arrive(p, run, first, second->place[0], second->place[1], second->place[2]);
    arrive(p, run, second, was.x, was.y, was.z);
}
#endif

#ifdef NETWORK
/* Its place in the records, or -1. */
APART int recorded_edge(Run *run, int from, int to)
{
    const World *world = run->world;
    for (int at = 0; at < world->edges; at++)
        if ((world->froms[at] == from && world->tos[at] == to) ||
            (!ONE_WAY && world->froms[at] == to && world->tos[at] == from))
            return at;
    return -1;
}

APART void forget_edges(Run *run, int serial, int id)
{
    World *world = run->world;
    int kept = 0;
    for (int at = 0; at < world->edges; at++) {
        world->serials[kept] = world->serials[at], world->froms[kept] = world->froms[at];
        world->tos[kept] = world->tos[at];
        kept += world->serials[at] != serial && world->froms[at] != id && world->tos[at] != id;
    }
    world->edges = kept;
}

APART void join(Run *run, const Agent *from, const Agent *to)
{
    World *world = run->world;
    if (from == to || world->edges == MOST_EDGES)
        return;
    int at = recorded_edge(run, from->id, to->id);
    Edge *edge = add_edge(run, from, to);
    EXPECT(at < 0 ? edge->serial == 0 && edge->weight == 1 : edge->serial == world->serials[at]);
    if (at >= 0)
        return;
    world->froms[world->edges] = from->id, world->tos[world->edges] = to->id;
    edge->weight = edge->serial = world->serials[world->edges++] = ++world->joins;
}

APART void cut(Run *run, Edge *edge)
{
    forget_edges(run, edge->serial, -1);
    cut_edge(run, edge);
}

RULE bool leaves(Run *run, const Edge *edge, const Agent *agent)
{
    return edge_from(run, edge) == agent || (!ONE_WAY && edge_to(run, edge) == agent);
}

RULE bool reaches(Run *run, const Edge *edge, const Agent *agent)
{
    return edge_to(run, edge) == agent || (!ONE_WAY && edge_from(run, edge) == agent);
}

APART void check_edges_of(Run *run, const Agent *me)
{
    int out = 0, in = 0, linked = 0;
    FOR_EDGES_OF (edge, me) {
        EXPECT(!edge->seen && edge_between(run, me, other_end(run, edge, me)) == edge);
        edge->seen = 1;
    }
    FOR_EDGES_TO (edge, me) {
        EXPECT(edge->seen < 2);
        edge->seen += 2;
    }
    const Edge *drawn = draw_edge_of(run, PICK, me);
    EXPECT(!drawn || drawn->seen % 2);
    FOR_EDGES (edge) {
        EXPECT(edge->seen == leaves(run, edge, me) + 2 * reaches(run, edge, me));
        out += edge->seen % 2, in += edge->seen / 2;
        edge->seen = 0;
    }
    FOR_LINKED (other, me) {
        EXPECT(!other->seen);
        other->seen = 1;
        linked++;
    }
    const Agent *partner = draw_linked(run, PICK, me);
    EXPECT(out ? drawn && partner && partner->seen : !drawn && !partner);
    EXPECT(degree_of(run, me) == out && in_degree_of(run, me) == in && linked == out);
    FOR_AGENTS (other) {
        int at = recorded_edge(run, me->id, other->id);
        const Edge *edge = edge_between(run, me, other);
        EXPECT(at < 0 ? !edge && !other->seen : edge && other->seen && edge->serial == run->world->serials[at]);
        other->seen = 0;
    }
}

/* Each agent comes to have the lowest id of its component. */
APART int count_largest_component(Run *run)
{
    int largest = 0;
    FOR_AGENTS (agent)
        agent->label = agent->id;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        FOR_EDGES (edge) {
            Agent *from = edge_from(run, edge), *to = edge_to(run, edge);
            has_changed |= from->label != to->label;
            from->label = to->label = from->label < to->label ? from->label : to->label;
        }
    }
    FOR_AGENTS (root) {
        int size = 0;
        FOR_AGENTS (agent)
            size += agent->label == root->id;
        largest = size > largest ? size : largest;
    }
    return largest;
}

APART void check_edges(Run *run)
{
    const World *world = run->world;
    const Edge *drawn = draw_edge(run, PICK);
    int at = 0, found = 0;
    FOR_EDGES (edge) {
        EXPECT(at < world->edges && edge->serial == world->serials[at] && edge->weight == edge->serial);
        EXPECT(edge_from(run, edge)->id == world->froms[at] && edge_to(run, edge)->id == world->tos[at]);
        found += edge == drawn;
        at++;
    }
    EXPECT(at == world->edges && count_edges(run) == at && (at ? found == 1 : !drawn));
}
#endif

APART void check_agents(Run *run, int type)
{
    const World *world = run->world;
    int at = 0, count = 0, id = pick(run, world->births + 2) - 1, last = -1;
    const Agent *oldest = NULL, *with_id = NULL, *drawn = draw_agent(run, PICK, type);
    FOR_AGENTS (agent) {
        EXPECT(at < world->agents && agent->id == world->ids[at] && agent->own_id == agent->id && agent->is_alive);
        EXPECT(find_agent(run, agent->id) == agent);
#ifdef TYPES
        EXPECT(agent->type == agent->sort);
#endif
#if SHAPE
        for (int axis = 0; axis < 3; axis++)
            EXPECT(coordinate(agent, axis) == agent->place[axis]);
#endif
        oldest = !oldest && is_of(agent, type) ? agent : oldest;
        with_id = agent->id == id ? agent : with_id;
        count += is_of(agent, type);
        at++;
    }
    EXPECT(at == world->agents && count_agents(run, type) == count);
    EXPECT(oldest_agent(run, type) == oldest && find_agent(run, id) == with_id);
    EXPECT(count ? drawn && drawn->is_alive && is_of(drawn, type) : !drawn);
    FOR_SHUFFLED (agent, PICK, type)
        agent->seen++;
    FOR_TYPE (agent, type) {
        EXPECT(agent->id > last && agent->seen == 1 && is_of(agent, type));
        last = agent->id;
        agent->seen = 0;
        count--;
    }
    EXPECT(count == 0);
}

APART void check_summaries(Run *run, int type)
{
    double total = 0, differences = 0, count = count_agents(run, type);
    FOR_TYPE (agent, type) {
        total += agent->wealth;
        FOR_TYPE (other, type)
            differences += absolute(agent->wealth - other->wealth);
    }
    EXPECT(absolute(GINI(run, wealth, type) - (differences > 0 ? differences / (2 * count * total) : 0)) < SLACK);
#ifdef NETWORK
    EXPECT(largest_component(run) == count_largest_component(run));
#endif
}

APART void check(const Params *p, Run *run)
{
    const Agent *me = somebody(run);
    int type = some_type(run);
    check_agents(run, type);
    if (pick(run, 8) == 0)
        check_summaries(run, type);
#if SHAPE
    if (me)
        check_near(p, run, me, some_reach(run, me), type);
#endif
#if WITH_CELLS
    const Cell *cell = me && pick(run, 2) ? cell_of(run, me) : some_cell(p, run);
    check_cell(p, run, cell, type);
    check_cells_near(p, run, cell, some_steps(run));
#endif
#ifdef NETWORK
    check_edges(run);
    if (me)
        check_edges_of(run, me);
#endif
    (void)me;
    run->world->checks++;
}

APART void enrol(const Params *p, Run *run, Agent *agent, int type)
{
    EXPECT(agent->id == run->world->births);
    agent->own_id = run->world->ids[run->world->agents++] = run->world->births++;
    agent->sort = type;
    agent->wealth = pick(run, 5);
    agent->due = 0;
#if SHAPE
    arrive(p, run, agent, coordinate(agent, 0), coordinate(agent, 1), coordinate(agent, 2));
#endif
}

/* Returns NULL if there is no room. */
APART Agent *give_birth(const Params *p, Run *run, const Agent *parent)
{
#ifdef ONE_PER_CELL
    if (run->world->agents == p->world_width * p->world_height)
        return NULL;
#endif
    if (run->world->agents == MOST_AGENTS)
        return NULL;
#ifdef TYPES
    int type = parent ? parent->sort : pick(run, 9) ? pick(run, 2) : RARE;
#else
    int type = ANY;
#endif
    Agent *agent = parent ? copy_agent(run, parent) : add_agent(run, type);
    EXPECT(parent ? agent->own_id == parent->id && agent->wealth == parent->wealth : !agent->own_id && !agent->arrival);
#if SHAPE && !defined(ONE_PER_CELL)
    for (int axis = 0; axis < 3 && parent; axis++)
        EXPECT(coordinate(agent, axis) == parent->place[axis]);
#endif
    enrol(p, run, agent, type);
#ifdef ONE_PER_CELL
    EXPECT(occupants(run, cell_of(run, agent), ANY) == 1);
#endif
    return agent;
}

APART void kill(Run *run, Agent *agent)
{
    World *world = run->world;
    int kept = 0;
    for (int at = 0; at < world->agents; at++) {
        world->ids[kept] = world->ids[at];
        kept += world->ids[at] != agent->id;
    }
    world->agents = kept;
#ifdef NETWORK
    forget_edges(run, -1, agent->id);
#endif
    remove_agent(run, agent);
    EXPECT(!agent->is_alive);
}

/* The population swells for ten ticks, and then dwindles for ten. */
APART void change(const Params *p, Run *run)
{
    Agent *agent = somebody(run);
    int what = pick(run, 12), births = run->tick % 20 < 10 ? 3 : 1;
    if (!agent || what < births)
        give_birth(p, run, pick(run, 2) ? agent : NULL);
    else if (what < 4)
        kill(run, agent);
#if SHAPE
    else if (what < 7)
        move(p, run, agent);
    else if (what < 8)
        swap(p, run, agent, somebody(run));
#endif
#ifdef NETWORK
    else if (what < 11)
        for (int left = pick(run, 10) ? 2 : 20; left > 0; left--)
            join(run, agent, somebody(run));
    else if (run->world->edges)
        cut(run, draw_edge(run, PICK));
#endif
    check(p, run);
}

APART Agent *leave_loops_early(Run *run)
{
    FOR_SHUFFLED (outer, PICK, ANY) {
        if (pick(run, 2))
            continue;
        FOR_SHUFFLED (inner, PICK, ANY) {
            if (pick(run, 3) == 0)
                return inner;
            if (pick(run, 2))
                break;
        }
    }
    return NULL;
}

APART void visit(const Params *p, Run *run, Agent *agent)
{
    EXPECT(agent->is_alive && agent->due);
    agent->due = 0;
    leave_loops_early(run);
    if (pick(run, 2))
        change(p, run);
}

/* A loop runs twice: to mark what is there, and then with a body that changes anything. */
#define MEDDLE_IN(loop)           \
    do {                          \
        loop each->due = 1;       \
        loop visit(p, run, each); \
    } while (false)

#ifdef NETWORK
APART void visit_edge(const Params *p, Run *run, Edge *edge)
{
    EXPECT(edge->due && edge_between(run, edge_from(run, edge), edge_to(run, edge)) == edge);
    edge->due = 0;
    if (pick(run, 4) == 0)
        cut(run, edge);
    if (pick(run, 4) == 0)
        change(p, run);
}

APART void meddle_with_edges(const Params *p, Run *run, const Agent *me)
{
    int which = pick(run, 3);
    FOR_EDGES (edge)
        edge->due = which == 0 || (which == 1 ? leaves(run, edge, me) : reaches(run, edge, me));
    if (which == 0) {
        FOR_EDGES (edge)
            visit_edge(p, run, edge);
    } else if (which == 1) {
        FOR_EDGES_OF (edge, me)
            visit_edge(p, run, edge);
    } else {
        FOR_EDGES_TO (edge, me)
            visit_edge(p, run, edge);
    }
    FOR_EDGES (edge)
        EXPECT(!edge->due);
}
#endif

APART void meddle(const Params *p, Run *run, const Agent *me)
{
    int which = pick(run, 7), type = some_type(run);
#if SHAPE
    Length reach = some_reach(run, me);
    if (which == 2)
        MEDDLE_IN(FOR_NEAR (each, me, reach));
#endif
    if (which == 0)
        MEDDLE_IN(FOR_TYPE (each, type));
    if (which == 1)
        MEDDLE_IN(FOR_SHUFFLED (each, PICK, type));
#if WITH_CELLS
    if (which == 3)
        MEDDLE_IN(FOR_IN_CELL (each, cell_of(run, me)));
    if (which == 4) {
        const Cell *centre = cell_of(run, me);
        FOR_AGENTS (agent)
            agent->due = steps_between(p, centre->x, centre->y, (int)agent->x, (int)agent->y) == 1;
        FOR_CELLS_NEAR (cell, centre, 1)
            FOR_IN_CELL (agent, cell) {
                EXPECT(agent->due);
                agent->due = 0;
                leave_loops_early(run);
            }
    }
#endif
#ifdef NETWORK
    if (which == 5)
        MEDDLE_IN(FOR_LINKED (each, me));
    if (which == 6)
        meddle_with_edges(p, run, me);
#endif
    FOR_AGENTS (agent)
        EXPECT(!agent->due);
}

RULE void setup(const Params *p, Run *run)
{
    FOR_AGENTS (agent)
        enrol(p, run, agent, 0);
    check(p, run);
}

RULE void stir(const Params *p, Run *run)
{
    for (int left = p->changes; left > 0; left--) {
        change(p, run);
        if (run->world->agents && pick(run, 5) == 0)
            meddle(p, run, somebody(run));
    }
    for (int left = run->tick % 7 ? 0 : p->flurry; left > 0; left--) {
        Agent *brief = give_birth(p, run, NULL);
#ifdef NETWORK
        if (brief)
            join(run, brief, somebody(run));
#endif
        if (brief)
            kill(run, brief);
    }
}

RULE void take_turn(const Params *p, Agent *me, Run *run)
{
    EXPECT(me->is_alive && me->own_id == me->id);
    if (pick(run, 4) == 0)
        change(p, run);
}

RULE void purge(const Params *p, Run *run)
{
    FOR_AGENTS (agent)
        kill(run, agent);
    check(p, run);
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    stats->agents = count_agents(run, ANY);
    stats->births = run->world->births;
    stats->joins = run->world->joins;
    stats->checks = run->world->checks;
#if WITH_CELLS
    /* Asking must not change which empty cell a later draw gives. */
    EXPECT(count_empty_cells(run) >= 0);
#endif
}
