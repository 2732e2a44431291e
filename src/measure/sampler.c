#include "measure/sampler.h"

#include "base/stream.h"
#include "reduce/kinds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void sampler_seek_series(struct sampler *sampler, uint32_t filled)
{
    sampler->series_filled = filled;
    sampler->series_tick =
        filled < sampler->series_length ? (int64_t)measure_series_tick(sampler->measure, filled) : -1;
}

void sampler_init(struct sampler *sampler, const struct measure *measure)
{
    size_t reducers = (size_t)measure->reducer_count + 1;
    *sampler = (struct sampler){.measure = measure,
                                .series_length = measure_series_length(measure),
                                .stats = alloc_lines((size_t)measure->stat_count + 1, sizeof *sampler->stats),
                                .pushed = alloc_zeroed(reducers, sizeof *sampler->pushed),
                                .folds = alloc_lines(reducers, sizeof *sampler->folds)};
    for (int stat = 0; stat < measure->stat_count; stat++) {
        sampler->stats[stat].series_start = measure_series_start(measure, stat);
        sampler->stats[stat].series_stride = measure->stats[stat].length;
    }
    for (int at = 0; at < measure->reducer_count; at++)
        if (measure->reducers[at].rule.pushes)
            sampler->pushed[sampler->pushed_count++] = at;
    sampler->only_totals = !sampler->pushed_count && !measure->observed.form && !measure->stop.set;
    if (measure->observed.form)
        distance_init(&sampler->distance, &measure->observed);
}

void sampler_free(struct sampler *sampler)
{
    free(sampler->stats);
    free(sampler->pushed);
    free(sampler->folds);
    distance_free(&sampler->distance);
}

void sampler_begin(struct sampler *sampler, double *numbers)
{
    const struct measure *measure = sampler->measure;
    sampler->numbers = numbers;
    sampler_seek_series(sampler, 0);
    sampler->flaws = NO_SAMPLE_FLAWS;
    for (int stat = 0; stat < measure->stat_count; stat++)
        totals_begin(&sampler->stats[stat].totals);
    memset(sampler->folds, 0, (size_t)measure->reducer_count * sizeof *sampler->folds);
    if (measure->observed.form)
        distance_begin(&sampler->distance);
}

static double *next_point(const struct sampler *sampler, const struct sampled_stat *stat)
{
    return sampler->numbers + stat->series_start + sampler->series_filled * stat->series_stride;
}

void sampler_skip_to(struct sampler *sampler, uint32_t tick)
{
    for (; sampler->series_tick >= 0 && sampler->series_tick < tick;
         sampler_seek_series(sampler, sampler->series_filled + 1))
        for (int stat = 0; stat < sampler->measure->stat_count; stat++)
            *next_point(sampler, &sampler->stats[stat]) = NAN;
}

/* Kept apart, so that a sample with no need of it saves no registers. */
static __attribute__((noinline)) bool judge(struct sampler *sampler, uint32_t tick, const double *stats)
{
    const struct measure *measure = sampler->measure;
    if (measure->observed.form)
        distance_push(&sampler->distance, tick, stats);
    for (const int *at = sampler->pushed; at < sampler->pushed + sampler->pushed_count; at++) {
        const struct reducer_rule *rule = &measure->reducers[*at].rule;
        reducer_push(rule, &sampler->folds[*at], tick, stats[rule->stat]);
    }
    const struct stop_rule *stop = &measure->stop;
    return stop->set && tick >= stop->from && condition_holds(stop->condition, stats[stop->stat]);
}

bool sampler_push(struct sampler *sampler, uint32_t tick, const double *stats)
{
    bool is_point = tick == sampler->series_tick;
    for (size_t stat = 0, count = (size_t)sampler->measure->stat_count; stat < count; stat++) {
        double value = stats[stat];
        if (!totals_add(&sampler->stats[stat].totals, value)) {
            value = value_with_one_nan(value);
            if (sampler->flaws.non_finite_stat < 0) {
                sampler->flaws.non_finite_stat = (int)stat;
                sampler->flaws.non_finite_tick = tick;
            }
        }
        if (is_point)
            *next_point(sampler, &sampler->stats[stat]) = value;
    }
    if (is_point)
        sampler_seek_series(sampler, sampler->series_filled + 1);
    return !sampler->only_totals && judge(sampler, tick, stats);
}

struct saved_sampler {
    int64_t non_finite_stat;
    uint32_t non_finite_tick, series_filled;
    int64_t missed_tick;
    uint64_t next_row;
    double sum;
};

void sampler_save(const struct sampler *sampler, FILE *stream)
{
    const struct measure *measure = sampler->measure;
    const struct distance *distance = &sampler->distance;
    struct saved_sampler saved = {sampler->flaws.non_finite_stat,
                                  sampler->flaws.non_finite_tick,
                                  sampler->series_filled,
                                  distance->missed_tick,
                                  distance->next_row,
                                  distance->sum};
    stream_put(stream, &saved, sizeof saved);
    stream_put(stream, sampler->stats, (size_t)measure->stat_count * sizeof *sampler->stats);
    stream_put(stream, sampler->folds, (size_t)measure->reducer_count * sizeof *sampler->folds);
    if (measure->observed.form)
        stream_put(stream, distance->latest, distance_state_bytes(distance));
    for (const struct sampled_stat *at = sampler->stats; at < sampler->stats + measure->stat_count;
         at += at->series_stride)
        stream_put(stream, sampler->numbers + at->series_start,
                   saved.series_filled * at->series_stride * sizeof(double));
}

bool sampler_load(struct sampler *sampler, FILE *stream)
{
    const struct measure *measure = sampler->measure;
    struct distance *distance = &sampler->distance;
    struct saved_sampler saved;
    if (!stream_get(stream, &saved, sizeof saved) || saved.series_filled > sampler->series_length)
        return false;
    sampler->flaws.non_finite_stat = (int)saved.non_finite_stat;
    sampler->flaws.non_finite_tick = saved.non_finite_tick;
    sampler_seek_series(sampler, saved.series_filled);
    distance->missed_tick = saved.missed_tick;
    distance->next_row = (uint32_t)saved.next_row;
    distance->sum = saved.sum;
    bool is_whole = stream_get(stream, sampler->stats, (size_t)measure->stat_count * sizeof *sampler->stats) &&
                    stream_get(stream, sampler->folds, (size_t)measure->reducer_count * sizeof *sampler->folds) &&
                    (!measure->observed.form || stream_get(stream, distance->latest, distance_state_bytes(distance)));
    for (const struct sampled_stat *at = sampler->stats; is_whole && at < sampler->stats + measure->stat_count;
         at += at->series_stride)
        is_whole = stream_get(stream, sampler->numbers + at->series_start,
                              saved.series_filled * at->series_stride * sizeof(double));
    return is_whole;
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
        sampler->numbers[at] = reducer_result(rule, &sampler->folds[at], &sampler->stats[rule->stat].totals);
    }
    sampler_skip_to(sampler, UINT32_MAX);
}
