#include "trace/trace.h"

#include "base/alloc.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

bool trace_is_on;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct trace_thread *first, **end = &first;
static _Thread_local struct trace_thread *mine;

void trace_begin(void)
{
    trace_is_on = true;
    trace_name_thread("main", -1);
}

const struct trace_thread *trace_threads(void)
{
    return first;
}

void trace_end(void)
{
    for (struct trace_thread *next; first; first = next) {
        next = first->next;
        for (int page = 0; page < COUNT_OF(first->pages); page++)
            free(first->pages[page]);
        free(first);
    }
    end = &first;
    mine = NULL;
    trace_is_on = false;
}

void trace_name_thread(const char *role, int index)
{
    if (!trace_is_on)
        return;
    mine = alloc_lines(1, sizeof *mine);
    snprintf(mine->name, sizeof mine->name, index < 0 ? "%s" : "%s %d", role, index);
    pthread_mutex_lock(&lock);
    *end = mine;
    end = &mine->next;
    pthread_mutex_unlock(&lock);
}

void trace_record(struct trace_event event)
{
    if (!mine)
        return;
    if (mine->count == TRACE_MAX_EVENTS) {
        mine->dropped++;
        return;
    }
    if (mine->count % TRACE_PAGE_EVENTS == 0)
        mine->pages[mine->count / TRACE_PAGE_EVENTS] = alloc_resize(NULL, TRACE_PAGE_EVENTS, sizeof event);
    *trace_event_at(mine, mine->count++) = event;
}

void trace_continue(struct trace_event event)
{
    struct trace_event *latest = mine && mine->count && !mine->dropped ? trace_event_at(mine, mine->count - 1) : NULL;
    if (latest && latest->kind == event.kind && latest->id == event.id) {
        latest->ended = event.ended;
        latest->detail = event.detail;
    } else {
        trace_record(event);
    }
}
