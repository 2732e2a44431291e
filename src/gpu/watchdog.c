#include "gpu/watchdog.h"

#include "base/clock.h"
#include "base/number.h"
#include "gpu/crash_marker.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Looks are counted, and not time, so that a job that was suspended is not taken for one that hangs. */
enum { LOOKS_PER_TIMEOUT = 20, PAUSED = -1 };

struct watch {
    const char *name;
    atomic_int looks; /* since it was fed */
    struct watch *next;
};

static double timeout_s = 600;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct watch *watches;
static _Thread_local struct watch own;

/* The thread that hangs may hold any lock, and a driver's exit handlers may wait for it. */
static _Noreturn void give_up(const char *name)
{
    char host[128] = "";
    gethostname(host, sizeof host - 1);
    dprintf(STDERR_FILENO,
            "drove: error: on %s, %s has not answered for %s; what was saved is safe, so --resume on another node or "
            "with --backend cpu, or raise DROVE_DEVICE_TIMEOUT if one tick takes that long\n",
            host, name, number_as_time(timeout_s).text);
    _Exit(EXIT_MACHINE);
}

static void look(void)
{
    pthread_mutex_lock(&lock);
    for (struct watch *watch = watches; watch; watch = watch->next) {
        int looks = atomic_load(&watch->looks);
        if (looks == LOOKS_PER_TIMEOUT)
            give_up(watch->name);
        if (looks != PAUSED)
            atomic_compare_exchange_strong(&watch->looks, &looks, looks + 1);
    }
    pthread_mutex_unlock(&lock);
}

static _Noreturn void *watch_devices(void *unused)
{
    (void)unused;
    pthread_setname_np(pthread_self(), "drove-watchdog");
    for (;;) {
        clock_sleep_until(clock_seconds() + timeout_s / LOOKS_PER_TIMEOUT);
        look();
    }
}

int watchdog_start(struct error *err)
{
    const char *given = getenv("DROVE_DEVICE_TIMEOUT");
    pthread_t thread;
    if (given && *given && !(number_parse_time(given, &timeout_s) && timeout_s >= 1 && timeout_s <= 365 * 86400))
        return error_at(err, NOWHERE, "DROVE_DEVICE_TIMEOUT must be a time from 1s to 365d, such as 30m, not '%.80s'",
                        given);
    /* A job that cannot start a thread says so when it needs one. */
    if (pthread_create(&thread, NULL, watch_devices, NULL) == 0)
        pthread_detach(thread);
    return 0;
}

void watchdog_begin(const char *name)
{
    crash_marker_restore_handlers();
    watchdog_feed();
    pthread_mutex_lock(&lock);
    own.name = name;
    own.next = watches;
    watches = &own;
    pthread_mutex_unlock(&lock);
}

void watchdog_end(void)
{
    pthread_mutex_lock(&lock);
    struct watch **link = &watches;
    while (*link != &own)
        link = &(*link)->next;
    *link = own.next;
    pthread_mutex_unlock(&lock);
}

void watchdog_feed(void)
{
    atomic_store_explicit(&own.looks, 0, memory_order_relaxed);
}

void watchdog_pause(void)
{
    atomic_store_explicit(&own.looks, PAUSED, memory_order_relaxed);
}
