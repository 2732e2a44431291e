#include "gpu/rider.h"

#include "base/number.h"

#include <math.h>
#include <stdlib.h>

/* Until it has been timed, a track is taken to be this many times as slow as one core. */
enum { UNTIMED_SLOWDOWN = 4 };

struct track_common track_common_create(const struct rig *rig, int threads, double timeout_s)
{
    return (struct track_common){rig, device_config_create(rig), pool_create(rig->study, threads), timeout_s};
}

void track_common_destroy(const struct track_common *common)
{
    common->rig->device->usage.pool_s += pool_destroy(common->pool);
    device_config_destroy(common->config);
}

void track_open(struct track *track, const struct track_common *common, struct size_class class, int seats)
{
    struct pack *pack = pack_create(common->rig, class.room, seats);
    *track = (struct track){.common = *common,
                            .pack = pack,
                            .flight = pack_flight(pack),
                            .class = class,
                            .seats = seats,
                            .riders = alloc_zeroed((size_t)seats, sizeof(struct rider)),
                            .pace = UNTIMED_SLOWDOWN};
    if (common->rig->given != DROVE_GIVEN_NOTHING)
        track->host_starts = alloc_zeroed((size_t)seats, sizeof *track->host_starts);
}

void track_close(struct track *track, struct ranges *dropped)
{
    /* From the last, so that the pool takes up none of those that remain. */
    for (int seat = track->seats; seat-- > 0;) {
        struct rider *rider = &track->riders[seat];
        if (rider->state == RIDER_STARTING)
            pool_withdraw(track->common.pool, &track->host_starts[seat].job);
        if (rider->state)
            ranges_add(dropped, (struct range){rider->row.run, 1});
        row_free(&rider->row);
    }
    pack_destroy(track->pack);
    free(track->riders);
    free(track->host_starts);
    *track = (struct track){0};
}

int track_board(struct track *track, uint64_t run, struct error *err)
{
    const struct rig *rig = track->common.rig;
    while (track->riders[track->lowest_free].state)
        track->lowest_free++;
    int seat = track->lowest_free, rc;
    struct rider *rider = &track->riders[seat];
    *rider = (struct rider){.end_tick = rig->orders.last_tick, .boarded_at_s = NAN, .row = rider->row};
    if (!row_begin(&rider->row, rig, run))
        return study_out_of_memory(rig->study, err);
    /* A pack that could not be made has no images. */
    bool needs_host = track->host_starts && !track->flight->fault.kind;
    if (needs_host) {
        track->host_starts[seat] = (struct host_start){.job = {.work = host_start_make},
                                                       .rig = rig,
                                                       .config = run / rig->study->plan.replicates,
                                                       .seed = rider->row.seed,
                                                       .planes = pack_image(track->pack, seat),
                                                       .timeout_s = track->common.timeout_s};
        if ((rc = pool_add(track->common.pool, &track->host_starts[seat].job, err)))
            return rc;
    }
    rider->state = needs_host ? RIDER_STARTING : RIDER_READY;
    track->live++;
    return 0;
}

void track_disembark(struct track *track, int seat, enum rider_state state)
{
    struct rider *rider = &track->riders[seat];
    if (rider->state == RIDER_ABOARD) {
        track->aboard--;
        track->effort -= rider->effort;
        pack_vacate(track->pack, seat);
    }
    rider->state = state;
}

struct outcome *track_leave(struct track *track, int seat, enum stop_reason reason, uint32_t tick, struct note *note)
{
    struct rider *rider = &track->riders[seat];
    double wall_s = isnan(rider->boarded_at_s) ? 0 : track->share_s - rider->boarded_at_s;
    track_disembark(track, seat, RIDER_NONE);
    track->live--;
    track->lowest_free = seat < track->lowest_free ? seat : track->lowest_free;
    return row_end(&rider->row, track->common.rig,
                   &(struct ending){reason, BACKEND_OPENCL, tick, rider->effort, wall_s}, note);
}

/* Take in what the pool has made. Gives how many runs it still has. */
static int collect_starts(struct track *track, struct outcome_list *finished, int *unmade, struct error *err)
{
    for (int seat = 0; seat < track->seats; seat++) {
        struct rider *rider = &track->riders[seat];
        struct host_start *start = &track->host_starts[seat];
        if (rider->state != RIDER_STARTING)
            continue;
        if (!atomic_load(&start->job.is_done)) {
            ++*unmade;
            continue;
        }
        if (start->start == START_NO_MEMORY)
            return study_out_of_memory(track->common.rig->study, err);
        rider->state = RIDER_READY;
        rider->row.build_s = start->seconds;
        if (start->start == START_FAILED || start->has_timed_out)
            outcome_list_add(
                finished, track_leave(track, seat, start->has_timed_out ? STOP_TIMEOUT : STOP_FAULT, 0, &start->note));
    }
    return 0;
}

static void send_ready_runs(struct track *track, struct outcome_list *finished)
{
    struct device_config *config = track->common.config;
    for (int seat = 0; seat < track->seats && track->aboard < track->live; seat++) {
        struct rider *rider = &track->riders[seat];
        if (rider->state != RIDER_READY)
            continue;
        device_config_load(config, rider->row.run / config->rig->study->plan.replicates);
        rider->effort = config->effort;
        if (config->fails) {
            outcome_list_add(finished, track_leave(track, seat, STOP_FAULT, 0, &config->note));
            continue;
        }
        pack_board(track->pack, seat, config, rider->row.seed, rider->end_tick,
                   track->host_starts ? &track->host_starts[seat].upload : NULL);
        rider->state = RIDER_ABOARD;
        rider->boarded_at_s = fmin(rider->boarded_at_s, track->share_s);
        track->aboard++;
        track->effort += rider->effort;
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
    if (track->live == 0 || !flight_has_room(track->flight))
        return 0;
    int live = track->live, unmade = 0;
    int rc = track->host_starts && track->aboard < live ? collect_starts(track, finished, &unmade, err) : 0;
    if (rc)
        return rc;
    /* An empty pack waits for its starts, so that it sets off full. */
    if (track->aboard || !unmade)
        send_ready_runs(track, finished);
    *has_moved |= (track->aboard && pack_submit(track->pack, turns_to_submit(track))) || track->live < live;
    return 0;
}

void track_charge(struct track *track, double seconds)
{
    double timeout_s = track->common.timeout_s;
    track->share_s += seconds / track->aboard;
    for (int seat = 0; seat < track->seats && timeout_s > 0 && !track->landing; seat++) {
        struct rider *rider = &track->riders[seat];
        if (rider->state == RIDER_ABOARD && rider->ending == STOP_NONE &&
            track->share_s - rider->boarded_at_s >= timeout_s) {
            rider->ending = STOP_TIMEOUT;
            rider->end_tick = pack_cut_short(track->pack, seat);
        }
    }
}

bool track_has_failed(const struct track *track)
{
    return track->pack && track->flight->fault.kind && flight_is_empty(track->flight);
}

void track_blame(struct track *track, struct outcome_list *finished)
{
    for (int seat = 0; seat < track->seats; seat++) {
        struct rider *rider = &track->riders[seat];
        if (rider->state == RIDER_STARTING)
            pool_withdraw(track->common.pool, &track->host_starts[seat].job);
        if (rider->state) {
            struct outcome *outcome = track_leave(track, seat, STOP_FAULT, row_tick(&rider->row, track->common.rig),
                                                  &track->flight->fault.why);
            outcome->status = STATUS_GPU_ERROR;
            outcome_list_add(finished, outcome);
        }
    }
}
