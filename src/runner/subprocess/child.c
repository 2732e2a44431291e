#include "runner/subprocess/child.h"

#include "base/statics.h"
#include "base/terminal.h"
#include "model/serial.h"
#include "run/beginnings.h"
#include "run/checkpoint.h"
#include "run/shared_data.h"
#include "runner/messages/protocol.h"
#include "runner/runner.h"
#include "runner/subprocess/shared_page.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A run of a serial model must not see what another left in its static variables. So they are compared with a copy
 * after each run, and once they have changed this process exits. The lane tells each later one to fork for every run.
 */
struct child {
    struct channel channel;
    struct shared_page *shared;
    pid_t parent; /* if it must be watched */
    struct runner *runner;
    struct run_site site;
    struct checkpoint_options checkpoints;
    uint64_t beginnings_bytes;
    bool forks, watches_statics, is_spent;
};

static bool must_end(void *holder)
{
    const struct child *child = holder;
    return atomic_load_explicit(&child->shared->must_end, memory_order_relaxed) ||
           (child->parent && getppid() != child->parent);
}

static bool job_is_stopping(void *holder)
{
    const struct child *child = holder;
    return atomic_load(&child->shared->must_end) != END_OF_TIME;
}

/* A step at a time, so that the lane can say how far a run came before it crashed. NULL if there is no memory. */
static struct outcome *do_run(struct child *child, uint64_t run)
{
    struct runner *runner = child->runner;
    struct error err;
    bool started = false;
    struct checkpoint_news *news = &child->shared->checkpoints;
    if (checkpoint_news_begin_run(news, runner, run, &started, &err)) {
        terminal_printf(stderr, "drove: warning: run %llu: %s\n", (unsigned long long)run, err.text);
        return NULL;
    }
    enum stop_reason reason = started ? runner_advance(runner, 0) : STOP_FAULT;
    bool saves = checkpoint_is_possible(runner->study);
    for (uint32_t tick = saves ? runner->stepper->cursor.tick : 0; reason == STOP_NONE; tick++) {
        atomic_store_explicit(&child->shared->tick, tick, memory_order_relaxed);
        bool goes_on = !saves || checkpoint_news_rest(news, runner->stepper);
        reason = !goes_on || must_end(child) ? STOP_TIMEOUT : runner_advance(runner, 1);
    }
    struct outcome *outcome = runner_end(runner, reason, 0);
    /* The lane's wall time covers it. */
    outcome->build_ms = 0;
    return outcome;
}

static bool receive_run(struct child *child, uint64_t *run)
{
    struct message_reader request;
    struct ranges runs = {0};
    if (channel_receive(&child->channel, MESSAGE_RUN, CHANNEL_NO_TIMEOUT, &request) != CHANNEL_RECEIVED)
        return false;
    message_take_runs(&request, &child->runner->study->plan, &runs);
    bool is_sound = message_was_sound(&request) && runs.total == 1;
    *run = ranges_take_low(&runs, 1).first;
    ranges_free(&runs);
    return is_sound;
}

static bool reply_to_run(struct child *child, uint64_t run)
{
    const struct study *study = child->runner->study;
    struct text *reply = &child->channel.outgoing;
    struct outcome *outcome = do_run(child, run);
    if (!outcome)
        return false;
    message_start(reply, MESSAGE_OUTCOME);
    message_put_outcome(reply, study, outcome);
    outcome_destroy(outcome);
    /* Before the reply, so that whatever the model's destroy() does counts against this run. */
    if (study->model->kind == DROVE_KIND_SERIAL)
        serial_end_run(child->runner->stepper->world);
    fflush(stdout);
    child->is_spent = (child->watches_statics && statics_have_changed()) ||
                      (child->runner->type->is_spent && child->runner->type->is_spent(child->runner));
    message_put_integer(reply, child->is_spent);
    message_put_string(reply, child->runner->job_error.text);
    return channel_send(&child->channel);
}

static _Noreturn void end_as(int status)
{
    if (WIFSIGNALED(status)) {
        sigset_t fatal;
        sigemptyset(&fatal);
        sigaddset(&fatal, WTERMSIG(status));
        signal(WTERMSIG(status), SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &fatal, NULL);
        raise(WTERMSIG(status));
    }
    _exit(WEXITSTATUS(status));
}

/* If the fork ends with no reply, this process ends in the same way, since it is the one that the lane can see. */
static void reply_from_fork(struct child *child, uint64_t run)
{
    atomic_store(&child->shared->fork_has_replied, false);
    pid_t forked = fork();
    if (forked == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        atomic_store(&child->shared->fork_has_replied, reply_to_run(child, run));
        statics_exit(child->runner->study->model);
    }
    if (forked < 0) {
        terminal_printf(stderr, "drove: warning: cannot start a process for a run: %s\n", strerror(errno));
        _exit(EXIT_MACHINE);
    }
    int status = process_wait(forked);
    if (!atomic_load(&child->shared->fork_has_replied))
        end_as(status);
}

static int serve_runs(struct child *child, struct study *study)
{
    bool is_serial = study->model->kind == DROVE_KIND_SERIAL, is_well = true;
    child->forks = is_serial && (child->forks || !statics_watch(study->model));
    child->watches_statics = is_serial && !child->forks;
    checkpoint_news_open(&child->shared->checkpoints, study, child->checkpoints);
    /* What a fork keeps would end with it. */
    study->beginnings = child->forks ? NULL : beginnings_create(study, child->beginnings_bytes, 1);
    fflush(NULL);
    for (uint64_t run; is_well && !child->is_spent && receive_run(child, &run);) {
        if (child->forks)
            reply_from_fork(child, run);
        else
            is_well = reply_to_run(child, run);
    }
    return is_well ? 0 : EXIT_MACHINE;
}

/* The bytes are in the study's arena, since it will point into them. */
static bool receive_study(struct child *child, struct study *study, struct bytes *serialized)
{
    struct message_reader request;
    if (channel_receive(&child->channel, MESSAGE_STUDY, CHANNEL_NO_TIMEOUT, &request) != CHANNEL_RECEIVED)
        return false;
    child->forks = message_take_flag(&request);
    *serialized = message_take_copy(&request, &study->arena);
    child->site = message_take_site(&request, &study->arena);
    child->checkpoints = message_take_checkpoints(&request, &study->arena);
    child->beginnings_bytes = message_take_integer(&request);
    return message_was_sound(&request);
}

static void create_runner(struct child *child, const struct study *study)
{
    child->runner = runner_create(study, RUNNER_IN_SUBPROCESS, (struct drove_cancellation){must_end, child});
    child->runner->site = child->site;
    child->runner->job_is_stopping = job_is_stopping;
    if (child->runner->type->prepare)
        child->runner->type->prepare(child->runner);
}

static int serve_study(struct child *child, struct study *study,
                       int (*load)(struct bytes serialized, enum isa isa, struct study *study, struct error *err))
{
    struct bytes serialized;
    struct error err = {{0}};
    if (!receive_study(child, study, &serialized))
        return EXIT_INPUT;
    statics_prepare();
    int rc = load(serialized, ISA_LEVEL_BASELINE, study, &err);
    /* A model may never ask whether its run must end, and so must not outlive a job that is killed. */
    if (rc == 0 && !runner_choose(study, RUNNER_IN_SUBPROCESS)->starts_programs) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        child->parent = 0;
    }
    if (rc == 0)
        create_runner(child, study);
    message_start(&child->channel.outgoing, MESSAGE_READY);
    message_put_string(&child->channel.outgoing, rc ? err.text : "");
    if (channel_send(&child->channel) && rc == 0)
        rc = serve_runs(child, study);
    runner_destroy(child->runner);
    return rc;
}

int run_subprocess_main(int (*load)(struct bytes serialized, enum isa isa, struct study *study, struct error *err))
{
    struct child child = {.parent = getppid()};
    child.shared = mmap(NULL, sizeof *child.shared, PROT_READ | PROT_WRITE, MAP_SHARED, SHARED_PAGE_DESCRIPTOR, 0);
    if (child.shared == MAP_FAILED)
        return EXIT_INPUT;
    double *data = child.shared->has_data ? shared_data_map(SHARED_DATA_DESCRIPTOR) : NULL;
    if (child.shared->has_data && !data)
        return EXIT_MACHINE;
    child.channel = channel_to_parent();
    /* What a model printed before it crashed is worth most. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    struct study *study = alloc_zeroed(1, sizeof *study);
    study->mapped_data = data;
    int rc = serve_study(&child, study, load);
    study_destroy(study);
    /* The socket stays open, since the lane takes its closing to mean that this process's exit handlers have run. */
    child.channel.socket = 0;
    channel_close(&child.channel);
    return rc;
}
