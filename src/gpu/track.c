#include "gpu/track_private.h"

#include "base/number.h"
#include "run/stepper.h"

#include <math.h>
#include <stdlib.h>

/* Until it has been timed, a track is taken to be this many times as slow as one core. */
enum { UNTIMED_SLOWDOWN = 4 };

struct track_common track_common_create(const struct device_study *device_study, int tracks, int threads,
                                        double timeout_s)
{
    return (struct track_common){
        device_study, device_config_create(device_study),  pool_create(device_study->study, threads),
        timeout_s,    stepper_create(device_study->study), tracks};
}

void track_common_destroy(const struct track_common *common)
{
    common->device_study->device->usage.pool_s += pool_destroy(common->pool);
    device_config_destroy(common->config);
    stepper_destroy(common->stepper);
}

void track_open(struct track *track, const struct track_common *common, struct size_class class, int slots)
{
    struct pack *pack = pack_create(common->device_study, class.room, slots);
    *track = (struct track){.common = *common,
                            .pack = pack,
                            .pipeline = pack_pipeline(pack),
                            .class = class,
                            .slots = slots,
                            .residents = alloc_zeroed((size_t)slots, sizeof(struct resident)),
                            .pace = UNTIMED_SLOWDOWN};
    if (common->device_study->given != DROVE_GIVEN_NOTHING)
        track->host_starts = alloc_zeroed((size_t)slots, sizeof *track->host_starts);
}

/* Take back whatever the pool has of a slot's run. */
static void withdraw(struct track *track, int slot)
{
    struct resident *resident = &track->residents[slot];
    if (resident->state == RESIDENT_STARTING)
        pool_withdraw(track->common.pool, &track->host_starts[slot].job);
    if (resident->host_run) {
        pool_withdraw(track->common.pool, &resident->host_run->job);
        outcome_destroy(resident->host_run->outcome);
        free(resident->host_run);
        resident->host_run = NULL;
    }
    track->on_host -= resident->state == RESIDENT_ON_HOST;
}

void track_close(struct track *track, struct ranges *dropped)
{
    /* From the last, so that the pool takes up none of those that remain. */
    for (int slot = track->slots; slot-- > 0;) {
        struct resident *resident = &track->residents[slot];
        withdraw(track, slot);
        if (resident->state)
            ranges_add(dropped, (struct range){resident->row.run, 1});
        row_free(&resident->row);
    }
    pack_destroy(track->pack);
    free(track->residents);
    free(track->host_starts);
    *track = (struct track){0};
}

int track_add_run(struct track *track, uint64_t run, struct error *err)
{
    const struct device_study *device_study = track->common.device_study;
    while (track->residents[track->lowest_free].state)
        track->lowest_free++;
    int slot = track->lowest_free, rc;
    struct resident *resident = &track->residents[slot];
    *resident =
        (struct resident){.end_tick = device_study->options.last_tick, .started_at_s = NAN, .row = resident->row};
    if (!row_begin(&resident->row, device_study, run))
        return study_out_of_memory(device_study->study, err);
    if (snapshots_are_of_run(device_study->study, run)) {
        resident->state = RESIDENT_ON_HOST;
        track->on_host++;
        track->live++;
        return 0;
    }
    /* A pack that could not be made has no images. */
    bool needs_host = track->host_starts && !track->pipeline->fault.kind;
    if (needs_host) {
        track->host_starts[slot] = (struct host_start){.job = {.work = host_start_make},
                                                       .device_study = device_study,
                                                       .config = run / device_study->study->plan.replicates,
                                                       .seed = resident->row.seed,
                                                       .planes = pack_image(track->pack, slot),
                                                       .timeout_s = track->common.timeout_s};
        if ((rc = pool_add(track->common.pool, &track->host_starts[slot].job, err)))
            return rc;
    }
    resident->state = needs_host ? RESIDENT_STARTING : RESIDENT_READY;
    track->live++;
    return 0;
}

void track_unload_run(struct track *track, int slot, enum resident_state state)
{
    struct resident *resident = &track->residents[slot];
    if (resident->state == RESIDENT_ON_DEVICE) {
        track->on_device--;
        track->effort -= resident->effort;
        pack_vacate(track->pack, slot);
    }
    resident->state = state;
}

static void free_slot(struct track *track, int slot)
{
    track_unload_run(track, slot, RESIDENT_NONE);
    track->live--;
    track->lowest_free = slot < track->lowest_free ? slot : track->lowest_free;
}

struct outcome *track_end_run(struct track *track, int slot, enum stop_reason reason, uint32_t tick, struct note *note)
{
    struct resident *resident = &track->residents[slot];
    double wall_s = isnan(resident->started_at_s) ? 0 : track->share_s - resident->started_at_s;
    free_slot(track, slot);
    return row_end(&resident->row, track->common.device_study,
                   &(struct run_end){reason, BACKEND_OPENCL, tick, resident->effort, wall_s}, note);
}

/* Take in what the pool has made. Gives how many runs it still has. */
static int collect_starts(struct track *track, struct outcome_list *finished, int *unmade, struct error *err)
{
    for (int slot = 0; slot < track->slots; slot++) {
        struct resident *resident = &track->residents[slot];
        struct host_start *start = &track->host_starts[slot];
        if (resident->state != RESIDENT_STARTING)
            continue;
        if (!atomic_load(&start->job.is_done)) {
            ++*unmade;
            continue;
        }
        if (start->start == START_NO_MEMORY)
            return study_out_of_memory(track->common.device_study->study, err);
        resident->state = RESIDENT_READY;
        resident->row.build_s = start->seconds;
        if (start->start == START_FAILED || start->has_timed_out)
            outcome_list_add(finished, track_end_run(track, slot, start->has_timed_out ? STOP_TIMEOUT : STOP_FAULT, 0,
                                                     &start->note));
    }
    return 0;
}

/* Give a run that is on the host to the pool, or take in its outcome. */
static int tend_host_run(struct track *track, int slot, struct outcome_list *finished, struct error *err)
{
    const struct study *study = track->common.device_study->study;
    struct resident *resident = &track->residents[slot];
    struct host_run *job = resident->host_run;
    if (!job) {
        job = alloc_zeroed(1, sizeof *job);
        *job = (struct host_run){{.work = host_run_make}, study, resident->row.run, track->common.timeout_s, NULL};
        int rc = pool_add(track->common.pool, &job->job, err);
        if (rc)
            free(job);
        resident->host_run = rc ? NULL : job;
        return rc;
    }
    if (!atomic_load(&job->job.is_done))
        return 0;
    if (!job->outcome)
        return study_out_of_memory(study, err);
    outcome_list_add(finished, job->outcome);
    job->outcome = NULL;
    withdraw(track, slot);
    free(resident->row.outcome);
    resident->row.outcome = NULL;
    free_slot(track, slot);
    return 0;
}

static void send_ready_runs(struct track *track, struct outcome_list *finished)
{
    struct device_config *config = track->common.config;
    for (int slot = 0; slot < track->slots && track->on_device < track->live; slot++) {
        struct resident *resident = &track->residents[slot];
        if (resident->state != RESIDENT_READY)
            continue;
        device_config_load(config, resident->row.run / config->device_study->study->plan.replicates);
        resident->effort = config->effort;
        if (config->fails) {
            outcome_list_add(finished, track_end_run(track, slot, STOP_FAULT, 0, &config->note));
            continue;
        }
        enum take_up take_up = track_take_up(track, slot);
        if (take_up == TAKE_UP_ON_HOST) {
            resident->state = RESIDENT_ON_HOST;
            track->on_host++;
            continue;
        }
        if (take_up == TAKE_UP_NONE)
            pack_add_run(track->pack, slot, config, resident->row.seed, resident->end_tick,
                         track->host_starts ? &track->host_starts[slot].upload : NULL);
        resident->state = RESIDENT_ON_DEVICE;
        resident->started_at_s = fmin(resident->started_at_s, track->share_s);
        track->on_device++;
        track->effort += resident->effort;
    }
}

/* A device that is not full takes as long over fewer runs, so a pack that has thinned is timed again before its
 * submissions grow. */
static uint32_t turns_to_submit(const struct track *track)
{
    double turn_s = track->pace * 1e-9 * (double)larger(track->effort, track->timed_effort);
    return (uint32_t)fmin(fmax(SUBMISSION_S / turn_s, 1), UINT32_MAX);
}

int track_submit(struct track *track, struct outcome_list *finished, bool *has_moved, struct error *err)
{
    if (track->live == 0 || !track_save_old_runs(track) || !pipeline_has_room(track->pipeline))
        return 0;
    int live = track->live, on_host = track->on_host, unmade = 0;
    int rc = track->host_starts && track->on_device < live ? collect_starts(track, finished, &unmade, err) : 0;
    for (int slot = 0; slot < track->slots && track->on_host && rc == 0; slot++)
        rc = track->residents[slot].state == RESIDENT_ON_HOST ? tend_host_run(track, slot, finished, err) : 0;
    if (rc)
        return rc;
    /* An empty pack waits for its starts, so that it sets off full. */
    if (track->on_device || !unmade)
        send_ready_runs(track, finished);
    *has_moved |= (track->on_device && pack_submit(track->pack, turns_to_submit(track))) || track->live < live ||
                  track->on_host > on_host;
    return 0;
}

void track_charge(struct track *track, double seconds)
{
    double timeout_s = track->common.timeout_s;
    track->share_s += seconds / track->on_device;
    for (int slot = 0; slot < track->slots && timeout_s > 0 && !track->readback; slot++) {
        struct resident *resident = &track->residents[slot];
        if (resident->state == RESIDENT_ON_DEVICE && resident->ending == STOP_NONE &&
            track->share_s - resident->started_at_s >= timeout_s) {
            resident->ending = STOP_TIMEOUT;
            resident->end_tick = pack_cut_short(track->pack, slot);
        }
    }
}

bool track_has_failed(const struct track *track)
{
    return track->pack && track->pipeline->fault.kind && pipeline_is_empty(track->pipeline);
}

void track_blame(struct track *track, struct outcome_list *finished)
{
    for (int slot = 0; slot < track->slots; slot++) {
        struct resident *resident = &track->residents[slot];
        withdraw(track, slot);
        if (resident->state) {
            struct outcome *outcome =
                track_end_run(track, slot, STOP_FAULT, row_tick(&resident->row, track->common.device_study),
                              &track->pipeline->fault.why);
            outcome->status = STATUS_GPU_ERROR;
            outcome_list_add(finished, outcome);
        }
    }
}
