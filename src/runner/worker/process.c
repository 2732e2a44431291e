/* A worker's process: starting it, exchanging lines with it, and leaving nothing of it behind. */
#include "runner/worker/worker.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/number.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The worker's descriptors. Nothing is ever sent on the last. */
enum { REQUESTS = 3, REPLIES, LIFELINE };
enum { POLL_MS = 10, EXIT_GRACE_MS = 1000, MAX_REPLY_BYTES = 256 << 20, LEAST_LEAK_BYTES = 256 << 20 };
#define MEASURE_EVERY_S 0.02

static void close_all(const int *descriptors, int count)
{
    for (int at = 0; at < count; at++)
        if (descriptors[at] > 0)
            close(descriptors[at]);
}

/* Returns its status. What it printed is left in the capture. */
static int kill_worker(struct worker_process *process, const struct command *command)
{
    int status = process->shares_parent ? command_end_group(process->child, &process->capture)
                                        : command_end_all(command, process->child, &process->capture);
    close_all((int[]){process->requests, process->unread_requests, process->replies, process->lifeline}, 4);
    process->child = 0;
    process->first_bytes = 0;
    scratch_remove(&process->scratch);
    return status;
}

static void hand_over_output(struct worker_process *process, struct attempt *attempt)
{
    for (int at = 0; at < 2; at++) {
        struct text *printed = &process->capture.printed[at];
        if (printed->length)
            text_add(&attempt->capture.printed[at], printed->chars, printed->length);
        text_clear(printed);
    }
}

/* Returns NULL once a whole line has come, or else why none will. That is empty if the worker has ended or must. */
static const char *await_line(struct worker_process *process, struct drove_cancellation cancellation)
{
    struct capture *capture = &process->capture;
    struct text *line = &process->reply;
    char piece[1 << 16];
    for (text_clear(line); !cancellation.is_requested(cancellation.context);) {
        struct pollfd watched[] = {{process->replies, POLLIN, 0}, capture->pipes[0], capture->pipes[1]};
        /* A process that it started may keep the pipes open after it has died. */
        if (poll(watched, COUNT_OF(watched), POLL_MS) == 0 && process_has_ended(process->child))
            break;
        ssize_t length = watched[0].revents ? read(process->replies, piece, sizeof piece) : -1;
        const char *end = length > 0 ? memchr(piece, '\n', (size_t)length) : NULL;
        /* One read takes all that a pipe holds, and so all that was printed before the reply. */
        if (watched[1].revents || watched[2].revents)
            capture_read(capture, 0);
        if (length == 0)
            break;
        text_add(line, piece, length > 0 ? (size_t)length : 0);
        if (end)
            return end == piece + length - 1 ? NULL : "the worker sent more than one line on descriptor 4";
        if (line->length > MAX_REPLY_BYTES)
            return "the worker's reply is over 256 MiB";
    }
    return "";
}

static void await_exit(struct worker_process *process)
{
    for (int waited_ms = 0; waited_ms < EXIT_GRACE_MS && !process_has_ended(process->child); waited_ms++)
        if (capture_read(&process->capture, 1))
            clock_sleep(1e-4);
}

static enum drove_halt receive(struct worker_process *process, struct attempt *attempt, const char *when)
{
    const char *fault = await_line(process, attempt->cancellation);
    if (!fault) {
        hand_over_output(process, attempt);
        return DROVE_HALT_NONE;
    }
    if (!*fault && !attempt->cancellation.is_requested(attempt->cancellation.context))
        await_exit(process);
    int status = kill_worker(process, attempt->command);
    hand_over_output(process, attempt);
    if (command_is_cancelled(attempt->cancellation, status))
        return DROVE_HALT_CUT_SHORT;
    error_describe(&attempt->problem, NOWHERE, "the worker ended with %s%s", process_describe(status).text, when);
    return *fault ? attempt_fail(attempt, fault, "") : DROVE_HALT_FAILED;
}

/* Unless the spec sets it. The list has room for one more. */
static void set_variable(const char **variables, const struct command *command, const char *name, const char *value,
                         struct arena *arena)
{
    if (names_find(NAMES(command->variables, command->variable_count), name) >= 0)
        return;
    const char *variable = arena_printf(arena, "%s=%s", name, value);
    while (*variables && strncmp(*variables, variable, strlen(name) + 1) != 0)
        variables++;
    *variables = variable;
}

static const char **environment_of(const struct worker_process *process, struct attempt *attempt)
{
    const struct command *command = attempt->command;
    struct arena *arena = &attempt->arena;
    const char *for_launchers = arena_printf(arena, "%s/session", process->scratch.chars);
    const char **variables = command_environment(command, attempt->site, NULL, for_launchers, arena);
    set_variable(variables, command, "PWD", command->study->folder, arena);
    set_variable(variables, command, "TMPDIR", process->scratch.chars, arena);
    /* Or the order of a set of strings would differ from one worker to the next. */
    set_variable(variables, command, "PYTHONHASHSEED", "0", arena);
    if (process->lists_data)
        set_variable(variables, command, "DROVE_LIST_DATA", "1", arena);
    return variables;
}

/* Returns 0 or an errno. */
static int spawn(struct worker_process *process, struct process_options options, const char *folder)
{
    int requests[2] = {0}, replies[2] = {0}, lifeline[2] = {0}, home = open(".", O_PATH | O_CLOEXEC);
    int cause = pipe2(requests, O_CLOEXEC) || pipe2(replies, O_CLOEXEC) || pipe2(lifeline, O_CLOEXEC) || chdir(folder)
                    ? errno
                    : 0;
    options.descriptors[REQUESTS] = requests[0];
    options.descriptors[REPLIES] = replies[1];
    options.descriptors[LIFELINE] = lifeline[0];
    cause = cause ? cause : command_start(options, &process->capture, &process->child);
    if (process->shares_parent)
        prctl(PR_SET_CHILD_SUBREAPER, 0);
    (void)!fchdir(home);
    /* However this process ends, its end of the lifeline closes, and the kernel then kills the worker's group. */
    if (cause == 0 && fcntl(lifeline[0], F_SETOWN, -process->child) == 0 && fcntl(lifeline[0], F_SETSIG, SIGKILL) == 0)
        fcntl(lifeline[0], F_SETFL, O_ASYNC);
    close_all((int[]){home, replies[1], lifeline[0]}, 3);
    process->unread_requests = requests[0];
    process->requests = requests[1];
    fcntl(process->requests, F_SETFL, O_NONBLOCK);
    process->replies = replies[0];
    process->lifeline = lifeline[1];
    if (cause)
        close_all((int[]){requests[0], requests[1], replies[0], lifeline[1]}, 4);
    return cause;
}

enum drove_halt worker_start(struct worker_process *process, struct attempt *attempt, struct node **greeting)
{
    const struct command *command = attempt->command;
    struct arena *arena = &attempt->arena;
    struct process_options options = {0};
    if (scratch_make(&process->scratch))
        options.words = worker_words(command, arena_printf(arena, "%s/adapter", process->scratch.chars), arena);
    int cause = errno;
    if (options.words) {
        options.environment = environment_of(process, attempt);
        cause = spawn(process, options, command->study->folder);
    }
    if (cause || !options.words) {
        process->child = 0;
        scratch_remove(&process->scratch);
        return attempt_fail(attempt, options.words ? options.words[0] : "cannot write under $TMPDIR", strerror(cause));
    }
    enum drove_halt halt = receive(process, attempt, ", before it greeted Drove");
    if (halt == DROVE_HALT_NONE && worker_parse_greeting(process->reply.chars, arena, greeting, &attempt->problem)) {
        kill_worker(process, command);
        hand_over_output(process, attempt);
        return DROVE_HALT_FAILED;
    }
    return halt;
}

enum drove_halt worker_exchange(struct worker_process *process, struct attempt *attempt)
{
    const struct text *request = &process->request;
    /* The pipe is empty unless the worker answers without reading, and it has room for any request. */
    if (write(process->requests, request->chars, request->length) != (ssize_t)request->length) {
        kill_worker(process, attempt->command);
        return attempt_fail(attempt, "the worker does not read its requests from descriptor 3", "");
    }
    return receive(process, attempt, "");
}

/* With its children, since it may be a wrapper or may do its runs in a fork. */
static uint64_t resident_bytes(long process, int depth)
{
    struct arena arena = {0};
    struct text sizes = {0}, children = {0};
    file_load(arena_printf(&arena, "/proc/%ld/statm", process), &sizes);
    const char *second = strchr(text_string(&sizes), ' ');
    uint64_t bytes = second ? strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
    if (depth > 0)
        file_load(arena_printf(&arena, "/proc/%ld/task/%ld/children", process, process), &children);
    for (char *at = children.chars; at && (process = strtol(at, &at, 10)) > 0;)
        bytes += resident_bytes(process, depth - 1);
    text_free(&sizes);
    text_free(&children);
    arena_free(&arena);
    return bytes;
}

bool worker_is_leaking(struct worker_process *process)
{
    double now = clock_seconds();
    if (process->first_bytes && now < process->measured_at + MEASURE_EVERY_S)
        return false;
    uint64_t bytes = resident_bytes(process->child, 2);
    process->measured_at = now;
    process->first_bytes = process->first_bytes ? process->first_bytes : bytes;
    return bytes > process->first_bytes + larger(process->first_bytes, LEAST_LEAK_BYTES);
}

void worker_stop(struct worker_process *process, const struct command *command)
{
    if (process->child) {
        close(process->requests);
        process->requests = 0;
        await_exit(process);
        kill_worker(process, command);
    }
    close_all(&process->open_folder, 1);
    scratch_remove(&process->folder);
    struct text *texts[] = {&process->request, &process->reply, process->capture.printed, process->capture.printed + 1};
    for (int at = 0; at < COUNT_OF(texts); at++)
        text_free(texts[at]);
    *process = (struct worker_process){.shares_parent = process->shares_parent, .lists_data = process->lists_data};
}
