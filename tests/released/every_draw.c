/* A user's model that calls every draw and every mathematical function, on each of their paths. It stays as it is. */
#define ABOUT "Every draw and function"

#define PARAMS REAL(scale, 1, 0, 1e6, "Of the arguments")
#define STATS                            \
    STAT(uniform, "uniform", "")         \
    STAT(integer, "integer", "")         \
    STAT(bernoulli, "bernoulli", "")     \
    STAT(normal, "normal", "")           \
    STAT(exponential, "exponential", "") \
    STAT(poisson, "poisson", "")         \
    STAT(binomial, "binomial", "")       \
    STAT(exp, "exp", "")                 \
    STAT(log, "log", "")                 \
    STAT(pow, "pow", "")                 \
    STAT(sin, "sin", "")                 \
    STAT(cos, "cos", "")
#define ACTIONS ACTION(again, "Draw from an action's stream")

#include "drove/serial.h"

enum { FIRST, SECOND, LAST = 31 };

struct State {
    Stats latest;
};

static void step(const Params *p, State *state, Run *run)
{
    Stats *stats = &state->latest;
    stats->uniform = draw_uniform(run, FIRST);
    stats->integer = draw_integer(run, FIRST, 1 + (int)(1000 * p->scale));
    stats->bernoulli = draw_bernoulli(run, SECOND, 0.3);
    stats->normal = draw_normal(run, SECOND);
    stats->exponential = draw_exponential(run, LAST, p->scale);
    stats->poisson = draw_poisson(run, LAST, 3 * p->scale);
    stats->binomial = draw_binomial(run, LAST, round_down(12 * p->scale), stats->uniform);
    stats->exp = natural_exp(stats->normal * square_root(p->scale));
    stats->log = natural_log(stats->exponential);
    stats->pow = power(p->scale + stats->uniform, stats->normal);
    stats->sin = sine(p->scale * stats->normal);
    stats->cos = cosine(p->scale * stats->normal);
}

static void create(const Params *p, State *state, Run *run)
{
    step(p, state, run);
}

static void again(const Params *p, State *state, Run *run)
{
    step(p, state, run);
}

static void measure(const Params *p, const State *state, Stats *stats)
{
    *stats = state->latest;
}

static void destroy(State *state)
{
}
