#include "cli/events.h"

#include "base/clock.h"
#include "base/names.h"
#include "base/number.h"
#include "cli/json.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define PROGRESS_EVERY_S 1

int events_open(struct events *events, const struct option_given *option, int rank, struct error *err)
{
    static const char *const forms[] = {"text", "json"};
    int is_json = 0;
    int rc =
        option ? names_require(NAMES_OF(forms), option->value, "form of progress", option->place, &is_json, err) : 0;
    if (rc || !is_json)
        return rc;
    events->began = clock_seconds();
    int descriptor = rank ? 0 : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (descriptor < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return error_of_machine(err, "cannot write to standard output: %s", strerror(errno));
    events->descriptor = descriptor;
    return 0;
}

static void add_count(struct json *json, const char *key, uint64_t count)
{
    text_printf(json_value(json, key), "%" PRIu64, count);
}

static struct json begin(const struct events *events, const char *name)
{
    struct json json = {.is_one_line = true};
    json_open(&json, NULL, '{');
    json_string(&json, "event", name);
    json_number(&json, "seconds", round(1e3 * (clock_seconds() - events->began)) / 1e3);
    return json;
}

/* A reader that has gone must not end the job, so the signal for that is held back and thrown away. */
static void print(const struct events *events, struct json *json)
{
    json_close(json, '}');
    text_puts(&json->text, "\n");
    sigset_t broken, before;
    sigemptyset(&broken);
    sigaddset(&broken, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken, &before);
    for (size_t done = 0; events->descriptor && done < json->text.length;) {
        ssize_t written = write(events->descriptor, json->text.chars + done, json->text.length - done);
        if (written < 0 && errno != EINTR)
            break;
        done += written < 0 ? 0 : (size_t)written;
    }
    sigtimedwait(&broken, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    text_free(&json->text);
}

void events_start(struct events *events, const struct job_start *start, const char *out, int ranks)
{
    struct json json = begin(events, "start");
    json_string(&json, "model", start->study->entry->name);
    json_string(&json, "out", out);
    add_count(&json, "ranks", (uint64_t)ranks);
    add_count(&json, "runs", start->runs);
    add_count(&json, "pending", start->pending);
    json_bool(&json, "resumed", start->resumes);
    print(events, &json);
    events->reused = 0;
}

void events_reuse(struct events *events, const char *path, uint64_t runs)
{
    struct json json = begin(events, "reuse");
    json_string(&json, "file", path);
    add_count(&json, "reused", runs);
    print(events, &json);
    events->reused += runs;
}

/* Nor must one that has stopped reading hold the job up: it misses these lines until it reads again. */
void events_progress(struct events *events, const struct progress *progress)
{
    const struct job_progress *latest = &progress->latest;
    double now = events->descriptor ? clock_seconds() : 0;
    if (!events->descriptor || now < events->next_at)
        return;
    events->next_at = now + PROGRESS_EVERY_S;
    if (poll(&(struct pollfd){events->descriptor, POLLOUT, 0}, 1, 0) <= 0)
        return;
    uint64_t done = progress_done(progress);
    double rate = (double)latest->done / (now - progress->began);
    struct json json = begin(events, "progress");
    add_count(&json, "runs", progress->runs);
    add_count(&json, "done", done);
    add_count(&json, "saved", smaller(progress->done_before + latest->saved + latest->spared, done));
    add_count(&json, "not_ok", progress->not_ok_before + latest->not_ok);
    json_number(&json, "seconds_left", latest->done ? round((double)(progress->runs - done) / rate) : NAN);
    if (progress->watched)
        json_number(&json, "watched", latest->watched.count ? latest->watched.value : NAN);
    print(events, &json);
}

void events_keep_end(struct events *events, const struct job_end *end)
{
    events->has_end = end->how != JOB_STOPPED_CREATING && end->how != JOB_STOPPED_ENLARGING;
    events->end = *end;
}

void events_close(struct events *events, int code, const struct error *err)
{
    if (!events->descriptor)
        return;
    bool has_failed = code == EXIT_INPUT || code == EXIT_MACHINE;
    struct json json = begin(events, "end");
    add_count(&json, "exit_code", (uint64_t)code);
    json_string(&json, "state", has_failed ? "error" : code == EXIT_STOPPED ? "stopped" : "finished");
    if (has_failed)
        json_string(&json, "error", err->text);
    if (events->has_end) {
        add_count(&json, "runs", events->end.runs + events->end.not_needed);
        add_count(&json, "done", events->end.done + events->end.not_needed);
        add_count(&json, "not_ok", events->end.not_ok);
        add_count(&json, "not_needed", events->end.not_needed);
        add_count(&json, "reused", events->reused);
        add_count(&json, "checkpoints", events->end.checkpoints);
        add_count(&json, "checkpoints_written", events->end.checkpoints_written);
        json_number(&json, "checkpoint_seconds", events->end.checkpoint_s);
    }
    print(events, &json);
    close(events->descriptor);
    events->descriptor = 0;
}
