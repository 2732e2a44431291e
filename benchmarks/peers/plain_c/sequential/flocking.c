/* Birds on a torus, one at a time. A bin is at least as wide as a bird's vision and holds its birds side by side, so
 * each bird reads the 3 by 3 arrays around it. */
#include "model.h"

#include <math.h>

enum { WIDTH, HEIGHT, AGENTS, VISION, SPEED, COHERE, SEPARATION, SEPARATE, MATCH };

struct vector {
    double x, y;
};

struct bird {
    struct vector position, heading;
    int id;
};

struct bin {
    struct bird *birds;
    int count, capacity;
};

struct place {
    int bin, index;
};

struct flock {
    double width, height, vision, speed, cohere, separation, separate, match;
    int count, columns, rows;
    struct bin *bins;
    struct place *places; /* by id */
    int *order;
    uint64_t seed;
};

static int bin_along(double position, double side, int bins)
{
    int bin = (int)(position * (bins / side));
    return bin < bins ? bin : bins - 1;
}

static int bin_at(const struct flock *flock, struct vector position)
{
    return bin_along(position.y, flock->height, flock->rows) * flock->columns +
           bin_along(position.x, flock->width, flock->columns);
}

static void put(struct flock *flock, struct bird bird, int number)
{
    struct bin *bin = &flock->bins[number];
    if (bin->count == bin->capacity) {
        bin->capacity = bin->capacity ? 2 * bin->capacity : 8;
        bin->birds = reallocate(bin->birds, (size_t)bin->capacity, sizeof *bin->birds);
    }
    flock->places[bird.id] = (struct place){number, bin->count};
    bin->birds[bin->count++] = bird;
}

static void take(struct flock *flock, struct place place)
{
    struct bin *bin = &flock->bins[place.bin];
    bin->birds[place.index] = bin->birds[--bin->count];
    flock->places[bin->birds[place.index].id] = place;
}

static void *create(const double *values, uint64_t seed)
{
    double width = values[WIDTH], height = values[HEIGHT], vision = values[VISION];
    if (2 * fmax(vision, values[SPEED]) >= fmin(width, height))
        fail("vision and speed must be less than half of each side");
    struct flock *flock = allocate(1, sizeof *flock);
    double most_bins = 2 * sqrt(values[AGENTS]); /* along a side: more would be mostly empty */
    *flock = (struct flock){
        .width = width,
        .height = height,
        .vision = vision,
        .speed = values[SPEED],
        .cohere = values[COHERE],
        .separation = values[SEPARATION],
        .separate = values[SEPARATE],
        .match = values[MATCH],
        .count = (int)values[AGENTS],
        .columns = (int)fmin(width / vision, most_bins),
        .rows = (int)fmin(height / vision, most_bins),
    };
    flock->bins = allocate((size_t)flock->columns * (size_t)flock->rows, sizeof *flock->bins);
    flock->places = allocate((size_t)flock->count, sizeof *flock->places);
    flock->order = allocate((size_t)flock->count, sizeof *flock->order);
    for (int id = 0; id < flock->count; id++) {
        double x = width * random_uniform(&seed), y = height * random_uniform(&seed);
        double angle = 6.283185307179586 * random_uniform(&seed);
        struct bird bird = {{x, y}, {cos(angle), sin(angle)}, id};
        put(flock, bird, bin_at(flock, bird.position));
        flock->order[id] = id;
    }
    flock->seed = seed;
    return flock;
}

/* -1, 0 or 1, as a bin lies before, in or after the world. */
static int laps_of(int bin, int bins)
{
    return (bin >= bins) - (bin < 0);
}

static struct vector next_heading(const struct flock *flock, const struct bird *me, int my_bin)
{
    struct vector offsets = {0, 0}, crowding = {0, 0}, headings = {0, 0};
    double vision_squared = flock->vision * flock->vision, separation_squared = flock->separation * flock->separation;
    int seen = 0, my_row = my_bin / flock->columns, my_column = my_bin % flock->columns;
    for (int row = my_row - 1; row <= my_row + 1; row++) {
        for (int column = my_column - 1; column <= my_column + 1; column++) {
            int laps_x = laps_of(column, flock->columns), laps_y = laps_of(row, flock->rows);
            const struct bin *bin = &flock->bins[(row - laps_y * flock->rows - laps_x) * flock->columns + column];
            double x = me->position.x - laps_x * flock->width, y = me->position.y - laps_y * flock->height;
            for (int i = 0; i < bin->count; i++) {
                const struct bird *other = &bin->birds[i];
                double dx = other->position.x - x, dy = other->position.y - y, squared = dx * dx + dy * dy;
                if (squared > vision_squared || other == me)
                    continue;
                seen++;
                offsets.x += dx, offsets.y += dy;
                headings.x += other->heading.x, headings.y += other->heading.y;
                if (squared < separation_squared)
                    crowding.x += dx, crowding.y += dy;
            }
        }
    }
    if (!seen)
        return me->heading;
    double x = flock->cohere * offsets.x - flock->separate * crowding.x + flock->match * headings.x;
    double y = flock->cohere * offsets.y - flock->separate * crowding.y + flock->match * headings.y;
    x = me->heading.x + x / seen, y = me->heading.y + y / seen;
    double length = sqrt(x * x + y * y);
    return length > 0 ? (struct vector){x / length, y / length} : me->heading;
}

static double wrapped(double position, double side)
{
    return position < 0 ? position + side : position >= side ? position - side : position;
}

static void step(void *state)
{
    struct flock *flock = state;
    shuffle(&flock->seed, flock->order, flock->count);
    for (int turn = 0; turn < flock->count; turn++) {
        struct place place = flock->places[flock->order[turn]];
        struct bird *me = &flock->bins[place.bin].birds[place.index];
        me->heading = next_heading(flock, me, place.bin);
        me->position.x = wrapped(me->position.x + flock->speed * me->heading.x, flock->width);
        me->position.y = wrapped(me->position.y + flock->speed * me->heading.y, flock->height);
        int bin = bin_at(flock, me->position);
        if (bin != place.bin) {
            struct bird moved = *me;
            take(flock, place);
            put(flock, moved, bin);
        }
    }
}

static void measure(const void *state, double stats[MAX_STATS])
{
    const struct flock *flock = state;
    struct vector sum = {0, 0};
    for (int bin = 0; bin < flock->columns * flock->rows; bin++) {
        for (int i = 0; i < flock->bins[bin].count; i++) {
            sum.x += flock->bins[bin].birds[i].heading.x;
            sum.y += flock->bins[bin].birds[i].heading.y;
        }
    }
    stats[0] = hypot(sum.x, sum.y) / flock->count;
}

static void destroy(void *state)
{
    struct flock *flock = state;
    for (int bin = 0; bin < flock->columns * flock->rows; bin++)
        free(flock->bins[bin].birds);
    free(flock->bins);
    free(flock->places);
    free(flock->order);
    free(flock);
}

const struct model flocking_model = {
    "flocking",
    {
        [WIDTH] = {"world_width", 100, 1, LONGEST_SIDE, false},
        [HEIGHT] = {"world_height", 100, 1, LONGEST_SIDE, false},
        [AGENTS] = {"num_agents", 200, 1, 1e8, true},
        [VISION] = {"vision", 5, 0.001, LONGEST_SIDE, false},
        [SPEED] = {"speed", 1, 0, LONGEST_SIDE, false},
        [COHERE] = {"cohere", 0.03, 0, 1000, false},
        [SEPARATION] = {"separation", 1, 0, LONGEST_SIDE, false},
        [SEPARATE] = {"separate", 0.015, 0, 1000, false},
        [MATCH] = {"match", 0.05, 0, 1000, false},
    },
    {"Alignment"},
    create,
    step,
    measure,
    destroy,
};
