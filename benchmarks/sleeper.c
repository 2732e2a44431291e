#define ABOUT "Sleeps for a lognormal time, so that a few cores can stand in for many"

#define PARAMS                                  \
    REAL(mean_s, 0.25, 0, 100, "The mean time") \
    REAL(sigma, 0.5, 0, 10, "Its spread")       \
    REAL(x, 0, 0, 1, "Something for a study to vary")
#define STATS                              \
    STAT(slept_s, "Slept", "For how long") \
    STAT(noise, "Noise", "The normal draw behind that")

#include "drove/serial.h"

#include <time.h>

struct State {
    double slept_s, noise;
};

static void create(const Params *p, State *state, Run *run)
{
    state->noise = draw_normal(run, 0);
    state->slept_s = p->mean_s * natural_exp(p->sigma * (state->noise - p->sigma / 2));
    time_t whole = (time_t)state->slept_s;
    nanosleep(&(struct timespec){whole, (long)(1e9 * (state->slept_s - (double)whole))}, NULL);
}

static void step(const Params *p, State *state, Run *run)
{
}

static void measure(const Params *p, const State *state, Stats *stats)
{
    stats->slept_s = state->slept_s;
    stats->noise = state->noise;
}

static void destroy(State *state)
{
}
