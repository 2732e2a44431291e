/* How a message between two processes is laid out in bytes. protocol.h lists the types and their fields.
 *
 * A message is a header and then its fields, with no padding. Every number is little-endian.
 *
 *   Offset  Bytes  Holds
 *   0       4      The letters "DRV1"
 *   4       4      The message's type
 *   8       8      The length of its fields, in bytes
 *   16      8      A checksum
 *
 *   Field     Is
 *   integer   8 bytes, unsigned. A flag is 0 or 1
 *   real      The 8 bytes of an IEEE 754 double, so that no bit is lost, even a NaN's
 *   reals     An integer that counts them, and then each real
 *   bytes     An integer that counts them, and then each byte
 *   string    Bytes, none of which is zero
 *
 * The checksum starts as the type. Then for each 8 bytes of the fields, the last filled out with zeros and each read as
 * an integer w, it becomes (checksum XOR w) * 0x100000001B3, modulo 2^64. It is there for a model's stray write to the
 * descriptor, and is no guard against malice. */
#ifndef RUNNER_MESSAGES_MESSAGE_H
#define RUNNER_MESSAGES_MESSAGE_H

#include "base/alloc.h"
#include "base/parcel.h"

enum { MESSAGE_HEADER_BYTES = 24 };

/* To write a message: start it, which empties `message`, put each field, and finish it. */
void message_start(struct text *message, uint32_t type);
void message_put_integer(struct text *message, uint64_t value);
void message_put_real(struct text *message, double value);
void message_put_reals(struct text *message, const double *values, size_t count);
void message_put_bytes(struct text *message, struct bytes bytes);
/* NULL is put as an empty one. */
void message_put_string(struct text *message, const char *string);
void message_finish(struct text *message);

/* The fields of a message that have yet to be taken. */
struct message_reader {
    struct bytes rest;
    bool is_damaged; /* a field was missing or out of range */
};

enum message_status {
    MESSAGE_WHOLE,
    MESSAGE_INCOMPLETE, /* so far */
    MESSAGE_DAMAGED     /* or of another type; nothing after it can be trusted */
};

/* Look for a message of this type at the start of some bytes, which may go on past its end. If it is whole, `reader`
 * gets its fields, as a view of those bytes. */
enum message_status message_open(struct bytes received, uint32_t type, struct message_reader *reader);

/* Take the next field. After damage these give zeros and empty strings, so take them all and then ask once. */
uint64_t message_take_integer(struct message_reader *reader);
/* One above `most` is damage. */
uint64_t message_take_up_to(struct message_reader *reader, uint64_t most);
bool message_take_flag(struct message_reader *reader);
double message_take_real(struct message_reader *reader);
/* Any other count is damage, and leaves `values` alone. */
void message_take_reals(struct message_reader *reader, double *values, size_t count);
/* Views, with no zero after them. */
struct bytes message_take_bytes(struct message_reader *reader);
struct bytes message_take_string(struct message_reader *reader);
/* Bytes that outlast the message. */
struct bytes message_take_copy(struct message_reader *reader, struct arena *arena);

/* Whether every field was sound, and none is left. */
bool message_was_sound(const struct message_reader *reader);

#endif
