/* A clock that never runs backwards. Nothing that it says may reach a result. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <pthread.h>
#include <stdbool.h>
#include <time.h>

static inline double clock_read(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline double clock_seconds(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

/* CPU time that the calling thread has used. */
static inline double clock_thread_seconds(void)
{
    return clock_read(CLOCK_THREAD_CPUTIME_ID);
}

/* For a cancellation, whose context is a double on that clock. */
static inline bool clock_thread_is_past(void *deadline)
{
    return clock_thread_seconds() > *(const double *)deadline;
}

static inline struct timespec clock_timespec(double seconds)
{
    time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

/* A signal may cut it short. */
static inline void clock_sleep(double seconds)
{
    struct timespec length = clock_timespec(seconds);
    nanosleep(&length, NULL);
}

static inline void clock_sleep_until(double time)
{
    struct timespec end = clock_timespec(time);
    while (clock_seconds() < time)
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
}

/* A condition whose deadlines are on this clock. */
static inline void clock_cond_init(pthread_cond_t *condition)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

/* What to add to clock_seconds() for the time of day, which is the only clock that nodes have in common. */
static inline double clock_offset_to_calendar(void)
{
    return clock_read(CLOCK_REALTIME) - clock_seconds();
}

#endif
