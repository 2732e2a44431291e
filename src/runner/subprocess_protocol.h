/* What passes between a lane and its deputy. The lane sends the serialized study, and gets back a struct error,
 * which is empty if all is well. Then it sends run ids, each with its proposals entry in a search, and for
 * each gets back a struct note and an outcome. */
#ifndef RUNNER_SUBPROCESS_PROTOCOL_H
#define RUNNER_SUBPROCESS_PROTOCOL_H

#include "runner/subprocess.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/socket.h>

/* The deputy's descriptors. */
enum { LINE_SOCKET = 3, LINE_BOARD = 4 };

/* Memory that both see. */
struct board {
    atomic_bool must_end;
    _Atomic uint32_t tick; /* the latest that is complete */
    /* A run of a serial model must not see what another left in its variables. A deputy whose run has changed any is
     * spent, and ends. The lane tells each later one to fork for every run. */
    atomic_bool is_spent, forks;
    atomic_bool fork_has_answered;
};

/* These return false once the other side has gone. */
static inline bool line_send(int socket, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t sent = send(socket, (const char *)bytes + done, length - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

static inline bool line_receive(int socket, void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t got = recv(socket, (char *)bytes + done, length - done, MSG_WAITALL);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

#endif
