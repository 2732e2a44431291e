/* Taking what a submission has brought back of a track's runs. */
#include "gpu/track_private.h"

#include <math.h>
#include <stdlib.h>

/* Of submissions from one to the next, as a few cheap ticks say little of those to come. */
enum { MAX_GROWTH = 4 };

/* Less than this is copied sooner than another thread is woken. */
enum { MIN_POOLED_BYTES = 64 << 10 };

/* It works on a copy of the track's counts, since the device's thread goes on reading those. */
struct readback_job {
    struct pool_job job;
    struct track track;
    struct outcome_list finished;
    uint64_t effort; /* of a turn of the runs that the submission had */
    double core_s;   /* that all their turns would cost one core */
    bool is_sound;
};

/* A device without the rules steps on past a stop. Draws keep no state, so a replay gives that tick's digest.
 * Returns false if the device ended the run where it had no reason to, or failed to end it. */
static bool take_update(struct track *track, int slot, const struct slot_update *update, struct outcome_list *finished)
{
    const struct device_study *device_study = track->common.device_study;
    const struct drove_readback *readback = update->readback;
    struct resident *resident = &track->residents[slot];
    struct note note;
    uint32_t tick = 0;
    note.text[0] = 0;
    if (readback->has_outgrown) {
        track_unload_run(track, slot, RESIDENT_ON_HOST);
        track->on_host++;
        return true;
    }
    enum stop_reason found =
        resident->ending == STOP_CONDITION ? STOP_NONE : row_take(&resident->row, device_study, update, &tick, &note);
    if (found == STOP_CONDITION) {
        resident->ending = found;
        resident->end_tick = tick;
        if (!readback->has_ended || update->last_tick != tick) {
            track_unload_run(track, slot, RESIDENT_READY);
            return !device_study->has_rules;
        }
    }
    if (found != STOP_FAULT && !readback->has_ended)
        return update->last_tick < resident->end_tick;
    device_study->kind->describe(readback, update->slot, &note);
    if (found == STOP_FAULT) {
        outcome_list_add(finished, track_end_run(track, slot, found, tick, &note));
        return true;
    }
    if (update->last_tick != resident->end_tick)
        return false;
    bool is_whole = resident->ending != STOP_CONDITION && update->last_tick == device_study->options.last_tick;
    resident->row.digest = (uint64_t)readback->digest_high << 32 | readback->digest_low;
    outcome_list_add(finished,
                     track_end_run(track, slot, is_whole ? STOP_STEPS : resident->ending, update->last_tick, &note));
    return true;
}

static void take_updates(struct pool_job *job, struct pool_world *unused)
{
    struct readback_job *readback = (struct readback_job *)job;
    struct track *track = &readback->track;
    (void)unused;
    for (int slot = 0; slot < track->slots; slot++) {
        struct slot_update update = track->residents[slot].state == RESIDENT_ON_DEVICE
                                        ? pack_slot_update(track->pack, slot)
                                        : (struct slot_update){0};
        if (!update.ticks)
            continue;
        readback->effort += track->residents[slot].effort;
        readback->core_s += (double)track->residents[slot].effort * 1e-9 * update.ticks;
        readback->is_sound &= take_update(track, slot, &update, &readback->finished);
    }
}

static void conclude(struct track *track, struct outcome_list *finished)
{
    struct readback_job *readback = track->readback;
    readback->track.share_s = track->share_s;
    *track = readback->track;
    outcome_list_join(finished, &readback->finished);
    track->submission_s = pipeline_move_on(track->pipeline);
    if (readback->core_s > 0) {
        track->pace = fmax(fmax(track->submission_s / readback->core_s, track->pace / MAX_GROWTH), 1e-9);
        track->timed_effort = readback->effort;
    }
    if (!readback->is_sound)
        pipeline_abandon(track->pipeline, "the device and the host disagree on where the run ends");
    free(readback);
}

bool track_read_back(struct track *track, struct outcome_list *finished)
{
    if (!track->readback) {
        struct readback_job *readback = alloc_zeroed(1, sizeof *readback);
        struct error unused;
        *readback =
            (struct readback_job){.job = {.work = take_updates, .is_urgent = true}, .track = *track, .is_sound = true};
        track->readback = readback;
        if (pipeline_oldest(track->pipeline)->read_bytes >= MIN_POOLED_BYTES &&
            pool_add(track->common.pool, &readback->job, &unused) == 0)
            return false;
        take_updates(&readback->job, NULL);
    } else if (!atomic_load(&track->readback->job.is_done)) {
        return false;
    }
    conclude(track, finished);
    return true;
}

void track_end_readback(struct track *track, struct outcome_list *finished)
{
    if (!track->readback)
        return;
    pool_withdraw(track->common.pool, &track->readback->job);
    if (!atomic_load(&track->readback->job.is_done))
        take_updates(&track->readback->job, NULL);
    conclude(track, finished);
}
