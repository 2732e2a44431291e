/* A device's compiler can be at fault where its arithmetic is not. This also gets through any compiling that a driver
 * leaves until a kernel's first launch, which must not count against a run's timeout. */
#include "gpu/track.h"

#include "base/clock.h"
#include "base/number.h"
#include "gpu/watchdog.h"
#include "run/course.h"

#include <stdlib.h>
#include <string.h>

enum { LAST_TICK = 3, CONFIGS_LOOKED_AT = 256, CONFIGS_PLAYED = 4 };

/* A trial is taken to hang on the host after so long, and so many times what a step should take. */
enum { PATIENCE_S = 2, PATIENCE_STEPS = 500 };

/* A study of one short run, with every sample kept, on the real study's kernels. It borrows all that it points to. */
struct trial {
    struct study study;
    struct block block;
    struct rig rig;
};

static struct trial *trial_create(const struct rig *real, bool rides)
{
    struct trial *trial = alloc_zeroed(1, sizeof *trial);
    struct study *study = &trial->study;
    *study = *real->study;
    trial->block = (struct block){.design = design_at(0), .configs = 1};
    study->plan.blocks = &trial->block;
    study->plan.block_count = 1;
    study->plan.configs = study->plan.replicates = 1;
    study->plan.slate = (struct slate){0};
    study->measure.warmup = 0;
    study->measure.last_tick = LAST_TICK;
    study->measure.stats_every = study->measure.series_every = 1;
    study->measure.stop.set = false;
    if (real->kind->shrink)
        memset(study->inputs, 0, sizeof study->inputs);
    trial->rig = *real;
    trial->rig.study = study;
    trial->rig.riding_room = rides ? UINT32_MAX : 0;
    trial->rig.full_packs_ride = false;
    return trial;
}

/* Take a config's values, with every action early. */
static void choose(struct trial *trial, const struct plan *real, uint64_t config)
{
    double values[MAX_COLUMNS];
    plan_example(real, config, values);
    if (trial->rig.kind->shrink)
        trial->rig.kind->shrink(values);
    for (int at = 0; at < plan_column_count(real); at++) {
        struct column *column = &trial->study.plan.columns[at];
        column->fixed = column->low = column->high = at < real->param_count ? values[at] : at > real->param_count;
    }
    rig_lay_out(&trial->rig);
}

static bool is_past(void *deadline)
{
    return clock_thread_seconds() > *(const double *)deadline;
}

/* The host goes first, as a rule that crashes or hangs can be survived only there. Returns whether the run got through.
 */
static bool play_on_host(const struct trial *trial, struct outcome_list *outcomes)
{
    struct course *course = course_create(&trial->study);
    struct error unused;
    bool started = false;
    double deadline = clock_thread_seconds() + PATIENCE_S + PATIENCE_STEPS * rig_class_of(&trial->rig, 0).core_tick_s;
    course_heed(course, (struct leash){is_past, &deadline});
    bool is_through =
        course_begin(course, 0, &started, &unused) == 0 && started && course_advance(course, LAST_TICK) == STOP_STEPS;
    if (is_through)
        outcome_list_add(outcomes, course_end(course, STOP_STEPS, 0));
    course_destroy(course);
    return is_through;
}

/* Choose a config that may go this way, and that the host gets through. Returns false if none is found. */
static bool find_config(const struct rig *real, struct trial *trial, bool rides, struct outcome_list *outcomes)
{
    uint64_t configs = real->study->plan.configs, looks = smaller(configs, CONFIGS_LOOKED_AT);
    for (uint64_t look = 0, played = 0; look < looks && played < CONFIGS_PLAYED; look++) {
        choose(trial, &real->study->plan, look * configs / looks);
        bool is_small = trial->rig.largest_room <= real->riding_room;
        /* A large run rides only if no small one can. */
        if (!real->kind->shrink && is_small != (rides && real->smallest_room <= real->riding_room))
            continue;
        if (play_on_host(trial, outcomes))
            return true;
        played++;
    }
    return false;
}

static int play_on_device(const struct trial *trial, struct outcome_list *outcomes, struct error *err)
{
    const char *name = trial->rig.device->info.name;
    struct track_common common = track_common_create(&trial->rig, 1, 0);
    struct ranges dropped = {0};
    struct track track;
    watchdog_begin(name);
    track_open(&track, &common, rig_class_of(&trial->rig, 0), 1);
    int rc = track_board(&track, 0, err);
    for (; pool_is_busy(common.pool); watchdog_feed())
        pool_await(common.pool, 1);
    /* So that one submission makes the whole run. */
    track.pace = 1e-9;
    for (bool has_moved = true; rc == 0 && track.live && has_moved;) {
        has_moved = false;
        rc = track_submit(&track, outcomes, &has_moved, err);
        flight_drain(track.flight);
        if (!track.flight->fault.kind && flight_has_landed(track.flight) && !track_land(&track, outcomes))
            track_end_landing(&track, outcomes);
    }
    if (rc == 0 && track.live)
        rc = error_of_machine(err, "a trial run on %s did not end: %s", name, track.flight->fault.why.text);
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

static int rehearse_one_way(const struct rig *real, bool rides, bool *was_tried, struct error *err)
{
    struct trial *trial = trial_create(real, rides);
    struct outcome_list outcomes = {0};
    int rc = 0;
    if (find_config(real, trial, rides, &outcomes)) {
        *was_tried = true;
        rc = play_on_device(trial, &outcomes, err);
        if (rc == 0 && !are_the_same(&trial->study.measure, outcomes.first, outcomes.last))
            rc = error_of_machine(err, "the device %s would change results: a trial run differs from the host's",
                                  real->device->info.name);
    }
    outcome_list_free(&outcomes);
    free(trial);
    return rc;
}

int rehearse(const struct rig *rig, struct text *warnings, struct error *err)
{
    bool was_tried = false;
    int most_runs = (int)smaller(plan_runs(&rig->study->plan), MAX_CONCURRENT);
    int rc = rig_rides(rig, rig->smallest_room, most_runs) ? rehearse_one_way(rig, true, &was_tried, err) : 0;
    if (rc == 0 && rig->largest_room > rig->riding_room)
        rc = rehearse_one_way(rig, false, &was_tried, err);
    if (!was_tried)
        text_printf(warnings, "%s was not checked with a trial run, as those that were tried fail at once\n",
                    rig->device->info.name);
    return rc;
}
