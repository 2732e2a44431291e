#define ABOUT "Birds that flock by keeping apart, aligned and together (Reynolds 1987)"

#define BOUNDARY TORUS
#define NUM_AGENTS 50000
#define WORLD_SIZE 1000
#define FIELDS \
    FIELD(float, x, "Across") FIELD(float, y, "Down") FIELD(float, vx, "Per tick") FIELD(float, vy, "Per tick")
#define SENSES       \
    SENSE(int, seen) \
    SENSE(float, dx) SENSE(float, dy) SENSE(float, vx) SENSE(float, vy) SENSE(float, crowd_x) SENSE(float, crowd_y)

#define PARAMS                                                                 \
    FLOAT(visual_range, 50, 0, 1e6, "How far a boid sees")                     \
    FLOAT(protected_range, 8, 0, 1e6, "How close others come before it veers") \
    FLOAT(separation, 0.05, 0, 1e3, "How hard it veers from those")            \
    FLOAT(alignment, 0.05, 0, 1e3, "How hard it matches the others' velocity") \
    FLOAT(cohesion, 0.0005, 0, 1e3, "How hard it steers to their middle")      \
    FLOAT(max_speed, 15, 0, 1e6, "Per tick")                                   \
    FLOAT(min_speed, 3, 0, 1e6, "Per tick")
#define SUMS SUM(speed) SUM(vx) SUM(vy)
#define STATS                                              \
    STAT(speed, "Average Speed", "The mean of the speeds") \
    STAT(vx, "Average Velocity.x", "The mean of vx")       \
    STAT(vy, "Average Velocity.y", "The mean of vy")       \
    STAT(drift, "Average Velocity.magnitude", "The length of the mean velocity")
#define ACTIONS ACTION(randomise_headings, "Turn each boid to a uniform heading, at its present speed")

#include "drove/agents.h"

enum { ACROSS, DOWN, HEADING };

RULE float speed_of(const Agent *me)
{
    return (float)square_root(me->vx * me->vx + me->vy * me->vy);
}

RULE void set_off(Agent *me, float speed, Run *run)
{
    double heading = 2 * PI * draw_uniform(run, HEADING);
    me->vx = speed * (float)cosine(heading);
    me->vy = speed * (float)sine(heading);
}

RULE void initial_agent(const Params *p, Agent *me, Run *run)
{
    me->x = (float)(p->world_width * draw_uniform(run, ACROSS));
    me->y = (float)(p->world_height * draw_uniform(run, DOWN));
    set_off(me, (p->min_speed + p->max_speed) / 2, run);
}

RULE float radius(const Params *p)
{
    return p->visual_range;
}

RULE void sense(const Params *p, const Agent *me, const Agent *other, Senses *flock, Run *run)
{
    flock->seen++;
    flock->dx += run->dx, flock->dy += run->dy;
    flock->vx += other->vx, flock->vy += other->vy;
    if (run->distance_squared < p->protected_range * p->protected_range)
        flock->crowd_x += run->dx, flock->crowd_y += run->dy;
}

RULE void update_agent(const Params *p, Agent *me, const Senses *flock, Run *run)
{
    float seen = (float)flock->seen, old_vx = me->vx, old_vy = me->vy;
    me->vx -= p->separation * flock->crowd_x;
    me->vy -= p->separation * flock->crowd_y;
    if (seen > 0) {
        me->vx += p->alignment * (flock->vx / seen - old_vx) + p->cohesion * flock->dx / seen;
        me->vy += p->alignment * (flock->vy / seen - old_vy) + p->cohesion * flock->dy / seen;
    }
    float speed = speed_of(me), allowed = speed > p->max_speed   ? p->max_speed
                                          : speed < p->min_speed ? p->min_speed
                                                                 : speed;
    me->x += me->vx = speed > 0 ? me->vx * (allowed / speed) : p->min_speed;
    me->y += me->vy = speed > 0 ? me->vy * (allowed / speed) : 0;
}

RULE void randomise_headings(const Params *p, Agent *me, Run *run)
{
    set_off(me, speed_of(me), run);
}

RULE void tally_agent(const Params *p, const Agent *me, Sums *sums)
{
    sums->speed = speed_of(me), sums->vx = me->vx, sums->vy = me->vy;
}

RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    stats->speed = census->sum.speed / census->agents;
    stats->vx = census->sum.vx / census->agents;
    stats->vy = census->sum.vy / census->agents;
    stats->drift = square_root(stats->vx * stats->vx + stats->vy * stats->vy);
}
