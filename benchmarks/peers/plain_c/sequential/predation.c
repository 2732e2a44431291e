/* Wolves, sheep and grass in a bounded world. Each cell has a linked list of its sheep, and the tick at which its grass
 * is grown, so that no pass over the cells is needed. */
#include "model.h"

enum { WIDTH, HEIGHT, FIRST_SHEEP, FIRST_WOLVES, SHEEP_BREEDING, WOLF_BREEDING, REGROWTH_TIME, SHEEP_GAIN, WOLF_GAIN };
enum species { SHEEP, WOLF, DEAD };
enum { NOBODY }; /* slot 0 holds no animal, and may be written to as the end of a list */

struct animal {
    double energy;
    int x, y;
    int previous, next; /* among the sheep of its cell */
    enum species species;
};

struct cell {
    int first_sheep, sheep, grown_at;
};

struct meadow {
    int width, height, regrowth_time, ticks;
    double breeding[2], gain[2];
    struct cell *cells;
    struct animal *animals;
    int *slots;         /* of `animals`: first those in use, and then the free ones */
    int used, capacity; /* of `slots` */
    uint64_t seed;
};

static struct cell *cell_of(const struct meadow *meadow, const struct animal *animal)
{
    return &meadow->cells[animal->y * meadow->width + animal->x];
}

static void link_sheep(struct meadow *meadow, int slot)
{
    struct animal *sheep = &meadow->animals[slot];
    struct cell *cell = cell_of(meadow, sheep);
    sheep->previous = NOBODY;
    sheep->next = cell->first_sheep;
    meadow->animals[sheep->next].previous = slot;
    cell->first_sheep = slot;
    cell->sheep++;
}

static void unlink_sheep(struct meadow *meadow, const struct animal *sheep)
{
    struct cell *cell = cell_of(meadow, sheep);
    *(sheep->previous == NOBODY ? &cell->first_sheep : &meadow->animals[sheep->previous].next) = sheep->next;
    meadow->animals[sheep->next].previous = sheep->previous;
    cell->sheep--;
}

/* This may move the animals in memory. */
static void add_animal(struct meadow *meadow, struct animal animal)
{
    if (meadow->used == meadow->capacity) {
        if (meadow->capacity > LARGEST_COUNT)
            fail("there are too many animals");
        meadow->capacity = meadow->capacity ? 2 * meadow->capacity : 256;
        meadow->animals = reallocate(meadow->animals, (size_t)meadow->capacity + 1, sizeof *meadow->animals);
        meadow->slots = reallocate(meadow->slots, (size_t)meadow->capacity, sizeof *meadow->slots);
        for (int i = meadow->used; i < meadow->capacity; i++)
            meadow->slots[i] = i + 1;
    }
    int slot = meadow->slots[meadow->used++];
    meadow->animals[slot] = animal;
    if (animal.species == SHEEP)
        link_sheep(meadow, slot);
}

static void kill_animal(struct meadow *meadow, struct animal *animal)
{
    if (animal->species == SHEEP)
        unlink_sheep(meadow, animal);
    animal->species = DEAD;
}

static void scatter(struct meadow *meadow, enum species species, int count)
{
    for (int i = 0; i < count; i++) {
        int x = random_below(&meadow->seed, meadow->width), y = random_below(&meadow->seed, meadow->height);
        int energy = 1 + random_below(&meadow->seed, 2 * (int)meadow->gain[species]);
        add_animal(meadow, (struct animal){.energy = energy, .x = x, .y = y, .species = species});
    }
}

static void *create(const double *values, uint64_t seed)
{
    struct meadow *meadow = allocate(1, sizeof *meadow);
    *meadow = (struct meadow){
        .width = (int)values[WIDTH],
        .height = (int)values[HEIGHT],
        .regrowth_time = (int)values[REGROWTH_TIME],
        .breeding = {values[SHEEP_BREEDING], values[WOLF_BREEDING]},
        .gain = {values[SHEEP_GAIN], values[WOLF_GAIN]},
        .seed = seed,
    };
    meadow->cells = allocate((size_t)meadow->width * (size_t)meadow->height, sizeof *meadow->cells);
    for (int cell = 0; cell < meadow->width * meadow->height; cell++)
        if (random_below(&meadow->seed, 2))
            meadow->cells[cell].grown_at = 1 + random_below(&meadow->seed, meadow->regrowth_time);
    scatter(meadow, SHEEP, (int)values[FIRST_SHEEP]);
    scatter(meadow, WOLF, (int)values[FIRST_WOLVES]);
    return meadow;
}

static void wander(struct meadow *meadow, struct animal *animal)
{
    static const int dx[] = {-1, 0, 1, -1, 1, -1, 0, 1}, dy[] = {-1, -1, -1, 0, 0, 1, 1, 1};
    int x = 0, y = 0;
    do {
        int way = random_below(&meadow->seed, 8);
        x = animal->x + dx[way], y = animal->y + dy[way];
    } while (x < 0 || x >= meadow->width || y < 0 || y >= meadow->height);
    animal->x = x, animal->y = y;
}

/* These two say whether the animal has eaten. */
static bool graze(struct meadow *meadow, int slot)
{
    struct animal *sheep = &meadow->animals[slot];
    unlink_sheep(meadow, sheep);
    wander(meadow, sheep);
    link_sheep(meadow, slot);
    struct cell *cell = cell_of(meadow, sheep);
    if (cell->grown_at > meadow->ticks)
        return false;
    cell->grown_at = meadow->ticks + meadow->regrowth_time;
    return true;
}

static bool hunt(struct meadow *meadow, struct animal *wolf)
{
    wander(meadow, wolf);
    const struct cell *cell = cell_of(meadow, wolf);
    if (!cell->sheep)
        return false;
    int prey = cell->first_sheep;
    for (int skips = random_below(&meadow->seed, cell->sheep); skips > 0; skips--)
        prey = meadow->animals[prey].next;
    kill_animal(meadow, &meadow->animals[prey]);
    return true;
}

static void act(struct meadow *meadow, int slot)
{
    struct animal *animal = &meadow->animals[slot];
    enum species species = animal->species;
    if (species == DEAD)
        return;
    animal->energy -= 1;
    if (species == SHEEP ? graze(meadow, slot) : hunt(meadow, animal))
        animal->energy += meadow->gain[species];
    if (animal->energy < 0) {
        kill_animal(meadow, animal);
    } else if (random_uniform(&meadow->seed) < meadow->breeding[species]) {
        animal->energy /= 2;
        add_animal(meadow, *animal);
    }
}

static void step(void *state)
{
    struct meadow *meadow = state;
    int acting = meadow->used, living = 0;
    shuffle(&meadow->seed, meadow->slots, acting);
    for (int turn = 0; turn < acting; turn++)
        act(meadow, meadow->slots[turn]);
    /* Slots are freed only now, so that none of the newborn inherits a turn. */
    for (int i = 0; i < meadow->used; i++) {
        int slot = meadow->slots[i];
        meadow->slots[i] = meadow->slots[living];
        meadow->slots[living] = slot;
        living += meadow->animals[slot].species != DEAD;
    }
    meadow->used = living;
    meadow->ticks++;
}

static void measure(const void *state, double stats[MAX_STATS])
{
    const struct meadow *meadow = state;
    int sheep = 0, grass = 0;
    for (int cell = 0; cell < meadow->width * meadow->height; cell++) {
        sheep += meadow->cells[cell].sheep;
        grass += meadow->cells[cell].grown_at <= meadow->ticks;
    }
    stats[0] = sheep;
    stats[1] = meadow->used - sheep;
    stats[2] = grass;
}

static void destroy(void *state)
{
    struct meadow *meadow = state;
    free(meadow->cells);
    free(meadow->animals);
    free(meadow->slots);
    free(meadow);
}

const struct model predation_model = {
    "predation",
    {
        [WIDTH] = {"world_width", 25, 2, LONGEST_SIDE, true},
        [HEIGHT] = {"world_height", 25, 2, LONGEST_SIDE, true},
        [FIRST_SHEEP] = {"num_sheep", 60, 0, LARGEST_COUNT, true},
        [FIRST_WOLVES] = {"num_wolves", 40, 0, LARGEST_COUNT, true},
        [SHEEP_BREEDING] = {"sheep_breeding", 0.2, 0, 1, false},
        [WOLF_BREEDING] = {"wolf_breeding", 0.1, 0, 1, false},
        [REGROWTH_TIME] = {"regrowth_time", 20, 1, LARGEST_COUNT, true},
        [SHEEP_GAIN] = {"sheep_gain", 5, 1, LARGEST_COUNT, true},
        [WOLF_GAIN] = {"wolf_gain", 13, 1, LARGEST_COUNT, true},
    },
    {"Sheep", "Wolves", "Grass"},
    create,
    step,
    measure,
    destroy,
};
