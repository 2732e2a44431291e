#include "search/rng.h"

#include "common/philox.h"

#include <assert.h>

typedef struct rng Run;

static uint64_t draw_bits(Run *run, int name)
{
    (void)name;
    return drove_philox_draw_64(run->seed, run->config, DROVE_STREAM_SEARCH, run->taken++);
}

static void run_fail(Run *run, const char *why)
{
    (void)run;
    assert(!why);
    (void)why;
}

#include "drove/draws.h"

double rng_uniform(struct rng *rng)
{
    return draw_uniform(rng, 0);
}

double rng_normal(struct rng *rng)
{
    return draw_normal(rng, 0);
}

int rng_below(struct rng *rng, int count)
{
    return draw_integer(rng, 0, count);
}
