#include "search/validation.h"

#include "base/number.h"
#include "measure/summary.h"
#include "search/criteria.h"
#include "search/method.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_RUNS = 20, MOST_RUNS = 1000, BUDGET_PARTS = 10 };

/* The first batch is one of this many parts of the runs. */
enum { FIRST_BATCH_PARTS = 8, FEWEST_IN_FIRST_BATCH = 4 };

uint64_t validation_default_runs(const struct search_options *options)
{
    if (!options->outputs[OUTPUT_OBJECTIVE].reducer || options->method->samples_posterior)
        return 0;
    return smaller(larger(options->space->samples * options->replicates / BUDGET_PARTS, FEWEST_RUNS), MOST_RUNS);
}

static void ask_up_to(struct validation *validation, const struct history *history, uint64_t configs, uint32_t batch)
{
    const struct candidate *best = &history->candidates[validation->best];
    for (; validation->asked < configs; validation->asked++)
        validation->candidates[validation->asked] = (struct candidate){
            .point = best->point,
            .values = best->values,
            .origin = ORIGIN_VALIDATION,
            .batch = batch,
            .first = validation->best,
            .replicate_offset = validation->replicate_offset + validation->asked * history->options->replicates};
}

void validation_begin(struct validation *validation, const struct history *history, uint64_t best, uint32_t batch)
{
    const struct search_options *options = history->options;
    uint64_t configs = validation_configs(options), replicates = options->replicates;
    validation->best = best;
    validation->candidates = alloc_zeroed(configs, sizeof *validation->candidates);
    for (int at = 0; at <= options->requirement_count; at++)
        validation->costs[at] = alloc_zeroed(configs * replicates, sizeof(double));
    /* Under common seeds, a seed that only a rival was run with has had a part in the choice too. */
    for (uint64_t config = 0; config < history->told; config++)
        validation->replicate_offset =
            larger(validation->replicate_offset, history->candidates[config].replicate_offset + replicates);
    uint64_t runs =
        larger((options->validation_runs + FIRST_BATCH_PARTS - 1) / FIRST_BATCH_PARTS, FEWEST_IN_FIRST_BATCH);
    ask_up_to(validation, history, smaller((runs + replicates - 1) / replicates, configs), batch);
}

/* Whether every objective was 0 or 1, so that a few equal ones may only have missed a rare event. */
static bool is_yes_or_no(const struct history *history)
{
    for (uint64_t config = 0; config < history->told; config++) {
        double size = fabs(history->candidates[config].outputs[OUTPUT_OBJECTIVE]);
        if (isfinite(size) && size != 0 && size != 1)
            return false;
    }
    return true;
}

static bool looks_deterministic(const struct validation *validation, const struct history *history)
{
    for (uint64_t run = 0; run < validation->told * history->options->replicates; run++)
        if (validation->costs[0][run] != validation->costs[0][0])
            return false;
    for (int at = 0; at < history->options->requirement_count; at++)
        for (uint64_t run = 0; run < validation->told * history->options->replicates; run++)
            if (validation->costs[1 + at][run] != history->candidates[validation->best].criteria[at])
                return false;
    double cost = validation->candidates[0].outputs[OUTPUT_OBJECTIVE];
    return cost == history->candidates[validation->best].outputs[OUTPUT_OBJECTIVE] && !history->has_seen_noise &&
           !is_yes_or_no(history);
}

void validation_tell(struct validation *validation, const struct history *history, const double *const outputs[OUTPUTS],
                     uint32_t next_batch)
{
    const struct search_options *options = history->options;
    uint64_t configs = validation_configs(options);
    const double *objectives = outputs[OUTPUT_OBJECTIVE];
    for (int at = 0; at < options->requirement_count; at++)
        for (uint64_t run = 0; run < (validation->asked - validation->told) * options->replicates; run++)
            validation->costs[1 + at][validation->told * options->replicates + run] =
                criterion_cost_of(search_requirement(options, at), outputs[OUTPUT_CRITERIA + at][run]);
    for (; validation->told < validation->asked; validation->told++) {
        double *costs = validation->costs[0] + validation->told * options->replicates;
        for (uint64_t at = 0; at < options->replicates; at++)
            costs[at] = history_cost_of(options, *objectives++);
        validation->candidates[validation->told].outputs[OUTPUT_OBJECTIVE] =
            history_aggregate(costs, options->replicates, options->outputs[OUTPUT_OBJECTIVE].aggregate);
    }
    if (!looks_deterministic(validation, history))
        ask_up_to(validation, history, configs, next_batch);
    for (int at = 0; at <= options->requirement_count && validation->told == validation->asked; at++)
        number_sort(validation->costs[at], validation->told * options->replicates);
}

static bool estimate_from(const struct validation *validation, const struct history *history, double *costs,
                          enum aggregate aggregate, struct cost_estimate *estimate)
{
    uint64_t runs = validation->told * history->options->replicates;
    if (runs == 0 || validation->told < validation->asked)
        return false;
    *estimate = (struct cost_estimate){history_aggregate(costs, runs, aggregate), NAN, NAN, runs};
    if (!isfinite(estimate->cost))
        return true;
    if (runs > 1 && costs[0] == costs[runs - 1]) {
        estimate->cost = estimate->low = estimate->high = costs[0];
    } else if (aggregate == AGGREGATE_MEDIAN) {
        uint64_t rank = median_interval_rank(runs);
        estimate->low = rank ? costs[rank - 1] : NAN;
        estimate->high = rank ? costs[runs - rank] : NAN;
    } else {
        struct moments moments = {0};
        double parts[SUMMARY_PARTS];
        for (uint64_t run = 0; run < runs; run++)
            moments_add(&moments, costs[run]);
        moments_summarise_skewed(&moments, parts);
        estimate->low = parts[SUMMARY_LOW];
        estimate->high = parts[SUMMARY_HIGH];
    }
    return true;
}

bool validation_estimate(const struct validation *validation, const struct history *history,
                         struct cost_estimate *estimate)
{
    return estimate_from(validation, history, validation->costs[0],
                         history->options->outputs[OUTPUT_OBJECTIVE].aggregate, estimate);
}

bool validation_estimate_required(const struct validation *validation, const struct history *history, int requirement,
                                  struct cost_estimate *estimate)
{
    return estimate_from(validation, history, validation->costs[1 + requirement],
                         search_requirement(history->options, requirement)->aggregate, estimate);
}

void validation_free(struct validation *validation)
{
    free(validation->candidates);
    for (int at = 0; at < COUNT_OF(validation->costs); at++)
        free(validation->costs[at]);
}
