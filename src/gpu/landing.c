/* Taking what a submission has brought back of a track's runs. */
#include "gpu/rider.h"

#include <math.h>
#include <stdlib.h>

/* Of submissions from one to the next, as a few cheap ticks say little of those to come. */
enum { MAX_GROWTH = 4 };

/* Less than this is copied sooner than another thread is woken. */
enum { MIN_POOLED_BYTES = 64 << 10 };

/* It works on a copy of the track's counts, since the device's thread goes on reading those. */
struct landing_job {
    struct pool_job job;
    struct track track;
    struct outcome_list finished;
    uint64_t effort; /* of a turn of the runs that the submission had */
    double core_s;   /* that all their turns would cost one core */
    bool is_sound;
};

/* A device without the rules steps on past a stop. Draws keep no state, so a replay gives that tick's digest.
 * Returns false if the device ended the run where it had no reason to, or failed to end it. */
static bool hear(struct track *track, int seat, const struct news *news, struct outcome_list *finished)
{
    const struct rig *rig = track->common.rig;
    const struct landing *landing = news->landing;
    struct rider *rider = &track->riders[seat];
    struct note note;
    uint32_t tick = 0;
    note.text[0] = 0;
    enum stop_reason found =
        rider->ending == STOP_CONDITION ? STOP_NONE : row_take(&rider->row, rig, news, &tick, &note);
    if (found == STOP_CONDITION) {
        rider->ending = found;
        rider->end_tick = tick;
        if (!landing->has_ended || news->last_tick != tick) {
            track_disembark(track, seat, RIDER_READY);
            return !rig->has_rules;
        }
    }
    if (found != STOP_FAULT && !landing->has_ended)
        return news->last_tick < rider->end_tick;
    rig->kind->describe(landing, news->seat, &note);
    if (found == STOP_FAULT) {
        outcome_list_add(finished, track_leave(track, seat, found, tick, &note));
        return true;
    }
    if (news->last_tick != rider->end_tick)
        return false;
    bool is_whole = rider->ending != STOP_CONDITION && news->last_tick == rig->orders.last_tick;
    rider->row.digest = (uint64_t)landing->digest_high << 32 | landing->digest_low;
    outcome_list_add(finished, track_leave(track, seat, is_whole ? STOP_STEPS : rider->ending, news->last_tick, &note));
    return true;
}

static void hear_all(struct pool_job *job, struct world *unused)
{
    struct landing_job *landing = (struct landing_job *)job;
    struct track *track = &landing->track;
    (void)unused;
    for (int seat = 0; seat < track->seats; seat++) {
        struct news news = track->riders[seat].state == RIDER_ABOARD ? pack_news(track->pack, seat) : (struct news){0};
        if (!news.ticks)
            continue;
        landing->effort += track->riders[seat].effort;
        landing->core_s += (double)track->riders[seat].effort * 1e-9 * news.ticks;
        landing->is_sound &= hear(track, seat, &news, &landing->finished);
    }
}

static void conclude(struct track *track, struct outcome_list *finished)
{
    struct landing_job *landing = track->landing;
    landing->track.share_s = track->share_s;
    *track = landing->track;
    outcome_list_join(finished, &landing->finished);
    track->submission_s = flight_move_on(track->flight);
    if (landing->core_s > 0) {
        track->pace = fmax(fmax(track->submission_s / landing->core_s, track->pace / MAX_GROWTH), 1e-9);
        track->timed_effort = landing->effort;
    }
    if (!landing->is_sound)
        flight_abandon(track->flight, "the device and the host disagree on where the run ends");
    free(landing);
}

bool track_land(struct track *track, struct outcome_list *finished)
{
    if (!track->landing) {
        struct landing_job *landing = alloc_zeroed(1, sizeof *landing);
        struct error unused;
        *landing =
            (struct landing_job){.job = {.work = hear_all, .is_urgent = true}, .track = *track, .is_sound = true};
        track->landing = landing;
        if (flight_oldest(track->flight)->read_bytes >= MIN_POOLED_BYTES &&
            pool_add(track->common.pool, &landing->job, &unused) == 0)
            return false;
        hear_all(&landing->job, NULL);
    } else if (!atomic_load(&track->landing->job.is_done)) {
        return false;
    }
    conclude(track, finished);
    return true;
}

void track_end_landing(struct track *track, struct outcome_list *finished)
{
    if (!track->landing)
        return;
    pool_withdraw(track->common.pool, &track->landing->job);
    if (!atomic_load(&track->landing->job.is_done))
        hear_all(&track->landing->job, NULL);
    conclude(track, finished);
}
