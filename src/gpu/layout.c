/* Where things lie in a pack's buffers, for one study. kernels/common/pack.h has the picture. */
#include "gpu/device_study_kernels.h"

#include "base/number.h"
#include "model/values.h"
#include "reduce/plan.h"

#include <math.h>

/* Of one run in a submission. Long vectors may pass the limit in words, so that a launch still makes several ticks. */
enum { MAX_SAMPLES = 256, MIN_SAMPLES = 16, MAX_SAMPLE_WORDS = 4096 };
enum { ALIGNMENT_WORDS = 32 };

/* In a submission: where one launch does them all, and where each takes its own. */
enum { MAX_TURNS = 1024, MAX_LAUNCHED_TURNS = 256 };

static uint32_t room_at_extreme(const struct device_study *device_study, bool is_high)
{
    const struct plan *plan = &device_study->study->plan;
    double values[DROVE_MAX_PARAMS];
    for (int at = 0; at < plan->param_count; at++)
        values[at] = is_high ? plan->columns[at].high : plan->columns[at].low;
    return (uint32_t)smaller(device_study->kind->room(device_study, values), UINT32_MAX);
}

static struct drove_pack_options options_of_study(const struct study *study)
{
    const struct measure *measure = &study->measure;
    struct condition stop = measure->stop.condition;
    struct drove_pack_options options = {
        .stop_threshold_bits = (union drove_maths_bits){.real = stop.threshold}.bits,
        .warmup = measure->warmup,
        .last_tick = measure->last_tick,
        .stats_every = measure->stats_every,
        .series_every = measure->series_every,
        .stop_stat = (uint32_t)measure->stop.stat,
        .stop_min_tick = measure->stop.from,
        .scheduled_count = (uint32_t)study->plan.scheduled_count,
        .stat_count = (uint32_t)measure->stat_count,
    };
    if (measure->stop.set)
        options.stop_ways = (condition_holds(stop, -INFINITY) ? DROVE_STAT_BELOW : 0U) |
                            (condition_holds(stop, stop.threshold) ? DROVE_STAT_LEVEL : 0U) |
                            (condition_holds(stop, INFINITY) ? DROVE_STAT_ABOVE : 0U);
    return options;
}

static uint32_t stat_words(const struct device_study *device_study)
{
    return device_study->has_rules ? device_study->options.stat_count * DROVE_WORDS_OF(double) : 0;
}

/* The most ticks, `every` apart or the last, that can fall in so many turns. */
static uint32_t most_points(const struct drove_pack_options *options, uint32_t every, uint32_t turns)
{
    return every ? (uint32_t)smaller((turns - 1) / every + 2, drove_points_before(options, every, DROVE_NO_TICK)) : 0;
}

void device_study_lay_out(struct device_study *device_study)
{
    const struct study *study = device_study->study;
    struct drove_pack_options *options = &device_study->options;
    *options = options_of_study(study);
    device_study->kind->lay_out(device_study);
    device_study->smallest_room = room_at_extreme(device_study, false);
    device_study->largest_room = room_at_extreme(device_study, true);
    device_study->most_samples = (uint32_t)smaller(
        larger(MAX_SAMPLE_WORDS / (options->tally_words + stat_words(device_study)), MIN_SAMPLES), MAX_SAMPLES);

    uint32_t value_words = (uint32_t)values_count(&study->model->schema) * DROVE_WORDS_OF(double),
             config_words = value_words;
    for (int at = 0; at < study->plan.scheduled_count; at++)
        config_words += study->plan.schedule[at].setting_count ? value_words : 0;
    options->values_at = (uint32_t)study->measure.reducer_count * DROVE_WORDS_OF(struct reducer_state) +
                         (uint32_t)study->measure.observed.column_count * DROVE_WORDS_OF(double);
    options->schedule_at = options->values_at + config_words;
    options->tables_at = (uint32_t)round_up(
        options->schedule_at + options->scheduled_count * DROVE_WORDS_OF(struct drove_slot_action), ALIGNMENT_WORDS);
    options->config_end = options->tables_at + device_study->tables * options->table_words;
    options->planes_at = device_study->kind->has_table_in_planes
                             ? options->tables_at
                             : (uint32_t)round_up(options->config_end, ALIGNMENT_WORDS);
    options->numbers_at = DROVE_WORDS_OF(struct drove_readback) + device_study->diagnostics_words;
}

uint64_t device_study_data_words(const struct device_study *device_study)
{
    return round_up(device_study->study->data_length * DROVE_WORDS_OF(double), ALIGNMENT_WORDS);
}

uint32_t device_study_most_turns(const struct device_study *device_study, bool is_persistent)
{
    const struct drove_pack_options *options = &device_study->options;
    uint64_t turns = smaller(is_persistent ? MAX_TURNS : MAX_LAUNCHED_TURNS, (uint64_t)options->last_tick + 1);
    if (most_points(options, options->stats_every, (uint32_t)turns) <= device_study->most_samples)
        return (uint32_t)turns;
    return (uint32_t)smaller(turns, (uint64_t)(device_study->most_samples - 1) * options->stats_every);
}

struct drove_pack_options device_study_options(const struct device_study *device_study, uint32_t room, int slots,
                                               int used, uint32_t turns)
{
    struct drove_pack_options options = device_study->options;
    options.turns = turns;
    options.data_at = (uint32_t)slots * ALIGNMENT_WORDS;
    options.words_at = options.data_at + (uint32_t)device_study_data_words(device_study);
    options.slot_words = options.planes_at + (uint32_t)round_up(room, ALIGNMENT_WORDS);
    options.samples = most_points(&options, options.stats_every, turns);
    options.points = most_points(&options, options.series_every, turns);
    options.readback_words = options.numbers_at + options.points * stat_words(device_study);
    options.readback_words +=
        device_study->has_rules ? (uint32_t)device_study->study->measure.reducer_count * DROVE_WORDS_OF(double) : 0;
    options.samples_at = (uint32_t)used * options.readback_words;
    options.sample_words = (uint32_t)round_up((uint64_t)options.samples * options.tally_words, 2) +
                           options.samples * stat_words(device_study);
    return options;
}

struct slot_needs device_study_slot_needs(const struct device_study *device_study, uint32_t room)
{
    struct drove_pack_options options =
        device_study_options(device_study, room, 1, 1, device_study_most_turns(device_study, true));
    uint64_t words = options.planes_at + round_up(room, ALIGNMENT_WORDS);
    return (struct slot_needs){.resident = options.data_at + words,
                               .readback = options.readback_words,
                               .samples = options.sample_words,
                               .sent = DROVE_WORDS_OF(struct drove_start) + options.config_end - options.values_at,
                               .read = options.readback_words + (device_study->has_rules ? 0 : options.sample_words),
                               .image = device_study->given == DROVE_GIVEN_NOTHING ? 0 : words};
}
