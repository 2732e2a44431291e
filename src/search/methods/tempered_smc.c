/* Sequential Monte Carlo through the prior times the likelihood to a power, which rises from 0 to 1. Each generation is
 * drawn afresh from a mixture fitted to the one before, and weighted by it, so that no config waits for another and the
 * last generation alone is an importance sample of the posterior. docs/reference/tempered-smc.md has the method. */
#include "search/method.h"

#include "base/number.h"
#include "plan/normal.h"
#include "search/mixture.h"
#include "search/posterior.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A generation ends at so many populations of configs, whatever they count for. */
enum { ROOM = 50 };

enum { MAX_GENERATIONS = 500, BISECTIONS = 40 };

enum { POPULATION, ESS_SHARE };
static const struct drove_param settings[] = {
    {"population", DROVE_PARAM_INTEGER, 1000, 10, 100000, "The effective sample size at which the search ends", NULL},
    {"ess_share", DROVE_PARAM_REAL, 0.3, 0.05, 0.95, "Of a generation's ESS, which a rise in the power leaves", NULL},
};

enum { GENERATION, POWER, ESS, PROPOSALS, GENERATIONS, PARTICLE, TABLES = PARTICLE + POSTERIOR_TABLES };
static const struct search_table tables[TABLES] = {
    {"generation", "Generations, of which the first is from the prior", MAX_GENERATIONS, {NULL}, true},
    {"power", "The power of the likelihood that the generation reached; 1 is the posterior", 0, {"generation"}, false},
    {"ess", "The generation's effective sample size at that power", 0, {"generation"}, false},
    {"proposals", "Configs evaluated during the generation", 0, {"generation"}, true},
    {"generations", "Complete generations", 0, {NULL}, true},
    POSTERIOR_PARTICLE_TABLES,
    POSTERIOR_STATISTIC_TABLES,
};

struct smc {
    size_t size, population;
    double ess_share;
    double *scores;          /* of each config: its point as quantiles of the standard normal */
    struct mixture *mixture; /* of the generation in progress */
    uint64_t first;          /* the first config that was drawn from it */
    double power;            /* that it was fitted at */
    /* The generation's configs that have a distance, each with the log of the prior's density over the mixture's. */
    struct particle *particles;
    size_t count, evaluations;
    struct posterior guide; /* what the mixture was fitted to */
    bool is_finished;
    size_t generations;
    double log[MAX_GENERATIONS][GENERATIONS]; /* of each complete one, by table */
};

static void *create(const struct history *history)
{
    struct smc *smc = alloc_zeroed(1, sizeof *smc);
    smc->size = (size_t)history->factors;
    smc->population = (size_t)history->options->settings[POPULATION];
    smc->ess_share = history->options->settings[ESS_SHARE];
    smc->mixture = mixture_create(history->factors, NULL, NULL, 0);
    smc->particles = alloc_zeroed(ROOM * smc->population, sizeof *smc->particles);
    return smc;
}

static void destroy(void *state)
{
    struct smc *smc = state;
    mixture_destroy(smc->mixture);
    posterior_free(&smc->guide);
    free(smc->scores);
    free(smc->particles);
    free(smc);
}

static enum offer propose(void *state, const struct history *history, struct proposal *proposal)
{
    struct smc *smc = state;
    uint64_t config = history->asked;
    if (smc->is_finished)
        return OFFER_NEVER;
    if ((config & (config - 1)) == 0)
        smc->scores = alloc_resize(smc->scores, 2 * config + 1, smc->size * sizeof(double));
    double *scores = smc->scores + config * smc->size;
    mixture_draw(smc->mixture, &proposal->rng, scores);
    for (size_t at = 0; at < smc->size; at++)
        proposal->point[at] = normal_below(scores[at]);
    proposal->origin = smc->generations ? ORIGIN_SAMPLE : ORIGIN_RANDOM;
    return OFFER_MADE;
}

static double ess_at(const struct smc *smc, double power)
{
    struct posterior posterior = posterior_tempered(smc->particles, smc->count, power);
    posterior_free(&posterior);
    return posterior.ess;
}

/* The fewest independent particles that a mixture is fitted to. */
static double least_ess(const struct smc *smc)
{
    return (double)larger(smc->population / 20, 10 * smc->size + 10);
}

/* The power at which the ESS falls to `wanted`. Distances may be of any size, so the rise is first found to within a
 * factor of 16. */
static double next_power(const struct smc *smc, double wanted)
{
    double high = 1 - smc->power;
    if (ess_at(smc, 1) >= wanted)
        return 1;
    while (smc->power + high / 16 > smc->power && ess_at(smc, smc->power + high / 16) < wanted)
        high /= 16;
    double low = high / 16;
    for (int step = 0; step < BISECTIONS; step++) {
        double middle = (low + high) / 2;
        *(ess_at(smc, smc->power + middle) >= wanted ? &low : &high) = middle;
    }
    return smc->power + low;
}

static void fit_mixture(struct smc *smc)
{
    posterior_free(&smc->guide);
    smc->guide = posterior_tempered(smc->particles, smc->count, smc->power);
    const double **points = alloc_zeroed(smc->count, sizeof *points);
    for (size_t at = 0; at < smc->count; at++)
        points[at] = smc->scores + smc->guide.configs[at] * smc->size;
    mixture_destroy(smc->mixture);
    smc->mixture = mixture_create((int)smc->size, points, smc->guide.weights, smc->count);
    free(points);
}

/* One that is too poor to fit a mixture to ends the search. */
static void end_generation(struct smc *smc, const struct history *history, double ess)
{
    double *row = smc->log[smc->generations++];
    smc->is_finished = smc->power == 1 || ess <= least_ess(smc) || smc->generations == MAX_GENERATIONS;
    if (!smc->is_finished)
        smc->power = next_power(smc, fmax(smc->ess_share * ess, least_ess(smc)));
    row[POWER] = smc->power;
    row[ESS] = ess_at(smc, smc->power);
    row[PROPOSALS] = (double)smc->evaluations;
    if (smc->is_finished)
        return;
    fit_mixture(smc);
    smc->first = history->asked;
    smc->count = smc->evaluations = 0;
}

/* A generation ends with a batch. What a lookahead drew from the mixture before is not used. */
static void tell(void *state, const struct history *history)
{
    struct smc *smc = state;
    uint64_t config = history->told - 1;
    double distance = history->candidates[config].cost;
    if (smc->is_finished)
        return;
    smc->evaluations++;
    if (config < smc->first)
        return;
    if (isfinite(distance))
        smc->particles[smc->count++] =
            (struct particle){config, distance, mixture_log_weight(smc->mixture, smc->scores + config * smc->size)};
    bool is_full = history->told - smc->first == ROOM * smc->population;
    if (!is_full && history->told % history->options->batch_size)
        return;
    double ess = ess_at(smc, smc->power), enough = smc->power == 1 ? (double)smc->population : 4 * least_ess(smc);
    if (is_full || ess >= enough)
        end_generation(smc, history, ess);
}

static int describe(const struct search_options *options, struct search_table *listed)
{
    memcpy(listed, tables, sizeof tables);
    listed[PARTICLE].length = ROOM * (uint64_t)options->settings[POPULATION];
    return TABLES;
}

/* The posterior's tables stay blank until the power is 1. They are then of the generation that reached it, until the
 * last counts for more. */
static void fill(void *state, const struct history *history, int table, double *cells)
{
    const struct smc *smc = state;
    for (size_t at = 0; at < smc->generations && table < GENERATIONS; at++)
        cells[at] = smc->log[at][table];
    if (table == GENERATIONS)
        *cells = (double)smc->generations;
    if (table <= GENERATIONS || smc->power < 1)
        return;
    struct posterior last = posterior_tempered(smc->particles, smc->count, 1);
    const struct posterior *posterior = smc->is_finished || last.ess > smc->guide.ess ? &last : &smc->guide;
    posterior_fill(posterior, history, (enum posterior_table)(table - PARTICLE), cells);
    posterior_free(&last);
}

const struct method tempered_smc_method = {.name = "tempered_smc",
                                           .settings = settings,
                                           .setting_count = COUNT_OF(settings),
                                           .batch_size = 250,
                                           .samples_posterior = true,
                                           .needs_likelihood = true,
                                           .create = create,
                                           .destroy = destroy,
                                           .propose = propose,
                                           .tell = tell,
                                           .describe = describe,
                                           .fill = fill};
