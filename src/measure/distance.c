#include "measure/distance.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

const struct distance_form distance_forms[DISTANCE_FORMS] = {
    [DISTANCE_SSE] = {"sse", false}, [DISTANCE_SAE] = {"sae", false}, [DISTANCE_POISSON] = {"poisson", true}};

void distance_init(struct distance *distance, const struct observed *observed)
{
    *distance = (struct distance){.observed = observed,
                                  .latest = alloc_lines((size_t)observed->column_count, sizeof *distance->latest)};
}

void distance_free(struct distance *distance)
{
    free(distance->latest);
}

void distance_begin(struct distance *distance)
{
    const struct observed *observed = distance->observed;
    *distance = (struct distance){.observed = observed, .missed_tick = -1, .latest = distance->latest};
    for (int at = 0; at < observed->column_count; at++)
        distance->latest[at] = NAN;
}

static void add_next_row(struct distance *distance)
{
    const struct observed *observed = distance->observed;
    for (int at = 0; at < observed->column_count; at++)
        distance->sum += distance_term(observed_form(observed), observed->columns[at].values[distance->next_row],
                                       distance->latest[at]);
    distance->next_row++;
}

void distance_push(struct distance *distance, uint32_t tick, const double *stats)
{
    const struct observed *observed = distance->observed;
    for (int at = 0; at < observed->column_count; at++)
        distance->latest[at] = stats[observed->columns[at].stat];
    while (distance->next_row < observed->rows && observed->ticks[distance->next_row] <= tick) {
        if (observed->ticks[distance->next_row] < tick && distance->missed_tick < 0)
            distance->missed_tick = (int64_t)observed->ticks[distance->next_row];
        add_next_row(distance);
    }
}

void distance_miss_rest(struct distance *distance)
{
    if (distance->next_row < distance->observed->rows && distance->missed_tick < 0)
        distance->missed_tick = (int64_t)distance->observed->ticks[distance->next_row];
}

double distance_end(struct distance *distance)
{
    while (distance->next_row < distance->observed->rows)
        add_next_row(distance);
    return distance->missed_tick < 0 ? distance->sum : NAN;
}
