/* What each thread did and when. A thread records into a buffer of its own, with no lock and no formatting, so that
 * the record does not disturb what it describes. While tracing is off, a call costs one branch. */
#ifndef TRACE_TRACE_H
#define TRACE_TRACE_H

#include "base/clock.h"

#include <stdbool.h>
#include <stdint.h>

/* trace/chrome.c says what each kind's `id` and `detail` mean. */
enum trace_kind {
    TRACE_PLAN_STUDY,
    TRACE_PLAN_WORKERS,
    TRACE_PLAN_FILE,
    TRACE_PLAN_CHUNK,
    TRACE_LEVEL,
    TRACE_LEASE,
    TRACE_BUCKET,
    TRACE_STEAL,
    TRACE_PARKED,
    TRACE_JOB,
    TRACE_RUNS,
    TRACE_TILE,
    TRACE_TRACK,
    TRACE_BEAT,
    TRACE_COMMIT,
    TRACE_SUMMARY,
    TRACE_KINDS
};

struct trace_event {
    double began, ended; /* on clock_seconds() */
    uint64_t id;
    uint32_t detail;
    enum trace_kind kind;
};

/* A thread keeps its first TRACE_MAX_EVENTS, which take 32 MiB, and counts the rest. */
enum { TRACE_PAGE_EVENTS = 1 << 12, TRACE_MAX_EVENTS = 1 << 20 };

struct trace_thread {
    struct trace_thread *next;
    char name[32];
    uint64_t count, dropped;
    struct trace_event *pages[TRACE_MAX_EVENTS / TRACE_PAGE_EVENTS];
};

static inline struct trace_event *trace_event_at(const struct trace_thread *thread, uint64_t index)
{
    return &thread->pages[index / TRACE_PAGE_EVENTS][index % TRACE_PAGE_EVENTS];
}

extern bool trace_is_on;

/* Call these on one thread, while no other that records is running. Beginning names that thread "main". */
void trace_begin(void);
const struct trace_thread *trace_threads(void);
void trace_end(void);

/* Only a thread with a name records. */
void trace_name_thread(const char *role, int index);

/* A thread's spans must nest. */
void trace_record(struct trace_event event);

/* Lengthen this thread's latest event instead, if it has the same kind and id. */
void trace_continue(struct trace_event event);

static inline double trace_now(void)
{
    return trace_is_on ? clock_seconds() : 0;
}

/* From `began`, which trace_now() gave, until now. */
static inline void trace_span(enum trace_kind kind, double began, uint64_t id, uint32_t detail)
{
    if (trace_is_on)
        trace_record((struct trace_event){began, clock_seconds(), id, detail, kind});
}

#endif
