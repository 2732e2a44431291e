#include "base/process.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

int process_start(const struct process_options *options, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    int copies[PROCESS_DESCRIPTORS] = {0};
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    /* By way of copies above them all, so that no descriptor is overwritten before it has been moved. */
    for (int at = 1; at < PROCESS_DESCRIPTORS; at++)
        if (options->descriptors[at] > 0 &&
            (copies[at] = fcntl(options->descriptors[at], F_DUPFD_CLOEXEC, PROCESS_DESCRIPTORS)) > 0)
            posix_spawn_file_actions_adddup2(&actions, copies[at], at);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             (short)(POSIX_SPAWN_SETSIGDEF | (options->has_own_group ? POSIX_SPAWN_SETPGROUP : 0) |
                                     (options->keeps_signals_blocked ? 0 : POSIX_SPAWN_SETSIGMASK)));
    int cause = posix_spawnp(child, options->words[0], &actions, &attributes, (char *const *)options->words,
                             options->environment ? (char *const *)options->environment : environ);
    for (int at = 1; at < PROCESS_DESCRIPTORS; at++)
        if (copies[at] > 0)
            close(copies[at]);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

void process_close_inherited(int highest_kept)
{
    DIR *open_ones = opendir("/proc/self/fd");
    if (!open_ones)
        return;
    for (const struct dirent *entry; (entry = readdir(open_ones));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > highest_kept && descriptor != dirfd(open_ones))
            close(descriptor);
    }
    closedir(open_ones);
}

void process_bring_here(pid_t child)
{
    cpu_set_t cpus[8]; /* one holds 1,024, and Linux allows 8,192 */
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", (int)child);
    DIR *threads = sched_getaffinity(0, sizeof cpus, cpus) ? NULL : opendir(path);
    if (!threads)
        return;
    for (const struct dirent *thread; (thread = readdir(threads));)
        if (thread->d_name[0] != '.')
            sched_setaffinity((pid_t)strtol(thread->d_name, NULL, 10), sizeof cpus, cpus);
    closedir(threads);
}

bool process_has_ended(pid_t child)
{
    siginfo_t facts = {0};
    return waitid(P_PID, (id_t)child, &facts, WEXITED | WNOHANG | WNOWAIT) != 0 || facts.si_pid != 0;
}

void process_pin_thread(const char *list)
{
    cpu_set_t cpus[8] = {0};
    for (char *at = (char *)list; *at; at += *at != 0) {
        unsigned long first = strtoul(at, &at, 10), last = *at == '-' ? strtoul(at + 1, &at, 10) : first;
        for (; first <= last && first < 8 * sizeof cpus; first++)
            CPU_SET_S(first, sizeof cpus, cpus);
    }
    sched_setaffinity(0, sizeof cpus, cpus);
}

int process_wait(pid_t child)
{
    int status = W_EXITCODE(127, 0);
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

struct process_end process_describe(int status)
{
    struct process_end end;
    if (WIFSIGNALED(status))
        snprintf(end.text, sizeof end.text, "signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    else
        snprintf(end.text, sizeof end.text, "exit code %d", WEXITSTATUS(status));
    return end;
}

static bool is_a_program(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, X_OK) == 0;
}

bool process_find(const char *program, struct text *path)
{
    const char *folders = getenv("PATH");
    text_puts(path, program);
    if (strchr(program, '/'))
        return is_a_program(program);
    for (const char *at = folders ? folders : "/bin:/usr/bin"; *at; at += *at == ':') {
        int length = (int)strcspn(at, ":");
        text_clear(path);
        text_printf(path, "%.*s/%s", length, at, program);
        if (is_a_program(path->chars))
            return true;
        at += length;
    }
    return false;
}

bool process_can_start(const char *program)
{
    struct text path = {0};
    bool is_found = process_find(program, &path);
    text_free(&path);
    return is_found;
}
