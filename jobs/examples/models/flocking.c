/* Reynolds (1987), Flocks, herds and schools, as in JuliaDynamics' comparison of frameworks. */
#define ABOUT "Birds that steer by their neighbours, one at a time, and form flocks"

#define SPACE PLANE
#define BOUNDARY TORUS
#define WORLD_SIZE 100
#define NUM_AGENTS 200
#define REACH p->vision
#define FIELDS FIELD(double, vx, "Heading, across") FIELD(double, vy, "Heading, down")
#define PARAMS                                                       \
    REAL(vision, 5, 0, 1000, "How far a bird sees")                  \
    REAL(speed, 1, 0, 1000, "Distance flown in a tick")              \
    REAL(cohere, 0.03, 0, 10, "Weight of flying towards neighbours") \
    REAL(separation, 1, 0, 1000, "A nearer neighbour is too close")  \
    REAL(separate, 0.015, 0, 10, "Weight of flying away from those") \
    REAL(match, 0.05, 0, 10, "Weight of the neighbours' headings")
#define STATS STAT(alignment, "Alignment", "Length of the mean heading: 1 if all fly the same way")
#include "drove/sequential.h"

enum { ANGLE };

RULE void setup(const Params *p, Run *run)
{
    FOR_AGENTS (me) {
        double angle = 2 * PI * draw_uniform(run, ANGLE);
        me->vx = cosine(angle);
        me->vy = sine(angle);
    }
}

RULE void act(const Params *p, Agent *me, Run *run)
{
    double steer_x = 0, steer_y = 0;
    int seen = 0;
    FOR_NEAR (other, me, p->vision) {
        Vector to = offset_to(run, me, other);
        bool is_close = to.x * to.x + to.y * to.y < p->separation * p->separation;
        double pull = p->cohere - is_close * p->separate;
        steer_x += pull * to.x + p->match * other->vx;
        steer_y += pull * to.y + p->match * other->vy;
        seen++;
    }
    double vx = me->vx + (seen ? steer_x / seen : 0), vy = me->vy + (seen ? steer_y / seen : 0);
    double size = square_root(vx * vx + vy * vy);
    if (size > 0) {
        me->vx = vx / size;
        me->vy = vy / size;
    }
    move_by(run, me, p->speed * me->vx, p->speed * me->vy);
}

RULE void measure(const Params *p, Stats *stats, Run *run)
{
    double vx = 0, vy = 0;
    FOR_AGENTS (me) {
        vx += me->vx;
        vy += me->vy;
    }
    stats->alignment = square_root(vx * vx + vy * vy) / p->num_agents;
}
