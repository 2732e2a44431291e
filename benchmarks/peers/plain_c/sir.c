/* SIR on a torus. Only a cell that may change takes a draw, and only a susceptible one counts its neighbours. */
#include "torus.h"

#include <math.h>

/* With these codes, a sum of cells has the number that are infected in its low four bits. */
enum { SUSCEPTIBLE = 0, INFECTED = 1, RECOVERED = 16 };

struct sir {
    struct torus torus;
    uint64_t seed;
    uint64_t infection[9], recovery; /* chances out of 2^32; the first by the number of infected neighbours */
    size_t infected, recovered;
};

static uint64_t threshold_of(double chance)
{
    return (uint64_t)(chance * 0x1p32);
}

static void *create(const struct setting *setting, uint64_t seed)
{
    struct sir *sir = allocate(1, sizeof *sir);
    sir->torus = torus_create(setting->size);
    for (int count = 0; count <= 8; count++)
        sir->infection[count] = threshold_of(1 - pow(1 - setting->infection_rate, count));
    sir->recovery = threshold_of(setting->recovery_rate);
    for (int y = 0; y < setting->size; y++) {
        uint8_t *row = torus_row(&sir->torus, sir->torus.next, y);
        for (int x = 0; x < setting->size; x++) {
            row[x] = random_uniform(&seed) < setting->initial_infected_pct ? INFECTED : SUSCEPTIBLE;
            sir->infected += row[x] == INFECTED;
        }
    }
    sir->seed = seed;
    torus_advance(&sir->torus);
    return sir;
}

static void step(void *state)
{
    struct sir *sir = state;
    struct torus *torus = &sir->torus;
    ptrdiff_t side = torus->side;
    uint64_t seed = sir->seed, recovery = sir->recovery;
    size_t infections = 0, recoveries = 0;
    for (ptrdiff_t y = 0; y < side; y++) {
        const uint8_t *row = torus_row(torus, torus->now, y);
        uint8_t *next = torus_row(torus, torus->next, y);
        for (ptrdiff_t x = 0; x < side; x++) {
            uint8_t cell = row[x];
            if (cell == SUSCEPTIBLE) {
                const uint8_t *at = row + x;
                unsigned sum = torus_column(at - 1, side) + torus_column(at, side) + torus_column(at + 1, side);
                unsigned count = sum % RECOVERED;
                if (count && random_bits(&seed) < sir->infection[count])
                    cell = INFECTED, infections++;
            } else if (cell == INFECTED && random_bits(&seed) < recovery) {
                cell = RECOVERED, recoveries++;
            }
            next[x] = cell;
        }
    }
    sir->seed = seed;
    sir->infected += infections - recoveries;
    sir->recovered += recoveries;
    torus_advance(torus);
}

static void measure(const void *state, double stats[MAX_PRINTED_STATS])
{
    const struct sir *sir = state;
    stats[0] = (double)sir->infected;
    stats[1] = (double)sir->recovered;
    stats[2] = (double)(sir->torus.side * sir->torus.side) - stats[0] - stats[1];
}

static void destroy(void *state)
{
    struct sir *sir = state;
    torus_destroy(&sir->torus);
    free(sir);
}

const struct model sir_model = {"sir", false, false, create, step, measure, destroy};
