#include "search/history.h"

#include "base/hash.h"
#include "base/number.h"
#include "plan/formulas.h"
#include "plan/plan.h"
#include "search/criteria.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_PER_BLOCK = 256, NOISE_PENALTY = 5 };

const char *const origin_names[ORIGINS] = {"none",   "random",       "mutation",  "crossover",
                                           "sample", "reevaluation", "validation"};

void history_init(struct history *history, const struct search_options *options)
{
    *history = (struct history){.options = options, .factors = options->space->factor_count, .slot_count = 64};
    history->slots = alloc_zeroed(history->slot_count, sizeof *history->slots);
}

void history_free(struct history *history)
{
    for (uint64_t config = 0; config < history->asked; config++) {
        struct candidate *candidate = &history->candidates[config];
        for (int at = 0; candidate->required && at < history->options->requirement_count; at++)
            free(candidate->required[at]);
        free(candidate->required);
        free(candidate->costs);
    }
    free(history->candidates);
    free(history->slots);
    arena_free(&history->arena);
}

static void decode(const struct history *history, const double *point, double *values)
{
    for (int at = 0; at < history->factors; at++)
        values[at] = factor_at(&history->options->space->factors[at], point[at]) + 0.0;
}

/* The slot that has these values, or else the empty one where they belong. */
static uint32_t *slot_of(const struct history *history, const double *values)
{
    size_t bytes = (size_t)history->factors * sizeof *values;
    for (uint64_t at = hash_bytes(0, values, bytes);; at++) {
        uint32_t *slot = &history->slots[at & (history->slot_count - 1)];
        if (!*slot || memcmp(history->candidates[*slot - 1].values, values, bytes) == 0)
            return slot;
    }
}

bool history_holds(const struct history *history, const double *point)
{
    double values[MAX_COLUMNS];
    decode(history, point, values);
    return *slot_of(history, values) != 0;
}

bool history_allows(const struct history *history, const double *point)
{
    double values[MAX_COLUMNS];
    if (!history->options->plan)
        return true;
    decode(history, point, values);
    return formulas_allow_proposal(history->options->plan, values);
}

static void widen_slots(struct history *history)
{
    uint32_t *old = history->slots;
    history->slots = alloc_zeroed(history->slot_count *= 2, sizeof *old);
    for (uint64_t at = 0; at < history->slot_count / 2; at++)
        if (old[at])
            *slot_of(history, history->candidates[old[at] - 1].values) = old[at];
    free(old);
}

static struct candidate *append(struct history *history, struct candidate candidate)
{
    uint64_t config = history->asked++;
    if ((config & (config - 1)) == 0)
        history->candidates = alloc_resize(history->candidates, 2 * config + 1, sizeof candidate);
    if (config % ROWS_PER_BLOCK == 0)
        history->spare = arena_zeroed(&history->arena, ROWS_PER_BLOCK, 2 * (size_t)history->factors * sizeof(double));
    if (2 * history->asked > history->slot_count)
        widen_slots(history);
    candidate.cost = INFINITY;
    history->candidates[config] = candidate;
    return &history->candidates[config];
}

void history_add(struct history *history, const double *point, enum origin origin, uint32_t batch)
{
    struct candidate *added = append(
        history, (struct candidate){.origin = origin, .batch = batch, .first = history->asked, .times_asked = 1});
    double *kept = history->spare, *values = kept + history->factors;
    history->spare = values + history->factors;
    decode(history, point, values);
    added->point = memcpy(kept, point, (size_t)history->factors * sizeof *point);
    added->values = values;
    *slot_of(history, values) = (uint32_t)history->asked;
}

void history_repeat(struct history *history, uint64_t first, uint32_t batch)
{
    struct candidate *original = &history->candidates[first];
    append(history, (struct candidate){.point = original->point,
                                       .values = original->values,
                                       .origin = ORIGIN_REEVALUATION,
                                       .batch = batch,
                                       .first = first,
                                       .replicate_offset = original->times_asked++ * history->options->replicates});
}

double history_cost_of(const struct search_options *options, double objective)
{
    return isfinite(objective) ? (options->maximizes ? -objective : objective) + 0.0 : INFINITY;
}

/* Each part is divided first, so that large values do not add up to the worst. */
double history_aggregate(double *values, uint64_t count, enum aggregate aggregate)
{
    if (aggregate == AGGREGATE_MEDIAN) {
        number_sort(values, count);
        return count % 2 ? values[count / 2] : values[count / 2 - 1] / 2 + values[count / 2] / 2;
    }
    double sum = 0, parts = 0;
    for (uint64_t at = 0; at < count; at++) {
        sum += values[at];
        parts += values[at] / (double)count;
    }
    return isfinite(sum) ? sum / (double)count : parts;
}

/* Noise often falls as a search closes in, so only the latest candidates count. */
static void learn_noise(struct history *history, double gap)
{
    history->checks++;
    if (!isfinite(gap))
        return;
    history->gaps[history->checks_passed++ % NOISE_MEMORY] = fabs(gap);
    history->noise = history_aggregate(history->gaps, smaller(history->checks_passed, NOISE_MEMORY), AGGREGATE_MEAN);
}

static void pool(struct history *history, const struct candidate *told, const double *costs)
{
    const struct search_options *options = history->options;
    struct candidate *first = &history->candidates[told->first];
    uint64_t before = first->times_told * options->replicates, count = before + options->replicates;
    history->has_seen_noise |= told->outputs[OUTPUT_OBJECTIVE] != first->outputs[OUTPUT_OBJECTIVE];
    for (uint64_t at = 1; at < options->replicates; at++)
        history->has_seen_noise |= costs[at] != costs[0];
    if (first->times_told == 1)
        learn_noise(history, told->outputs[OUTPUT_OBJECTIVE] - first->outputs[OUTPUT_OBJECTIVE]);
    first->cost = told->outputs[OUTPUT_OBJECTIVE];
    if (!options->reevaluates)
        return;
    first->costs = alloc_resize(first->costs, count, sizeof *costs);
    memcpy(first->costs + before, costs, options->replicates * sizeof *costs);
    first->cost = history_aggregate(first->costs, count, options->outputs[OUTPUT_OBJECTIVE].aggregate);
}

void history_required(const struct history *history, uint64_t config, double costs[MAX_REQUIREMENTS])
{
    const struct search_options *options = history->options;
    const struct candidate *first = &history->candidates[config];
    for (int at = 0; at < options->requirement_count; at++)
        costs[at] = first->required ? history_aggregate(first->required[at], first->times_told * options->replicates,
                                                        search_requirement(options, at)->aggregate)
                                    : first->criteria[options->objective_count + at];
}

static void pool_required(const struct search_options *options, struct candidate *first, int at, const double *costs)
{
    uint64_t count = first->times_told * options->replicates;
    if (!first->required)
        first->required = alloc_zeroed((size_t)options->requirement_count, sizeof *first->required);
    first->required[at] = alloc_resize(first->required[at], count, sizeof *costs);
    memcpy(first->required[at] + count - options->replicates, costs, options->replicates * sizeof *costs);
}

/* After the objective has been pooled. `costs` is room for the replicates. */
static void tell_criteria(struct history *history, struct candidate *told, const double *const *replicates,
                          double *costs)
{
    const struct search_options *options = history->options;
    struct candidate *first = &history->candidates[told->first];
    int count = options->objective_count + options->requirement_count;
    if (count == 0)
        return;
    told->criteria = arena_zeroed(&history->arena, (size_t)count, sizeof *told->criteria);
    for (int at = 0; at < count; at++) {
        const struct output_options *criterion = search_criterion(options, at);
        for (uint64_t run = 0; run < options->replicates; run++) {
            costs[run] = criterion_cost_of(criterion, replicates[at][run]);
            history->has_seen_noise |= costs[run] != costs[0];
        }
        told->criteria[at] = history_aggregate(costs, options->replicates, criterion->aggregate);
        history->has_seen_noise |= told->criteria[at] != first->criteria[at];
        if (options->reevaluates && at >= options->objective_count)
            pool_required(options, first, at - options->objective_count, costs);
    }
    double required[MAX_REQUIREMENTS] = {0};
    history_required(history, told->first, required);
    first->miss = requirements_miss(options, required);
    if (first->miss > 0 && isfinite(first->cost))
        first->cost = cost_of_missing(first->miss);
}

void history_tell(struct history *history, const double *const replicates[OUTPUTS])
{
    const struct search_options *options = history->options;
    struct candidate *told = &history->candidates[history->told++];
    double *values = alloc_resize(NULL, options->replicates, sizeof *values);
    for (enum output output = 0; output < OUTPUT_CRITERIA; output++) {
        told->outputs[output] = INFINITY;
        if (!options->outputs[output].reducer)
            continue;
        uint64_t count = 0;
        for (const double *value = replicates[output]; value < replicates[output] + options->replicates; value++)
            if (isfinite(*value) || output == OUTPUT_OBJECTIVE)
                values[count++] = output == OUTPUT_OBJECTIVE ? history_cost_of(options, *value) : *value + 0.0;
        if (count)
            told->outputs[output] = history_aggregate(values, count, options->outputs[output].aggregate);
        if (output == OUTPUT_OBJECTIVE)
            pool(history, told, values);
    }
    history->candidates[told->first].times_told++;
    tell_criteria(history, told, replicates + OUTPUT_CRITERIA, values);
    free(values);
}

double history_penalised_cost(const struct history *history, uint64_t config, double noise_penalty)
{
    const struct candidate *candidate = &history->candidates[config];
    return candidate->cost + noise_penalty * history->noise / candidate->times_told;
}

bool history_is_better(const struct history *history, uint64_t config, uint64_t other)
{
    double cost = history_penalised_cost(history, config, NOISE_PENALTY),
           others = history_penalised_cost(history, other, NOISE_PENALTY);
    return cost != others ? cost < others : config < other;
}
