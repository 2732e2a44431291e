#include "search/luck.h"

#include "drove/philox.h"

#include <assert.h>

typedef struct luck Run;

static uint64_t draw_bits(Run *run, int name)
{
    (void)name;
    return philox_draw_64(run->seed, run->config, STREAM_SEARCH, run->taken++);
}

static void run_fail(Run *run, const char *why)
{
    (void)run;
    assert(!why);
    (void)why;
}

#include "drove/draws.h"

double luck_uniform(struct luck *luck)
{
    return draw_uniform(luck, 0);
}

double luck_normal(struct luck *luck)
{
    return draw_normal(luck, 0);
}

int luck_below(struct luck *luck, int count)
{
    return draw_integer(luck, 0, count);
}
