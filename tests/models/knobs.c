#define ABOUT "A noisy bowl with a parameter of each type, for searches"

#define PARAMS                                               \
    REAL(x0, 0, -1e9, 1e9, "Best at 1")                      \
    REAL(x1, 0, -1e9, 1e9, "Best at 2")                      \
    REAL(x2, 0, -1e9, 1e9, "Does nothing")                   \
    REAL(x3, 0, -1e9, 1e9, "Does nothing")                   \
    REAL(x4, 0, -1e9, 1e9, "Does nothing")                   \
    REAL(x5, 0, -1e9, 1e9, "Does nothing")                   \
    REAL(x6, 0, -1e9, 1e9, "Does nothing")                   \
    REAL(x7, 0, -1e9, 1e9, "Does nothing")                   \
    REAL(x8, 0, -1e9, 1e9, "Does nothing")                   \
    REAL(x9, 0, -1e9, 1e9, "Does nothing")                   \
    INTEGER(n0, 3, -1000000, 1000000, "Best at 3")           \
    INTEGER(n1, 0, -1000000, 1000000, "Does nothing")        \
    CHOICE(colour, 1, "red|green|blue", "Best when green")   \
    REAL(noise, 0, 0, 1e9, "The deviation of what is added") \
    REAL(fail_chance, 0, 0, 1, "That a run fails")           \
    INTEGER(work, 0, 0, 1000000000, "Draws that only take time")
#define STATS                                          \
    STAT(bowl, "Bowl", "The squared error, and noise") \
    STAT(reading, "Reading", "x0, and noise")

#include "drove/serial.h"

enum { NOISE, FAILURE, WORK };

struct State {
    double bowl, reading, waste;
};

static void create(const Params *p, State *state, Run *run)
{
    double noise = p->noise * draw_normal(run, NOISE);
    state->bowl = power(p->x0 - 1, 2) + power(p->x1 - 2, 2) + power(p->n0 - 3, 2) + (p->colour != 1) + noise;
    state->reading = p->x0 + noise;
    for (int draw = 0; draw < p->work; draw++)
        state->waste += draw_uniform(run, WORK);
    if (draw_bernoulli(run, FAILURE, p->fail_chance))
        run_fail(run, "it was unlucky");
}

static void step(const Params *p, State *state, Run *run)
{
}

static void measure(const Params *p, const State *state, Stats *stats)
{
    *stats = (Stats){state->bowl, state->reading};
}

static void destroy(State *state)
{
}
