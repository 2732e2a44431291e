/* The runner that hands each run to a child process, and waits for the outcome. The child serves one run after another,
 * and is started again when it has died. It dies with the thread that started it. */
#include "runner/runner.h"

#include "base/clock.h"
#include "base/files.h"
#include "run/beginnings.h"
#include "run/checkpoint.h"
#include "runner/command/command.h"
#include "runner/messages/protocol.h"
#include "runner/subprocess/child.h"
#include "runner/subprocess/shared_page.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { POLL_MS = 10, EXIT_GRACE_MS = 1000 };

/* For a child to end a cancelled run by itself before it is killed. One that starts programs runs only Drove's own
 * code, and has tidying to do. */
#define MODEL_GRACE_S 0.25
#define PROGRAMS_GRACE_S 10

/* Likewise for one that is writing a checkpoint, since a model's save() may hang. */
#define SAVING_GRACE_S 600

struct subprocess {
    struct runner runner;
    pid_t child; /* 0 if there is none */
    struct channel channel;
    struct shared_page *shared;
    bool forks; /* since a run has changed the model's static variables */
    /* The run in progress. With no reply, the recorder makes an outcome that has no samples. */
    struct recorder recorder;
    struct outcome *reply;
    uint32_t tick_reached;
    bool is_cancelled;
};

static struct subprocess *subprocess_of(struct runner *runner)
{
    return (struct subprocess *)runner;
}

/* Returns how it ended. */
static int kill_child(struct subprocess *subprocess)
{
    kill(-subprocess->child, SIGKILL);
    int status = process_wait(subprocess->child);
    subprocess->child = 0;
    channel_close(&subprocess->channel);
    return status;
}

/* As it was before Drove and MPI made their own settings in it. NULL if that cannot be read. */
static const char **first_environment(struct text *variables)
{
    if (!file_load("/proc/self/environ", variables))
        return NULL;
    const char **each = alloc_zeroed(variables->length + 1, sizeof *each);
    for (size_t at = 0, count = 0; at < variables->length; at += strlen(variables->chars + at) + 1)
        each[count++] = variables->chars + at;
    return each;
}

static void unmap_shared_page(struct subprocess *subprocess)
{
    if (subprocess->shared)
        munmap(subprocess->shared, sizeof *subprocess->shared);
    subprocess->shared = NULL;
}

/* Returns 0 or an errno. Each child gets a new page, as a process that the last one started may still have the old. */
static int spawn_with_page(struct subprocess *subprocess, int page)
{
    unmap_shared_page(subprocess);
    if (ftruncate(page, sizeof *subprocess->shared))
        return errno;
    void *shared = mmap(NULL, sizeof *subprocess->shared, PROT_READ | PROT_WRITE, MAP_SHARED, page, 0);
    if (shared == MAP_FAILED)
        return errno;
    subprocess->shared = shared;
    int data = subprocess->runner.study->shared_data;
    subprocess->shared->has_data = data != 0;
    struct text variables = {0};
    const char **environment = first_environment(&variables);
    struct process_options options = {
        .environment = environment, .descriptors = {[SHARED_PAGE_DESCRIPTOR] = page, [SHARED_DATA_DESCRIPTOR] = data}};
    int cause = channel_start_subprocess(&subprocess->channel, RUN_SUBPROCESS_ARGUMENT, options, &subprocess->child);
    free(environment);
    text_free(&variables);
    return cause;
}

static int spawn(struct subprocess *subprocess, struct error *err)
{
    int page = memfd_create("drove-shared-page", MFD_CLOEXEC);
    int cause = page < 0 ? errno : spawn_with_page(subprocess, page);
    if (page >= 0)
        close(page);
    if (cause)
        return error_of_machine(err, "cannot start a process for the model: %s; lower --threads", strerror(cause));
    return 0;
}

static bool starts_programs(const struct subprocess *subprocess)
{
    return runner_choose(subprocess->runner.study, RUNNER_IN_SUBPROCESS)->starts_programs;
}

static double grace_s(const struct subprocess *subprocess)
{
    const struct command *command = command_of(subprocess->runner.study);
    if (command && command->checkpoint_signal)
        return PROGRAMS_GRACE_S + command->checkpoint_grace_s + SAVING_GRACE_S;
    return starts_programs(subprocess) ? PROGRAMS_GRACE_S : MODEL_GRACE_S;
}

static bool child_is_saving(struct subprocess *subprocess)
{
    return checkpoint_news_exchange(&subprocess->shared->checkpoints, &subprocess->runner,
                                    subprocess->recorder.outcome->run);
}

/* Send the outgoing message and wait for the reply. A child that has died or used up its grace gives CHANNEL_CLOSED. */
static enum channel_status ask(struct subprocess *subprocess, uint32_t reply_type,
                               struct drove_cancellation cancellation, struct message_reader *reply)
{
    struct channel *channel = &subprocess->channel;
    enum channel_status status;
    double deadline = INFINITY;
    subprocess->is_cancelled = false;
    if (!channel_send(channel))
        return CHANNEL_CLOSED;
    while ((status = channel_receive(channel, reply_type, POLL_MS, reply)) == CHANNEL_WAITING) {
        if (!subprocess->is_cancelled && cancellation.is_requested && cancellation.is_requested(cancellation.context)) {
            subprocess->is_cancelled = true;
            atomic_store(&subprocess->shared->must_end,
                         runner_job_is_stopping(&subprocess->runner) ? END_OF_JOB : END_OF_TIME);
            deadline = clock_seconds() + grace_s(subprocess);
        }
        /* A process that the model started may keep the socket open after the child has died. */
        if (clock_seconds() > deadline + (child_is_saving(subprocess) ? SAVING_GRACE_S : 0) ||
            process_has_ended(subprocess->child)) {
            /* It may have replied since the last look, and then exited as it should. */
            status = channel_receive(channel, reply_type, 0, reply);
            return status == CHANNEL_WAITING ? CHANNEL_CLOSED : status;
        }
    }
    return status;
}

static void note_damage(struct subprocess *subprocess)
{
    struct note *note = &subprocess->recorder.note;
    snprintf(note->text, sizeof note->text,
             "the model's process sent a damaged message; a model must not write to descriptor %d", CHANNEL_DESCRIPTOR);
}

/* If the child's reply is damaged this succeeds, but leaves no child, and a note that says why. */
static int start_child(struct subprocess *subprocess, struct error *err)
{
    struct text *request = &subprocess->channel.outgoing;
    struct message_reader reply;
    /* A worker may take long to start, and no run's timeout applies to that. */
    struct drove_cancellation stop = {starts_programs(subprocess) ? subprocess->runner.job_is_stopping : NULL,
                                      subprocess->runner.cancellation.context};
    if (subprocess->runner.site.cpus)
        process_pin_thread(subprocess->runner.site.cpus);
    int rc = spawn(subprocess, err);
    if (rc)
        return rc;
    message_start(request, MESSAGE_STUDY);
    message_put_integer(request, subprocess->forks);
    message_put_study(request, subprocess->runner.study);
    message_put_site(request, &subprocess->runner.site);
    message_put_checkpoints(request, subprocess->runner.study);
    message_put_integer(request, beginnings_share_bytes(subprocess->runner.study->beginnings));
    enum channel_status status = ask(subprocess, MESSAGE_READY, stop, &reply);
    if (status == CHANNEL_CLOSED)
        return error_of_machine(err, "the model's process ended as it started, with %s",
                                process_describe(kill_child(subprocess)).text);
    if (status == CHANNEL_RECEIVED) {
        message_take_error(&reply, err);
        if (message_was_sound(&reply))
            return *err->text ? EXIT_MACHINE : 0;
    }
    kill_child(subprocess);
    note_damage(subprocess);
    return 0;
}

/* A lane checks them after each run, which is too late to keep one that has been edited out of a checkpoint. */
static int check_libraries(const struct runner *runner, struct error *err)
{
    struct depends *depends = runner->study->depends;
    bool unused = false;
    return depends && checkpoint_is_possible(runner->study) ? depends_check(depends, clock_seconds(), &unused, err) : 0;
}

static int subprocess_begin(struct runner *runner, uint64_t run, bool *started, struct error *err)
{
    struct subprocess *subprocess = subprocess_of(runner);
    double began = clock_seconds();
    outcome_destroy(subprocess->reply);
    subprocess->reply = NULL;
    subprocess->tick_reached = 0;
    int rc = recorder_begin(&subprocess->recorder, run, err);
    if (rc || (!subprocess->child && ((rc = start_child(subprocess, err)) || (rc = check_libraries(runner, err)))))
        return rc;
    subprocess->recorder.outcome->build_ms = (clock_seconds() - began) * 1e3;
    *started = subprocess->child != 0;
    return 0;
}

/* It has time to exit, since that is when Fortran's library writes out its buffers. */
static void let_child_exit(struct subprocess *subprocess)
{
    poll(&(struct pollfd){subprocess->channel.socket, POLLIN, 0}, 1,
         starts_programs(subprocess) ? 1000 * PROGRAMS_GRACE_S : EXIT_GRACE_MS);
    kill_child(subprocess);
    subprocess->forks = true;
}

/* Returns false unless it is a sound outcome of the run that was asked for. */
static bool take_reply(struct subprocess *subprocess, struct message_reader *reply)
{
    struct outcome *outcome = message_take_outcome(reply, subprocess->runner.study);
    bool is_last = message_take_flag(reply);
    struct bytes job_error = message_take_string(reply);
    if (!outcome || !message_was_sound(reply) || outcome->run != subprocess->recorder.outcome->run ||
        outcome->stop_reason == STOP_NONE) {
        outcome_destroy(outcome);
        return false;
    }
    subprocess->reply = outcome;
    if (job_error.length)
        error_describe(&subprocess->runner.job_error, NOWHERE, "%.*s", (int)job_error.length, job_error.first);
    if (is_last)
        let_child_exit(subprocess);
    return true;
}

static enum stop_reason end_without_reply(struct subprocess *subprocess, bool is_damaged)
{
    struct note *note = &subprocess->recorder.note;
    int status = kill_child(subprocess);
    subprocess->tick_reached = atomic_load(&subprocess->shared->tick);
    if (subprocess->is_cancelled)
        return STOP_TIMEOUT;
    if (is_damaged)
        note_damage(subprocess);
    else
        snprintf(note->text, sizeof note->text, "the model's process ended with %s, having reached tick %u",
                 process_describe(status).text, subprocess->tick_reached);
    return STOP_FAULT;
}

static enum stop_reason subprocess_advance(struct runner *runner, uint64_t steps)
{
    (void)steps;
    struct subprocess *subprocess = subprocess_of(runner);
    struct text *request = &subprocess->channel.outgoing;
    struct message_reader reply;
    atomic_store(&subprocess->shared->must_end, false);
    atomic_store(&subprocess->shared->tick, 0);
    checkpoint_news_begin(&subprocess->shared->checkpoints, runner, subprocess->recorder.outcome->run);
    message_start(request, MESSAGE_RUN);
    message_put_runs(request, &runner->study->plan, &(struct range){subprocess->recorder.outcome->run, 1}, 1);
    enum channel_status status = ask(subprocess, MESSAGE_OUTCOME, runner->cancellation, &reply);
    child_is_saving(subprocess);
    if (status == CHANNEL_RECEIVED && take_reply(subprocess, &reply))
        return subprocess->reply->stop_reason;
    return end_without_reply(subprocess, status != CHANNEL_CLOSED);
}

static struct outcome *subprocess_end(struct runner *runner, enum stop_reason reason, double wall_s)
{
    struct subprocess *subprocess = subprocess_of(runner);
    struct outcome *outcome = subprocess->reply;
    if (!outcome)
        return recorder_end(&subprocess->recorder, reason, subprocess->tick_reached, wall_s);
    subprocess->reply = NULL;
    outcome->wall_ms = wall_s * 1e3;
    return outcome;
}

/* A child is too dear to start again whenever its lane changes workers. One with CPUs of its own stays on them, and the
 * thread goes there instead, since waking another core for each message is slow. */
static void subprocess_move_here(struct runner *runner)
{
    if (runner->site.cpus)
        process_pin_thread(runner->site.cpus);
    else if (subprocess_of(runner)->child)
        process_bring_here(subprocess_of(runner)->child);
}

static void subprocess_init(struct runner *runner)
{
    recorder_init(&subprocess_of(runner)->recorder, runner->study);
}

static void subprocess_release(struct runner *runner)
{
    struct subprocess *subprocess = subprocess_of(runner);
    /* It has its worker to stop, and that one's files to remove. */
    if (subprocess->child && starts_programs(subprocess) && shutdown(subprocess->channel.socket, SHUT_WR) == 0)
        let_child_exit(subprocess);
    if (subprocess->child)
        kill_child(subprocess);
    unmap_shared_page(subprocess);
    outcome_destroy(subprocess->reply);
    recorder_free(&subprocess->recorder);
}

const struct runner_type subprocess_runner = {
    .size = sizeof(struct subprocess),
    .init = subprocess_init,
    .release = subprocess_release,
    .begin = subprocess_begin,
    .advance = subprocess_advance,
    .end = subprocess_end,
    .move_here = subprocess_move_here,
};
