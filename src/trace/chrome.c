#include "trace/chrome.h"

#include <string.h>

static const struct label {
    const char *name, *category, *id, *detail;
} labels[TRACE_KINDS] = {
    [TRACE_PLAN_STUDY] = {"read study", "planning", NULL, NULL},
    [TRACE_PLAN_WORKERS] = {"prepare threads", "planning", NULL, NULL},
    [TRACE_PLAN_FILE] = {"prepare file", "planning", NULL, NULL},
    [TRACE_PLAN_CHUNK] = {"plan chunk", "planning", "first_node", "nodes"},
    [TRACE_LEVEL] = {"release level", "dispatch", "level", "nodes"},
    [TRACE_LEASE] = {"lease", "dispatch", "first_run", "runs"},
    [TRACE_BUCKET] = {"take bucket", "dispatch", "tasks", NULL},
    [TRACE_STEAL] = {"steal", "dispatch", "tasks", "from_worker"},
    [TRACE_PARKED] = {"parked", "idle", NULL, NULL},
    [TRACE_JOB] = {"job", "job", "node", "level"},
    [TRACE_RUNS] = {"run", "job", "run", "runs"},
    [TRACE_TILE] = {"tile", "job", "run", "tile"},
    [TRACE_TRACK] = {"track", "job", "runs", "track"},
    [TRACE_BEAT] = {"beat", "beat", NULL, NULL},
    [TRACE_COMMIT] = {"commit", "commit", "runs", NULL},
    [TRACE_SUMMARY] = {"summary", "commit", NULL, NULL},
};

struct chrome_reader chrome_reader_for(int rank, double origin)
{
    return (struct chrome_reader){.thread = trace_threads(), .rank = rank, .origin = origin};
}

/* printf would take longer over an event than the shortest jobs do. */
static char *put_number(char *to, const char *before, uint64_t number, int decimals)
{
    char digits[24], *first = digits + sizeof digits;
    for (int place = 0; number || place <= decimals; place++, number /= 10) {
        if (place && place == decimals)
            *--first = '.';
        *--first = (char)('0' + number % 10);
    }
    return mempcpy(stpcpy(to, before), first, (size_t)(digits + sizeof digits - first));
}

static uint64_t nanoseconds(const struct chrome_reader *reader, double time)
{
    return time > reader->origin ? (uint64_t)((time - reader->origin) * 1e9) : 0;
}

static void add_event(const struct chrome_reader *reader, const struct trace_event *event, struct text *out)
{
    const struct label *label = &labels[event->kind];
    uint64_t began = nanoseconds(reader, event->began);
    char line[320], *to = stpcpy(stpcpy(line, "{\"ph\":\"X\",\"name\":\""), label->name);
    to = stpcpy(stpcpy(to, "\",\"cat\":\""), label->category);
    to = put_number(to, "\",\"pid\":", (uint64_t)reader->rank, 0);
    to = put_number(to, ",\"tid\":", (uint64_t)reader->thread_index + 1, 0);
    to = put_number(to, ",\"ts\":", began, 3);
    to = put_number(to, ",\"dur\":", nanoseconds(reader, event->ended) - began, 3);
    if (label->id)
        to = put_number(stpcpy(stpcpy(to, ",\"args\":{\""), label->id), "\":", event->id, 0);
    if (label->detail)
        to = put_number(stpcpy(stpcpy(to, ",\""), label->detail), "\":", event->detail, 0);
    to = stpcpy(to, label->id ? "}},\n" : "},\n");
    text_add(out, line, (size_t)(to - line));
}

static void add_names(const struct chrome_reader *reader, struct text *out)
{
    const struct trace_thread *thread = reader->thread;
    if (reader->thread_index == 0)
        text_printf(out, "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"rank %d\"}},\n",
                    reader->rank, reader->rank);
    text_printf(out, "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%d,\"args\":{\"name\":\"%s%s\"}},\n",
                reader->rank, reader->thread_index + 1, thread->name, thread->dropped ? " (cut short)" : "");
}

void chrome_read(struct chrome_reader *reader, struct text *out, size_t length)
{
    while (reader->thread && out->length < length) {
        if (reader->next < reader->thread->count) {
            add_event(reader, trace_event_at(reader->thread, reader->next++), out);
            continue;
        }
        add_names(reader, out);
        reader->dropped += reader->thread->dropped;
        reader->thread = reader->thread->next;
        reader->thread_index++;
        reader->next = 0;
    }
}
