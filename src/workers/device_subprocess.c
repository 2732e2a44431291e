/* The rank's side. */
#include "workers/device_subprocess.h"

#include "gpu/watchdog.h"
#include "runner/messages/protocol.h"

#include <limits.h>
#include <signal.h>

enum { POLL_MS = 10 };

/* Returns how it ended: as it would have, if it was dying already. A process can hang in a driver even as it dies. */
static int kill_child(struct device_subprocess *subprocess)
{
    watchdog_begin(subprocess->options.info->name);
    kill(-subprocess->child, SIGKILL);
    int status = process_wait(subprocess->child);
    watchdog_end();
    channel_close(&subprocess->channel);
    subprocess->child = 0;
    return status;
}

void device_subprocess_stop(struct device_subprocess *subprocess)
{
    if (subprocess->child)
        kill_child(subprocess);
}

/* Send the outgoing message and wait for the reply. If there is none, the subprocess has been ended. Its own watchdog
 * ends it if the device hangs. */
static bool ask(struct device_subprocess *subprocess, uint32_t reply_type, struct run_queue *run_queue,
                struct message_reader *reply)
{
    enum channel_status status = channel_send(&subprocess->channel) ? CHANNEL_WAITING : CHANNEL_CLOSED;
    while (status == CHANNEL_WAITING) {
        status = channel_receive(&subprocess->channel, reply_type, POLL_MS, reply);
        if (status == CHANNEL_WAITING && run_queue && run_queue_is_closed(run_queue)) {
            kill_child(subprocess);
            return false;
        }
    }
    if (status != CHANNEL_RECEIVED)
        subprocess->status = kill_child(subprocess);
    return status == CHANNEL_RECEIVED;
}

static void take_lines(struct message_reader *reply, struct text *lines)
{
    struct bytes string = message_take_string(reply);
    text_add(lines, string.first, string.length);
}

static void write_study(const struct device_subprocess_options *options, struct text *request)
{
    const struct interleaver_options *interleaver = options->interleaver;
    message_start(request, MESSAGE_DEVICE_STUDY);
    message_put_integer(request, options->isa);
    message_put_integer(request, options->info->identity);
    message_put_integer(request, options->info->is_gpu);
    message_put_integer(request, (uint64_t)interleaver->tracks);
    message_put_integer(request, (uint64_t)interleaver->pack);
    message_put_integer(request, (uint64_t)interleaver->threads);
    message_put_integer(request, interleaver->budget);
    message_put_integer(request, interleaver->host_budget);
    message_put_real(request, interleaver->timeout_s);
    message_put_study(request, options->study);
}

int device_subprocess_start(struct device_subprocess *subprocess, struct run_queue *run_queue,
                            struct interleaver_size *size, struct text *warnings, struct error *err)
{
    const char *name = subprocess->options.info->name;
    struct message_reader reply;
    subprocess->status = 0;
    /* The environment is the present one, with Drove's own settings for drivers. */
    int cause = channel_start_subprocess(&subprocess->channel, DEVICE_SUBPROCESS_ARGUMENT, (struct process_options){0},
                                         &subprocess->child);
    if (cause)
        return error_of_machine(err, "cannot start a subprocess for %s: %s", name, strerror(cause));
    write_study(&subprocess->options, &subprocess->channel.outgoing);
    if (ask(subprocess, MESSAGE_DEVICE_READY, run_queue, &reply)) {
        message_take_error(&reply, err);
        size->tracks = (int)message_take_up_to(&reply, INT_MAX);
        size->pack = (int)message_take_up_to(&reply, INT_MAX);
        take_lines(&reply, warnings);
        if (message_was_sound(&reply) && !*err->text)
            return 0;
        if (message_was_sound(&reply)) {
            kill_child(subprocess);
            return EXIT_MACHINE;
        }
        subprocess->status = kill_child(subprocess);
    }
    return error_of_machine(err, "the subprocess for %s ended with %s before it had passed the trial run", name,
                            process_describe(subprocess->status).text);
}

static bool read_report(struct message_reader *reply, const struct study *study, struct device_report *report)
{
    report->is_lost = message_take_flag(reply);
    report->slots = (int)message_take_up_to(reply, INT_MAX);
    take_lines(reply, &report->warnings);
    message_take_error(reply, &report->failure);
    for (uint64_t left = message_take_integer(reply); left; left--) {
        struct outcome *outcome = message_take_outcome(reply, study);
        if (!outcome)
            return false;
        outcome_list_add(&report->finished, outcome);
    }
    return message_was_sound(reply);
}

bool device_subprocess_exchange(struct device_subprocess *subprocess, const struct ranges *runs,
                                struct run_queue *run_queue, struct device_report *report)
{
    const struct study *study = subprocess->options.study;
    struct text *request = &subprocess->channel.outgoing;
    struct message_reader reply;
    *report = (struct device_report){0};
    message_start(request, MESSAGE_DEVICE_RUNS);
    message_put_runs(request, &study->plan, runs->total ? runs->items + runs->start : NULL, runs->end - runs->start);
    if (ask(subprocess, MESSAGE_DEVICE_REPORT, run_queue, &reply) && !read_report(&reply, study, report))
        subprocess->status = kill_child(subprocess);
    return subprocess->child != 0;
}
