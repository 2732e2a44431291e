#include "runner/messages/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_STALL_MS = 60000 };

/* A study with its inputs may be far larger than any later message, so its buffer is not kept. */
enum { MOST_KEPT_BYTES = 1 << 22 };

struct channel channel_open(int socket)
{
    return (struct channel){.socket = socket, .most_stall_ms = MOST_STALL_MS};
}

void channel_close(struct channel *channel)
{
    if (channel->socket > 0)
        close(channel->socket);
    text_free(&channel->outgoing);
    text_free(&channel->received);
    *channel = (struct channel){0};
}

int channel_start_subprocess(struct channel *channel, const char *argument, struct process_options options,
                             pid_t *child)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return errno;
    options.words = (const char *[]){THIS_PROGRAM, argument, NULL};
    options.descriptors[CHANNEL_DESCRIPTOR] = ends[1];
    options.has_own_group = options.keeps_signals_blocked = true;
    pid_t started = 0;
    int cause = process_start(&options, &started);
    close(ends[1]);
    if (cause) {
        close(ends[0]);
        return cause;
    }
    *channel = channel_open(ends[0]);
    *child = started;
    return 0;
}

struct channel channel_to_parent(void)
{
    process_close_inherited(CHANNEL_DESCRIPTOR);
    fcntl(CHANNEL_DESCRIPTOR, F_SETFD, FD_CLOEXEC);
    /* A sweep in which every run crashes must not fill the disk. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    return channel_open(CHANNEL_DESCRIPTOR);
}

bool channel_send(struct channel *channel)
{
    struct text *message = &channel->outgoing;
    message_finish(message);
    for (size_t done = 0; done < message->length;) {
        ssize_t sent = send(channel->socket, message->chars + done, message->length - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    if (message->capacity > MOST_KEPT_BYTES)
        text_free(message);
    return true;
}

static void drop_handed_out(struct channel *channel)
{
    struct text *received = &channel->received;
    if (channel->handed_out == 0)
        return;
    received->length -= channel->handed_out;
    memmove(received->chars, received->chars + channel->handed_out, received->length + 1);
    channel->handed_out = 0;
    if (received->length == 0 && received->capacity > MOST_KEPT_BYTES)
        text_free(received);
}

/* Returns false if the other side has gone. */
static bool read_more(struct channel *channel)
{
    char piece[1 << 16];
    ssize_t length = recv(channel->socket, piece, sizeof piece, 0);
    if (length <= 0)
        return length < 0 && errno == EINTR;
    text_add(&channel->received, piece, (size_t)length);
    channel->stalled_ms = 0;
    return true;
}

enum channel_status channel_receive(struct channel *channel, uint32_t type, int timeout_ms,
                                    struct message_reader *reader)
{
    drop_handed_out(channel);
    enum message_status status;
    while ((status = message_open(bytes_of_text(&channel->received), type, reader)) == MESSAGE_INCOMPLETE) {
        if (timeout_ms != CHANNEL_NO_TIMEOUT &&
            poll(&(struct pollfd){channel->socket, POLLIN, 0}, 1, timeout_ms) <= 0) {
            channel->stalled_ms += channel->received.length ? timeout_ms : 0;
            return channel->stalled_ms < channel->most_stall_ms ? CHANNEL_WAITING : CHANNEL_DAMAGED;
        }
        if (!read_more(channel))
            return CHANNEL_CLOSED;
    }
    if (status == MESSAGE_DAMAGED)
        return CHANNEL_DAMAGED;
    channel->handed_out = MESSAGE_HEADER_BYTES + reader->rest.length;
    return CHANNEL_RECEIVED;
}
