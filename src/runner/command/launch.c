/* Starting a command, waiting for it, and leaving nothing of it behind. */
#include "runner/command/attempt.h"

#include "base/clock.h"
#include "formats/text_file.h"
#include "runner/command/restart.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_S 0.01
/* For the job to notice a stop signal that reached the command first. */
#define STOP_DELAY_S 2
/* For an MPI launcher to end its ranks and remove their shared memory. */
#define LAUNCHER_GRACE_S 3
enum { MAX_OUTPUT_BYTES = 256 << 20 };

static void kill_own_children(void)
{
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        siginfo_t unused;
        /* Only a child can be waited for, and until it has been, its number cannot pass to another process. */
        if (process > 0 && waitid(P_PID, (id_t)process, &unused, WEXITED | WNOHANG | WNOWAIT) == 0)
            kill(process, SIGKILL);
    }
    if (processes)
        closedir(processes);
}

int command_start(struct process_options options, struct capture *capture, pid_t *child)
{
    int cause = 0;
    for (int at = 0; at < 2; at++) {
        int ends[2] = {-1, -1};
        cause = pipe2(ends, O_CLOEXEC) ? errno : cause;
        capture->pipes[at] = (struct pollfd){ends[0], POLLIN, 0};
        options.descriptors[STDOUT_FILENO + at] = ends[1];
    }
    options.has_own_group = true;
    /* This process adopts all orphans below it, even those that leave the command's group. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    cause = cause ? cause : process_start(&options, child);
    for (int at = 0; at < 2; at++) {
        close(options.descriptors[STDOUT_FILENO + at]);
        if (cause)
            close(capture->pipes[at].fd);
    }
    return cause;
}

static void drop_all_but_end(struct text *printed)
{
    if (printed->length < 2 * (size_t)LOG_BYTES)
        return;
    memmove(printed->chars, printed->chars + printed->length - LOG_BYTES, LOG_BYTES + 1);
    printed->length = LOG_BYTES;
}

bool capture_read(struct capture *capture, int milliseconds)
{
    char piece[1 << 16];
    if (poll(capture->pipes, 2, milliseconds) <= 0)
        return false;
    for (int at = 0; at < 2; at++) {
        struct pollfd *pipe = &capture->pipes[at];
        ssize_t length = pipe->revents ? read(pipe->fd, piece, sizeof piece) : 0;
        if (pipe->revents && length <= 0) {
            close(pipe->fd);
            pipe->fd = -1;
        } else if (length > 0) {
            text_add(&capture->printed[at], piece, (size_t)length);
            if (at || !capture->keeps_all_output)
                drop_all_but_end(&capture->printed[at]);
        }
    }
    return true;
}

/* Returns false if it is still going, but must not. */
static bool await_end(pid_t child, struct capture *capture, struct drove_cancellation cancellation)
{
    const struct timespec interval = clock_timespec(POLL_S);
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ended, NULL);
    while (!process_has_ended(child)) {
        if (cancellation.is_requested(cancellation.context) || capture->printed[0].length > MAX_OUTPUT_BYTES)
            return false;
        if (capture->pipes[0].fd < 0 && capture->pipes[1].fd < 0)
            sigtimedwait(&ended, NULL, &interval);
        else
            capture_read(capture, (int)(1000 * POLL_S));
    }
    return true;
}

bool command_is_past(void *deadline)
{
    return clock_seconds() > *(const double *)deadline;
}

static int kill_group(pid_t child)
{
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    return process_wait(child);
}

static void read_to_end(struct capture *capture)
{
    while (capture_read(capture, 0))
        continue;
    for (struct pollfd *pipe = capture->pipes; pipe < capture->pipes + 2; pipe++) {
        if (pipe->fd >= 0)
            close(pipe->fd);
        pipe->fd = -1;
    }
}

int command_end_group(pid_t child, struct capture *capture)
{
    int status = kill_group(child);
    read_to_end(capture);
    return status;
}

int command_end_all(const struct command *command, pid_t child, struct capture *capture)
{
    if (command->ranks && !process_has_ended(child)) {
        double deadline = clock_seconds() + LAUNCHER_GRACE_S;
        kill(child, SIGTERM);
        await_end(child, capture, (struct drove_cancellation){command_is_past, &deadline});
    }
    int status = kill_group(child);
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (ended == 0) {
            kill_own_children();
            clock_sleep(POLL_S / 10);
        }
    }
    read_to_end(capture);
    return status;
}

static bool has_been_signalled(void)
{
    sigset_t pending;
    sigpending(&pending);
    sigdelset(&pending, SIGCHLD);
    return !sigisemptyset(&pending);
}

/* Slurm signals every process of a job. A command that ends of that has neither failed nor finished, whatever its exit
 * code, and its run must stay pending. */
bool command_is_cancelled(struct drove_cancellation cancellation, int status)
{
    /* The command may have had its signal first. A shell passes one on as 128 more. */
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
    bool was_stopped = signal == SIGTERM || signal == SIGINT || signal == SIGUSR1 || signal == SIGUSR2;
    for (double until = clock_seconds() + STOP_DELAY_S; (was_stopped || has_been_signalled()) &&
                                                        !cancellation.is_requested(cancellation.context) &&
                                                        clock_seconds() < until;)
        clock_sleep(POLL_S);
    return cancellation.is_requested(cancellation.context);
}

static bool wants_checkpoint(const struct attempt *attempt)
{
    struct drove_cancellation cancellation = attempt->cancellation;
    return attempt->job_is_stopping && cancellation.is_requested(cancellation.context) &&
           attempt->job_is_stopping(cancellation.context);
}

/* Returns whether it ended within its grace. A program may also save itself and carry on. */
static bool ask_for_checkpoint(struct attempt *attempt, pid_t child)
{
    double deadline = clock_seconds() + attempt->command->checkpoint_grace_s;
    kill(child, attempt->command->checkpoint_signal);
    return await_end(child, &attempt->capture, (struct drove_cancellation){command_is_past, &deadline});
}

static enum drove_halt start_and_wait(struct attempt *attempt)
{
    const struct command *command = attempt->command;
    struct process_options options = {.words = attempt->words = command_words(command, &attempt->run, &attempt->arena),
                                      .environment = command_environment(command, attempt->site, &attempt->run,
                                                                         attempt->folder.chars, &attempt->arena)};
    pid_t child = 0;
    int cause = command_start(options, &attempt->capture, &child);
    if (cause)
        return attempt_fail(attempt, options.words[0], strerror(cause));
    bool is_over = await_end(child, &attempt->capture, attempt->cancellation);
    bool has_exited = is_over || (wants_checkpoint(attempt) && ask_for_checkpoint(attempt, child));
    int status = command_end_all(command, child, &attempt->capture);
    if (is_over && status == 0 && !has_been_signalled())
        return DROVE_HALT_NONE;
    if (command_is_cancelled(attempt->cancellation, status)) {
        attempt->may_be_saved = wants_checkpoint(attempt) && !(has_exited && WIFSIGNALED(status));
        return DROVE_HALT_CUT_SHORT;
    }
    if (is_over && status == 0)
        return DROVE_HALT_NONE;
    return attempt_fail(attempt, is_over ? process_describe(status).text : "it printed over 256 MiB", "");
}

bool command_reads_standard_output(const struct command *command)
{
    bool reads = command->column_count && !command->output && !command->worker;
    for (int at = 0; at < command->reading_count; at++)
        reads |= !command->readings[at].file;
    return reads;
}

enum drove_halt attempt_run_program(struct attempt *attempt)
{
    const struct command *command = attempt->command;
    char *table;
    attempt->capture.keeps_all_output = command_reads_standard_output(command);
    enum drove_halt halt = start_and_wait(attempt);
    if (halt != DROVE_HALT_NONE || command->column_count == 0)
        return halt;
    if (command->output && text_file_read(command->output, NOWHERE, &attempt->arena, &table, &attempt->problem))
        return DROVE_HALT_FAILED;
    if (!command->output && !(table = text_file_decode(&attempt->capture.printed[0], &attempt->arena)))
        return attempt_fail(attempt, "what the program printed is not text", "");
    attempt->rows->may_go_back = attempt->run.restarts;
    return command_read_output(command, restart_join_table(attempt, table), attempt->rows, &attempt->problem)
               ? DROVE_HALT_FAILED
               : DROVE_HALT_NONE;
}
