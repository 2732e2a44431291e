/* Which runs go on which track, within the memory that there is. */
#include "gpu/rounds.h"

#include "base/number.h"

#include <math.h>

/* A track is emptied and opened again once packs should be this many times its size. */
enum { MAX_OUTGROWTH = 4 };

/* What is left for tracks that are not yet open. */
struct spare {
    int open, tracks;
    uint64_t bytes, host_bytes;
};

static struct spare all_of(const struct interleaver_orders *orders)
{
    return (struct spare){0, orders->tracks, orders->budget, orders->host_budget ? orders->host_budget : UINT64_MAX};
}

static uint64_t seats_that_fit(const struct spare *spare, struct size_class class)
{
    return smaller(spare->bytes / class.seat_bytes, spare->host_bytes / class.host_bytes);
}

static void open_from(struct spare *spare, struct size_class class, uint64_t seats)
{
    spare->bytes -= smaller(spare->bytes, seats * class.seat_bytes);
    spare->host_bytes -= smaller(spare->host_bytes, seats * class.host_bytes);
    spare->tracks--;
    spare->open++;
}

/* Each track has an equal part of the budget, but room for one run at the least. */
static int seats_wanted(const struct rig *rig, const struct interleaver_orders *orders, struct size_class class,
                        double pace)
{
    struct spare all = all_of(orders);
    int seats = orders->pack ? orders->pack : rig_pack_size(rig, class, pace);
    return (int)larger(1, smaller(smaller((uint64_t)seats, (uint64_t) class.most_seats),
                                  seats_that_fit(&all, class) / (uint64_t)orders->tracks));
}

static void size_packs(struct interleaver *interleaver)
{
    interleaver->wanted = seats_wanted(interleaver->rig, &interleaver->orders, interleaver->class, interleaver->pace);
}

/* One timing moves it half way, by ratio. */
void admission_heed_pace(struct interleaver *interleaver, double pace)
{
    interleaver->pace = sqrt(interleaver->pace * pace);
    size_packs(interleaver);
}

static void look_at_run(struct interleaver *interleaver, uint64_t run)
{
    uint64_t config = run / interleaver->rig->study->plan.replicates;
    if (config == interleaver->config)
        return;
    interleaver->config = config;
    interleaver->class = rig_class_of(interleaver->rig, config);
    size_packs(interleaver);
}

/* For the class of the latest run that was looked at. */
static int pack_size(const struct interleaver *interleaver)
{
    return interleaver->wanted < interleaver->most_seats ? interleaver->wanted : interleaver->most_seats;
}

struct interleaver_size interleaver_size_for(const struct rig *rig, const struct interleaver_orders *orders)
{
    struct size_class class = rig_example_class(rig);
    struct spare all = all_of(orders);
    int pack = seats_wanted(rig, orders, class, rig_untimed_pace(&rig->device->info));
    return (struct interleaver_size){
        (int)larger(1, smaller(seats_that_fit(&all, class) / (uint64_t)pack, (uint64_t)orders->tracks)), pack};
}

static struct spare spare_of(const struct interleaver *interleaver)
{
    struct spare spare = all_of(&interleaver->orders);
    for (const struct berth *at = interleaver->berths; at < interleaver->berths + interleaver->berth_count; at++)
        if (at->track.pack)
            open_from(&spare, at->track.class, (uint64_t)at->track.seats);
    return spare;
}

/* Take a new track's seats from what is spare. A run that is too large to share the device has it alone. */
static int claim_seats(struct spare *spare, struct size_class class, int wanted)
{
    uint64_t seats = spare->tracks > 0 ? smaller(seats_that_fit(spare, class), (uint64_t)wanted) : 0;
    seats = larger(seats, spare->open == 0);
    open_from(spare, class, seats);
    return (int)seats;
}

static int free_seats(const struct interleaver *interleaver, const struct berth *berth, struct spare *spare)
{
    const struct track *track = &berth->track;
    int wanted = pack_size(interleaver);
    if (!track->pack)
        return claim_seats(spare, interleaver->class, wanted);
    int seats = track->seats < wanted ? track->seats : wanted;
    bool takes_more = !track->flight->fault.kind && (track->live == 0 || berth != interleaver->outgrown);
    return takes_more && seats > track->live ? seats - track->live : 0;
}

int admission_slots(const struct interleaver *interleaver)
{
    struct spare spare = spare_of(interleaver);
    int slots = (int)interleaver->suspects.total;
    bool takes_more = !interleaver->is_held && slots == 0;
    for (const struct berth *at = interleaver->berths; at < interleaver->berths + interleaver->berth_count; at++)
        slots += at->track.live + (takes_more && !at->was_refused ? free_seats(interleaver, at, &spare) : 0);
    return interleaver->is_lost ? 0 : (int)larger((uint64_t)slots, 1);
}

void admission_close(struct interleaver *interleaver, struct berth *berth, struct ranges *dropped)
{
    if (!berth->track.pack)
        return;
    track_end_landing(&berth->track, &interleaver->finished);
    track_close(&berth->track, dropped);
    berth->has_suspect = false;
    interleaver->outgrown = berth == interleaver->outgrown ? NULL : interleaver->outgrown;
    interleaver->is_held = false;
    for (int at = 0; at < interleaver->berth_count; at++)
        interleaver->berths[at].was_refused = false;
}

void admission_give_back(struct interleaver *interleaver, struct ranges *runs)
{
    while (runs->total)
        depot_deliver(interleaver->depot, &interleaver->finished, ranges_take_low(runs, UINT64_MAX));
    ranges_free(runs);
}

/* Returns whether the track now has a free seat for a run of the latest class. */
static bool make_ready(struct interleaver *interleaver, struct berth *berth, bool singly)
{
    struct track *track = &berth->track;
    struct size_class class = interleaver->class;
    int wanted = singly ? 1 : pack_size(interleaver);
    if (track->live == 0 && (track->class.room != class.room || (singly && track->seats > 1)))
        admission_close(interleaver, berth, NULL);
    if (track->pack)
        return track->class.room == class.room && track->live < track->seats && track->live < wanted;
    struct spare spare = spare_of(interleaver);
    berth->had_company = spare.open > 0;
    berth->wanted = wanted;
    int seats = claim_seats(&spare, class, wanted);
    if (seats)
        track_open(track, &interleaver->common, class, seats);
    return seats > 0;
}

static bool board(struct interleaver *interleaver, struct berth *berth, uint64_t run, bool singly)
{
    struct error err;
    look_at_run(interleaver, run);
    if (!make_ready(interleaver, berth, singly))
        return false;
    int rc = track_board(&berth->track, run, &err);
    if (rc)
        depot_fail(interleaver->depot, &err);
    berth->has_suspect = singly;
    return rc == 0;
}

static bool board_a_suspect(struct interleaver *interleaver, struct berth *berth)
{
    if (berth->track.live || (interleaver->suspects_go_alone && interleaver_live_tracks(interleaver)))
        return false;
    struct range suspect = ranges_take_low(&interleaver->suspects, 1);
    bool has_boarded = board(interleaver, berth, suspect.first, true);
    if (!has_boarded)
        ranges_add(&interleaver->suspects, suspect);
    return has_boarded;
}

/* Runs are taken in order. One that does not fit goes back, and is first in line for the next track. */
static bool board_ready_runs(struct interleaver *interleaver, struct berth *berth)
{
    struct spare spare = spare_of(interleaver);
    uint64_t wanted = (uint64_t)free_seats(interleaver, berth, &spare), boarded = 0;
    wanted = depot_share(interleaver->depot, larger(wanted, !berth->track.pack), interleaver->is_occupied);
    for (struct range runs; boarded < wanted && (runs = depot_take(interleaver->depot, wanted - boarded)).count;) {
        for (; runs.count && board(interleaver, berth, runs.first, false); runs.count--, boarded++)
            runs.first++;
        berth->was_refused = runs.count > 0;
        if (berth->was_refused) {
            depot_deliver(interleaver->depot, &interleaver->finished, runs);
            break;
        }
    }
    return boarded > 0;
}

static bool has_lone_suspect(const struct interleaver *interleaver)
{
    for (const struct berth *at = interleaver->berths; at < interleaver->berths + interleaver->berth_count; at++)
        if (interleaver->suspects_go_alone && at->has_suspect && at->track.live)
            return true;
    return false;
}

/* An empty track stays open while it suits, since pinned memory is dear. One that is far too small is left to empty,
 * but only one at a time, so that the others keep the device busy. */
static void review_size(struct interleaver *interleaver, struct berth *berth)
{
    const struct track *track = &berth->track;
    if (!track->pack)
        return;
    int wanted = pack_size(interleaver);
    if (track->live == 0 && (interleaver->is_held || track->flight->fault.kind || wanted > berth->wanted ||
                             track->seats < berth->wanted || berth == interleaver->outgrown))
        admission_close(interleaver, berth, NULL);
    else if (!interleaver->outgrown && !berth->has_suspect && track->class.room == interleaver->class.room &&
             wanted >= MAX_OUTGROWTH * berth->wanted)
        interleaver->outgrown = berth;
}

bool admission_fill(struct interleaver *interleaver, struct berth *berth)
{
    struct track *track = &berth->track;
    bool took = false;
    /* What is still in flight for runs that have ended may fail, and that must be traced to them. */
    if (track->pack && track->live == 0 && !flight_is_empty(track->flight))
        return false;
    review_size(interleaver, berth);
    if (interleaver->is_held || (track->pack && track->flight->fault.kind))
        return false;
    if (interleaver->suspects.total) {
        took = board_a_suspect(interleaver, berth);
    } else if (!has_lone_suspect(interleaver)) {
        interleaver->suspects_go_alone = false;
        took = board_ready_runs(interleaver, berth);
    }
    return took;
}
