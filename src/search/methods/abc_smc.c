/* Approximate Bayesian computation by sequential Monte Carlo. Each config is weighted by the mixture that it was really
 * drawn from, so it is a sound particle at any tolerance that it meets, whenever it was asked for. A generation is then
 * simply the first `population` configs within its tolerance, and nothing is thrown away at the end of one. */
#include "search/method.h"

#include "base/number.h"
#include "plan/normal.h"
#include "search/mixture.h"
#include "search/posterior.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Ties, or a target that has been reached, may leave more particles than a population. So many populations are kept. */
enum { ROOM = 2 };

/* An acceptance rate is judged once it should have given this many particles. */
enum { FAIR_TRIAL = 20 };

enum { POPULATION, QUANTILE, TARGET_TOLERANCE, MAX_GENERATIONS, MIN_ACCEPTANCE };
static const struct drove_param settings[] = {
    {"population", DROVE_PARAM_INTEGER, 1000, 10, 1000000, "Particles in a generation", NULL},
    {"quantile", DROVE_PARAM_REAL, 0.5, 0.01, 0.99, "Of a generation's distances, which is the next tolerance", NULL},
    {"target_tolerance", DROVE_PARAM_REAL, 0, -1e300, 1e300, "The tolerance of the last generation", NULL},
    {"max_generations", DROVE_PARAM_INTEGER, 100, 1, 10000, "The most generations, with that from the prior", NULL},
    {"min_acceptance", DROVE_PARAM_REAL, 0, 0, 1, "The search ends when a generation accepts a smaller share", NULL},
};

enum {
    GENERATION,
    TOLERANCE,
    ESS,
    ACCEPTANCE,
    PROPOSALS,
    GENERATIONS,
    PARTICLE,
    FINAL_TOLERANCE = PARTICLE + POSTERIOR_TABLE_MEAN, /* which stands between the posterior's own tables */
    TABLES = PARTICLE + POSTERIOR_TABLES + 1
};
static const struct search_table tables[TABLES] = {
    {"generation", "Generations, of which the first is from the prior", 0, {NULL}, true},
    {"tolerance", "The distance that the generation's particles are within", 0, {"generation"}, false},
    {"ess", "The generation's effective sample size", 0, {"generation"}, false},
    {"acceptance", "The share of the generation's proposals that it accepted", 0, {"generation"}, false},
    {"proposals", "Configs evaluated during the generation", 0, {"generation"}, true},
    {"generations", "Complete generations", 0, {NULL}, true},
    POSTERIOR_PARTICLE_TABLES,
    {"posterior_tolerance", "The distance that the posterior's particles are within", 0, {NULL}, false},
    POSTERIOR_STATISTIC_TABLES,
};

/* A mixture, and the first config that was drawn from it. */
struct source {
    struct mixture *mixture;
    uint64_t first;
    struct source *next;
};

struct abc {
    const double *settings;
    size_t size, population;
    double *scores;                 /* of each config: its point as quantiles of the standard normal */
    struct source *oldest, *newest; /* those with configs still to be told */
    bool is_outdated, is_finished;  /* the newest source; the search */
    /* The told configs that are within the last complete generation's tolerance, in order. */
    struct particle *particles;
    size_t count, capacity;
    double last_tolerance;
    /* The generation in progress. Its members are those it inherited and those it has accepted. */
    double tolerance;
    size_t members, accepted, evaluations;
    size_t generations;
    double (*log)[GENERATIONS]; /* of each complete one, by table */
};

static void *create(const struct history *history)
{
    struct abc *abc = alloc_zeroed(1, sizeof *abc);
    abc->settings = history->options->settings;
    abc->size = (size_t)history->factors;
    abc->population = (size_t)abc->settings[POPULATION];
    abc->oldest = abc->newest = alloc_zeroed(1, sizeof *abc->newest);
    abc->newest->mixture = mixture_create(history->factors, NULL, NULL, 0);
    abc->tolerance = abc->last_tolerance = DBL_MAX;
    abc->log = alloc_zeroed((size_t)abc->settings[MAX_GENERATIONS], sizeof *abc->log);
    return abc;
}

static void drop_oldest(struct abc *abc)
{
    struct source *source = abc->oldest;
    abc->oldest = source->next;
    mixture_destroy(source->mixture);
    free(source);
}

static void destroy(void *state)
{
    struct abc *abc = state;
    while (abc->oldest)
        drop_oldest(abc);
    free(abc->scores);
    free(abc->particles);
    free(abc->log);
    free(abc);
}

/* The mixture is fitted to the particles that meet the new tolerance already, unless they are few. */
static void add_source(struct abc *abc, uint64_t first)
{
    bool are_few = abc->members < larger(abc->population / 20, 10 * abc->size);
    struct posterior guide =
        posterior_within(abc->particles, abc->count, are_few ? abc->last_tolerance : abc->tolerance, abc->count);
    const double **points = alloc_zeroed(guide.count, sizeof *points);
    for (size_t at = 0; at < guide.count; at++)
        points[at] = abc->scores + guide.configs[at] * abc->size;
    abc->newest = abc->newest->next = alloc_zeroed(1, sizeof *abc->newest);
    abc->newest->mixture = mixture_create((int)abc->size, points, guide.weights, guide.count);
    abc->newest->first = first;
    abc->is_outdated = false;
    free(points);
    posterior_free(&guide);
}

static enum offer propose(void *state, const struct history *history, struct proposal *proposal)
{
    struct abc *abc = state;
    uint64_t config = history->asked;
    if (abc->is_finished)
        return OFFER_NEVER;
    if (abc->is_outdated)
        add_source(abc, config);
    if ((config & (config - 1)) == 0)
        abc->scores = alloc_resize(abc->scores, 2 * config + 1, abc->size * sizeof(double));
    double *scores = abc->scores + config * abc->size;
    mixture_draw(abc->newest->mixture, &proposal->rng, scores);
    for (size_t at = 0; at < abc->size; at++)
        proposal->point[at] = normal_below(scores[at]);
    proposal->origin = abc->generations ? ORIGIN_SAMPLE : ORIGIN_RANDOM;
    return OFFER_MADE;
}

/* The distance of the particle that has this rank, from 1. */
static double distance_ranked(const struct abc *abc, size_t rank)
{
    double *distances = alloc_zeroed(abc->count, sizeof *distances);
    for (size_t at = 0; at < abc->count; at++)
        distances[at] = abc->particles[at].distance;
    number_sort(distances, abc->count);
    double distance = distances[rank - 1];
    free(distances);
    return distance;
}

/* The least tolerance that a population meets, or all the particles if there are fewer. */
static double tolerance_reached(const struct abc *abc)
{
    return fmax(distance_ranked(abc, smaller(abc->count, abc->population)), abc->settings[TARGET_TOLERANCE]);
}

static void end_generation(struct abc *abc)
{
    size_t kept = 0;
    for (size_t at = 0; at < abc->count; at++)
        if (abc->particles[at].distance <= abc->tolerance)
            abc->particles[kept++] = abc->particles[at];
    abc->count = kept;
    struct posterior posterior = posterior_within(abc->particles, kept, abc->tolerance, kept);
    double *row = abc->log[abc->generations++], target = abc->settings[TARGET_TOLERANCE];
    row[TOLERANCE] = abc->last_tolerance = tolerance_reached(abc);
    row[ESS] = posterior.ess;
    row[ACCEPTANCE] = (double)abc->accepted / (double)abc->evaluations;
    row[PROPOSALS] = (double)abc->evaluations;
    posterior_free(&posterior);
    abc->is_finished = abc->last_tolerance <= target || (double)abc->generations == abc->settings[MAX_GENERATIONS];

    /* Where ties put the quantile at the last tolerance, the next generation takes anything nearer. */
    double quantile = distance_ranked(abc, (size_t)ceil(abc->settings[QUANTILE] * (double)kept));
    abc->tolerance = fmax(fmin(quantile, nextafter(abc->last_tolerance, -INFINITY)), target);
    abc->members = abc->accepted = abc->evaluations = 0;
    for (size_t at = 0; at < kept; at++)
        abc->members += abc->particles[at].distance <= abc->tolerance;
    abc->is_outdated = true;
}

static void add_particle(struct abc *abc, uint64_t config, double distance)
{
    if (abc->count == abc->capacity)
        abc->particles = alloc_resize(abc->particles, abc->capacity += abc->capacity + 64, sizeof *abc->particles);
    double log_weight = mixture_log_weight(abc->oldest->mixture, abc->scores + config * abc->size);
    abc->particles[abc->count++] = (struct particle){config, distance, log_weight};
}

static void tell(void *state, const struct history *history)
{
    struct abc *abc = state;
    uint64_t config = history->told - 1;
    double distance = history->candidates[config].cost;
    while (abc->oldest->next && abc->oldest->next->first <= config)
        drop_oldest(abc);
    if (distance < abc->last_tolerance || (distance == abc->last_tolerance && abc->count < ROOM * abc->population))
        add_particle(abc, config, distance);
    if (abc->is_finished)
        return;
    abc->evaluations++;
    abc->accepted += distance <= abc->tolerance;
    abc->members += distance <= abc->tolerance;
    double due = abc->settings[MIN_ACCEPTANCE] * (double)abc->evaluations;
    bool is_too_slow = due >= FAIR_TRIAL && (double)abc->accepted < due;
    if (abc->members == abc->population)
        end_generation(abc);
    abc->is_finished |= is_too_slow;
}

static int describe(const struct search_options *options, struct search_table *listed)
{
    memcpy(listed, tables, sizeof tables);
    listed[GENERATION].length = (uint64_t)options->settings[MAX_GENERATIONS];
    listed[PARTICLE].length = ROOM * (uint64_t)options->settings[POPULATION];
    return TABLES;
}

/* The posterior is of the nearest configs so far, so an unfinished generation lowers its tolerance. Until one is
 * complete they are only a sample of the prior, and its tables stay blank. */
static void fill(void *state, const struct history *history, int table, double *cells)
{
    const struct abc *abc = state;
    for (size_t at = 0; at < abc->generations && table < GENERATIONS; at++)
        cells[at] = abc->log[at][table];
    if (table == GENERATIONS)
        *cells = (double)abc->generations;
    if (table <= GENERATIONS || abc->generations == 0)
        return;
    double tolerance = tolerance_reached(abc);
    if (table == FINAL_TOLERANCE) {
        *cells = tolerance;
        return;
    }
    struct posterior posterior = posterior_within(abc->particles, abc->count, tolerance, ROOM * abc->population);
    posterior_fill(&posterior, history, (enum posterior_table)(table - PARTICLE - (table > FINAL_TOLERANCE)), cells);
    posterior_free(&posterior);
}

static void warn(const struct search_options *options, struct text *warnings)
{
    if ((double)options->space->samples < 2 * options->settings[POPULATION])
        text_printf(warnings,
                    "abc_smc will get little further than the prior; make max_evaluations many times the population, "
                    "which is %.0f\n",
                    options->settings[POPULATION]);
}

const struct method abc_smc_method = {.name = "abc_smc",
                                      .settings = settings,
                                      .setting_count = COUNT_OF(settings),
                                      .batch_size = 250,
                                      .lookahead = 1,
                                      .samples_posterior = true,
                                      .warn = warn,
                                      .create = create,
                                      .destroy = destroy,
                                      .propose = propose,
                                      .tell = tell,
                                      .describe = describe,
                                      .fill = fill};
