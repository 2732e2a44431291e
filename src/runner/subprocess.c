/* The lane's side. */
#include "runner/subprocess_protocol.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/process.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GLANCE_MS = 10, EXIT_GRACE_MS = 1000 };

/* To end a run by itself before it is killed. A command's deputy runs only Drove's own code, and has tidying to do. */
#define MODEL_GRACE_S 0.25
#define COMMAND_GRACE_S 10

struct deputy {
    const struct study *study;
    pid_t child; /* 0 once it is dead */
    int socket;
    struct board *board;
    char *answer;
    bool successor_forks;
};

/* Returns how it ended. */
static int bury(struct deputy *deputy)
{
    kill(-deputy->child, SIGKILL);
    int status = process_wait(deputy->child);
    deputy->child = 0;
    return status;
}

void deputy_dismiss(struct deputy *deputy)
{
    if (!deputy)
        return;
    if (deputy->child)
        bury(deputy);
    if (deputy->socket > 0)
        close(deputy->socket);
    if (deputy->board)
        munmap(deputy->board, sizeof *deputy->board);
    free(deputy->answer);
    free(deputy);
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

/* Returns 0 or an errno. */
static int start(struct deputy *deputy)
{
    int ends[2] = {-1, -1}, memory = memfd_create("drove-board", MFD_CLOEXEC), cause = 0;
    void *board = MAP_FAILED;
    if (memory < 0 || ftruncate(memory, sizeof(struct board)) ||
        (board = mmap(NULL, sizeof(struct board), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0)) == MAP_FAILED ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        cause = errno;
    struct text variables = {0};
    const char **environment = first_environment(&variables);
    struct process_options options = {.words = (const char *[]){THIS_PROGRAM, DEPUTY_ARGUMENT, NULL},
                                      .environment = environment,
                                      .descriptors = {[LINE_SOCKET] = ends[1], [LINE_BOARD] = memory},
                                      .has_own_group = true,
                                      .keeps_signals_blocked = true};
    pid_t child = 0;
    cause = cause ? cause : process_start(&options, &child);
    free(environment);
    text_free(&variables);
    deputy->child = cause ? 0 : child;
    deputy->board = board == MAP_FAILED ? NULL : board;
    deputy->socket = ends[0];
    if (ends[1] >= 0)
        close(ends[1]);
    if (memory >= 0)
        close(memory);
    return cause;
}

int deputy_summon(const struct study *study, struct deputy **out, struct error *err)
{
    if (*out && (*out)->child)
        return 0;
    bool forks = *out && (*out)->successor_forks;
    deputy_dismiss(*out);
    struct deputy *deputy = *out = alloc_zeroed(1, sizeof *deputy);
    deputy->study = study;
    deputy->successor_forks = forks;
    deputy->answer = alloc_zeroed(sizeof(struct note) + outcome_size(&study->measure), 1);
    int cause = start(deputy);
    if (cause)
        return error_of_machine(err, "cannot start a process for the model: %s; lower --threads", strerror(cause));
    atomic_store(&deputy->board->forks, forks);
    struct text serialized = {0};
    study_serialize(study, &serialized);
    uint64_t length = serialized.length;
    bool has_answered = line_send(deputy->socket, &length, sizeof length) &&
                        line_send(deputy->socket, serialized.chars, length) &&
                        line_receive(deputy->socket, err, sizeof *err);
    text_free(&serialized);
    if (!has_answered)
        return error_of_machine(err, "the model's process ended as it started, with %s",
                                process_describe(bury(deputy)).text);
    return *err->text ? EXIT_MACHINE : 0;
}

void deputy_follow(const struct deputy *deputy)
{
    if (deputy->child)
        process_bring_here(deputy->child);
}

/* A process that the model started may keep the line open after the deputy has died. */
static bool has_died(const struct deputy *deputy)
{
    siginfo_t news = {0};
    return waitid(P_PID, (id_t)deputy->child, &news, WEXITED | WNOHANG | WNOWAIT) != 0 || news.si_pid != 0;
}

static bool await_answer(struct deputy *deputy, struct drove_cancellation cancellation)
{
    double patience_s = deputy->study->model->kind == DROVE_KIND_COMMAND ? COMMAND_GRACE_S : MODEL_GRACE_S,
           until = INFINITY;
    while (poll(&(struct pollfd){deputy->socket, POLLIN, 0}, 1, GLANCE_MS) <= 0) {
        if (isinf(until) && cancellation.is_requested && cancellation.is_requested(cancellation.holder)) {
            atomic_store(&deputy->board->must_end, true);
            until = clock_seconds() + patience_s;
        }
        if (clock_seconds() > until || has_died(deputy))
            return false;
    }
    return true;
}

static bool send_run(const struct deputy *deputy, uint64_t run)
{
    const struct plan *plan = &deputy->study->plan;
    return line_send(deputy->socket, &run, sizeof run) &&
           (!plan->proposals.entries ||
            line_send(deputy->socket, proposals_entry(&plan->proposals, run / plan->replicates),
                      plan->proposals.entry_bytes));
}

/* It has time to exit, since that is when Fortran's library writes out its buffers. */
static void retire(struct deputy *deputy)
{
    poll(&(struct pollfd){deputy->socket, POLLIN, 0}, 1, EXIT_GRACE_MS);
    bury(deputy);
    deputy->successor_forks = true;
}

bool deputy_run(struct deputy *deputy, struct drove_cancellation cancellation, struct outcome *outcome,
                struct note *note)
{
    size_t size = outcome_size(&deputy->study->measure);
    atomic_store(&deputy->board->must_end, false);
    atomic_store(&deputy->board->tick, 0);
    if (send_run(deputy, outcome->run) && await_answer(deputy, cancellation) &&
        line_receive(deputy->socket, deputy->answer, sizeof *note + size)) {
        memcpy(note, deputy->answer, sizeof *note);
        memcpy(outcome, deputy->answer + sizeof *note, size);
        if (atomic_load(&deputy->board->is_spent))
            retire(deputy);
        return true;
    }
    int status = bury(deputy);
    outcome->ticks = atomic_load(&deputy->board->tick);
    outcome->stop_reason = atomic_load(&deputy->board->must_end) ? STOP_TIMEOUT : STOP_FAULT;
    if (outcome->stop_reason == STOP_FAULT)
        snprintf(note->text, sizeof note->text, "the model's process ended with %s, having reached tick %u",
                 process_describe(status).text, (unsigned)outcome->ticks);
    return false;
}
