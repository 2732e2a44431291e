#include "measure/distance.h"

#include "drove/maths.h"

#include <math.h>

/* An outbreak that dies out would otherwise be infinitely far from any count. Means would then leave it out, and a
 * search could not tell one such run from another. */
#define LEAST_POISSON_MEAN 1e-6

static double squared_error(double observed, double modelled)
{
    return (modelled - observed) * (modelled - observed);
}

static double absolute_error(double observed, double modelled)
{
    return absolute(modelled - observed);
}

static double poisson_deviance(double observed, double modelled)
{
    double least = observed < LEAST_POISSON_MEAN ? observed : LEAST_POISSON_MEAN;
    double mean = modelled > least ? modelled : least, ratio = observed > 0 ? observed / mean : 0;
    double half = (ratio > 0 ? observed * natural_log(ratio) : 0) - (observed - mean);
    /* Rounding can take a near fit below 0. */
    return half > 0 ? 2 * half : 0;
}

const struct distance_form distance_forms[DISTANCE_FORMS] = {
    {"sse", squared_error, false}, {"sae", absolute_error, false}, {"poisson", poisson_deviance, true}};

void distance_begin(struct distance *distance, const struct observed *observed)
{
    *distance = (struct distance){.observed = observed, .missed_tick = -1};
    for (int at = 0; at < observed->column_count; at++)
        distance->latest[at] = NAN;
}

static void add_next_row(struct distance *distance)
{
    const struct observed *observed = distance->observed;
    for (int at = 0; at < observed->column_count; at++) {
        double value = observed->columns[at].values[distance->next_row], modelled = distance->latest[at];
        if (!isnan(value))
            distance->sum += isfinite(modelled) ? observed->form->term(value, modelled) : NAN;
    }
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

double distance_end(struct distance *distance)
{
    while (distance->next_row < distance->observed->rows)
        add_next_row(distance);
    return distance->missed_tick < 0 ? distance->sum : NAN;
}
