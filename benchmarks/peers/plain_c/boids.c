/* Boids on a torus. Each tick sorts them into bins of half the visual range, and each looks in the 5 by 5 around it. */
#include "model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define VISUAL_RANGE 50.0F
#define PROTECTED_RANGE 8.0F
#define SEPARATION 0.05F
#define ALIGNMENT 0.05F
#define COHESION 0.0005F
#define MAX_SPEED 15.0F
#define MIN_SPEED 3.0F

enum { REACH = 2 }; /* bins in the visual range */

struct boid {
    float x, y, vx, vy;
};

struct senses {
    int seen;
    float dx, dy, vx, vy, crowd_x, crowd_y;
};

struct flock {
    int count, bins; /* along a side */
    float side;
    struct boid *boids, *sorted;
    int *starts; /* of each bin in `sorted`, and then the end */
};

static struct boid read_boid(FILE *file, float side)
{
    char line[256], *at = fgets(line, sizeof line, file);
    float values[4];
    for (int field = 0; field < 4; field++) {
        char *end = NULL;
        values[field] = at ? strtof(at, &end) : 0;
        if (end == at || !isfinite(values[field]))
            fail("the initial table needs a row of x,y,vx,vy for each boid");
        at = end + (*end == ',');
    }
    if (values[0] < 0 || values[0] > side || values[1] < 0 || values[1] > side)
        fail("a boid of the initial table is outside the world");
    return (struct boid){values[0], values[1], values[2], values[3]};
}

static struct boid random_boid(uint64_t *seed, float side)
{
    float x = side * (float)random_uniform(seed), y = side * (float)random_uniform(seed);
    float heading = 6.2831853F * (float)random_uniform(seed), speed = (MIN_SPEED + MAX_SPEED) / 2;
    return (struct boid){x, y, speed * cosf(heading), speed * sinf(heading)};
}

static void *create(const struct setting *setting, uint64_t seed)
{
    float side = (float)setting->world_side;
    char header[256];
    if (side < 2 * VISUAL_RANGE)
        fail("the world of boids must be at least 100 wide, so that none is seen twice");
    if (setting->initial && !fgets(header, sizeof header, setting->initial))
        fail("the initial table is empty");
    struct flock *flock = allocate(1, sizeof *flock);
    *flock = (struct flock){.count = setting->size, .bins = (int)(side * REACH / VISUAL_RANGE), .side = side};
    flock->boids = allocate((size_t)flock->count, sizeof *flock->boids);
    flock->sorted = allocate((size_t)flock->count, sizeof *flock->sorted);
    flock->starts = allocate((size_t)flock->bins * (size_t)flock->bins + 1, sizeof *flock->starts);
    for (int i = 0; i < flock->count; i++)
        flock->boids[i] = setting->initial ? read_boid(setting->initial, side) : random_boid(&seed, side);
    return flock;
}

static int bin_along(const struct flock *flock, float position)
{
    int bin = (int)(position * (float)flock->bins / flock->side);
    return bin < flock->bins ? bin : flock->bins - 1;
}

static int bin_of(const struct flock *flock, const struct boid *boid)
{
    return bin_along(flock, boid->y) * flock->bins + bin_along(flock, boid->x);
}

static void sort_into_bins(struct flock *flock)
{
    int bins = flock->bins * flock->bins;
    memset(flock->starts, 0, ((size_t)bins + 1) * sizeof *flock->starts);
    for (int i = 0; i < flock->count; i++)
        flock->starts[bin_of(flock, &flock->boids[i])]++;
    for (int bin = 1; bin <= bins; bin++)
        flock->starts[bin] += flock->starts[bin - 1];
    for (int i = 0; i < flock->count; i++)
        flock->sorted[--flock->starts[bin_of(flock, &flock->boids[i])]] = flock->boids[i];
}

/* -1, 0 or 1, as a bin lies before, in or after the world. */
static int laps_of(const struct flock *flock, int bin)
{
    return (bin >= flock->bins) - (bin < 0);
}

static struct senses look_around(const struct flock *flock, const struct boid *me)
{
    struct senses senses = {0};
    int my_column = bin_along(flock, me->x), my_row = bin_along(flock, me->y);
    for (int row = my_row - REACH; row <= my_row + REACH; row++) {
        for (int column = my_column - REACH; column <= my_column + REACH; column++) {
            int laps_x = laps_of(flock, column), laps_y = laps_of(flock, row);
            int bin = (row - laps_y * flock->bins) * flock->bins + column - laps_x * flock->bins;
            float x = me->x - (float)laps_x * flock->side, y = me->y - (float)laps_y * flock->side;
            const struct boid *end = flock->sorted + flock->starts[bin + 1];
            for (const struct boid *other = flock->sorted + flock->starts[bin]; other < end; other++) {
                float dx = other->x - x, dy = other->y - y, squared = dx * dx + dy * dy;
                if (squared >= VISUAL_RANGE * VISUAL_RANGE || other == me)
                    continue;
                senses.seen++;
                senses.dx += dx, senses.dy += dy;
                senses.vx += other->vx, senses.vy += other->vy;
                if (squared < PROTECTED_RANGE * PROTECTED_RANGE)
                    senses.crowd_x += dx, senses.crowd_y += dy;
            }
        }
    }
    return senses;
}

static float wrapped(float position, float side)
{
    return position < 0 ? position + side : position >= side ? position - side : position;
}

static void step(void *state)
{
    struct flock *flock = state;
    sort_into_bins(flock);
    for (int i = 0; i < flock->count; i++) {
        const struct boid *me = &flock->sorted[i];
        struct senses senses = look_around(flock, me);
        float vx = me->vx - SEPARATION * senses.crowd_x, vy = me->vy - SEPARATION * senses.crowd_y;
        if (senses.seen) {
            float share = 1 / (float)senses.seen;
            vx += ALIGNMENT * (senses.vx * share - me->vx) + COHESION * senses.dx * share;
            vy += ALIGNMENT * (senses.vy * share - me->vy) + COHESION * senses.dy * share;
        }
        float speed = sqrtf(vx * vx + vy * vy);
        if (speed == 0)
            vx = speed = MIN_SPEED;
        float scale = speed > MAX_SPEED ? MAX_SPEED / speed : speed < MIN_SPEED ? MIN_SPEED / speed : 1;
        vx *= scale, vy *= scale;
        flock->boids[i] = (struct boid){wrapped(me->x + vx, flock->side), wrapped(me->y + vy, flock->side), vx, vy};
    }
}

static void measure(const void *state, double stats[MAX_PRINTED_STATS])
{
    const struct flock *flock = state;
    double speed = 0, vx = 0, vy = 0;
    for (const struct boid *boid = flock->boids; boid < flock->boids + flock->count; boid++) {
        speed += sqrtf(boid->vx * boid->vx + boid->vy * boid->vy);
        vx += boid->vx, vy += boid->vy;
    }
    stats[0] = speed / flock->count;
    stats[1] = vx / flock->count;
    stats[2] = vy / flock->count;
    stats[3] = hypot(stats[1], stats[2]);
}

static void destroy(void *state)
{
    struct flock *flock = state;
    free(flock->boids);
    free(flock->sorted);
    free(flock->starts);
    free(flock);
}

const struct model boids_model = {"boids", true, true, create, step, measure, destroy};
