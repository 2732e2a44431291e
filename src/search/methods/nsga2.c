/* NSGA-II, of Deb, Pratap, Agarwal and Meyarivan. Its generations overlap, so that a batch of any size can be bred at
 * any time. */
#include "base/number.h"
#include "search/pareto.h"
#include "search/variation.h"

#include <math.h>
#include <stdlib.h>

enum { POPULATION, CROSSOVER_RATE, CROSSOVER_INDEX, MUTATION_SCALE };

static const struct drove_param settings[] = {
    {"population", DROVE_PARAM_INTEGER, 64, 4, 4096, "How many candidates may be parents", NULL},
    {"crossover_rate", DROVE_PARAM_REAL, 0.9, 0, 1, "The chance that a child has two parents", NULL},
    {"crossover_index", DROVE_PARAM_REAL, 10, 0, 1000, "The larger, the nearer a child is to a parent", NULL},
    {"mutation_scale", DROVE_PARAM_REAL, 0.1, 1e-30, 1e6, "The deviation of a mutation, as a fraction of the range",
     NULL},
};

struct member {
    uint64_t config;
    const double *costs;
    int objectives;
    double miss;
    size_t rank;    /* 0 if none dominates it, and otherwise one more than the highest of those that do */
    double spacing; /* the crowding distance within its rank */
    double key;     /* for a sort */
};

struct nsga2 {
    struct variation *variation;
    struct member *members; /* best first */
    size_t count;
    uint64_t considered; /* configs that have had their chance to join */
};

static void *create(const struct history *history)
{
    struct nsga2 *nsga2 = alloc_zeroed(1, sizeof *nsga2);
    nsga2->variation = variation_create(history->options->space);
    nsga2->members = alloc_zeroed(2 * (size_t)history->options->settings[POPULATION], sizeof *nsga2->members);
    return nsga2;
}

static void destroy(void *state)
{
    struct nsga2 *nsga2 = state;
    variation_destroy(nsga2->variation);
    free(nsga2->members);
    free(nsga2);
}

/* Every order ends with this, since qsort() may leave equals either way round. The younger go first, so that a search
 * drifts across level ground. */
static int by_youth(const struct member *one, const struct member *other)
{
    return number_order_counts(&other->config, &one->config);
}

static int by_costs(const void *a, const void *b)
{
    const struct member *one = a, *other = b;
    if (one->miss != other->miss)
        return one->miss < other->miss ? -1 : 1;
    int order = pareto_order(one->costs, other->costs, one->objectives);
    return order ? order : by_youth(one, other);
}

static int by_rank_and_key(const void *a, const void *b)
{
    const struct member *one = a, *other = b;
    if (one->rank != other->rank)
        return one->rank < other->rank ? -1 : 1;
    if (one->key != other->key)
        return one->key < other->key ? -1 : 1;
    return by_youth(one, other);
}

/* In this order all that dominate a member come before it. One that misses the requirements by less dominates, and so
 * does one with equal objectives, which keeps copies from filling the population. */
static void rank(struct member *members, size_t count)
{
    qsort(members, count, sizeof *members, by_costs);
    for (struct member *member = members; member < members + count; member++) {
        member->rank = 0;
        member->spacing = 0;
        for (const struct member *other = members; other < member; other++)
            if (other->rank >= member->rank &&
                (other->miss < member->miss || pareto_is_no_worse(other->costs, member->costs, member->objectives)))
                member->rank = other->rank + 1;
    }
}

/* Halves keep the differences of the largest values finite. */
static void add_spacing(struct member *members, size_t count, int objective)
{
    for (size_t at = 0; at < count; at++)
        members[at].key = members[at].costs[objective] / 2;
    qsort(members, count, sizeof *members, by_rank_and_key);
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && members[last + 1].rank == members[first].rank)
            last++;
        double span = members[last].key - members[first].key;
        if (span == 0)
            continue;
        members[first].spacing = members[last].spacing = INFINITY;
        for (size_t at = first + 1; at < last; at++)
            members[at].spacing += (members[at + 1].key - members[at - 1].key) / span;
    }
}

/* The population becomes the best of its members and of up to as many newcomers. */
static void renew(struct nsga2 *nsga2, const struct history *history, size_t population)
{
    struct member *members = nsga2->members;
    int objectives = history->options->objective_count;
    for (; nsga2->considered < history->told && nsga2->count < 2 * population; nsga2->considered++) {
        const struct candidate *told = &history->candidates[nsga2->considered];
        if (pareto_has_values(history, nsga2->considered))
            members[nsga2->count++] = (struct member){
                .config = nsga2->considered, .costs = told->criteria, .objectives = objectives, .miss = told->miss};
    }
    rank(members, nsga2->count);
    for (int objective = 0; objective < objectives; objective++)
        add_spacing(members, nsga2->count, objective);
    for (size_t at = 0; at < nsga2->count; at++)
        members[at].key = -members[at].spacing;
    qsort(members, nsga2->count, sizeof *members, by_rank_and_key);
    nsga2->count = smaller(nsga2->count, population);
}

/* The point of the better of two members. */
static const double *parent(const struct nsga2 *nsga2, const struct history *history, struct rng *rng)
{
    int one = rng_below(rng, (int)nsga2->count), other = rng_below(rng, (int)nsga2->count);
    return history->candidates[nsga2->members[one < other ? one : other].config].point;
}

static enum offer propose(void *state, const struct history *history, struct proposal *proposal)
{
    struct nsga2 *nsga2 = state;
    const double *setting = history->options->settings;
    struct rng *rng = &proposal->rng;
    size_t population = (size_t)setting[POPULATION];
    while (history->told - nsga2->considered > population / 8)
        renew(nsga2, history, population);
    /* The fewer have survived, the more are drawn afresh. */
    if (rng_below(rng, (int)population) >= (int)nsga2->count) {
        variation_draw(nsga2->variation, proposal);
        return OFFER_MADE;
    }
    variation_copy(nsga2->variation, proposal, parent(nsga2, history, rng));
    bool crosses = rng_uniform(rng) < setting[CROSSOVER_RATE];
    if (crosses) {
        proposal->origin = ORIGIN_CROSSOVER;
        variation_blend(nsga2->variation, proposal, parent(nsga2, history, rng), setting[CROSSOVER_INDEX]);
    }
    variation_mutate(nsga2->variation, proposal, setting[MUTATION_SCALE], fmin(1.0 / history->factors, 0.5), !crosses);
    return OFFER_MADE;
}

const struct method nsga2_method = {.name = "nsga2",
                                    .settings = settings,
                                    .setting_count = COUNT_OF(settings),
                                    .batch_size = 32,
                                    .lookahead = 1,
                                    .trades_off = true,
                                    .create = create,
                                    .destroy = destroy,
                                    .propose = propose};
