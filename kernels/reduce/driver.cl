/* The kernel that ends a submission, for every kind of model. It folds each run's new samples into its reducers, and
 * lays those and the new points of its series in its readback. A run has one work-group, and a reducer one work-item,
 * since sums must be made in order. src/measure/sampler.c is the host's counterpart. */
#include "common/pack.h"
#include "reduce/distance.h"
#include "reduce/kinds.h"
#include "reduce/plan.h"

/* The samples that one run has made in this submission, by their numbers from the run's first. */
struct new_samples {
    const struct drove_pack_options *options;
    DROVE_GLOBAL const double *stats;
    uint32_t first, end;
    bool begins_run, ends_run;
};

DROVE_INLINE double sample_stat(const struct new_samples *samples, uint32_t sample, uint32_t stat)
{
    return samples->stats[sample % samples->options->samples * samples->options->stat_count + stat];
}

DROVE_INLINE double fold_samples(const struct new_samples *samples, struct reducer_rule rule,
                                 struct reducer_state *state)
{
    for (uint32_t sample = samples->first; sample < samples->end; sample++) {
        double value = sample_stat(samples, sample, (uint32_t)rule.stat);
        totals_add(&state->totals, value);
        if (rule.pushes)
            reducer_push(&rule, &state->fold, drove_sample_tick(samples->options, sample), value);
    }
    return reducer_result(&rule, &state->fold, &state->totals);
}

/* Every observed tick is a sampled one, and a run's final sample stands for all later ticks. */
DROVE_INLINE double fold_distance(const struct new_samples *samples, DROVE_GLOBAL const struct reduce_plan *plan,
                                  struct fold *fold, DROVE_GLOBAL double *earlier)
{
    DROVE_GLOBAL const double *ticks =
        (DROVE_GLOBAL const double *)((DROVE_GLOBAL const struct reducer_rule *)(plan + 1) + plan->reducer_count);
    for (uint32_t sample = samples->first; sample < samples->end; sample++) {
        double until = samples->ends_run && sample + 1 == samples->end ? DROVE_NO_TICK
                                                                       : drove_sample_tick(samples->options, sample);
        for (; fold->seen < plan->rows && ticks[fold->seen] <= until; fold->seen++) {
            bool ends_tick = fold->seen + 1 == plan->rows || ticks[fold->seen + 1] != ticks[fold->seen];
            for (size_t column = 0; column < plan->column_count; column++) {
                struct match_rule rule = plan->matches[column];
                DROVE_GLOBAL const double *datum = ticks + (2 * column + 1) * plan->rows + fold->seen;
                double value = sample_stat(samples, sample, (uint32_t)rule.stat);
                fold->value += match_term(plan->form, rule, *datum, datum[plan->rows], value,
                                          ticks[fold->seen] == ticks[0] ? 0 : earlier[column]);
                if (ends_tick)
                    earlier[column] = value;
            }
        }
    }
    return value_with_one_nan(fold->value);
}

DROVE_INLINE void write_reducers(const struct new_samples *samples, DROVE_GLOBAL const struct reduce_plan *plan,
                                 DROVE_GLOBAL struct reducer_state *states, DROVE_GLOBAL double *numbers)
{
    DROVE_GLOBAL const struct reducer_rule *rules = (DROVE_GLOBAL const struct reducer_rule *)(plan + 1);
    DROVE_GLOBAL double *earlier = (DROVE_GLOBAL double *)(states + plan->reducer_count);
    for (size_t at = get_local_id(0); at < plan->reducer_count; at += get_local_size(0)) {
        struct reducer_state state = {0};
        if (samples->begins_run)
            totals_begin(&state.totals);
        else
            state = states[at];
        numbers[at] = at < plan->first_fold ? fold_distance(samples, plan, &state.fold, earlier)
                                            : fold_samples(samples, rules[at], &state);
        states[at] = state;
    }
}

/* Each stat's new points lie together, so that the host copies them at once. This also finds the first value that is
 * not finite, whether or not a series keeps it. */
DROVE_INLINE void write_series(const struct new_samples *samples, DROVE_GLOBAL struct drove_readback *readback,
                               DROVE_GLOBAL double *series)
{
    const struct drove_pack_options *options = samples->options;
    uint32_t apart = options->series_every / options->stats_every;
    uint32_t first_point = apart ? (samples->first + apart - 1) / apart : 0;
    for (uint32_t sample = samples->first + (uint32_t)get_local_id(0); sample < samples->end;
         sample += (uint32_t)get_local_size(0)) {
        bool is_point = apart && (sample % apart == 0 || drove_sample_tick(options, sample) == options->last_tick);
        for (uint32_t stat = 0; stat < options->stat_count; stat++) {
            double value = sample_stat(samples, sample, stat);
            if (is_point)
                series[stat * options->points + (sample + apart - 1) / apart - first_point] = value_with_one_nan(value);
            if (!value_is_finite(value))
                atomic_max(&readback->non_finite, ~((sample - samples->first) * DROVE_MAX_STATS + stat));
        }
    }
}

/* The run's slot, its readback and its samples are all that it touches. */
__kernel void reduce(DROVE_GLOBAL struct drove_slot *slots, DROVE_GLOBAL uint32_t *transfer,
                     struct drove_pack_options options, DROVE_GLOBAL const struct reduce_plan *plan)
{
    size_t index = get_group_id(1);
    DROVE_GLOBAL struct drove_readback *readback = drove_readback(transfer, &options, index);
    DROVE_GLOBAL double *numbers = (DROVE_GLOBAL double *)((DROVE_GLOBAL uint32_t *)readback + options.numbers_at);
    uint32_t first_tick = drove_slot_tick(slots[index], options.turn);
    /* The slot changes below. */
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (first_tick == DROVE_NO_TICK)
        return;
    uint32_t end = readback->has_ended ? readback->end_tick + 1 : first_tick + options.turns;
    bool has_failed = readback->failed_after != 0;
    end = has_failed ? clamp(readback->failed_after - 1, first_tick, end) : end;
    struct new_samples samples = {&options,
                                  drove_sampled_stats(transfer, &options, index),
                                  drove_points_before(&options, options.stats_every, first_tick),
                                  drove_points_before(&options, options.stats_every, end),
                                  first_tick == 0,
                                  readback->has_ended};
    write_reducers(&samples, plan, (DROVE_GLOBAL struct reducer_state *)drove_slot_words(slots, &options, index),
                   numbers);
    write_series(&samples, readback, numbers + plan->reducer_count);
    if (get_local_id(0) > 0)
        return;
    if (readback->has_ended && samples.end > samples.first)
        readback->has_stopped = drove_pack_stops(&options, drove_sample_tick(&options, samples.end - 1),
                                                 sample_stat(&samples, samples.end - 1, options.stop_stat));
    /* So that later submissions pass over the run. */
    if (readback->has_ended || has_failed)
        slots[index].end_tick = first_tick;
}
