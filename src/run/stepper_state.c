/* A run in progress as a stream of bytes, and beginning a run from the latest such state that there is. */
#include "run/stepper.h"

#include "base/clock.h"
#include "base/stream.h"
#include "run/beginnings.h"
#include "run/checkpoint.h"
#include "run/checkpoint_folder.h"

struct progress {
    uint32_t tick, next_sample, next_snapshot, has_snapshots;
    struct note note, snapshot_note;
};

void stepper_save_progress(const struct stepper *stepper, FILE *stream)
{
    const struct recorder *recorder = &stepper->recorder;
    struct progress progress = {.tick = stepper->cursor.tick,
                                .next_sample = stepper->cursor.next_sample,
                                .next_snapshot = stepper->next_snapshot,
                                .has_snapshots = recorder->outcome->snapshots != NULL};
    text_fit(progress.note.text, sizeof progress.note.text, recorder->note.text);
    text_fit(progress.snapshot_note.text, sizeof progress.snapshot_note.text, recorder->snapshot_note.text);
    stream_put(stream, &progress, sizeof progress);
    sampler_save(&recorder->sampler, stream);
    stream_put(stream, recorder->outcome->snapshots, progress.has_snapshots ? stepper->study->snapshots.bytes : 0);
}

const char *stepper_save(struct stepper *stepper, FILE *stream)
{
    stepper_save_progress(stepper, stream);
    return stepper->kind->save(stepper->world, stream);
}

void stepper_place_cursor(struct stepper *stepper, uint32_t tick, uint32_t next_sample)
{
    const struct plan *plan = &stepper->study->plan;
    stepper->cursor = (struct cursor){.tick = tick, .next_sample = next_sample};
    for (int at = 0; at < plan->scheduled_count; at++)
        stepper->cursor.fired += stepper->recorder.values[plan->param_count + at] <= tick;
}

bool stepper_load(struct stepper *stepper, FILE *stream)
{
    const struct snapshots *snapshots = &stepper->study->snapshots;
    struct recorder *recorder = &stepper->recorder;
    struct outcome *outcome = recorder->outcome;
    struct progress progress;
    if (!stream_get(stream, &progress, sizeof progress) || !sampler_load(&recorder->sampler, stream))
        return false;
    if (progress.has_snapshots &&
        !stream_get(stream, outcome->snapshots = snapshots_create_block(snapshots), snapshots->bytes))
        return false;
    if (!stepper->kind->load(stepper->world, recorder->values, outcome->seed, progress.tick, &recorder->note, stream))
        return false;
    stepper_place_cursor(stepper, progress.tick, progress.next_sample);
    stepper->next_snapshot = progress.next_snapshot;
    recorder->snapshot_note = progress.snapshot_note;
    if (*progress.note.text)
        recorder->note = progress.note;
    return true;
}

/* Leaves `*is_loaded` false, and the run open, if it has to start from tick 0. */
static int open_and_load(struct stepper *stepper, uint64_t run, bool *is_loaded, struct error *err)
{
    const struct study *study = stepper->study;
    int rc = stepper_open(stepper, run, err);
    if (rc == 0 && checkpoint_folder_has(study->checkpoints, run)) {
        enum checkpoint_load load = checkpoint_load(stepper);
        if ((*is_loaded = load == CHECKPOINT_LOADED))
            return 0;
        rc = stepper_open(stepper, run, err);
        /* Another would be of no more use, and a job script would take it for progress. */
        if (load == CHECKPOINT_REFUSED) {
            stepper->saved_tick = UINT32_MAX;
            return rc;
        }
    }
    if (rc || !study->beginnings)
        return rc;
    enum checkpoint_load load = beginnings_load(stepper);
    *is_loaded = load == CHECKPOINT_LOADED;
    return load == CHECKPOINT_REFUSED ? stepper_open(stepper, run, err) : 0;
}

int stepper_resume(struct stepper *stepper, uint64_t run, bool *started, struct error *err)
{
    bool is_loaded = false;
    if (!checkpoint_is_possible(stepper->study))
        return stepper_begin(stepper, run, started, err);
    int rc = open_and_load(stepper, run, &is_loaded, err);
    if (rc || (!is_loaded && (rc = stepper_start(stepper, started, err))))
        return rc;
    if (is_loaded) {
        *started = true;
        stepper->saved_tick = stepper->cursor.tick;
        stepper->started_at = stepper->shared_at = stepper->saved_at = clock_seconds();
        stepper->recorder.outcome->build_ms = (stepper->saved_at - stepper->began) * 1e3;
    }
    stepper->resumes = true;
    if (stepper->study->beginnings)
        stepper->branch_tick = beginnings_next_tick(stepper, (uint64_t)stepper->cursor.tick + is_loaded);
    return 0;
}
