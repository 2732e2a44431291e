/* What passes between a rank and a device's subprocess. Each message is a length and a parcel, and each has one reply.
 *
 *   The rank sends                               The subprocess replies
 *   First: a setup, and the serialized study      A readiness, and warnings
 *   Then: ranges of runs, and proposals      A progress, warnings, a failure, and each outcome with
 * its note
 *
 * Both sides are one program, so structs go as they are. */
#ifndef WORKERS_SUBPROCESS_PROTOCOL_H
#define WORKERS_SUBPROCESS_PROTOCOL_H

#include "runner/subprocess_protocol.h"
#include "workers/subprocess.h"

enum { SUBPROCESS_SOCKET = 3 };

struct subprocess_setup {
    enum isa isa;
    uint64_t identity;
    bool is_gpu;
    struct interleaver_options options;
};

struct subprocess_readiness {
    struct interleaver_size size;
    struct error refusal; /* or empty */
};

struct subprocess_progress {
    int slots, is_lost;
};

static inline void parcel_add_struct(struct text *parcel, const void *from, size_t size)
{
    parcel_add(parcel, (struct bytes){from, size});
}

/* Returns false unless the first item has that size. */
static inline bool parcel_take_struct(struct bytes *parcel, void *to, size_t size)
{
    struct bytes item;
    if (!parcel_take(parcel, &item) || item.length != size)
        return false;
    memcpy(to, item.first, size);
    return true;
}

/* These return false once the other side has gone. */
static inline bool message_send(int socket, const struct text *parcel)
{
    uint64_t length = parcel->length;
    return line_send(socket, &length, sizeof length) && line_send(socket, parcel->chars, length);
}

/* In pieces, so that a length that a stray write has spoiled asks for no memory. */
static inline bool message_receive(int socket, struct text *parcel)
{
    char piece[1 << 16];
    uint64_t length;
    text_clear(parcel);
    if (!line_receive(socket, &length, sizeof length))
        return false;
    while (parcel->length < length) {
        size_t size = length - parcel->length < sizeof piece ? length - parcel->length : sizeof piece;
        if (!line_receive(socket, piece, size))
            return false;
        text_add(parcel, piece, size);
    }
    return true;
}

#endif
