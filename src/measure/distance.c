#include "measure/distance.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

const struct distance_form distance_forms[DISTANCE_FORMS] = {
    [DISTANCE_SSE] = {.name = "sse"},
    [DISTANCE_SAE] = {.name = "sae"},
    [DISTANCE_POISSON] = {.name = "poisson", .is_likelihood = true, .needs_counts = true},
    [DISTANCE_NORMAL] = {.name = "normal", .is_likelihood = true, .spread_key = "sd"},
    [DISTANCE_LOG_NORMAL] = {.name = "log_normal", .is_likelihood = true, .spread_key = "sd"},
    [DISTANCE_NEGATIVE_BINOMIAL] = {
        .name = "negative_binomial", .is_likelihood = true, .needs_counts = true, .spread_key = "dispersion"}};

void distance_init(struct distance *distance, const struct observed *observed)
{
    double *stats = alloc_lines(2 * (size_t)observed->column_count, sizeof *stats);
    *distance = (struct distance){.observed = observed, .latest = stats, .earlier = stats + observed->column_count};
}

void distance_free(struct distance *distance)
{
    free(distance->latest);
}

void distance_begin(struct distance *distance)
{
    const struct observed *observed = distance->observed;
    *distance = (struct distance){
        .observed = observed, .missed_tick = -1, .latest = distance->latest, .earlier = distance->earlier};
    for (int at = 0; at < observed->column_count; at++)
        distance->latest[at] = distance->earlier[at] = NAN;
}

static void add_next_row(struct distance *distance)
{
    const struct observed *observed = distance->observed;
    uint32_t row = distance->next_row++;
    bool ends_tick = row + 1 == observed->rows || observed->ticks[row + 1] != observed->ticks[row];
    for (int at = 0; at < observed->column_count; at++) {
        const struct observed_column *column = &observed->columns[at];
        distance->sum += match_term(observed_form(observed), column->rule, column->values[row], column->spreads[row],
                                    distance->latest[at], distance->earlier[at]);
        if (ends_tick)
            distance->earlier[at] = distance->latest[at];
    }
}

void distance_push(struct distance *distance, uint32_t tick, const double *stats)
{
    const struct observed *observed = distance->observed;
    for (int at = 0; at < observed->column_count; at++)
        distance->latest[at] = stats[observed->columns[at].rule.stat];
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
