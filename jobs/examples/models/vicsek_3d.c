/* Vicsek's rule in a periodic box. Each particle takes the mean direction of those near it, turns away from that at
 * random, and moves on at a fixed speed. The turn is uniform over a cap of the sphere, as in Chaté and others (2008),
 * Collective motion of self-propelled particles interacting without cohesion. */
#define ABOUT "Self-propelled particles in three dimensions, which align unless noise is strong"

#define THREE_DIMENSIONS
#define BOUNDARY TORUS
#define WORLD_SIZE 8
#define NUM_AGENTS 1000
#define FIELDS                  \
    FIELD(float, x, "Position") \
    FIELD(float, y, "Position") \
    FIELD(float, z, "Position") \
    FIELD(float, vx, "Direction") FIELD(float, vy, "Direction") FIELD(float, vz, "Direction")
#define SENSES SENSE(float, vx) SENSE(float, vy) SENSE(float, vz)
#define PARAMS                                                                    \
    REAL(noise, 0.1, 0, 1, "The share of the sphere over which a turn is spread") \
    FLOAT(speed, 0.5, 0, 10, "In radii a tick")
#define SUMS SUM(vx) SUM(vy) SUM(vz)
#define STATS STAT(order, "Order", "The length of the mean direction: 1 if all are aligned")
#include "drove/agents.h"

enum { PLACE, TURN };

/* A uniform direction from the cap around (x, y, z) that covers a share of the sphere. */
RULE void head_near(Agent *me, double x, double y, double z, double share, Run *run)
{
    double length = square_root(x * x + y * y + z * z);
    x /= length, y /= length, z /= length;
    /* What is left of a random vector, once its part along the axis is taken away, points any way around it. */
    double a = draw_normal(run, TURN), b = draw_normal(run, TURN), c = draw_normal(run, TURN);
    double along = a * x + b * y + c * z;
    a -= along * x, b -= along * y, c -= along * z;
    double forward = 1 - 2 * share * draw_uniform(run, TURN);
    double aside = square_root((1 - forward * forward) / (a * a + b * b + c * c));
    me->vx = (float)(forward * x + aside * a);
    me->vy = (float)(forward * y + aside * b);
    me->vz = (float)(forward * z + aside * c);
}

RULE void initial_agent(const Params *p, Agent *me, Run *run)
{
    me->x = (float)(draw_uniform(run, PLACE) * p->world_width);
    me->y = (float)(draw_uniform(run, PLACE) * p->world_height);
    me->z = (float)(draw_uniform(run, PLACE) * p->world_depth);
    head_near(me, 0, 0, 1, 1, run);
}

RULE float radius(const Params *p)
{
    return 1;
}

RULE void sense(const Params *p, const Agent *me, const Agent *other, Senses *senses, Run *run)
{
    senses->vx += other->vx;
    senses->vy += other->vy;
    senses->vz += other->vz;
}

RULE void update_agent(const Params *p, Agent *me, const Senses *senses, Run *run)
{
    head_near(me, me->vx + senses->vx, me->vy + senses->vy, me->vz + senses->vz, p->noise, run);
    me->x += p->speed * me->vx;
    me->y += p->speed * me->vy;
    me->z += p->speed * me->vz;
}

RULE void tally_agent(const Params *p, const Agent *me, Sums *sums)
{
    sums->vx = me->vx;
    sums->vy = me->vy;
    sums->vz = me->vz;
}

RULE void measure(const Params *p, const Census *census, Stats *stats)
{
    const Sums *sum = &census->sum;
    stats->order = square_root(sum->vx * sum->vx + sum->vy * sum->vy + sum->vz * sum->vz) / census->agents;
}
