#include "search/posterior.h"

#include "drove/maths.h"

#include <math.h>
#include <stdlib.h>

static struct posterior weigh(const struct particle *particles, size_t count, double tolerance, size_t most,
                              double power)
{
    struct posterior posterior = {.configs = alloc_zeroed(count + 1, sizeof(uint64_t)),
                                  .weights = alloc_zeroed(count + 1, sizeof(double))};
    double *weights = posterior.weights, heaviest = -INFINITY, sum = 0, squares = 0;
    for (size_t at = 0; at < count && posterior.count < most; at++) {
        if (particles[at].distance > tolerance)
            continue;
        posterior.configs[posterior.count] = particles[at].config;
        weights[posterior.count] = particles[at].log_weight - (power > 0 ? power * particles[at].distance / 2 : 0);
        heaviest = fmax(heaviest, weights[posterior.count++]);
    }
    for (size_t at = 0; at < posterior.count; at++)
        sum += weights[at] = natural_exp(fmax(weights[at] - heaviest, -600));
    for (size_t at = 0; at < posterior.count; at++) {
        squares += weights[at] * weights[at];
        weights[at] /= sum;
    }
    posterior.ess = posterior.count ? sum * sum / squares : 0;
    return posterior;
}

struct posterior posterior_within(const struct particle *particles, size_t count, double tolerance, size_t most)
{
    return weigh(particles, count, tolerance, most, 0);
}

struct posterior posterior_tempered(const struct particle *particles, size_t count, double power)
{
    return weigh(particles, count, INFINITY, count, power);
}

void posterior_free(struct posterior *posterior)
{
    free(posterior->configs);
    free(posterior->weights);
}

static double value_of(const struct posterior *posterior, const struct history *history, size_t particle, int factor)
{
    return history->candidates[posterior->configs[particle]].values[factor];
}

/* Summed from one particle's value, so that particles which agree give exactly that. */
static double posterior_mean(const struct posterior *posterior, const struct history *history, int factor)
{
    double origin = value_of(posterior, history, 0, factor), sum = 0;
    for (size_t at = 0; at < posterior->count; at++)
        sum += posterior->weights[at] * (value_of(posterior, history, at, factor) - origin);
    return origin + sum;
}

static double posterior_sd(const struct posterior *posterior, const struct history *history, int factor)
{
    double mean = posterior_mean(posterior, history, factor), sum = 0;
    for (size_t at = 0; at < posterior->count; at++) {
        double offset = value_of(posterior, history, at, factor) - mean;
        sum += posterior->weights[at] * offset * offset;
    }
    return sqrt(sum);
}

struct weighted {
    double value, weight;
};

static int by_value(const void *a, const void *b)
{
    const struct weighted *one = a, *other = b;
    if (one->value != other->value)
        return one->value < other->value ? -1 : 1;
    return (one->weight > other->weight) - (one->weight < other->weight);
}

/* A value that some particle has. */
static double posterior_quantile(const struct posterior *posterior, const struct history *history, int factor,
                                 double share)
{
    struct weighted *sorted = alloc_zeroed(posterior->count, sizeof *sorted);
    for (size_t at = 0; at < posterior->count; at++)
        sorted[at] = (struct weighted){value_of(posterior, history, at, factor), posterior->weights[at]};
    qsort(sorted, posterior->count, sizeof *sorted, by_value);
    size_t at = 0;
    double reached = sorted[0].weight;
    while (reached < share && at + 1 < posterior->count)
        reached += sorted[++at].weight;
    double value = sorted[at].value;
    free(sorted);
    return value;
}

static double statistic(const struct posterior *posterior, const struct history *history, enum posterior_table table,
                        int factor)
{
    static const double shares[] = {
        [POSTERIOR_TABLE_MEDIAN] = 0.5, [POSTERIOR_TABLE_LOW] = 0.025, [POSTERIOR_TABLE_HIGH] = 0.975};
    if (table == POSTERIOR_TABLE_MEAN)
        return posterior_mean(posterior, history, factor);
    if (table == POSTERIOR_TABLE_SD)
        return posterior_sd(posterior, history, factor);
    return posterior_quantile(posterior, history, factor, shares[table]);
}

void posterior_fill(const struct posterior *posterior, const struct history *history, enum posterior_table table,
                    double *cells)
{
    if (table == POSTERIOR_TABLE_CONFIG || table == POSTERIOR_TABLE_WEIGHT) {
        for (size_t at = 0; at < posterior->count; at++)
            cells[at] = table == POSTERIOR_TABLE_CONFIG ? (double)posterior->configs[at] : posterior->weights[at];
    } else if (table == POSTERIOR_TABLE_ESS) {
        *cells = posterior->ess;
    } else if (posterior->count) {
        for (int factor = 0; factor < history->factors; factor++)
            cells[factor] = statistic(posterior, history, table, factor);
    }
}
