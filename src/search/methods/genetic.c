/* A genetic algorithm whose generations overlap, so that a batch of any size can be bred at any time. */
#include "base/number.h"
#include "search/leaders.h"
#include "search/variation.h"

#include <math.h>
#include <stdlib.h>

enum { POPULATION, ELITE_COUNT, TOURNAMENT_SIZE, CROSSOVER_RATE, MUTATION_RATE, MUTATION_SCALE, REEVALUATE_FRACTION };

static const struct drove_param settings[] = {
    {"population", DROVE_PARAM_INTEGER, 32, 1, 65536, "How many candidates may be parents", NULL},
    {"elite_count", DROVE_PARAM_INTEGER, 2, 0, 65535, "How many of the best never retire", NULL},
    {"tournament_size", DROVE_PARAM_INTEGER, 3, 1, 65536, "A parent is the best of this many members", NULL},
    {"crossover_rate", DROVE_PARAM_REAL, 0.9, 0, 1, "The chance that a child has more than one parent", NULL},
    {"mutation_rate", DROVE_PARAM_REAL, 0.2, 0, 1, "The chance that each of a child's factors mutates", NULL},
    {"mutation_scale", DROVE_PARAM_REAL, 0.1, 1e-30, 1e6,
     "The deviation of a long mutation, as a fraction of the range", NULL},
    {"reevaluate_fraction", DROVE_PARAM_REAL, 0.25, 0, 1, "The most of the budget that evaluates leaders again", NULL},
};

/* A member retires once this many populations' worth of configs have been told after it. */
enum { LIFETIME = 8 };

/* Of mutations, those that keep mutation_scale. */
#define LONG_SHARE 0.25

/* Of the budget, so that there are always children. */
#define MOST_REEVALUATED 0.9

/* With more, newcomers could hardly displace those that have been evaluated often. */
#define NOISE_PENALTY 1

struct genetic {
    struct variation *variation;
    struct leaders members;
    uint64_t considered; /* configs that have had their chance to join */
};

static int check(struct search_options *options, struct place place, struct error *err)
{
    options->reevaluates = options->settings[REEVALUATE_FRACTION] > 0;
    if (options->settings[ELITE_COUNT] >= options->settings[POPULATION])
        return error_at(err, place, "elite_count (%.0f) must be below population (%.0f), to leave room for children",
                        options->settings[ELITE_COUNT], options->settings[POPULATION]);
    return 0;
}

static void *create(const struct history *history)
{
    struct genetic *genetic = alloc_zeroed(1, sizeof *genetic);
    genetic->variation = variation_create(history->options->space);
    return genetic;
}

static void destroy(void *state)
{
    struct genetic *genetic = state;
    variation_destroy(genetic->variation);
    leaders_free(&genetic->members);
    free(genetic);
}

/* The population becomes the best of the elites, the members that are young enough, and the newcomers. */
static void renew(struct genetic *genetic, const struct history *history)
{
    const struct search_options *options = history->options;
    struct leaders *members = &genetic->members;
    uint64_t population = (uint64_t)options->settings[POPULATION], elites = (uint64_t)options->settings[ELITE_COUNT];
    uint64_t lifetime = larger(LIFETIME * population, (options->lookahead + 1) * options->batch_size);
    for (; genetic->considered < history->told; genetic->considered++)
        if (history->candidates[genetic->considered].first == genetic->considered)
            leaders_add(members, history, genetic->considered);
    leaders_rank(members, history, NOISE_PENALTY);
    /* Where most runs fail there are too few to spare the old. */
    size_t spare = members->count - smaller(members->count, population), kept = 0;
    for (size_t at = 0; at < members->count && kept < population; at++)
        if (spare && at >= elites && history->told - members->list[at].config > lifetime)
            spare--;
        else
            members->list[kept++] = members->list[at];
    members->count = kept;
}

/* The point of the best of `size` members. */
static const double *tournament(const struct genetic *genetic, const struct history *history, int size, struct rng *rng)
{
    uint64_t best = genetic->members.count;
    for (int round = 0; round < size; round++)
        best = smaller(best, (uint64_t)rng_below(rng, (int)genetic->members.count));
    return history->candidates[genetic->members.list[best].config].point;
}

static void breed(const struct genetic *genetic, const struct history *history, struct proposal *proposal)
{
    const double *setting = history->options->settings;
    const struct variation *variation = genetic->variation;
    struct rng *rng = &proposal->rng;
    const double *mother = tournament(genetic, history, (int)setting[TOURNAMENT_SIZE], rng);
    const double *father = tournament(genetic, history, (int)setting[TOURNAMENT_SIZE], rng);
    const double *stranger = tournament(genetic, history, 1, rng);
    variation_copy(variation, proposal, mother);
    bool crosses = rng_uniform(rng) < setting[CROSSOVER_RATE];
    if (crosses) {
        /* Exchanging factors suits those that act apart. A difference between members has the length and the
         * direction of the valley that they lie in. */
        proposal->origin = ORIGIN_CROSSOVER;
        if (rng_uniform(rng) < 0.5)
            variation_mix(variation, proposal, father);
        else
            variation_shift(variation, proposal, stranger, father, 0.3 + 0.7 * rng_uniform(rng));
    }
    /* Most mutations shrink as the population closes in, or they would spoil every child near an optimum. */
    double step = setting[MUTATION_SCALE], spread = variation_distance(variation, mother, stranger) / 2;
    if (spread > 0 && rng_uniform(rng) >= LONG_SHARE)
        step = fmin(step, spread);
    variation_mutate(variation, proposal, step, setting[MUTATION_RATE], !crosses);
}

static enum offer propose(void *state, const struct history *history, struct proposal *proposal)
{
    struct genetic *genetic = state;
    const double *setting = history->options->settings;
    uint64_t population = (uint64_t)setting[POPULATION];
    /* Not for each config, or a large population with small batches would be sorted too often. */
    if (history->told - genetic->considered > population / 8)
        renew(genetic, history);
    /* The fewer have survived, the more are drawn afresh. */
    if (genetic->considered < population || rng_below(&proposal->rng, (int)population) >= (int)genetic->members.count)
        variation_draw(genetic->variation, proposal);
    else if (!leaders_reevaluate(&genetic->members, history, fmin(setting[REEVALUATE_FRACTION], MOST_REEVALUATED),
                                 proposal))
        breed(genetic, history, proposal);
    return OFFER_MADE;
}

const struct method genetic_method = {.name = "genetic",
                                      .settings = settings,
                                      .setting_count = COUNT_OF(settings),
                                      .batch_size = 32,
                                      .lookahead = 1,
                                      .check = check,
                                      .create = create,
                                      .destroy = destroy,
                                      .propose = propose};
