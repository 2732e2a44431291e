/* A model of events that keeps an agenda of its own, and checks each event, handle and tick against it. A test may put
 * `#define WITH_STAGES` in front. */
#define ABOUT "Checks the order of events"
#define NUM_AGENTS 8
#define FIELDS FIELD(int, own_id, "")
enum { ENTRIES = 48 };
#define WORLD_FIELDS                                   \
    ARRAY(Event, handles, ENTRIES, "")                 \
    ARRAY(Event, stale, ENTRIES, "The handle before")  \
    ARRAY(double, times, ENTRIES, "")                  \
    ARRAY(int, orders, ENTRIES, "Or 0 unless pending") \
    ARRAY(int, owners, ENTRIES, "Or -1")               \
    ARRAY(int, ways, ENTRIES, "Of scheduling")         \
    FIELD(int, scheduled, "")                          \
    FIELD(int, fired, "")                              \
    FIELD(int, ties, "")                               \
    FIELD(double, now, "")                             \
    FIELD(int, staged, "The last tick")                \
    FIELD(int, acted, "Likewise")
#define EVENTS EVENT(ring) EVENT(knock)
#ifdef WITH_STAGES
#define STAGES ONCE(turn_over)
#endif
#define PARAMS INTEGER(flurry, 0, 0, 100000, "Events that an action schedules for an agent, and abandons")
#define STATS STAT(fired, "Fired", "") STAT(ties, "Ties", "") STAT(acted, "Acted", "The last action's tick")
#define ACTIONS ACTION(prod, "")
#include "drove/sequential.h"

#define APART static __attribute__((noinline))
#define EXPECT(claim) ((claim) ? (void)0 : run_fail(run, #claim))

enum { PICK };
enum { AFTER, AT, WITH };

APART int pick(Run *run, int count)
{
    return draw_integer(run, PICK, count);
}

/* The entry that is next, or -1. */
APART int next_entry(Run *run)
{
    const World *world = run->world;
    int next = -1;
    for (int at = 0; at < ENTRIES; at++)
        if (world->orders[at] && (next < 0 || world->times[at] < world->times[next] ||
                                  (world->times[at] == world->times[next] && world->orders[at] < world->orders[next])))
            next = at;
    return next;
}

RULE bool has_none_due(Run *run)
{
    int next = next_entry(run);
    return next < 0 || run->world->times[next] > run->tick;
}

APART void check(Run *run)
{
    const World *world = run->world;
    for (int at = 0; at < ENTRIES; at++) {
        EXPECT(is_pending(run, world->handles[at]) == (world->orders[at] > 0));
        EXPECT(world->orders[at] ? time_of(run, world->handles[at]) == world->times[at]
                                 : time_of(run, world->handles[at]) > 1e308);
        EXPECT(!is_pending(run, world->stale[at]));
    }
}

/* Delays in halves make ties, also with ticks. */
APART void schedule(Run *run, int at)
{
    World *world = run->world;
    const Agent *owner = pick(run, 4) ? draw_agent(run, PICK, ANY) : NULL;
    double delay = pick(run, 2) ? pick(run, 6) / 2.0 : draw_exponential(run, PICK, pick(run, 12));
    int way = pick(run, 3);
    world->stale[at] = world->handles[at];
    if (way == AFTER)
        world->handles[at] = SCHEDULE(run, ring, owner, delay);
    else if (way == AT)
        world->handles[at] = SCHEDULE_AT(run, ring, owner, run->time + delay);
    else
        world->handles[at] = SCHEDULE_WITH(run, knock, owner, delay, at + 0.5);
    world->times[at] = run->time + delay;
    world->orders[at] = delay > 1e308 ? 0 : ++world->scheduled;
    world->owners[at] = owner ? owner->id : -1;
    world->ways[at] = way;
}

APART void replace_somebody(Run *run)
{
    Agent *old = draw_agent(run, PICK, ANY), *young = pick(run, 2) ? copy_agent(run, old) : add_agent(run, ANY);
    young->own_id = young->id;
    for (int at = 0; at < ENTRIES; at++)
        run->world->orders[at] = run->world->owners[at] == old->id ? 0 : run->world->orders[at];
    remove_agent(run, old);
}

APART void change(Run *run, int changes)
{
    World *world = run->world;
    EXPECT(run->time >= world->now);
    world->now = run->time;
    for (; changes > 0; changes--) {
        int at = pick(run, ENTRIES), what = pick(run, 24);
        if (what == 0) {
            replace_somebody(run);
        } else if (what < 3) {
            cancel_event(run, world->handles[at]);
            world->orders[at] = 0;
        } else if (what < 6) {
            cancel_event(run, world->stale[at]);
        } else if (!world->orders[at]) {
            schedule(run, at);
        }
        check(run);
    }
}

APART void happen(Run *run, const Agent *me, bool has_value)
{
    World *world = run->world;
    int at = next_entry(run);
    EXPECT(at >= 0);
    if (at < 0)
        return;
    EXPECT(run->time == world->times[at] && run->time <= run->tick && run->time > run->tick - 1.0);
    EXPECT(me ? me->is_alive && me->own_id == world->owners[at] : world->owners[at] < 0);
    EXPECT(has_value ? world->ways[at] == WITH && run->value == at + 0.5 : world->ways[at] != WITH && run->value == 0);
    world->orders[at] = 0;
    world->ties += run->time == world->now;
    world->fired++;
    change(run, 4);
}

RULE void ring(const Params *p, Agent *me, Run *run)
{
    happen(run, me, false);
}

RULE void knock(const Params *p, Agent *me, Run *run)
{
    happen(run, me, true);
}

RULE void setup(const Params *p, Run *run)
{
    EXPECT(run->time == 0 && run->tick == 0);
    FOR_AGENTS (me)
        me->own_id = me->id;
    check(run);
    change(run, ENTRIES);
}

#ifdef WITH_STAGES
RULE void turn_over(const Params *p, Run *run)
{
    EXPECT(run->time == run->tick && has_none_due(run) && run->world->staged == (int)run->tick - 1);
    run->world->staged = (int)run->tick;
    change(run, 10);
}
#endif

RULE void prod(const Params *p, Run *run)
{
    EXPECT(run->time == run->tick && has_none_due(run));
#ifdef WITH_STAGES
    EXPECT(run->world->staged == (int)run->tick);
#endif
    Agent *brief = add_agent(run, ANY);
    for (int left = p->flurry; left > 0; left--)
        SCHEDULE(run, ring, brief, draw_uniform(run, PICK));
    remove_agent(run, brief);
    run->world->acted = (int)run->tick;
    change(run, ENTRIES);
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    EXPECT(run->time == run->tick && has_none_due(run));
    check(run);
    stats->fired = run->world->fired;
    stats->ties = run->world->ties;
    stats->acted = run->world->acted;
}
