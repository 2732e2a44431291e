#include "gpu/pack.h"

#include "base/number.h"

#include <stdlib.h>
#include <string.h>

/* In a submission: where one launch does them all, and where each takes several. */
enum { MAX_TURNS = 1024, MAX_LAUNCHED_TURNS = 256 };

enum seat_state { SEAT_VACANT, SEAT_BOARDED, SEAT_CUT_SHORT, SEAT_SENT };

/* The host's own record, since the mirror may not change while it is being sent. */
struct place_aboard {
    enum seat_state state;
    struct seat seat;
};

struct pack {
    const struct rig *rig;
    struct flight flight;
    uint32_t room, seat_words;
    int used; /* seats that have ever held a run */
    uint64_t turn;
    struct place_aboard *places;
    uint32_t *mirror; /* each seat as its run began */
    cl_mem seats;
};

struct pack *pack_create(const struct rig *rig, struct size_class class, int seats)
{
    struct pack *pack = alloc_zeroed(1, sizeof *pack);
    struct pack_orders orders = rig_orders(rig, class.room, rig->most_samples);
    size_t bytes = (size_t)seats * orders.seat_words * sizeof(uint32_t);
    *pack = (struct pack){.rig = rig, .room = class.room, .seat_words = orders.seat_words};
    flight_open(&pack->flight, rig->device, (size_t)seats * orders.landing_words * sizeof(uint32_t));
    pack->places = alloc_zeroed((size_t)seats, sizeof *pack->places);
    pack->mirror = calloc(bytes, 1);
    pack->seats = queue_buffer(&pack->flight.queue, bytes);
    flight_check(&pack->flight, pack->mirror ? pack->flight.queue.status : CL_OUT_OF_HOST_MEMORY, "making room");
    return pack;
}

void pack_destroy(struct pack *pack)
{
    if (!pack)
        return;
    if (flight_close(&pack->flight))
        free(pack->mirror);
    if (pack->seats)
        clReleaseMemObject(pack->seats);
    free(pack->places);
    free(pack);
}

static uint32_t *mirror_of(const struct pack *pack, int seat)
{
    return pack->mirror + (size_t)seat * pack->seat_words;
}

static struct seat_firing *firings_of(const struct pack *pack, int seat)
{
    return (struct seat_firing *)(mirror_of(pack, seat) + pack->rig->orders.firings_at);
}

void pack_replay(struct pack *pack, int seat, uint32_t tick)
{
    struct place_aboard *place = &pack->places[seat];
    place->state = SEAT_BOARDED;
    place->seat.first_turn = pack->turn;
    place->seat.end_tick = tick;
}

void pack_board(struct pack *pack, int seat, const struct course *course)
{
    const struct plan *plan = &course->study->plan;
    if (pack->flight.fault.kind)
        return;
    uint32_t *words = mirror_of(pack, seat);
    memcpy(words + WORDS_OF(struct seat), course->values, (size_t)plan->param_count * sizeof(double));
    for (int at = 0; at < plan->firing_count; at++) {
        int firing = course->firing_order[at];
        firings_of(pack, seat)[at] = (struct seat_firing){.tick = (uint32_t)course->values[plan->param_count + firing],
                                                          .table = (uint32_t)(1 + plan->firings[firing].action),
                                                          .stream = plan->firings[firing].stream};
    }
    pack->places[seat].seat = pack->rig->kind->board(pack->rig, course->world, words);
    pack_replay(pack, seat, pack->rig->orders.last_tick);
    pack->used = seat < pack->used ? pack->used : seat + 1;
}

/* NO_TICK if it has none in that turn. */
static uint32_t tick_of(const struct pack *pack, int seat, uint64_t turn)
{
    return pack->places[seat].state == SEAT_VACANT ? NO_TICK : seat_tick(pack->places[seat].seat, turn);
}

uint32_t pack_cut_short(struct pack *pack, int seat)
{
    struct place_aboard *place = &pack->places[seat];
    uint32_t tick = tick_of(pack, seat, pack->turn);
    if (tick != NO_TICK) {
        place->seat.end_tick = tick;
        place->state = place->state == SEAT_SENT ? SEAT_CUT_SHORT : place->state;
    }
    return place->seat.end_tick;
}

void pack_vacate(struct pack *pack, int seat)
{
    pack->places[seat].state = SEAT_VACANT;
}

/* Neighbours that have just boarded go in one write. */
static void send_changes(struct pack *pack)
{
    struct queue *queue = &pack->flight.queue;
    size_t bytes = pack->seat_words * sizeof(uint32_t);
    for (int seat = 0, first = 0; seat < pack->used; seat++) {
        struct place_aboard *place = &pack->places[seat];
        if (place->state == SEAT_CUT_SHORT)
            queue_fill(queue, pack->seats, (size_t)seat * bytes + offsetof(struct seat, end_tick), sizeof(uint32_t),
                       place->seat.end_tick, NULL);
        if (place->state == SEAT_BOARDED)
            memcpy(mirror_of(pack, seat), &place->seat, sizeof place->seat);
        if (place->state != SEAT_BOARDED)
            first = seat + 1;
        else if (seat + 1 == pack->used || place[1].state != SEAT_BOARDED)
            queue_write(queue, pack->seats, (size_t)first * bytes, (size_t)(seat + 1 - first) * bytes,
                        mirror_of(pack, first));
        place->state = place->state == SEAT_VACANT ? SEAT_VACANT : SEAT_SENT;
    }
}

static struct due due_in_turn(const struct pack *pack, const struct pack_orders *orders)
{
    struct due due = {0};
    for (int seat = 0; seat < pack->used; seat++) {
        uint32_t tick = tick_of(pack, seat, orders->turn), firings = 0;
        due.step |= tick != NO_TICK && tick > 0;
        due.sample |= pack_is_sampled(orders, tick);
        for (uint32_t at = 0; at < orders->firing_count; at++)
            firings += firings_of(pack, seat)[at].tick == tick;
        due.firings = (uint32_t)larger(due.firings, firings);
    }
    return due;
}

/* If a launch is refused, the turns before it still make a submission: one of them may have ended a run. */
static void launch_turns(struct pack *pack, const struct launch_target *target, struct submission *submission)
{
    struct flight *flight = &pack->flight;
    struct pack_orders one = submission->orders;
    for (; one.turn < pack->turn + submission->orders.turns; one.turn++) {
        pack->rig->kind->turn(pack->rig, target, &one, due_in_turn(pack, &one));
        if (flight->queue.status && one.turn > pack->turn) {
            flight_forgive(flight, "queuing steps");
            submission->orders.turns = (uint32_t)(one.turn - pack->turn);
        }
        if (flight->queue.status)
            return;
    }
    pack->rig->kind->sign_off(pack->rig, target, &submission->orders, &submission->worked);
}

static uint32_t most_turns(const struct pack *pack, bool rides)
{
    const struct rig *rig = pack->rig;
    uint64_t left = 0;
    for (int seat = 0; seat < pack->used; seat++) {
        uint32_t tick = tick_of(pack, seat, pack->turn);
        left = tick == NO_TICK ? left : larger(left, pack->places[seat].seat.end_tick - tick + 1);
    }
    bool all_fit = rig->most_samples > (rig->orders.last_tick - rig->orders.warmup) / rig->orders.stats_every + 1;
    left = all_fit ? left : smaller(left, (uint64_t)(rig->most_samples - 1) * rig->orders.stats_every);
    return (uint32_t)smaller(left, rides ? MAX_TURNS : MAX_LAUNCHED_TURNS);
}

bool pack_submit(struct pack *pack, uint32_t turns)
{
    const struct rig *rig = pack->rig;
    bool rides = pack->room <= rig->riding_room;
    if (!flight_has_room(&pack->flight) || (turns = (uint32_t)smaller(turns, most_turns(pack, rides))) == 0)
        return false;
    uint64_t samples = (turns + rig->orders.stats_every - 1) / rig->orders.stats_every + 1;
    struct pack_orders orders = rig_orders(rig, pack->room, (uint32_t)smaller(samples, rig->most_samples));
    orders.turn = pack->turn;
    orders.turns = turns;
    send_changes(pack);
    struct submission *submission = flight_begin(&pack->flight, &orders, pack->used);
    struct launch_target target = {&pack->flight.queue, pack->seats, submission->landings, pack->room, pack->used};
    if (rides)
        rig->kind->ride(rig, &target, &orders, &submission->worked);
    else
        launch_turns(pack, &target, submission);
    flight_launch(&pack->flight);
    pack->turn += turns;
    return true;
}

static const uint32_t *landing_of(const struct pack *pack, int seat)
{
    return (const uint32_t *)pack->flight.landed.bytes +
           (size_t)seat * flight_oldest(&pack->flight)->orders.landing_words;
}

struct news pack_news(const struct pack *pack, int seat)
{
    const struct pack_orders *orders = &flight_oldest(&pack->flight)->orders;
    uint32_t first = tick_of(pack, seat, orders->turn);
    struct landing landing;
    if (first == NO_TICK)
        return (struct news){0};
    memcpy(&landing, landing_of(pack, seat), sizeof landing);
    uint32_t last = (uint32_t)smaller(first + orders->turns - 1, pack->places[seat].seat.end_tick);
    last = landing.has_ended && landing.end_tick >= first ? (uint32_t)smaller(last, landing.end_tick) : last;
    struct news news = {.ticks = last - first + 1,
                        .last_tick = last,
                        .has_ended = landing.has_ended,
                        .digest = (uint64_t)landing.digest_high << 32 | landing.digest_low};
    memcpy(&news.trouble, landing_of(pack, seat) + orders->trouble_at, pack->rig->trouble_words * sizeof(uint32_t));
    return news;
}

const char *pack_stats(const struct pack *pack, int seat, const struct course *course, uint32_t tick, double *stats)
{
    const struct rig *rig = pack->rig;
    uint32_t at = pack_tally_at(&flight_oldest(&pack->flight)->orders, tick, rig->tally_words);
    return rig->kind->stats(rig, course->values, tick, landing_of(pack, seat) + at, stats);
}

struct flight *pack_flight(struct pack *pack)
{
    return &pack->flight;
}
