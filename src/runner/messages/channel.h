/* A socket that carries messages between a process and a subprocess, which is this same program started afresh. */
#ifndef RUNNER_MESSAGES_CHANNEL_H
#define RUNNER_MESSAGES_CHANNEL_H

#include "base/process.h"
#include "runner/messages/message.h"

/* The subprocess has its end as this descriptor. */
enum { CHANNEL_DESCRIPTOR = 3 };

/* A zeroed one is closed. */
struct channel {
    int socket;
    struct text outgoing; /* where to write the message that is sent next */
    struct text received;
    size_t handed_out; /* bytes at its start, which the caller is reading */
    /* A sender writes a message all at once, so one that stops part way for this long will never be whole. Only time
     * spent in waiting counts, so that a job which Slurm has suspended loses nothing. */
    int most_stall_ms, stalled_ms;
};

/* It takes over the socket. */
struct channel channel_open(int socket);
void channel_close(struct channel *channel);

/* Start the subprocess with one argument, in a process group of its own. It shares the calling thread's cores. Stop
 * signals stay blocked, as a launcher may send them to every process. Of `options`, only the environment and the
 * descriptors above the channel's count. Returns 0 or an errno. */
int channel_start_subprocess(struct channel *channel, const char *argument, struct process_options options,
                             pid_t *child);

/* For the subprocess to call first. It closes every descriptor above the channel's, and turns core dumps off. */
struct channel channel_to_parent(void);

/* Finish the message in `outgoing`, and send it. Returns false if the other side has gone. */
bool channel_send(struct channel *channel);

enum channel_status { CHANNEL_RECEIVED, CHANNEL_WAITING, CHANNEL_CLOSED, CHANNEL_DAMAGED };

enum { CHANNEL_NO_TIMEOUT = -1 };

/* Wait for a message of this type. After `timeout_ms` with no byte this gives CHANNEL_WAITING, and the next call
 * carries on. `reader` is good until then. Memory is taken only for bytes that have come, whatever length they claim.
 */
enum channel_status channel_receive(struct channel *channel, uint32_t type, int timeout_ms,
                                    struct message_reader *reader);

#endif
