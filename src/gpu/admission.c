/* Which runs go on which track, within the memory that there is. */
#include "gpu/rounds.h"

#include "base/number.h"

#include <limits.h>

static struct size_class class_of_run(struct interleaver *interleaver, uint64_t run)
{
    uint64_t config = run / interleaver->rig->study->plan.replicates;
    if (config != interleaver->config)
        interleaver->class = rig_class_of(interleaver->rig, config);
    interleaver->config = config;
    return interleaver->class;
}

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
static int seats_wanted(const struct interleaver_orders *orders, struct size_class class, int most)
{
    struct spare all = all_of(orders);
    uint64_t seats = smaller((uint64_t)(orders->pack ? orders->pack : class.seats), (uint64_t) class.most_seats);
    return (int)larger(1,
                       smaller(smaller(seats, (uint64_t)most), seats_that_fit(&all, class) / (uint64_t)orders->tracks));
}

struct interleaver_size interleaver_size_for(const struct rig *rig, const struct interleaver_orders *orders)
{
    struct size_class class = rig_class_of(rig, 0);
    struct spare all = all_of(orders);
    int pack = seats_wanted(orders, class, INT_MAX);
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
    if (!track->pack)
        return claim_seats(spare, interleaver->class,
                           seats_wanted(&interleaver->orders, interleaver->class, interleaver->most_seats));
    return track->flight->fault.kind ? 0 : track->seats - track->live;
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
    track_close(&berth->track, dropped);
    berth->has_suspect = false;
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

/* Returns whether the track now has a free seat for a run of this class. */
static bool make_ready(struct interleaver *interleaver, struct berth *berth, struct size_class class, int wanted)
{
    struct track *track = &berth->track;
    if (track->live == 0 && (track->class.room != class.room || track->seats != wanted))
        admission_close(interleaver, berth, NULL);
    if (track->pack)
        return track->class.room == class.room && track->live < track->seats;
    struct spare spare = spare_of(interleaver);
    berth->had_company = spare.open > 0;
    int seats = claim_seats(&spare, class, wanted);
    if (seats)
        track_open(track, interleaver->rig, class, seats);
    return seats > 0;
}

static bool board(struct interleaver *interleaver, struct berth *berth, uint64_t run, bool singly)
{
    struct size_class class = class_of_run(interleaver, run);
    struct error err;
    if (!make_ready(interleaver, berth, class,
                    seats_wanted(&interleaver->orders, class, singly ? 1 : interleaver->most_seats)))
        return false;
    int rc = track_board(&berth->track, interleaver->rig->study, interleaver->world, run, &interleaver->finished, &err);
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

bool admission_fill(struct interleaver *interleaver, struct berth *berth)
{
    struct track *track = &berth->track;
    bool took = false;
    /* What is still in flight for runs that have ended may fail, and that must be traced to them. */
    if (track->pack && track->live == 0 && !flight_is_empty(track->flight))
        return false;
    if (track->live == 0 && (interleaver->is_held || (track->pack && track->flight->fault.kind)))
        admission_close(interleaver, berth, NULL);
    if (interleaver->is_held || (track->pack && track->flight->fault.kind))
        return false;
    if (interleaver->suspects.total) {
        took = board_a_suspect(interleaver, berth);
    } else if (!has_lone_suspect(interleaver)) {
        interleaver->suspects_go_alone = false;
        took = board_ready_runs(interleaver, berth);
    }
    if (track->live == 0)
        admission_close(interleaver, berth, NULL);
    return took;
}
