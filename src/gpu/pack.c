#include "gpu/pack.h"

#include "base/number.h"

#include <stdlib.h>
#include <string.h>

/* Uploads that are no further apart go in one write, which costs less than two. */
enum { MAX_GAP_WORDS = 4096 };

struct pack {
    const struct rig *rig;
    struct flight flight;
    uint32_t room, seat_words, words_at, sent_at; /* the last is in a submission's traffic */
    int capacity, used;                           /* the second is one more than the highest seat with a run */
    uint64_t turn;
    cl_mem buffer;
    struct seat *seats;     /* the host's own record */
    uint32_t *firing_ticks; /* of each seat */
    /* For the next submission. */
    struct drove_start *starts;
    int start_count;
    uint64_t config;                 /* of the latest start */
    uint32_t config_words;           /* of them all */
    size_t upload_first, upload_end; /* in the images, and not yet queued */
};

struct pack *pack_create(const struct rig *rig, uint32_t room, int seats)
{
    struct pack *pack = alloc_zeroed(1, sizeof *pack);
    struct pack_orders orders = rig_orders(rig, room, seats, seats, 1);
    struct seat_needs needs = rig_seat_needs(rig, room);
    size_t count = (size_t)seats;
    *pack = (struct pack){.rig = rig,
                          .room = room,
                          .seat_words = orders.seat_words,
                          .words_at = orders.words_at,
                          .sent_at = (uint32_t)(count * (needs.landing + needs.samples)),
                          .capacity = seats,
                          .turn = 1,
                          .seats = alloc_zeroed(count, sizeof(struct seat)),
                          .firing_ticks = alloc_zeroed(count * orders.firing_count + 1, sizeof(uint32_t)),
                          .starts = alloc_zeroed(count, sizeof(struct drove_start))};
    struct queue *queue = &pack->flight.queue;
    flight_open(&pack->flight, rig->device, needs, seats);
    pack->buffer = queue_buffer(queue, count * needs.lasting * sizeof(uint32_t));
    queue_fill(queue, pack->buffer, 0, count * sizeof(struct seat), 0, NULL);
    flight_check(&pack->flight, queue->status, "making room");
    return pack;
}

void pack_destroy(struct pack *pack)
{
    if (!pack)
        return;
    flight_close(&pack->flight);
    if (pack->buffer)
        clReleaseMemObject(pack->buffer);
    free(pack->seats);
    free(pack->firing_ticks);
    free(pack->starts);
    free(pack);
}

/* Images lie as the seats' words do. */
static size_t planes_of(const struct pack *pack, int seat)
{
    return (size_t)seat * pack->seat_words + pack->rig->orders.planes_at;
}

uint32_t *pack_image(const struct pack *pack, int seat)
{
    return pack->flight.images + planes_of(pack, seat);
}

static void send_upload(struct pack *pack)
{
    size_t first = pack->upload_first, words = pack->upload_end - first;
    if (words)
        queue_write(&pack->flight.queue, pack->buffer, (pack->words_at + first) * sizeof(uint32_t),
                    words * sizeof(uint32_t), pack->flight.images + first);
    pack->upload_first = pack->upload_end = 0;
}

/* What lies between the uploads of neighbours is all set by their starts, or never read. */
static void add_upload(struct pack *pack, int seat, const struct upload *upload)
{
    size_t first = planes_of(pack, seat) + upload->first;
    if (pack->start_count == 0 || (int)pack->starts[pack->start_count - 1].index + 1 != seat ||
        first - pack->upload_end > MAX_GAP_WORDS) {
        send_upload(pack);
        pack->upload_first = first;
    }
    pack->upload_end = planes_of(pack, seat) + upload->end;
}

void pack_board(struct pack *pack, int seat, const struct device_config *config, uint64_t seed, uint32_t end_tick,
                const struct upload *upload)
{
    const struct pack_orders *orders = &pack->rig->orders;
    uint32_t words = orders->config_end - orders->values_at;
    if (pack->start_count == 0 || config->id != pack->config) {
        memcpy(flight_next(&pack->flight)->sent + pack->config_words, config->words, words * sizeof(uint32_t));
        pack->config = config->id;
        pack->config_words += words;
    }
    if (upload)
        add_upload(pack, seat, upload);
    for (size_t at = 0; at < orders->firing_count; at++)
        pack->firing_ticks[(size_t)seat * orders->firing_count + at] = device_config_firings(config)[at].tick;
    pack->seats[seat] = (struct seat){seed, pack->turn, config->seat.width, config->seat.height, end_tick, 0};
    pack->starts[pack->start_count++] = (struct drove_start){.seat = pack->seats[seat],
                                                             .index = (uint32_t)seat,
                                                             .config_at = pack->sent_at + pack->config_words - words,
                                                             .given = pack->rig->given,
                                                             .links = upload ? upload->links : 0};
    pack->used = seat < pack->used ? pack->used : seat + 1;
}

uint32_t pack_cut_short(struct pack *pack, int seat)
{
    uint32_t tick = seat_tick(pack->seats[seat], pack->turn);
    if (tick != NO_TICK) {
        pack->seats[seat].end_tick = tick;
        queue_fill(&pack->flight.queue, pack->buffer,
                   (size_t)seat * sizeof(struct seat) + offsetof(struct seat, end_tick), sizeof tick, tick, NULL);
    }
    return pack->seats[seat].end_tick;
}

void pack_vacate(struct pack *pack, int seat)
{
    pack->seats[seat] = (struct seat){0};
    while (pack->used && !pack->seats[pack->used - 1].first_turn)
        pack->used--;
}

static struct due due_in_turn(const struct pack *pack, uint64_t turn)
{
    const struct pack_orders *orders = &pack->rig->orders;
    struct due due = {0};
    for (int seat = 0; seat < pack->used && !(due.step && due.sample && orders->firing_count == 0); seat++) {
        uint32_t tick = seat_tick(pack->seats[seat], turn), firings = 0;
        due.step |= tick != NO_TICK && tick > 0;
        due.sample |= pack_is_sampled(orders, tick);
        for (size_t at = 0; at < orders->firing_count; at++)
            firings += pack->firing_ticks[(size_t)seat * orders->firing_count + at] == tick;
        due.firings = (uint32_t)larger(due.firings, firings);
    }
    return due;
}

/* If a launch is refused, the turns before it still make a submission: one of them may have ended a run. */
static void launch_turns(struct pack *pack, struct launch_target *target, struct pack_orders *orders)
{
    struct flight *flight = &pack->flight;
    for (uint32_t turn = 0; turn < orders->turns && !flight->queue.status; turn++) {
        pack->rig->kind->turn(pack->rig, target, turn, due_in_turn(pack, orders->turn + turn));
        if (flight->queue.status && turn > 0) {
            flight_forgive(flight, "queuing steps");
            orders->turns = turn;
            target->bound = 0;
        }
    }
}

static void launch_starts(struct pack *pack, struct launch_target *target, struct submission *submission)
{
    size_t bytes = (size_t)pack->start_count * sizeof *pack->starts;
    send_upload(pack);
    memcpy(submission->sent + pack->config_words, pack->starts, bytes);
    queue_write(target->queue, target->traffic, pack->sent_at * sizeof(uint32_t),
                pack->config_words * sizeof(uint32_t) + bytes, submission->sent);
    target->rows = pack->start_count;
    pack->rig->kind->start(pack->rig, target);
    pack->start_count = 0;
    pack->config_words = 0;
}

/* Returns how many runs have turns left, and gives the most that any has. */
static int count_unfinished(const struct pack *pack, uint32_t *most_left)
{
    int runs = 0;
    *most_left = 0;
    for (const struct seat *seat = pack->seats; seat < pack->seats + pack->used; seat++) {
        uint32_t tick = seat_tick(*seat, pack->turn);
        if (tick != NO_TICK) {
            *most_left = (uint32_t)larger(*most_left, seat->end_tick - tick + 1);
            runs++;
        }
    }
    return runs;
}

bool pack_submit(struct pack *pack, uint32_t turns)
{
    const struct rig *rig = pack->rig;
    uint32_t left;
    int runs = flight_has_room(&pack->flight) ? count_unfinished(pack, &left) : 0;
    if (runs == 0)
        return false;
    bool rides = rig_rides(rig, pack->room, runs);
    turns = (uint32_t)smaller(smaller(turns, left), rig_most_turns(rig, rides));
    struct submission *submission = flight_next(&pack->flight);
    struct pack_orders *orders = &submission->orders;
    *orders = rig_orders(rig, pack->room, pack->capacity, pack->used, turns);
    orders->turn = pack->turn;
    orders->starts_at = pack->sent_at + pack->config_words;
    size_t bytes = sizeof(uint32_t) * (orders->samples_at + (size_t)pack->used * orders->sample_words);
    submission->read_bytes = rig->has_rules ? sizeof(uint32_t) * orders->samples_at : bytes;
    flight_begin(&pack->flight, bytes);

    struct launch_target target = {&pack->flight.queue, pack->buffer, submission->traffic, orders, pack->room, 0, 0};
    if (pack->start_count)
        launch_starts(pack, &target, submission);
    target.rows = pack->used;
    if (rides)
        rig->kind->ride(rig, &target);
    else
        launch_turns(pack, &target, orders);
    rig->kind->sign_off(rig, &target, rig->has_rules ? NULL : &submission->worked);
    if (rig->has_rules)
        rig_launch(rig, KERNEL_REDUCE, 1, &target, (struct argument){sizeof(cl_mem), &rig->reduce_plan},
                   &submission->worked);
    flight_launch(&pack->flight);
    pack->turn += turns;
    return true;
}

struct news pack_news(const struct pack *pack, int seat)
{
    const struct pack_orders *orders = &flight_oldest(&pack->flight)->orders;
    uint32_t first = seat_tick(pack->seats[seat], orders->turn);
    if (first == NO_TICK)
        return (struct news){0};
    const struct landing *landing = drove_landing(pack->flight.landed, orders, (size_t)seat);
    uint32_t last = (uint32_t)smaller(first + orders->turns - 1, pack->seats[seat].end_tick);
    last = landing->has_ended && landing->end_tick >= first ? (uint32_t)smaller(last, landing->end_tick) : last;
    return (struct news){
        last - first + 1, last,
        orders,           &pack->seats[seat],
        landing,          pack->rig->has_rules ? NULL : drove_tallies(pack->flight.landed, orders, (size_t)seat)};
}

struct flight *pack_flight(struct pack *pack)
{
    return &pack->flight;
}
