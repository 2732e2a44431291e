#include "gpu/row.h"

#include "base/number.h"
#include "model/automaton/automaton.h"
#include "model/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A small outcome waits for its first readback, so that its pages are first touched by the thread that fills it. */
enum { MAX_LATE_BYTES = 1 << 20 };

bool row_begin(struct device_row *row, const struct device_study *device_study, uint64_t run)
{
    const struct measure *measure = &device_study->study->measure;
    *row = (struct device_row){.run = run,
                               .seed = plan_run_seed(&device_study->study->plan, run),
                               .flaws = NO_SAMPLE_FLAWS,
                               .sampler = row->sampler};
    if (device_study->has_rules && outcome_size(measure) <= MAX_LATE_BYTES)
        return true;
    if (!(row->outcome = malloc(outcome_size(measure))))
        return false;
    if (device_study->has_rules)
        return true;
    if (!row->sampler)
        sampler_init(row->sampler = alloc_zeroed(1, sizeof *row->sampler), measure);
    sampler_begin(row->sampler, row->outcome->numbers);
    return true;
}

double *row_numbers(struct device_row *row, const struct measure *measure)
{
    row->outcome = row->outcome ? row->outcome : alloc_resize(NULL, 1, outcome_size(measure));
    return row->outcome->numbers;
}

void row_free(struct device_row *row)
{
    free(row->outcome);
    if (row->sampler)
        sampler_free(row->sampler);
    free(row->sampler);
}

uint32_t row_tick(const struct device_row *row, const struct device_study *device_study)
{
    return row->samples ? drove_sample_tick(&device_study->options, row->samples - 1) : 0;
}

/* For an automaton whose rules the device does not have. */
static enum stop_reason take_tallies(struct device_row *row, const struct device_study *device_study,
                                     const struct slot_update *update, uint32_t *tick, struct note *note)
{
    const struct study *study = device_study->study;
    const struct drove_pack_options *options = update->options;
    double config[MAX_COLUMNS], values[DROVE_MAX_VALUES], stats[DROVE_MAX_STATS];
    plan_config(&study->plan, row->run / study->plan.replicates, config);
    struct input inputs[MAX_INPUTS];
    memcpy(inputs, study->inputs, sizeof inputs);
    inputs_choose(study->inputs, config, inputs);
    values_write(&study->model->schema, inputs, config, values);
    while (row->samples < drove_points_before(options, options->stats_every, update->last_tick + 1)) {
        const uint32_t *tally = update->tallies + (size_t)(row->samples % options->samples) * options->tally_words;
        *tick = drove_sample_tick(options, row->samples);
        plan_apply_settings_until(&study->plan, config, *tick, values);
        const char *why =
            automaton_stats(study->model->driver, values, *tick, tally, stats, (struct drove_cancellation){0}).why;
        if (why) {
            kind_describe_failure(*tick, why, note);
            return STOP_FAULT;
        }
        row->samples++;
        if (sampler_push(row->sampler, *tick, stats))
            return STOP_CONDITION;
    }
    return STOP_NONE;
}

/* The samples are those before the tick `end`. */
static void take_numbers(struct device_row *row, const struct measure *measure, const struct slot_update *update,
                         uint32_t end)
{
    const struct drove_pack_options *options = update->options;
    const double *numbers = (const double *)((const uint32_t *)update->readback + options->numbers_at);
    uint32_t first_non_finite = ~update->readback->non_finite;
    if (update->readback->non_finite && row->flaws.non_finite_stat < 0) {
        row->flaws.non_finite_stat = (int)smaller(first_non_finite % DROVE_MAX_STATS, options->stat_count - 1);
        row->flaws.non_finite_tick = drove_sample_tick(options, row->samples + first_non_finite / DROVE_MAX_STATS);
    }
    row->samples = drove_points_before(options, options->stats_every, end);
    memcpy(row_numbers(row, measure), numbers, (size_t)measure->reducer_count * sizeof *numbers);
    if (!options->series_every)
        return;
    uint32_t points = drove_points_before(options, options->series_every, end) - row->points;
    for (int stat = 0; stat < measure->stat_count; stat++) {
        size_t stride = measure->stats[stat].length;
        double *series = row->outcome->numbers + measure_series_start(measure, stat) + row->points * stride;
        for (size_t point = 0; point < points; point++)
            series[point * stride] = numbers[(size_t)measure->reducer_count + (size_t)stat * options->points + point];
    }
    row->points += points;
}

enum stop_reason row_take(struct device_row *row, const struct device_study *device_study,
                          const struct slot_update *update, uint32_t *tick, struct note *note)
{
    if (!device_study->has_rules)
        return take_tallies(row, device_study, update, tick, note);
    const struct drove_readback *readback = update->readback;
    uint32_t end = update->last_tick + 1;
    if (readback->failed_after)
        end = (uint32_t)smaller(larger(readback->failed_after - 1, end - update->ticks), end);
    take_numbers(row, &device_study->study->measure, update, end);
    *tick = readback->failed_after ? end : update->last_tick;
    return readback->failed_after ? STOP_FAULT : readback->has_stopped ? STOP_CONDITION : STOP_NONE;
}

static void fill_with_nan(double *first, const double *end)
{
    while (first < end)
        *first++ = NAN;
}

/* What sampler_end() does for the host's own samples. */
static void end_numbers(struct device_row *row, const struct measure *measure, bool is_cut_short)
{
    double *numbers = row_numbers(row, measure);
    if (row->samples == 0)
        fill_with_nan(numbers, numbers + measure->reducer_count);
    if (is_cut_short)
        fill_with_nan(numbers, numbers + measure_first_fold(measure));
    for (const struct measured_stat *at = measure->stats; at < measure->stats + measure->stat_count; at += at->length) {
        double *series = numbers + measure_series_start(measure, at->first);
        fill_with_nan(series + row->points * at->length, series + measure_series_length(measure) * at->length);
    }
}

struct outcome *row_end(struct device_row *row, const struct device_study *device_study, const struct run_end *end,
                        struct note *note)
{
    if (device_study->has_rules)
        end_numbers(row, &device_study->study->measure, run_end_is_cut_short(end));
    else
        sampler_end(row->sampler, run_end_is_cut_short(end));
    struct outcome *outcome = row->outcome;
    *outcome =
        (struct outcome){.run = row->run, .seed = row->seed, .digest = row->digest, .build_ms = row->build_s * 1e3};
    run_end_judge(end, device_study->study, device_study->has_rules ? row->flaws : row->sampler->flaws, outcome, note);
    run_end_record(end, note, outcome);
    row->outcome = NULL;
    return outcome;
}
