/* Saving a track's runs, and putting a saved run in a slot. The host reads and writes whole slots, so no kernel has a
 * part in it, and a checkpoint is the same whichever side has made it. */
#include "gpu/track_private.h"

#include "base/clock.h"
#include "base/number.h"
#include "gpu/watchdog.h"
#include "reduce/plan.h"
#include "run/checkpoint.h"
#include "run/checkpoint_folder.h"

#include <math.h>
#include <stdlib.h>

/* A track comes to rest at most so many times in an interval, however its runs' ages are spread. */
enum { RESTS_PER_INTERVAL = 4 };

static bool copy_sampler(struct sampler *to, const struct sampler *from)
{
    char *bytes = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&bytes, &length);
    if (stream)
        sampler_save(from, stream);
    stream = stream && fclose(stream) == 0 && bytes ? fmemopen(bytes, length, "rb") : NULL;
    bool is_copied = stream && sampler_load(to, stream);
    if (stream)
        fclose(stream);
    free(bytes);
    return is_copied;
}

static void copy_series(const struct measure *measure, uint32_t points, double *to, const double *from)
{
    for (const struct measured_stat *at = measure->stats; at < measure->stats + measure->stat_count; at += at->length) {
        size_t start = measure_series_start(measure, at->first);
        memcpy(to + start, from + start, points * at->length * sizeof *to);
    }
}

/* A device has a stat's totals with each of its reducers, and no use for those of a stat with none. */
static bool sampler_from_slot(struct sampler *sampler, const struct device_row *row, const struct reducer_state *states)
{
    const struct measure *measure = sampler->measure;
    if (row->sampler)
        return copy_sampler(sampler, row->sampler);
    for (int at = measure_first_fold(measure); at < measure->reducer_count; at++) {
        sampler->stats[measure->reducers[at].rule.stat].totals = states[at].totals;
        sampler->folds[at] = states[at].fold;
    }
    if (measure->observed.form) {
        sampler->distance.sum = states[0].fold.value;
        sampler->distance.next_row = states[0].fold.seen;
        memcpy(sampler->distance.earlier, states + measure->reducer_count,
               (size_t)measure->observed.column_count * sizeof(double));
    }
    sampler->flaws = row->flaws;
    sampler_seek_series(sampler, row->points);
    if (row->points)
        copy_series(measure, row->points, sampler->numbers, row->outcome->numbers);
    return true;
}

static bool sampler_to_slot(const struct sampler *sampler, struct device_row *row, struct reducer_state *states)
{
    const struct measure *measure = sampler->measure;
    if (row->sampler)
        return copy_sampler(row->sampler, sampler);
    double *numbers = row_numbers(row, measure);
    for (int at = measure_first_fold(measure); at < measure->reducer_count; at++)
        states[at] = (struct reducer_state){sampler->stats[measure->reducers[at].rule.stat].totals, sampler->folds[at]};
    if (measure->observed.form) {
        states[0].fold = (struct fold){.value = sampler->distance.sum, .seen = sampler->distance.next_row};
        memcpy(states + measure->reducer_count, sampler->distance.earlier,
               (size_t)measure->observed.column_count * sizeof(double));
    }
    /* The device gives these again with each readback. */
    for (int at = 0; at < measure->reducer_count; at++)
        numbers[at] = NAN;
    row->flaws = sampler->flaws;
    row->points = sampler->series_filled;
    copy_series(measure, row->points, numbers, sampler->numbers);
    return true;
}

/* `words` is a zeroed image of the slot. */
static enum take_up fill_slot(struct track *track, int slot, uint32_t *words)
{
    const struct device_study *device_study = track->common.device_study;
    const struct drove_pack_options *options = &device_study->options;
    struct resident *resident = &track->residents[slot];
    struct stepper *stepper = track->common.stepper;
    struct slot_image image = {.planes = words + options->planes_at};
    struct error unused;
    if (stepper_open(stepper, resident->row.run, &unused) || checkpoint_load(stepper) != CHECKPOINT_LOADED)
        return TAKE_UP_NONE;
    if (!device_study->kind->write_image(device_study, stepper, &image) ||
        !sampler_to_slot(&stepper->recorder.sampler, &resident->row, (struct reducer_state *)words))
        return TAKE_UP_ON_HOST;
    resident->row.samples = drove_points_before(options, options->stats_every, image.next_tick);
    resident->started_at_s = track->share_s - stepper->earlier_s;
    pack_put_run(track->pack, slot, track->common.config, resident->row.seed, words, &image);
    return TAKE_UP_DONE;
}

enum take_up track_take_up(struct track *track, int slot)
{
    const struct study *study = track->common.device_study->study;
    struct resident *resident = &track->residents[slot];
    resident->saved_at = clock_seconds();
    resident->saved_at_s = track->share_s;
    /* One that the device has had before is being made again, up to its stop. */
    if (!study->checkpoints || !isnan(resident->started_at_s) ||
        !checkpoint_folder_has(study->checkpoints, resident->row.run))
        return TAKE_UP_NONE;
    uint32_t *words = calloc(pack_slot_words(track->pack), sizeof *words);
    enum take_up result = words ? fill_slot(track, slot, words) : TAKE_UP_ON_HOST;
    free(words);
    watchdog_feed();
    return result;
}

struct saving {
    const struct device_study *device_study;
    struct stepper *stepper;
    struct slot_image image;
};

static const char *write_run(void *context, FILE *stream)
{
    const struct saving *saving = context;
    stepper_save_progress(saving->stepper, stream);
    saving->device_study->kind->save_image(saving->stepper, &saving->image, stream);
    return NULL;
}

static void save_run(struct track *track, int slot, uint32_t *words)
{
    const struct device_study *device_study = track->common.device_study;
    const struct drove_pack_options *options = &device_study->options;
    struct resident *resident = &track->residents[slot];
    struct stepper *stepper = track->common.stepper;
    struct saving saving = {device_study, stepper, {.planes = words + options->planes_at}};
    struct error unused;
    double began = clock_seconds();
    saving.image.next_tick = pack_get_run(track->pack, slot, words);
    if (saving.image.next_tick == 0 || device_has_notice(device_study->device) ||
        stepper_open(stepper, resident->row.run, &unused) ||
        !sampler_from_slot(&stepper->recorder.sampler, &resident->row, (const struct reducer_state *)words))
        return;
    stepper_place_cursor(stepper, saving.image.next_tick - !device_study->kind->steps_ahead,
                         drove_sample_tick(options, resident->row.samples));
    /* A slow disk is no hung device. */
    watchdog_pause();
    checkpoint_write(stepper, track->share_s - resident->started_at_s, began, write_run, &saving);
    watchdog_feed();
}

/* Those that were last saved by `latest`, if it pays. */
static void save_runs(struct track *track, double latest)
{
    const struct study *study = track->common.device_study->study;
    uint32_t *words = NULL;
    for (int slot = 0; slot < track->slots && !track->pipeline->fault.kind; slot++) {
        struct resident *resident = &track->residents[slot];
        if (resident->state != RESIDENT_ON_DEVICE || resident->saved_at > latest)
            continue;
        if (resident->ending == STOP_NONE && checkpoint_pays(study, track->share_s - resident->saved_at_s) &&
            (words || (words = malloc(pack_slot_words(track->pack) * sizeof *words)))) {
            save_run(track, slot, words);
            resident->saved_at_s = track->share_s;
        }
        resident->saved_at = clock_seconds();
    }
    free(words);
}

static bool has_run_saved_by(const struct track *track, double latest)
{
    for (const struct resident *at = track->residents; at < track->residents + track->slots; at++)
        if (at->state == RESIDENT_ON_DEVICE && at->saved_at <= latest)
            return true;
    return false;
}

bool track_save_old_runs(struct track *track)
{
    const struct study *study = track->common.device_study->study;
    if (!study->checkpoints || !track->on_device)
        return true;
    /* One thread saves the runs of all the tracks, and the device waits meanwhile. */
    double now = clock_seconds(), interval_s = checkpoint_interval_s(study, track->on_device * track->common.tracks);
    if (!track->must_rest && now - track->looked_at >= interval_s / RESTS_PER_INTERVAL) {
        track->looked_at = now;
        track->must_rest = has_run_saved_by(track, now - interval_s);
    }
    if (track->must_rest && pipeline_is_empty(track->pipeline)) {
        save_runs(track, now - interval_s);
        track->must_rest = false;
    }
    return !track->must_rest;
}

void track_save_at_stop(struct track *track)
{
    if (track->pack && track->common.device_study->study->checkpoints && pipeline_is_empty(track->pipeline))
        save_runs(track, INFINITY);
}
