/* The rank's side. */
#include "workers/subprocess_protocol.h"

#include "base/process.h"
#include "gpu/watchdog.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { GLANCE_MS = 10 };

/* Returns how it ended: as it would have, if it was dying already. A process can hang in a driver even as it dies. */
static int end(struct subprocess *subprocess)
{
    watchdog_begin(subprocess->options.info->name);
    kill(-subprocess->child, SIGKILL);
    int status = process_wait(subprocess->child);
    watchdog_end();
    close(subprocess->socket);
    subprocess->child = 0;
    return status;
}

void subprocess_stop(struct subprocess *subprocess)
{
    if (subprocess->child)
        end(subprocess);
}

/* Returns 0 or an errno. The environment is the present one, with Drove's own settings for drivers. Stop signals stay
 * blocked, as a launcher may send them to every process. */
static int spawn(struct subprocess *subprocess)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return errno;
    struct process_options options = {.words = (const char *[]){THIS_PROGRAM, SUBPROCESS_ARGUMENT, NULL},
                                      .descriptors = {[SUBPROCESS_SOCKET] = ends[1]},
                                      .has_own_group = true,
                                      .keeps_signals_blocked = true};
    pid_t child = 0;
    int cause = process_start(&options, &child);
    close(ends[1]);
    if (cause) {
        close(ends[0]);
        return cause;
    }
    subprocess->child = child;
    subprocess->socket = ends[0];
    return 0;
}

/* Replace a message with its reply. If there is none, the subprocess is no longer running. Its own watchdog ends it if
 * the device hangs. */
static bool ask(struct subprocess *subprocess, struct text *message, struct run_queue *run_queue)
{
    bool is_sent = message_send(subprocess->socket, message);
    while (is_sent && poll(&(struct pollfd){subprocess->socket, POLLIN, 0}, 1, GLANCE_MS) <= 0) {
        if (run_queue && run_queue_is_closed(run_queue)) {
            end(subprocess);
            return false;
        }
    }
    if (is_sent && message_receive(subprocess->socket, message))
        return true;
    subprocess->status = end(subprocess);
    return false;
}

static void write_setup(const struct subprocess_options *options, struct text *message)
{
    struct subprocess_setup setup = {options->isa, options->info->identity, options->info->is_gpu,
                                     *options->interleaver};
    struct text serialized = {0};
    study_serialize(options->study, &serialized);
    parcel_add_struct(message, &setup, sizeof setup);
    parcel_add(message, bytes_of_text(&serialized));
    text_free(&serialized);
}

static bool take_text(struct bytes *parcel, struct text *text)
{
    struct bytes item;
    if (!parcel_take(parcel, &item))
        return false;
    text_add(text, item.first, item.length);
    return true;
}

int subprocess_start(struct subprocess *subprocess, struct run_queue *run_queue, struct interleaver_size *size,
                     struct text *warnings, struct error *err)
{
    const char *name = subprocess->options.info->name;
    subprocess->status = 0;
    int cause = spawn(subprocess);
    if (cause)
        return error_of_machine(err, "cannot start a subprocess for %s: %s", name, strerror(cause));
    struct text message = {0};
    struct subprocess_readiness readiness;
    write_setup(&subprocess->options, &message);
    bool has_replied = ask(subprocess, &message, run_queue);
    struct bytes reply = bytes_of_text(&message);
    has_replied =
        has_replied && parcel_take_struct(&reply, &readiness, sizeof readiness) && take_text(&reply, warnings);
    text_free(&message);
    if (has_replied && !*readiness.refusal.text) {
        *size = readiness.size;
        return 0;
    }
    subprocess_stop(subprocess);
    if (has_replied)
        return error_of_machine(err, "%s", readiness.refusal.text);
    return error_of_machine(err, "the subprocess for %s ended with %s before it had passed the trial run", name,
                            process_describe(subprocess->status).text);
}

static void write_runs(const struct plan *plan, const struct ranges *runs, struct text *message)
{
    struct text ranges = {0}, entries = {0};
    for (size_t at = runs->start; at < runs->end; at++) {
        struct range range = runs->items[at];
        uint64_t last = (range.first + range.count - 1) / plan->replicates;
        text_add(&ranges, (const char *)&range, sizeof range);
        for (uint64_t config = range.first / plan->replicates; plan->proposals.entries && config <= last; config++)
            text_add(&entries, (const char *)proposals_entry(&plan->proposals, config), plan->proposals.entry_bytes);
    }
    parcel_add(message, bytes_of_text(&ranges));
    parcel_add(message, bytes_of_text(&entries));
    text_free(&ranges);
    text_free(&entries);
}

static bool take_outcome(struct bytes *reply, size_t size, struct outcome_list *finished)
{
    struct outcome *outcome = alloc_zeroed(1, size);
    struct bytes note;
    if (!parcel_take_struct(reply, outcome, size) || !parcel_take(reply, &note) || outcome->status >= STATUSES) {
        free(outcome);
        return false;
    }
    outcome->note = note.length ? strdup(note.first) : NULL;
    outcome_list_add(finished, outcome);
    return true;
}

static bool read_news(struct bytes reply, size_t outcome_bytes, struct subprocess_news *news)
{
    struct subprocess_progress progress;
    struct bytes failure;
    if (!parcel_take_struct(&reply, &progress, sizeof progress) || !take_text(&reply, &news->warnings) ||
        !parcel_take(&reply, &failure))
        return false;
    news->slots = progress.slots;
    news->is_lost = progress.is_lost;
    text_fit(news->failure.text, sizeof news->failure.text, failure.first);
    while (reply.length)
        if (!take_outcome(&reply, outcome_bytes, &news->finished))
            return false;
    return true;
}

bool subprocess_exchange(struct subprocess *subprocess, const struct ranges *runs, struct run_queue *run_queue,
                         struct subprocess_news *news)
{
    const struct study *study = subprocess->options.study;
    struct text message = {0};
    *news = (struct subprocess_news){0};
    write_runs(&study->plan, runs, &message);
    if (ask(subprocess, &message, run_queue) &&
        !read_news(bytes_of_text(&message), outcome_size(&study->measure), news))
        subprocess->status = end(subprocess);
    text_free(&message);
    return subprocess->child != 0;
}
