/* The encoding of messages between processes, and what damage to one comes to. */
#include "tests/unit/unit.h"

#include "runner/messages/channel.h"
#include "runner/messages/protocol.h"

#include <math.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { TYPE = 9 };

static void write_example(struct text *message)
{
    message_start(message, TYPE);
    message_put_integer(message, 0x0102030405060708);
    message_put_real(message, -2.5);
    message_put_reals(message, (const double[]){1}, 1);
    message_put_string(message, "abc");
}

static struct message_reader reader_of(struct text *message, uint32_t type)
{
    struct message_reader reader = {bytes_of_string(""), true};
    message_finish(message);
    CU_ASSERT_EQUAL(message_open(bytes_of_text(message), type, &reader), MESSAGE_WHOLE);
    return reader;
}

/* These bytes were made in Python from the description in message.h. */
static void the_bytes_are_as_documented(void)
{
    static const char expected[] = "DRV1"
                                   "\x09\x00\x00\x00"
                                   "\x2b\x00\x00\x00\x00\x00\x00\x00"
                                   "\x10\xd0\x6c\x2b\x1a\x3e\xa4\x58"
                                   "\x08\x07\x06\x05\x04\x03\x02\x01"
                                   "\x00\x00\x00\x00\x00\x00\x04\xc0"
                                   "\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xf0\x3f"
                                   "\x03\x00\x00\x00\x00\x00\x00\x00"
                                   "abc";
    struct text message = {0};
    write_example(&message);
    struct message_reader reader = reader_of(&message, TYPE);
    CU_ASSERT(message.length == sizeof expected - 1 && memcmp(message.chars, expected, message.length) == 0);
    double one = 0;
    CU_ASSERT_EQUAL(message_take_integer(&reader), 0x0102030405060708);
    CU_ASSERT_EQUAL(message_take_real(&reader), -2.5);
    message_take_reals(&reader, &one, 1);
    CU_ASSERT(one == 1 && !message_was_sound(&reader));
    struct bytes string = message_take_string(&reader);
    CU_ASSERT(string.length == 3 && memcmp(string.first, "abc", 3) == 0 && message_was_sound(&reader));
    text_free(&message);
}

static void no_message_that_is_cut_short_or_has_a_wrong_bit_is_whole(void)
{
    struct text message = {0};
    struct message_reader reader;
    write_example(&message);
    message_finish(&message);
    for (size_t at = 0; at < message.length; at++) {
        CU_ASSERT_EQUAL(message_open((struct bytes){message.chars, at}, TYPE, &reader), MESSAGE_INCOMPLETE);
        for (unsigned bit = 0; bit < 8; bit++) {
            ((unsigned char *)message.chars)[at] ^= (unsigned char)(1U << bit);
            CU_ASSERT_NOT_EQUAL(message_open(bytes_of_text(&message), TYPE, &reader), MESSAGE_WHOLE);
            ((unsigned char *)message.chars)[at] ^= (unsigned char)(1U << bit);
        }
    }
    CU_ASSERT_EQUAL(message_open(bytes_of_text(&message), TYPE + 1, &reader), MESSAGE_DAMAGED);
    CU_ASSERT_EQUAL(message_open(bytes_of_string("x"), TYPE, &reader), MESSAGE_DAMAGED);
    text_free(&message);
}

static void a_field_that_is_missing_or_out_of_range_is_damage(void)
{
    struct text message = {0};
    double reals[2] = {7, 7};
    message_start(&message, TYPE);
    message_put_bytes(&message, (struct bytes){"a\0b", 3});
    const struct message_reader fresh = reader_of(&message, TYPE);
    struct message_reader reader = fresh;
    CU_ASSERT(message_take_bytes(&reader).length == 3 && message_was_sound(&reader));
    CU_ASSERT(message_take_integer(&reader) == 0 && !message_was_sound(&reader));
    reader = fresh;
    CU_ASSERT(message_take_string(&reader).length == 0 && reader.is_damaged);
    reader = fresh;
    CU_ASSERT(!message_take_flag(&reader) && reader.is_damaged);
    reader = fresh;
    message_take_reals(&reader, reals, 2);
    CU_ASSERT(reals[0] == 7 && reader.is_damaged);
    message_start(&message, TYPE);
    message_put_integer(&message, UINT64_MAX);
    reader = reader_of(&message, TYPE);
    CU_ASSERT(message_take_bytes(&reader).length == 0 && reader.is_damaged);
    text_free(&message);
}

static struct outcome *sent_and_taken(const struct outcome *outcome, const struct study *from, const struct study *to)
{
    struct text message = {0};
    message_start(&message, TYPE);
    message_put_outcome(&message, from, outcome);
    struct message_reader reader = reader_of(&message, TYPE);
    struct outcome *taken = message_take_outcome(&reader, to);
    CU_ASSERT_EQUAL(taken != NULL, message_was_sound(&reader));
    text_free(&message);
    return taken;
}

static void an_outcome_arrives_bit_for_bit_or_not_at_all(void)
{
    struct study *study = unit_study("model='sir'\nrun={steps=9}"), *longer = unit_study("model='sir'\nrun={steps=10}");
    struct outcome *sent = alloc_zeroed(1, outcome_size(&study->measure));
    size_t count = measure_number_count(&study->measure);
    *sent =
        (struct outcome){NULL,          strdup("fell over"), NULL,          5, UINT64_MAX, 77, 9, 0.25, 1e9, 3.5F, 0,
                         STATUS_FAILED, STOP_FAULT,          BACKEND_OPENCL};
    for (size_t at = 0; at < count; at++)
        sent->numbers[at] = at == 0 ? -nan("0x123") : at == 1 ? -0.0 : 1 / (double)at;
    struct outcome *taken = sent_and_taken(sent, study, study);
    CU_ASSERT(taken && taken->run == 5 && taken->seed == UINT64_MAX && taken->digest == 77 && taken->ticks == 9 &&
              taken->build_ms == 0.25 && taken->wall_ms == 1e9 && taken->weight == 3.5F &&
              taken->status == STATUS_FAILED && taken->stop_reason == STOP_FAULT && taken->backend == BACKEND_OPENCL &&
              strcmp(taken->note, "fell over") == 0 &&
              memcmp((void *)taken->numbers, (void *)sent->numbers, count * sizeof(double)) == 0);
    CU_ASSERT_PTR_NULL(sent_and_taken(sent, study, longer));
    sent->status = STATUS_PENDING;
    CU_ASSERT_PTR_NULL(sent_and_taken(sent, study, study));
    sent->status = STATUSES;
    CU_ASSERT_PTR_NULL(sent_and_taken(sent, study, study));
    outcome_destroy(sent);
    outcome_destroy(taken);
    study_destroy(study);
    study_destroy(longer);
}

static struct plan search_plan(struct arena *arena)
{
    size_t entry_bytes = proposals_entry_bytes(2);
    return (struct plan){
        .configs = 10, .replicates = 3, .proposals = {arena_zeroed(arena, 4, entry_bytes), 4, entry_bytes}};
}

static void a_searchs_runs_bring_their_configs(void)
{
    struct arena arena = {0};
    struct plan from = search_plan(&arena), to = search_plan(&arena);
    struct text message = {0};
    struct ranges runs = {0};
    for (uint64_t config = 5; config < 9; config++) {
        struct proposals_entry *entry = proposals_entry(&from.proposals, config);
        *entry = (struct proposals_entry){config, 10 * config};
        entry->values[1] = 0.1 * (double)config;
    }
    message_start(&message, TYPE);
    message_put_runs(&message, &from, (const struct range[]){{17, 5}, {26, 1}}, 2);
    struct message_reader reader = reader_of(&message, TYPE);
    message_take_runs(&reader, &to, &runs);
    CU_ASSERT(message_was_sound(&reader) && runs.total == 6 && ranges_take_low(&runs, 9).first == 17);
    CU_ASSERT(memcmp(from.proposals.entries, to.proposals.entries, 4 * to.proposals.entry_bytes) == 0);
    ranges_free(&runs);
    to.configs = 6;
    reader = reader_of(&message, TYPE);
    message_take_runs(&reader, &to, &runs);
    CU_ASSERT(reader.is_damaged && runs.total == 0);
    text_free(&message);
    arena_free(&arena);
}

struct pair {
    struct channel sender, receiver;
    struct message_reader reader;
};

/* The sender has the example, finished and not yet sent. */
static struct pair pair_open(void)
{
    int ends[2] = {-1, -1};
    CU_ASSERT_EQUAL(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    struct pair pair = {channel_open(ends[0]), channel_open(ends[1]), {{0}, false}};
    write_example(&pair.sender.outgoing);
    message_finish(&pair.sender.outgoing);
    return pair;
}

static void pair_close(struct pair *pair)
{
    channel_close(&pair->sender);
    channel_close(&pair->receiver);
}

static enum channel_status after_writing(struct pair *pair, const char *bytes, size_t length)
{
    CU_ASSERT_EQUAL(write(pair->sender.socket, bytes, length), (ssize_t)length);
    return channel_receive(&pair->receiver, TYPE, 0, &pair->reader);
}

static void messages_may_come_in_pieces_or_together(void)
{
    struct pair pair = pair_open();
    const struct text *message = &pair.sender.outgoing;
    for (size_t at = 0; at < message->length; at++)
        CU_ASSERT_EQUAL(after_writing(&pair, message->chars + at, 1),
                        at + 1 < message->length ? CHANNEL_WAITING : CHANNEL_RECEIVED);
    for (uint64_t number = 0; number < 3; number++) {
        message_start(&pair.sender.outgoing, TYPE);
        message_put_integer(&pair.sender.outgoing, number);
        CU_ASSERT(channel_send(&pair.sender));
    }
    for (uint64_t number = 0; number < 3; number++) {
        CU_ASSERT_EQUAL(channel_receive(&pair.receiver, TYPE, CHANNEL_NO_TIMEOUT, &pair.reader), CHANNEL_RECEIVED);
        CU_ASSERT(message_take_integer(&pair.reader) == number && message_was_sound(&pair.reader));
    }
    pair_close(&pair);
}

static void nobody_waits_for_ever_for_the_rest_of_a_message(void)
{
    struct pair pair = pair_open();
    CU_ASSERT_EQUAL(after_writing(&pair, "hi", 2), CHANNEL_DAMAGED);
    pair_close(&pair);

    pair = pair_open();
    CU_ASSERT_EQUAL(after_writing(&pair, pair.sender.outgoing.chars, 30), CHANNEL_WAITING);
    channel_close(&pair.sender);
    CU_ASSERT_EQUAL(channel_receive(&pair.receiver, TYPE, CHANNEL_NO_TIMEOUT, &pair.reader), CHANNEL_CLOSED);
    pair_close(&pair);

    pair = pair_open();
    pair.receiver.most_stall_ms = 2;
    CU_ASSERT_EQUAL(channel_receive(&pair.receiver, TYPE, 3, &pair.reader), CHANNEL_WAITING);
    CU_ASSERT_EQUAL(after_writing(&pair, pair.sender.outgoing.chars, 30), CHANNEL_WAITING);
    CU_ASSERT_EQUAL(channel_receive(&pair.receiver, TYPE, 3, &pair.reader), CHANNEL_DAMAGED);
    pair_close(&pair);
}

SUITE(messages, TEST(the_bytes_are_as_documented), TEST(no_message_that_is_cut_short_or_has_a_wrong_bit_is_whole),
      TEST(a_field_that_is_missing_or_out_of_range_is_damage), TEST(an_outcome_arrives_bit_for_bit_or_not_at_all),
      TEST(a_searchs_runs_bring_their_configs), TEST(messages_may_come_in_pieces_or_together),
      TEST(nobody_waits_for_ever_for_the_rest_of_a_message));
