/* A short run on both host and device, before a device is trusted with a study. Its compiler can be at fault where its
 * arithmetic is not. This also gets through any compiling that a driver leaves until a kernel's first launch, which
 * must not count against a run's timeout. */
#include "gpu/track.h"

#include "base/clock.h"
#include "base/number.h"
#include "gpu/watchdog.h"
#include "model/examples.h"
#include "run/stepper.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LAST_TICK = 3, CONFIGS_LOOKED_AT = 256, CONFIGS_TRIED = 4 };

/* A trial is taken to hang on the host after so long, and so many times what a step should take. */
enum { PATIENCE_S = 2, PATIENCE_STEPS = 500 };

/* A study of one short run, with every sample kept, on the real study's kernels. It borrows all that it points to. */
struct trial {
    struct study study;
    struct block block;
    struct device_study device_study;
};

static struct trial *trial_create(const struct device_study *real, bool is_persistent)
{
    struct trial *trial = alloc_zeroed(1, sizeof *trial);
    struct study *study = &trial->study;
    *study = *real->study;
    study->measure.warmup = 0;
    study->measure.last_tick = LAST_TICK;
    study->measure.stats_every = study->measure.series_every = 1;
    study->measure.stop.set = false;
    study->snapshots.tick_count = 0;
    if (real->kind->shrink)
        memset(study->inputs, 0, FIRST_DATA_INPUT * sizeof *study->inputs);
    trial->device_study = *real;
    trial->device_study.study = study;
    trial->device_study.persistent_room = is_persistent ? UINT32_MAX : 0;
    trial->device_study.full_packs_persist = false;
    return trial;
}

/* A model's data may have a number for each cell, and so suit no larger grid than the config's own. */
static void shrink(const struct trial *trial, double *values)
{
    double own[DROVE_MAX_PARAMS];
    memcpy(own, values, sizeof own);
    trial->device_study.kind->shrink(values);
    for (int at = 0; at < trial->study.plan.param_count && trial->study.model->schema.data_count; at++)
        values[at] = fmin(values[at], own[at]);
}

/* Take a config's values, with every action early. */
static void choose(struct trial *trial, const struct plan *real, uint64_t config)
{
    double values[MAX_COLUMNS];
    plan_example(real, config, values);
    if (trial->device_study.kind->shrink)
        shrink(trial, values);
    for (int at = 0; at < real->scheduled_count; at++)
        values[real->param_count + at] = at > 0;
    examples_make_single(&trial->study.plan, &trial->block, values);
    device_study_lay_out(&trial->device_study);
}

/* The host goes first, as a rule that crashes or hangs can be survived only there. Returns whether the run got through.
 */
static bool run_on_host(const struct trial *trial, struct outcome_list *outcomes)
{
    struct stepper *stepper = stepper_create(&trial->study);
    struct error unused;
    bool started = false;
    double deadline = clock_thread_seconds() + PATIENCE_S +
                      PATIENCE_STEPS * device_study_class_of(&trial->device_study, 0).core_tick_s;
    stepper_set_cancellation(stepper, (struct drove_cancellation){clock_thread_is_past, &deadline});
    bool is_through = stepper_begin(stepper, 0, &started, &unused) == 0 && started &&
                      stepper_advance(stepper, LAST_TICK) == STOP_STEPS;
    if (is_through)
        outcome_list_add(outcomes, stepper_end(stepper, STOP_STEPS, 0));
    stepper_destroy(stepper);
    return is_through;
}

/* Choose a config that may go this way, and that the host gets through. Returns false if none is found. */
static bool find_config(const struct device_study *real, struct trial *trial, bool is_persistent,
                        struct outcome_list *outcomes)
{
    uint64_t configs = real->study->plan.configs, looks = smaller(configs, CONFIGS_LOOKED_AT);
    for (uint64_t look = 0, tried = 0; look < looks && tried < CONFIGS_TRIED; look++) {
        choose(trial, &real->study->plan, look * configs / looks);
        bool is_small = trial->device_study.largest_room <= real->persistent_room;
        /* A large run takes the persistent kernel only if no small one can. */
        if (!real->kind->shrink && is_small != (is_persistent && real->smallest_room <= real->persistent_room))
            continue;
        if (run_on_host(trial, outcomes))
            return true;
        tried++;
    }
    return false;
}

static int run_on_device(const struct trial *trial, struct outcome_list *outcomes, struct error *err)
{
    const char *name = trial->device_study.device->info.name;
    struct track_common common = track_common_create(&trial->device_study, 1, 1, 0);
    struct ranges dropped = {0};
    struct track track;
    watchdog_begin(name);
    track_open(&track, &common, device_study_class_of(&trial->device_study, 0), 1);
    int rc = track_add_run(&track, 0, err);
    /* So that one submission makes the whole run. */
    track.pace = 1e-9;
    for (bool has_moved = true; rc == 0 && track.live && has_moved;) {
        has_moved = false;
        for (; pool_is_busy(common.pool); watchdog_feed())
            pool_await(common.pool, 1);
        rc = track_submit(&track, outcomes, &has_moved, err);
        has_moved |= track.on_host > 0;
        pipeline_drain(track.pipeline);
        if (!track.pipeline->fault.kind && pipeline_has_readback(track.pipeline) && !track_read_back(&track, outcomes))
            track_end_readback(&track, outcomes);
    }
    if (rc == 0 && track.live)
        rc = error_of_machine(err, "a trial run on %s did not end: %s", name, track.pipeline->fault.why.text);
    track_close(&track, &dropped);
    watchdog_end();
    ranges_free(&dropped);
    track_common_destroy(&common);
    return rc;
}

static bool are_the_same(const struct measure *measure, const struct outcome *host, const struct outcome *device)
{
    return host->status == device->status && host->digest == device->digest &&
           memcmp(host->numbers, device->numbers, measure_number_count(measure) * sizeof(double)) == 0;
}

/* In a user's model. The host's compiler and the device's then choose different orders. */
#define LIKELY_CAUSE                                                                                                  \
    "the model may draw twice under one name in one expression, perhaps through a helper, and C leaves the order of " \
    "those open; give each such draw a statement of its own. As it is, "

static int check_one_way(const struct device_study *real, bool is_persistent, bool *was_tried, struct error *err)
{
    struct trial *trial = trial_create(real, is_persistent);
    struct outcome_list outcomes = {0};
    int rc = 0;
    if (find_config(real, trial, is_persistent, &outcomes)) {
        *was_tried = true;
        rc = run_on_device(trial, &outcomes, err);
        if (rc == 0 && !are_the_same(&trial->study.measure, outcomes.first, outcomes.last))
            rc = error_of_machine(
                err, "%sthe device %s would change results: a trial run differs from the host's",
                real->study->bundle.length && real->study->model->kind != DROVE_KIND_AUTOMATON ? LIKELY_CAUSE : "",
                real->device->info.name);
    }
    outcome_list_free(&outcomes);
    free(trial);
    return rc;
}

int trial_run_check(const struct device_study *device_study, struct text *warnings, struct error *err)
{
    bool was_tried = false;
    int most_runs = (int)smaller(plan_runs(&device_study->study->plan), MAX_CONCURRENT);
    int rc = device_study_is_persistent(device_study, device_study->smallest_room, most_runs)
                 ? check_one_way(device_study, true, &was_tried, err)
                 : 0;
    if (rc == 0 && device_study->largest_room > device_study->persistent_room)
        rc = check_one_way(device_study, false, &was_tried, err);
    if (!was_tried)
        text_printf(warnings, "%s was not checked with a trial run, as those that were tried fail at once\n",
                    device_study->device->info.name);
    return rc;
}
