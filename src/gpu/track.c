#include "gpu/track.h"

#include "base/number.h"
#include "gpu/watchdog.h"

#include <math.h>
#include <stdlib.h>

/* What a submission is aimed to take, which keeps stops prompt and display watchdogs quiet. */
#define SUBMISSION_S 0.02
/* Until it has been timed, a device is taken to be this many times as slow as one core. */
enum { UNTIMED_SLOWDOWN = 4 };
/* Of submissions from one to the next, as a few cheap ticks say little of those to come. */
enum { MAX_GROWTH = 4 };

struct rider {
    struct course *course;
    bool is_live;
    enum stop_reason ending; /* why the host has set the tick at which it ends */
    uint32_t end_tick;
    double boarded_at_s; /* on the track's share_s */
};

void track_open(struct track *track, const struct rig *rig, struct size_class class, int seats)
{
    struct pack *pack = pack_create(rig, class, seats);
    *track = (struct track){.pack = pack,
                            .flight = pack_flight(pack),
                            .class = class,
                            .seats = seats,
                            .riders = alloc_zeroed((size_t)seats, sizeof(struct rider))};
}

void track_close(struct track *track, struct ranges *dropped)
{
    pack_destroy(track->pack);
    for (int seat = 0; seat < track->seats; seat++) {
        const struct rider *rider = &track->riders[seat];
        if (rider->is_live)
            ranges_add(dropped, (struct range){rider->course->outcome->run, 1});
        course_destroy(rider->course);
    }
    free(track->riders);
    *track = (struct track){0};
}

int track_board(struct track *track, const struct study *study, struct world *world, uint64_t run,
                struct outcome_list *finished, struct error *err)
{
    while (track->riders[track->lowest_free].is_live)
        track->lowest_free++;
    struct rider *rider = &track->riders[track->lowest_free];
    struct course *course = rider->course ? rider->course : course_create_in(study, world);
    *rider = (struct rider){.course = course, .boarded_at_s = track->share_s};
    watchdog_pause();
    int rc = course_begin(course, run, &rider->is_live, err);
    watchdog_feed();
    if (rc)
        return rc;
    if (!rider->is_live) {
        outcome_list_add(finished, course_end_on_device(course, STOP_FAULT, 0, 0));
        return 0;
    }
    pack_board(track->pack, track->lowest_free, course);
    if (track->tick_s == 0)
        track->tick_s = UNTIMED_SLOWDOWN * course_step_guess_s(course);
    track->live++;
    return 0;
}

bool track_submit(struct track *track)
{
    double turns = track->live ? SUBMISSION_S / (track->tick_s * track->live) : 0;
    return track->live && pack_submit(track->pack, (uint32_t)fmin(fmax(turns, 1), UINT32_MAX));
}

static struct outcome *leave(struct track *track, int seat, enum stop_reason reason, uint64_t digest)
{
    struct rider *rider = &track->riders[seat];
    rider->is_live = false;
    track->live--;
    track->lowest_free = seat < track->lowest_free ? seat : track->lowest_free;
    pack_vacate(track->pack, seat);
    return course_end_on_device(rider->course, reason, digest, track->share_s - rider->boarded_at_s);
}

/* Returns whether one of them stops the run, whose cursor is then at that tick. None is taken from a failure on. */
static bool take_samples(struct track *track, int seat, struct news *news)
{
    struct course *course = track->riders[seat].course;
    struct complaint *failure = &news->trouble.failure;
    double stats[MAX_STATS];
    for (uint32_t tick; !course->cursor.ended && (tick = course->cursor.next_sample) <= news->last_tick &&
                        (!failure->after_tick || tick + 1 < failure->after_tick);) {
        const char *why = pack_stats(track->pack, seat, course, tick, stats);
        if (why) {
            failure->after_tick = tick + 1;
            text_fit(failure->text, sizeof failure->text, why);
        } else if (course_take_sample(course, stats)) {
            return true;
        }
    }
    return false;
}

/* A device that does not judge steps on past a stop. Draws keep no state, so a replay gives that tick's digest.
 * Returns false if the device ended the run where it had no reason to. */
static bool hear(struct track *track, int seat, struct news news, struct outcome_list *finished)
{
    struct rider *rider = &track->riders[seat];
    struct cursor *cursor = &rider->course->cursor;
    if (rider->ending != STOP_CONDITION && take_samples(track, seat, &news)) {
        rider->ending = STOP_CONDITION;
        rider->end_tick = cursor->tick;
        if (!news.has_ended || news.last_tick != cursor->tick) {
            pack_replay(track->pack, seat, cursor->tick);
            return true;
        }
    }
    kind_describe_trouble(&news.trouble, &rider->course->note);
    if (news.trouble.failure.after_tick) {
        cursor->tick = news.trouble.failure.after_tick - 1;
        outcome_list_add(finished, leave(track, seat, STOP_FAULT, 0));
        return true;
    }
    if (!news.has_ended)
        return news.last_tick < rider->course->study->measure.last_tick;
    enum stop_reason reason = rider->ending != STOP_CONDITION && cursor->ended ? STOP_STEPS : rider->ending;
    if (reason != STOP_STEPS && (reason == STOP_NONE || news.last_tick != rider->end_tick))
        return false;
    cursor->tick = news.last_tick;
    outcome_list_add(finished, leave(track, seat, reason, news.digest));
    return true;
}

void track_land(struct track *track, struct outcome_list *finished)
{
    uint64_t ticks = 0;
    bool is_sound = true;
    for (int seat = 0; seat < track->seats; seat++) {
        struct news news = track->riders[seat].is_live ? pack_news(track->pack, seat) : (struct news){0};
        ticks += smaller(news.ticks, news.last_tick); /* tick 0 has no step */
        if (news.ticks)
            is_sound &= hear(track, seat, news, finished);
    }
    double seconds = flight_move_on(track->flight);
    if (ticks > 0)
        track->tick_s = fmax(fmax(seconds / (double)ticks, track->tick_s / MAX_GROWTH), 1e-12);
    if (!is_sound)
        flight_abandon(track->flight, "the device and the host disagree on where the run ends");
}

void track_charge(struct track *track, double seconds, double timeout_s)
{
    track->share_s += seconds / track->live;
    for (int seat = 0; seat < track->seats && timeout_s > 0; seat++) {
        struct rider *rider = &track->riders[seat];
        if (rider->is_live && rider->ending == STOP_NONE && track->share_s - rider->boarded_at_s >= timeout_s) {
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
        if (track->riders[seat].is_live) {
            track->riders[seat].course->note = track->flight->fault.why;
            struct outcome *outcome = leave(track, seat, STOP_FAULT, 0);
            outcome->status = STATUS_GPU_ERROR;
            outcome_list_add(finished, outcome);
        }
    }
}
