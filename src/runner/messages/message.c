#include "runner/messages/message.h"

#include "base/number.h"

#include <endian.h>

enum { TYPE_AT = 4, LENGTH_AT = 8, CHECKSUM_AT = 16, WORD_BYTES = 8 };
static const char magic[TYPE_AT] = {'D', 'R', 'V', '1'};

/* Of up to 8 bytes. */
static uint64_t load(const char *from, size_t length)
{
    uint64_t word = 0;
    memcpy(&word, from, length);
    return le64toh(word);
}

static void store(char *to, size_t length, uint64_t value)
{
    uint64_t word = htole64(value);
    memcpy(to, &word, length);
}

/* A word at a time, since a run's series may be megabytes. The factor is odd, so a change to any one word shows. */
static uint64_t checksum_of(uint64_t type, struct bytes fields)
{
    const uint64_t factor = 0x100000001B3U;
    uint64_t checksum = type;
    size_t at = 0;
    for (; at + WORD_BYTES <= fields.length; at += WORD_BYTES)
        checksum = (checksum ^ load(fields.first + at, WORD_BYTES)) * factor;
    return at < fields.length ? (checksum ^ load(fields.first + at, fields.length - at)) * factor : checksum;
}

void message_start(struct text *message, uint32_t type)
{
    char header[MESSAGE_HEADER_BYTES] = {0};
    memcpy(header, magic, sizeof magic);
    store(header + TYPE_AT, sizeof type, type);
    text_clear(message);
    text_add(message, header, sizeof header);
}

void message_put_integer(struct text *message, uint64_t value)
{
    char word[WORD_BYTES];
    store(word, sizeof word, value);
    text_add(message, word, sizeof word);
}

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double real_of(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

void message_put_real(struct text *message, double value)
{
    message_put_integer(message, bits_of(value));
}

void message_put_reals(struct text *message, const double *values, size_t count)
{
    message_put_integer(message, count);
    if (BYTE_ORDER == LITTLE_ENDIAN) {
        text_add(message, (const char *)values, count * WORD_BYTES);
        return;
    }
    for (size_t at = 0; at < count; at++)
        message_put_real(message, values[at]);
}

void message_put_bytes(struct text *message, struct bytes bytes)
{
    message_put_integer(message, bytes.length);
    text_add(message, bytes.first, bytes.length);
}

void message_put_string(struct text *message, const char *string)
{
    message_put_bytes(message, bytes_of_string(string));
}

void message_finish(struct text *message)
{
    struct bytes fields = {message->chars + MESSAGE_HEADER_BYTES, message->length - MESSAGE_HEADER_BYTES};
    uint64_t type = load(message->chars + TYPE_AT, sizeof(uint32_t));
    store(message->chars + LENGTH_AT, WORD_BYTES, fields.length);
    store(message->chars + CHECKSUM_AT, WORD_BYTES, checksum_of(type, fields));
}

enum message_status message_open(struct bytes received, uint32_t type, struct message_reader *reader)
{
    /* Even a byte or two can show that this is no message, and the rest may never come. */
    if (memcmp(received.first, magic, smaller(received.length, sizeof magic)) != 0)
        return MESSAGE_DAMAGED;
    if (received.length < MESSAGE_HEADER_BYTES)
        return MESSAGE_INCOMPLETE;
    if (load(received.first + TYPE_AT, sizeof type) != type)
        return MESSAGE_DAMAGED;
    uint64_t length = load(received.first + LENGTH_AT, WORD_BYTES);
    if (length > received.length - MESSAGE_HEADER_BYTES)
        return MESSAGE_INCOMPLETE;
    struct bytes fields = {received.first + MESSAGE_HEADER_BYTES, length};
    if (load(received.first + CHECKSUM_AT, WORD_BYTES) != checksum_of(type, fields))
        return MESSAGE_DAMAGED;
    *reader = (struct message_reader){fields, false};
    return MESSAGE_WHOLE;
}

/* Empty if there are not so many. */
static struct bytes take(struct message_reader *reader, uint64_t length)
{
    reader->is_damaged |= length > reader->rest.length;
    struct bytes taken = {reader->rest.first, reader->is_damaged ? 0 : length};
    reader->rest = (struct bytes){taken.first + taken.length, reader->rest.length - taken.length};
    return taken;
}

uint64_t message_take_integer(struct message_reader *reader)
{
    struct bytes word = take(reader, WORD_BYTES);
    return word.length ? load(word.first, WORD_BYTES) : 0;
}

uint64_t message_take_up_to(struct message_reader *reader, uint64_t most)
{
    uint64_t value = message_take_integer(reader);
    reader->is_damaged |= value > most;
    return reader->is_damaged ? 0 : value;
}

bool message_take_flag(struct message_reader *reader)
{
    return message_take_up_to(reader, 1);
}

double message_take_real(struct message_reader *reader)
{
    return real_of(message_take_integer(reader));
}

void message_take_reals(struct message_reader *reader, double *values, size_t count)
{
    bool is_as_many = message_take_integer(reader) == count;
    reader->is_damaged |= !is_as_many;
    struct bytes words = take(reader, count * WORD_BYTES);
    for (size_t at = 0; at < words.length / WORD_BYTES; at++)
        values[at] = real_of(load(words.first + at * WORD_BYTES, WORD_BYTES));
}

struct bytes message_take_bytes(struct message_reader *reader)
{
    return take(reader, message_take_integer(reader));
}

struct bytes message_take_string(struct message_reader *reader)
{
    struct bytes string = message_take_bytes(reader);
    reader->is_damaged |= memchr(string.first, 0, string.length) != NULL;
    return (struct bytes){string.first, reader->is_damaged ? 0 : string.length};
}

struct bytes message_take_copy(struct message_reader *reader, struct arena *arena)
{
    struct bytes bytes = message_take_bytes(reader);
    return (struct bytes){memcpy(arena_zeroed(arena, bytes.length + 1, 1), bytes.first, bytes.length), bytes.length};
}

bool message_was_sound(const struct message_reader *reader)
{
    return !reader->is_damaged && reader->rest.length == 0;
}
