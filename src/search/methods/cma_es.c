/* CMA-ES on the unit cube: generations out of batches, bounds, discrete factors, and restarts with a growing
 * population. */
#include "search/method.h"

#include "base/number.h"
#include "drove/maths.h"
#include "plan/normal.h"
#include "plan/plan.h"
#include "search/criteria.h"
#include "search/search.h"
#include "search/strategy.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_POPULATION = 4, MAX_POPULATION = 100000, MAX_FLAT_GENERATIONS = 4, LOGGED_GENERATIONS = 1000 };

/* A wider distribution would only fold over itself. */
#define MAX_DEVIATION 0.5
/* The part of a real factor's range, at each end, in which the fold is a parabola. */
#define BEND 0.05

enum { POPULATION, SIGMA, TOLERANCE, RESTARTS, POPULATION_GROWTH };
static const struct drove_param settings[] = {
    {"population", DROVE_PARAM_INTEGER, 0, 0, MAX_POPULATION, "Samples in a generation, or 0 to suit the batches",
     NULL},
    {"sigma", DROVE_PARAM_REAL, 0.25, 1e-6, MAX_DEVIATION, "The first deviation, as a part of each range", NULL},
    {"tolerance", DROVE_PARAM_REAL, 1e-8, 1e-13, 0.1, "The deviation at which a start has converged", NULL},
    {"restarts", DROVE_PARAM_INTEGER, 1000, 0, MAX_EVALUATIONS, "The most starts after the first", NULL},
    {"population_growth", DROVE_PARAM_REAL, 2, 1, 10, "What each restart multiplies the population by", NULL},
};

enum { GENERATION, GENERATIONS, START, SIZE, LAST_CONFIG, DEVIATION, MEDIAN_OBJECTIVE, CENTRE, TABLES };
static const struct search_table tables[TABLES] = {
    {"generation", "The first generations", LOGGED_GENERATIONS, {NULL}, true},
    {"generations", "Complete generations, over all starts", 0, {NULL}, true},
    {"restarts", "How many restarts came before", 0, {"generation"}, true},
    {"population", "Samples in the generation", 0, {"generation"}, true},
    {"last_config", "The generation's last config", 0, {"generation"}, true},
    {"sigma", "The largest deviation of a factor afterwards, as a part of its range", 0, {"generation"}, false},
    {"median_objective", "The median of the generation's objectives", 0, {"generation"}, false},
    {"centre", "The values at the distribution's mean afterwards", 0, {"generation", "factor"}, false},
};

struct ranking {
    double cost;
    uint64_t config;
};

struct cma {
    const struct factor *factors;
    int size, discrete;
    double population; /* of this start, before it is rounded */
    uint64_t starts, generations;
    double *log, *centres; /* a row of TABLES, and one of values, for each generation */
    /* The start in progress, if there is a strategy. */
    struct strategy *strategy;
    uint64_t first;         /* config of the generation that is being told */
    struct sample *samples; /* of that generation and the next, in a ring */
    double *vectors;
    double best, best_median;
    int stagnant, flat; /* generations in a row */
};

static int check(struct search_options *options, struct place place, struct error *err)
{
    double *population = &options->settings[POPULATION];
    if (*population > 0 && *population < LEAST_POPULATION)
        return error_at(err, place, "the population of cma_es must be at least 4, or 0 to suit the batches");
    uint64_t standard = 4 + (uint64_t)(3 * natural_log(options->space->factor_count));
    uint64_t filling = larger(round_up(standard, options->batch_size), options->lookahead * options->batch_size);
    *population = *population > 0 ? *population : (double)smaller(filling, MAX_POPULATION);
    return 0;
}

static void *create(const struct history *history)
{
    struct cma *cma = alloc_zeroed(1, sizeof *cma);
    cma->factors = history->options->space->factors;
    cma->size = history->factors;
    for (int at = 0; at < cma->size; at++)
        cma->discrete += factor_distinct(&cma->factors[at]) > 0;
    cma->population = history->options->settings[POPULATION];
    cma->log = alloc_zeroed(LOGGED_GENERATIONS, TABLES * sizeof(double));
    cma->centres = alloc_zeroed(LOGGED_GENERATIONS, (size_t)cma->size * sizeof(double));
    return cma;
}

static void destroy(void *state)
{
    struct cma *cma = state;
    strategy_destroy(cma->strategy);
    free(cma->samples);
    free(cma->vectors);
    free(cma->log);
    free(cma->centres);
    free(cma);
}

/* The strategy's space is the cube mirrored without end, so that no sample is repaired or penalised. For a real factor
 * the mirror is rounded, which makes a best value at a bound a smooth minimum. */
static double folded(const struct factor *factor, double position)
{
    double bend = factor_distinct(factor) ? 0 : BEND, span = 1 + 2 * bend;
    double along = fabs(position + bend - 2 * span * floor((position + bend) / (2 * span) + 0.5));
    if (along < 2 * bend)
        return along * along / (4 * bend);
    double fraction =
        bend > 0 && span - along < 2 * bend ? 1 - (span - along) * (span - along) / (4 * bend) : along - bend;
    return fmin(fraction, 1 - 0x1p-53);
}

static struct sample *sample_of(const struct cma *cma, uint64_t config)
{
    return &cma->samples[config % (2 * (uint64_t)cma->strategy->population)];
}

static void start(struct cma *cma, const struct history *history, struct rng *rng)
{
    const struct search_options *options = history->options;
    uint64_t population = (uint64_t)cma->population;
    cma->strategy = strategy_create(cma->size, (int)population, options->settings[SIGMA]);
    for (int at = 0; at < cma->size; at++)
        cma->strategy->mean[at] = cma->starts ? rng_uniform(rng) : 0.5;
    size_t size = (size_t)cma->size;
    cma->samples = alloc_resize(cma->samples, 2 * population, sizeof *cma->samples);
    cma->vectors = alloc_resize(cma->vectors, 2 * population, 2 * size * sizeof(double));
    for (size_t at = 0; at < 2 * population; at++)
        cma->samples[at] = (struct sample){cma->vectors + 2 * at * size, cma->vectors + (2 * at + 1) * size, 0};
    cma->first = history->asked;
    cma->best = cma->best_median = INFINITY;
    cma->stagnant = cma->flat = 0;
    cma->starts++;
}

static enum offer propose(void *state, const struct history *history, struct proposal *proposal)
{
    struct cma *cma = state;
    if (!cma->strategy && (double)cma->starts > history->options->settings[RESTARTS])
        return OFFER_NEVER;
    if (!cma->strategy)
        start(cma, history, &proposal->rng);
    if (history->asked - cma->first >= (uint64_t)cma->strategy->population * (history->options->lookahead ? 2 : 1))
        return OFFER_LATER;
    /* Near a best config of discrete factors most points are taken, so later attempts reach further. */
    struct sample *sample = sample_of(cma, history->asked);
    strategy_draw(cma->strategy, &proposal->rng, power(1.15, proposal->attempt), sample);
    for (int at = 0; at < cma->size; at++)
        proposal->point[at] = folded(&cma->factors[at], sample->position[at]);
    proposal->origin = ORIGIN_SAMPLE;
    return OFFER_MADE;
}

/* The distance from the middle of a discrete factor's value at this position to that of the next. */
static double spacing_at(const struct factor *factor, double position)
{
    uint64_t count = factor_distinct(factor);
    if (count < 2)
        return 0;
    uint64_t index = factor->levels ? 0 : (uint64_t)(factor_at(factor, folded(factor, position)) - factor->min);
    index = smaller(index, count - 2);
    return factor_fraction_of(factor, index + 1) - factor_fraction_of(factor, index);
}

/* Discrete factors keep the spread at which up to two samples in five leave the mean's values. Their mean stays out of
 * the outer half of an end value, where the mirror would hide the neighbour. */
static void learn(struct cma *cma, const struct ranking *ranking)
{
    struct strategy *strategy = cma->strategy;
    struct sample *ranked = alloc_zeroed((size_t)strategy->population, sizeof *ranked);
    int usable = 0;
    for (int rank = 0; rank < strategy->population; rank++) {
        ranked[rank] = *sample_of(cma, ranking[rank].config);
        usable += ranking[rank].cost < INFINITY;
    }
    double least[MAX_COLUMNS], margin = -normal_quantile(0, 1, -40, 40, 0.25 / (cma->discrete + 1));
    for (int at = 0; at < cma->size; at++)
        least[at] = spacing_at(&cma->factors[at], strategy->mean[at]) / 2 / margin;
    strategy_update(strategy, ranked, usable, least, MAX_DEVIATION);
    for (int at = 0; at < cma->size; at++) {
        const struct factor *factor = &cma->factors[at];
        uint64_t count = factor_distinct(factor);
        if (count)
            strategy->mean[at] = median_of_three(factor_fraction_of(factor, 0), strategy->mean[at],
                                                 factor_fraction_of(factor, count - 1));
    }
    free(ranked);
}

/* Noise, or discrete factors at their least spread, never converge, but stop setting records. */
static bool is_spent(const struct cma *cma, double tolerance)
{
    const struct strategy *strategy = cma->strategy;
    double widest_real = 0, shortest = INFINITY, longest = 0;
    for (int at = 0; at < cma->size; at++) {
        widest_real = fmax(widest_real, factor_distinct(&cma->factors[at]) ? 0 : strategy_deviation(strategy, at));
        shortest = fmin(shortest, strategy->axes.lengths[at]);
        longest = fmax(longest, strategy->axes.lengths[at]);
    }
    return (cma->discrete < cma->size && widest_real < tolerance) || shortest < 2e-8 * longest ||
           cma->flat >= MAX_FLAT_GENERATIONS || cma->stagnant >= 20 + 30 * cma->size / strategy->population;
}

static void log_generation(struct cma *cma, const struct history *history, double median)
{
    uint64_t generation = cma->generations++;
    if (generation >= LOGGED_GENERATIONS)
        return;
    double *row = cma->log + generation * TABLES, *centre = cma->centres + generation * (size_t)cma->size;
    row[START] = (double)cma->starts - 1;
    row[SIZE] = cma->strategy->population;
    row[LAST_CONFIG] = (double)history->told - 1;
    row[DEVIATION] = cma->strategy->sigma;
    bool misses = history->options->requirement_count && median >= LEAST_COST_OF_MISSING / 2;
    row[MEDIAN_OBJECTIVE] = misses ? NAN : search_objective_of(history->options, median);
    for (int at = 0; at < cma->size; at++)
        centre[at] = factor_at(&cma->factors[at], folded(&cma->factors[at], cma->strategy->mean[at]));
}

static int by_cost(const void *a, const void *b)
{
    const struct ranking *one = a, *other = b;
    if (one->cost != other->cost)
        return one->cost < other->cost ? -1 : 1;
    return (one->config > other->config) - (one->config < other->config);
}

static void end_generation(struct cma *cma, const struct history *history)
{
    struct strategy *strategy = cma->strategy;
    size_t count = (size_t)strategy->population;
    struct ranking *ranking = alloc_zeroed(count, sizeof *ranking);
    for (size_t at = 0; at < count; at++) {
        /* Where a random point stood in, the sample lay among taken ones, and there is nothing more to find there. */
        const struct candidate *candidate = &history->candidates[cma->first + at];
        ranking[at] =
            (struct ranking){candidate->origin == ORIGIN_SAMPLE ? candidate->cost : INFINITY, cma->first + at};
    }
    qsort(ranking, count, sizeof *ranking, by_cost);
    double best = ranking[0].cost, median = ranking[(count - 1) / 2].cost / 2 + ranking[count / 2].cost / 2;
    /* A flat generation says nothing of direction, so the next looks further. */
    cma->flat = best == INFINITY || ranking[count - 1].cost - best <= 1e-13 * fabs(best) ? cma->flat + 1 : 0;
    if (cma->flat)
        strategy->sigma = fmin(2 * strategy->sigma, MAX_DEVIATION);
    else
        learn(cma, ranking);
    cma->stagnant = best < cma->best || median < cma->best_median ? 0 : cma->stagnant + 1;
    cma->best = fmin(cma->best, best);
    cma->best_median = fmin(cma->best_median, median);
    cma->first += count;
    log_generation(cma, history, median);
    free(ranking);
}

/* What an earlier start left in flight lies before `first`, and is passed over. */
static void tell(void *state, const struct history *history)
{
    struct cma *cma = state;
    if (!cma->strategy || history->told != cma->first + (uint64_t)cma->strategy->population)
        return;
    end_generation(cma, history);
    if (!is_spent(cma, history->options->settings[TOLERANCE]))
        return;
    strategy_destroy(cma->strategy);
    cma->strategy = NULL;
    cma->population = fmin(cma->population * history->options->settings[POPULATION_GROWTH], MAX_POPULATION);
}

static int describe(const struct search_options *options, struct search_table *listed)
{
    (void)options;
    for (int at = 0; at < TABLES; at++)
        listed[at] = tables[at];
    return TABLES;
}

static void fill(void *state, const struct history *history, int table, double *cells)
{
    const struct cma *cma = state;
    size_t rows = smaller(cma->generations, LOGGED_GENERATIONS);
    if (table == GENERATIONS)
        *cells = (double)cma->generations;
    else if (table == CENTRE)
        for (size_t at = 0; at < rows * (size_t)history->factors; at++)
            cells[at] = cma->centres[at];
    else
        for (size_t row = 0; row < rows; row++)
            cells[row] = cma->log[row * TABLES + (size_t)table];
}

const struct method cma_es_method = {.name = "cma_es",
                                     .settings = settings,
                                     .setting_count = COUNT_OF(settings),
                                     .batch_size = 16,
                                     .lookahead = 1,
                                     .check = check,
                                     .create = create,
                                     .destroy = destroy,
                                     .propose = propose,
                                     .tell = tell,
                                     .describe = describe,
                                     .fill = fill};
