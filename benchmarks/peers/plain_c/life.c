/* Conway's Life. No branch depends on the cells, so every tick costs the same. */
#include "torus.h"

#define DENSITY 0.3

struct life {
    struct torus torus;
    size_t alive;
};

static uint8_t read_cell(FILE *file)
{
    char digit = 0;
    if (fscanf(file, " %c", &digit) != 1 || (digit != '0' && digit != '1'))
        fail("the initial grid needs a 0 or a 1 for each cell");
    return digit == '1';
}

static void *create(const struct setting *setting, uint64_t seed)
{
    struct life *life = allocate(1, sizeof *life);
    life->torus = torus_create(setting->size);
    for (int y = 0; y < setting->size; y++) {
        uint8_t *row = torus_row(&life->torus, life->torus.next, y);
        for (int x = 0; x < setting->size; x++) {
            row[x] = setting->initial ? read_cell(setting->initial) : random_uniform(&seed) < DENSITY;
            life->alive += row[x];
        }
    }
    torus_advance(&life->torus);
    return life;
}

static void step(void *state)
{
    struct life *life = state;
    struct torus *torus = &life->torus;
    ptrdiff_t side = torus->side;
    size_t alive = 0;
    for (ptrdiff_t y = 0; y < side; y++) {
        const uint8_t *row = torus_row(torus, torus->now, y);
        uint8_t *next = torus_row(torus, torus->next, y);
        unsigned left = torus_column(row - 1, side), middle = torus_column(row, side);
        for (ptrdiff_t x = 0; x < side; x++) {
            unsigned right = torus_column(row + x + 1, side), neighbours = left + middle + right - row[x];
            uint8_t lives = (neighbours | row[x]) == 3; /* 3 neighbours, or 2 and itself alive */
            next[x] = lives;
            alive += lives;
            left = middle, middle = right;
        }
    }
    life->alive = alive;
    torus_advance(torus);
}

static void measure(const void *state, double stats[MAX_PRINTED_STATS])
{
    const struct life *life = state;
    stats[0] = (double)life->alive;
}

static void destroy(void *state)
{
    struct life *life = state;
    torus_destroy(&life->torus);
    free(life);
}

const struct model life_model = {"game_of_life", false, true, create, step, measure, destroy};
