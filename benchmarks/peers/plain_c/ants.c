/* Ants over two trails. The world has a blocked border, so that no look at a neighbour needs a test of bounds. */
#include "model.h"

#include <math.h>
#include <stdlib.h>

#define CUT 0.9F
#define REWARD 1.0F
#define MOMENTUM 0.8
#define RANDOM_ACTION 0.1
#define EVAPORATION 0.999F
#define FAINTEST 1e-14F

enum { WAYS = 9, STAY = 4 };

struct ant {
    int cell, last_step;
    bool is_laden;
    float reward;
};

struct deposit {
    float *where, strength;
};

struct colony {
    int count, cells, nest, food;
    int steps[WAYS]; /* as offsets between cells, by dx and then dy */
    float cuts[WAYS];
    uint64_t seed;
    struct ant *ants;
    struct deposit *deposits;
    bool *is_open;
    float *trails[2]; /* home and food: an ant lays the one that `is_laden` picks, and follows the other */
    double laden, deliveries, pheromone;
};

static bool is_in_obstacle(double x, double y, int side)
{
    double scale = 0.407 * 200 / side, along = scale * (x + y), across = scale * (x - y);
    return along * along / 36 + across * across / 1024 <= 1;
}

static void *create(const struct setting *setting, uint64_t seed)
{
    int side = setting->world_side, pitch = side + 2;
    struct colony *colony = allocate(1, sizeof *colony);
    *colony = (struct colony){.count = setting->size, .cells = pitch * pitch, .seed = seed};
    colony->nest = ((int)(0.875 * side) + 1) * (pitch + 1);
    colony->food = ((int)(0.125 * side) + 1) * (pitch + 1);
    for (int way = 0; way < WAYS; way++) {
        int dx = way / 3 - 1, dy = way % 3 - 1;
        colony->steps[way] = dy * pitch + dx;
        colony->cuts[way] = dx && dy ? powf(CUT, sqrtf(2)) : CUT;
    }
    colony->is_open = allocate((size_t)colony->cells, sizeof *colony->is_open);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            colony->is_open[(y + 1) * pitch + x + 1] = !is_in_obstacle(x - 0.5 * side, y - 0.725 * side, side) &&
                                                       !is_in_obstacle(x - 0.45 * side, y - 0.275 * side, side);
    for (int trail = 0; trail < 2; trail++)
        colony->trails[trail] = allocate((size_t)colony->cells, sizeof(float));
    colony->deposits = allocate((size_t)colony->count, sizeof *colony->deposits);
    colony->ants = allocate((size_t)colony->count, sizeof *colony->ants);
    for (int i = 0; i < colony->count; i++)
        colony->ants[i] = (struct ant){.cell = colony->nest, .reward = REWARD};
    return colony;
}

static struct deposit deposit_of(const struct colony *colony, const struct ant *ant)
{
    float *here = colony->trails[ant->is_laden] + ant->cell, strongest = 0;
    for (int way = 0; way < WAYS; way++) {
        float strength = here[colony->steps[way]] * colony->cuts[way];
        strongest = strength > strongest ? strength : strongest;
    }
    return (struct deposit){here, strongest + ant->reward};
}

static int choose_step(const struct colony *colony, const struct ant *ant, uint64_t *seed)
{
    const float *here = colony->trails[!ant->is_laden] + ant->cell;
    const bool *is_open = colony->is_open + ant->cell;
    float best = -1;
    int chosen = 0, whim = 0;
    uint64_t counter = 2;
    for (int way = 0; way < WAYS; way++) {
        int offset = colony->steps[way];
        if (way == STAY || !is_open[offset])
            continue;
        if (here[offset] > best)
            best = here[offset], chosen = offset, counter = 2;
        else if (here[offset] == best)
            chosen = (random_bits(seed) * counter) >> 32 ? chosen : offset;
        counter++;
    }
    if (best == 0 && ant->last_step)
        whim = random_uniform(seed) < MOMENTUM ? ant->last_step : 0;
    else if (random_uniform(seed) < RANDOM_ACTION)
        whim = colony->steps[(int)(WAYS * random_uniform(seed))];
    return whim && is_open[whim] ? whim : chosen;
}

static float evaporated(float strength)
{
    return strength * EVAPORATION < FAINTEST ? 0 : strength * EVAPORATION;
}

static void step(void *state)
{
    struct colony *colony = state;
    uint64_t seed = colony->seed;
    for (int i = 0; i < colony->count; i++) {
        struct ant *ant = &colony->ants[i];
        colony->deposits[i] = deposit_of(colony, ant);
        ant->last_step = choose_step(colony, ant, &seed);
        ant->cell += ant->last_step;
        ant->reward = 0;
        if (ant->cell == (ant->is_laden ? colony->nest : colony->food)) {
            colony->deliveries += ant->is_laden;
            colony->laden += ant->is_laden ? -1 : 1;
            ant->is_laden = !ant->is_laden;
            ant->reward = REWARD;
        }
    }
    colony->seed = seed;
    for (const struct deposit *deposit = colony->deposits; deposit < colony->deposits + colony->count; deposit++)
        *deposit->where = deposit->strength > *deposit->where ? deposit->strength : *deposit->where;
    float *home = colony->trails[0], *food = colony->trails[1];
    double pheromone = 0;
    for (int cell = 0; cell < colony->cells; cell++) {
        float to_home = evaporated(home[cell]), to_food = evaporated(food[cell]);
        home[cell] = to_home, food[cell] = to_food;
        pheromone += to_home + to_food;
    }
    colony->pheromone = pheromone;
}

static void measure(const void *state, double stats[MAX_PRINTED_STATS])
{
    const struct colony *colony = state;
    stats[0] = colony->pheromone;
    stats[1] = colony->laden;
    stats[2] = colony->deliveries;
}

static void destroy(void *state)
{
    struct colony *colony = state;
    free(colony->ants);
    free(colony->deposits);
    free(colony->is_open);
    free(colony->trails[0]);
    free(colony->trails[1]);
    free(colony);
}

const struct model ants_model = {"ants", true, false, create, step, measure, destroy};
