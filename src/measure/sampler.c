#include "measure/sampler.h"

#include "reduce/kinds.h"

#include <math.h>
#include <string.h>

static void seek_series(struct sampler *sampler, uint32_t filled)
{
    sampler->series_filled = filled;
    sampler->series_tick =
        filled < sampler->series_length ? (int64_t)measure_series_tick(sampler->measure, filled) : -1;
}

void sampler_begin(struct sampler *sampler, const struct measure *measure, double *numbers)
{
    sampler->measure = measure;
    sampler->numbers = numbers;
    sampler->series_length = measure_series_length(measure);
    seek_series(sampler, 0);
    sampler->flaws = NO_SAMPLE_FLAWS;
    sampler->pushed_count = 0;
    for (int at = 0; at < measure->reducer_count; at++)
        if (measure->reducers[at].rule.pushes)
            sampler->pushed[sampler->pushed_count++] = (uint16_t)at;
    for (int stat = 0; stat < measure->stat_count; stat++)
        totals_begin(&sampler->totals[stat]);
    sampler->only_totals = !sampler->pushed_count && !measure->observed.form && !measure->stop.set;
    memset(sampler->folds, 0, (size_t)measure->reducer_count * sizeof *sampler->folds);
    if (measure->observed.form)
        distance_begin(&sampler->distance, &measure->observed);
}

static double *series_of(const struct sampler *sampler, int stat)
{
    return sampler->numbers + sampler->measure->reducer_count + (size_t)stat * sampler->series_length;
}

void sampler_skip_to(struct sampler *sampler, uint32_t tick)
{
    for (; sampler->series_tick >= 0 && sampler->series_tick < tick; seek_series(sampler, sampler->series_filled + 1))
        for (int stat = 0; stat < sampler->measure->stat_count; stat++)
            series_of(sampler, stat)[sampler->series_filled] = NAN;
}

/* Kept apart, so that a sample with no need of it saves no registers. */
static __attribute__((noinline)) bool judge(struct sampler *sampler, uint32_t tick, const double *stats)
{
    const struct measure *measure = sampler->measure;
    if (measure->observed.form)
        distance_push(&sampler->distance, tick, stats);
    for (const uint16_t *at = sampler->pushed; at < sampler->pushed + sampler->pushed_count; at++) {
        const struct reducer_rule *rule = &measure->reducers[*at].rule;
        reducer_push(rule, &sampler->folds[*at], tick, stats[rule->stat]);
    }
    const struct stop_rule *stop = &measure->stop;
    return stop->set && tick >= stop->from && condition_holds(stop->condition, stats[stop->stat]);
}

bool sampler_push(struct sampler *sampler, uint32_t tick, const double *stats)
{
    double *cell = tick == sampler->series_tick ? series_of(sampler, 0) + sampler->series_filled : NULL;
    size_t length = sampler->series_length;
    for (size_t stat = 0, count = (size_t)sampler->measure->stat_count; stat < count; stat++) {
        double value = stats[stat];
        if (!totals_add(&sampler->totals[stat], value)) {
            value = value_with_one_nan(value);
            if (sampler->flaws.non_finite_stat < 0) {
                sampler->flaws.non_finite_stat = (int)stat;
                sampler->flaws.non_finite_tick = tick;
            }
        }
        if (cell)
            cell[stat * length] = value;
    }
    if (cell)
        seek_series(sampler, sampler->series_filled + 1);
    return !sampler->only_totals && judge(sampler, tick, stats);
}

void sampler_end(struct sampler *sampler, bool is_cut_short)
{
    const struct measure *measure = sampler->measure;
    if (measure->observed.form) {
        sampler->numbers[0] = is_cut_short ? NAN : value_with_one_nan(distance_end(&sampler->distance));
        sampler->flaws.missed_tick = sampler->distance.missed_tick;
    }
    for (int at = measure_first_fold(measure); at < measure->reducer_count; at++) {
        const struct reducer_rule *rule = &measure->reducers[at].rule;
        sampler->numbers[at] = reducer_result(rule, &sampler->folds[at], &sampler->totals[rule->stat]);
    }
    sampler_skip_to(sampler, UINT32_MAX);
}
