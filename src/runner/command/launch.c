/* Starting a command, waiting for it, and leaving nothing of it behind. */
#include "runner/command/command.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/number.h"
#include "base/process.h"
#include "formats/text_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_S 0.01
/* For the job to notice a stop signal that reached the command first. */
#define STOP_DELAY_S 2
enum { MAX_OUTPUT_BYTES = 256 << 20 };

/* With these, a program that uses MPI would take itself for one of this job's ranks. */
static bool is_the_launchers(const char *variable)
{
    static const char *const prefixes[] = {"OMPI_",      "PMIX_",         "PMI_",          "ORTE_",
                                           "PRTE_",      "HYDRA_",        "SLURM_STEP",    "SLURM_PMI",
                                           "SLURM_MPI_", "SLURM_PROCID=", "SLURM_LOCALID="};
    for (int at = 0; at < COUNT_OF(prefixes); at++)
        if (strncmp(variable, prefixes[at], strlen(prefixes[at])) == 0)
            return strncmp(variable, "OMPI_ALLOW_", strlen("OMPI_ALLOW_")) != 0;
    return false;
}

static const char **clean_environment(const char *folder, struct arena *arena)
{
    size_t count = 0, kept = 0;
    while (environ[count])
        count++;
    const char **variables = arena_zeroed(arena, count + 2, sizeof *variables);
    variables[kept++] = arena_printf(arena, "PWD=%s", folder);
    for (size_t at = 0; at < count; at++)
        if (!is_the_launchers(environ[at]) && strncmp(environ[at], "PWD=", 4) != 0)
            variables[kept++] = environ[at];
    return variables;
}

static const char **filled_words(const struct command *command, const struct command_run *run, struct arena *arena)
{
    const char **words = arena_zeroed(arena, (size_t)command->word_count + 1, sizeof *words);
    struct text word = {0};
    struct error checked_before;
    for (int at = 0; at < command->word_count; at++) {
        text_clear(&word);
        command_fill(command, command->words[at], run, NOWHERE, &word, &checked_before);
        words[at] = arena_printf(arena, "%s", text_string(&word));
    }
    text_free(&word);
    return words;
}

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

/* This process adopts all orphans below it, even those that left the command's group. Returns the command's status. */
static int end_all(pid_t child)
{
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    int status = process_wait(child);
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (ended == 0) {
            kill_own_children();
            clock_sleep(POLL_S / 10);
        }
    }
    return status;
}

/* Pipes and not files, since a program may open /dev/stdout afresh, and that would cut a file short. */
struct capture {
    struct pollfd pipes[2]; /* its output and its errors; -1 once they have ended */
    struct text printed;
    bool keeps_output;
    struct command_report *report;
};

static void keep_tail(char *words, size_t size, char *more, size_t length)
{
    size_t taken = smaller(length, size - 1), had = strlen(words), kept = smaller(had, size - 1 - taken);
    for (size_t at = length - taken; at < length; at++)
        more[at] = (char)(more[at] ? more[at] : ' ');
    memmove(words, words + had - kept, kept);
    memcpy(words + kept, more + length - taken, taken);
    words[kept + taken] = 0;
}

/* Returns whether there was anything to read within the time. */
static bool read_pipes(struct capture *capture, int milliseconds)
{
    char piece[1 << 16];
    if (poll(capture->pipes, 2, milliseconds) <= 0)
        return false;
    for (struct pollfd *pipe = capture->pipes; pipe < capture->pipes + 2; pipe++) {
        ssize_t length = pipe->revents ? read(pipe->fd, piece, sizeof piece) : 0;
        if (pipe->revents && length <= 0) {
            close(pipe->fd);
            pipe->fd = -1;
        } else if (length > 0) {
            if (pipe == capture->pipes && capture->keeps_output)
                text_add(&capture->printed, piece, (size_t)length);
            keep_tail(capture->report->tails[pipe - capture->pipes], sizeof *capture->report->tails, piece,
                      (size_t)length);
        }
    }
    return true;
}

/* Returns false if it is still going, but must not. */
static bool await_end(pid_t child, struct capture *capture, struct drove_cancellation cancellation)
{
    const struct timespec interval = clock_timespec(POLL_S);
    sigset_t ended;
    siginfo_t facts = {0};
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &ended, NULL);
    while (waitid(P_PID, (id_t)child, &facts, WEXITED | WNOHANG | WNOWAIT) == 0 && facts.si_pid == 0) {
        if (cancellation.is_requested(cancellation.context) || capture->printed.length > MAX_OUTPUT_BYTES)
            return false;
        if (capture->pipes[0].fd < 0 && capture->pipes[1].fd < 0)
            sigtimedwait(&ended, NULL, &interval);
        else
            read_pipes(capture, (int)(1000 * POLL_S));
    }
    return true;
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
static bool job_is_stopping(struct drove_cancellation cancellation, int status)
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

static enum drove_halt fail(struct command_report *report, const char *what, const char *why)
{
    error_describe(&report->problem, NOWHERE, "%s%s%s", what, *why ? ": " : "", why);
    return DROVE_HALT_FAILED;
}

static enum drove_halt run_program(struct process_options options, struct capture *capture,
                                   struct drove_cancellation cancellation)
{
    pid_t child = 0;
    int cause = 0, status = 0;
    for (int at = 0; at < 2; at++) {
        int ends[2] = {-1, -1};
        cause = pipe2(ends, O_CLOEXEC) ? errno : cause;
        capture->pipes[at] = (struct pollfd){ends[0], POLLIN, 0};
        options.descriptors[STDOUT_FILENO + at] = ends[1];
    }
    cause = cause ? cause : process_start(&options, &child);
    close(options.descriptors[STDOUT_FILENO]);
    close(options.descriptors[STDERR_FILENO]);
    bool has_ended = cause == 0 && await_end(child, capture, cancellation);
    if (cause == 0)
        status = end_all(child);
    while (read_pipes(capture, 0))
        continue;
    close(capture->pipes[0].fd);
    close(capture->pipes[1].fd);
    if (cause)
        return fail(capture->report, options.words[0], strerror(cause));
    if (has_ended && status == 0)
        return has_been_signalled() && job_is_stopping(cancellation, status) ? DROVE_HALT_CUT_SHORT : DROVE_HALT_NONE;
    if (job_is_stopping(cancellation, status))
        return DROVE_HALT_CUT_SHORT;
    return fail(capture->report, has_ended ? process_describe(status).text : "it printed over 256 MiB", "");
}

enum drove_halt command_launch(const struct command *command, const struct command_run *run,
                               struct drove_cancellation cancellation, struct arena *arena,
                               struct command_report *report)
{
    struct text scratch = {0};
    struct error err;
    if (!scratch_make(&scratch))
        return fail(report, "cannot make a folder under $TMPDIR", strerror(errno));
    int home = open(".", O_PATH | O_CLOEXEC);
    struct capture capture = {.keeps_output = !command->output, .report = report};
    struct process_options options = {.words = filled_words(command, run, arena),
                                      .environment = clean_environment(scratch.chars, arena),
                                      .has_own_group = true};
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    enum drove_halt halt = chdir(scratch.chars) ? fail(report, "cannot enter the run's folder", strerror(errno))
                                                : run_program(options, &capture, cancellation);
    if (halt == DROVE_HALT_NONE && command->output &&
        text_file_read(command->output, NOWHERE, arena, &report->output, &err))
        halt = fail(report, err.text, "");
    if (halt == DROVE_HALT_NONE && !command->output && !(report->output = text_file_decode(&capture.printed, arena)))
        halt = fail(report, "what the program printed is not text", "");
    if (fchdir(home) && halt == DROVE_HALT_NONE)
        halt = fail(report, "cannot leave the run's folder", strerror(errno));
    close(home);
    text_free(&capture.printed);
    scratch_remove(&scratch);
    return halt;
}
