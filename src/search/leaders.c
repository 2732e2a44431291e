#include "search/leaders.h"

#include <math.h>
#include <stdlib.h>

void leaders_free(struct leaders *leaders)
{
    free(leaders->list);
}

void leaders_add(struct leaders *leaders, const struct history *history, uint64_t config)
{
    if (!isfinite(history->candidates[config].cost))
        return;
    if (leaders->count == leaders->capacity)
        leaders->list = alloc_resize(leaders->list, leaders->capacity = 2 * leaders->count + 8, sizeof *leaders->list);
    leaders->list[leaders->count++] = (struct leader){.config = config};
}

static int compare_leaders(const void *a, const void *b)
{
    const struct leader *one = a, *other = b;
    if (one->penalised_cost != other->penalised_cost)
        return one->penalised_cost < other->penalised_cost ? -1 : 1;
    return (one->config < other->config) - (one->config > other->config);
}

void leaders_rank(struct leaders *leaders, const struct history *history, double noise_penalty)
{
    size_t kept = 0;
    for (size_t at = 0; at < leaders->count; at++) {
        uint64_t config = leaders->list[at].config;
        if (isfinite(history->candidates[config].cost))
            leaders->list[kept++] = (struct leader){config, history_penalised_cost(history, config, noise_penalty)};
    }
    leaders->count = kept;
    if (kept)
        qsort(leaders->list, kept, sizeof *leaders->list, compare_leaders);
}

/* Evaluating again is of little use without noise. Where runs often fail, it would leave no leader standing. */
static bool is_due(const struct history *history, double share, struct rng *rng)
{
    if (history->checks_passed >= NOISE_MEMORY && history->noise == 0)
        share /= 10;
    double passing = (double)(history->checks_passed + 4) / (double)(history->checks + 4);
    return floor(share * (double)(history->asked + 1)) > floor(share * (double)history->asked) &&
           rng_uniform(rng) < passing * passing * passing;
}

bool leaders_reevaluate(const struct leaders *leaders, const struct history *history, double share,
                        struct proposal *proposal)
{
    if (!is_due(history, share, &proposal->rng))
        return false;
    /* Half go to whatever looks best, which finds out luck. The rest make sure of those that have lasted. */
    double noise_penalty = rng_uniform(&proposal->rng) < 0.5 ? 0 : 3, least = INFINITY;
    for (size_t at = 0; at < leaders->count; at++) {
        uint64_t config = leaders->list[at].config;
        double penalised_cost = history_penalised_cost(history, config, noise_penalty);
        if (penalised_cost < least && history_may_repeat(&history->candidates[config])) {
            least = penalised_cost;
            proposal->origin = ORIGIN_REEVALUATION;
            proposal->first = config;
        }
    }
    return least < INFINITY;
}
