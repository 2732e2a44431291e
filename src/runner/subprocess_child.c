/* The deputy's side. */
#include "runner/subprocess_protocol.h"

#include "base/process.h"
#include "base/statics.h"
#include "base/terminal.h"
#include "model/serial.h"
#include "run/stepper.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct service {
    struct board *board;
    pid_t parent; /* if it must be watched */
};

static bool must_end(void *holder)
{
    const struct service *service = holder;
    return atomic_load_explicit(&service->board->must_end, memory_order_relaxed) ||
           (service->parent && getppid() != service->parent);
}

static struct outcome *do_run(struct stepper *stepper, uint64_t run, struct service *service)
{
    struct error err;
    bool started = false;
    if (stepper_begin(stepper, run, &started, &err)) {
        terminal_printf(stderr, "drove: warning: run %llu: %s\n", (unsigned long long)run, err.text);
        return NULL;
    }
    enum stop_reason reason = started ? stepper_advance(stepper, 0) : STOP_FAULT;
    while (reason == STOP_NONE) {
        atomic_store_explicit(&service->board->tick, stepper->cursor.tick, memory_order_relaxed);
        reason = must_end(service) ? STOP_TIMEOUT : stepper_advance(stepper, 1);
    }
    struct outcome *outcome = stepper_end(stepper, reason, 0);
    /* The lane's wall time covers it. */
    outcome->build_ms = 0;
    return outcome;
}

static bool receive_run(const struct plan *plan, uint64_t *run)
{
    return line_receive(LINE_SOCKET, run, sizeof *run) &&
           (!plan->proposals.entries ||
            line_receive(LINE_SOCKET, proposals_entry(&plan->proposals, *run / plan->replicates),
                         plan->proposals.entry_bytes));
}

/* `answer` has room for a note and an outcome. */
static bool answer_run(struct stepper *stepper, uint64_t run, struct service *service, bool watches, char *answer)
{
    size_t size = outcome_size(&stepper->study->measure);
    struct outcome *outcome = do_run(stepper, run, service);
    if (!outcome)
        return false;
    free(outcome->note);
    outcome->note = NULL;
    memcpy(answer, &stepper->note, sizeof(struct note));
    memcpy(answer + sizeof(struct note), outcome, size);
    free(outcome);
    if (stepper->study->model->kind == DROVE_KIND_SERIAL)
        serial_end_run(stepper->world);
    fflush(stdout);
    if (watches && statics_have_changed())
        atomic_store(&service->board->is_spent, true);
    return line_send(LINE_SOCKET, answer, sizeof(struct note) + size);
}

/* Returns true in the fork. In the deputy it waits for that, and dies the same death unless the run was answered. */
static bool fork_for_run(struct board *board)
{
    atomic_store(&board->fork_has_answered, false);
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        return true;
    }
    if (child < 0) {
        terminal_printf(stderr, "drove: warning: cannot start a process for a run: %s\n", strerror(errno));
        _exit(EXIT_MACHINE);
    }
    int status = process_wait(child);
    if (atomic_load(&board->fork_has_answered))
        return false;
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

static int serve_runs(const struct study *study, struct service *service)
{
    struct board *board = service->board;
    struct stepper *stepper = stepper_create(study);
    char *answer = alloc_zeroed(sizeof(struct note) + outcome_size(&study->measure), 1);
    bool is_serial = study->model->kind == DROVE_KIND_SERIAL, is_well = true;
    bool forks = is_serial && (atomic_load(&board->forks) || !statics_watch(study->model));
    stepper_heed(stepper, (struct drove_cancellation){must_end, service});
    fflush(NULL);
    for (uint64_t run; is_well && !atomic_load(&board->is_spent) && receive_run(&study->plan, &run);) {
        if (forks && !fork_for_run(board))
            continue;
        is_well = answer_run(stepper, run, service, is_serial && !forks, answer);
        if (forks) {
            atomic_store(&board->fork_has_answered, is_well);
            statics_exit(study->model);
        }
    }
    free(answer);
    stepper_destroy(stepper);
    return is_well ? 0 : EXIT_MACHINE;
}

int deputy_serve(int (*load)(struct bytes serialized, struct study *study, struct error *err))
{
    struct service service = {mmap(NULL, sizeof(struct board), PROT_READ | PROT_WRITE, MAP_SHARED, LINE_BOARD, 0),
                              getppid()};
    uint64_t length;
    if (service.board == MAP_FAILED || !line_receive(LINE_SOCKET, &length, sizeof length))
        return EXIT_INPUT;
    process_close_inherited(LINE_SOCKET);
    fcntl(LINE_SOCKET, F_SETFD, FD_CLOEXEC);
    /* What a model printed before it crashed is worth most. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    /* A sweep in which every run crashes must not fill the disk. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    struct study *study = alloc_zeroed(1, sizeof *study);
    char *serialized = arena_zeroed(&study->arena, length, 1);
    struct error err = {{0}};
    statics_prepare();
    int rc = line_receive(LINE_SOCKET, serialized, length) ? load((struct bytes){serialized, length}, study, &err)
                                                           : EXIT_MACHINE;
    /* If the job is killed, a model may be deaf, but a command's deputy must live to end the command. */
    if (rc == 0 && study->model->kind != DROVE_KIND_COMMAND) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        service.parent = 0;
    }
    study->needs_deputy = false;
    if (line_send(LINE_SOCKET, &err, sizeof err) && rc == 0)
        rc = serve_runs(study, &service);
    study_destroy(study);
    return rc;
}
