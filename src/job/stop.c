#include "job/stop.h"

#include "base/alloc.h"

#include <signal.h>

static const int stops[] = {SIGINT, SIGTERM, SIGUSR1, SIGUSR2};

void stop_listen(void)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    for (int at = 0; at < COUNT_OF(stops); at++)
        sigaddset(&blocked, stops[at]);
    /* A limit on file size then shows as a failed write, with a message. */
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
}

bool stop_is_asked(void)
{
    sigset_t pending;
    bool asked = false;
    sigpending(&pending);
    for (int at = 0; at < COUNT_OF(stops); at++)
        asked |= sigismember(&pending, stops[at]) == 1;
    return asked;
}
