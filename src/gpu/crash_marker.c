/* The marker has two lines: a hash of the study's resolved spec, and the cause. */
#include "gpu/crash_marker.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"
#include "model/guard.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

#define MARKER_ENDING ".crashed"

static const struct {
    int signal;
    const char *name;
} crashes[] = {{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
               {SIGILL, "SIGILL"},   {SIGTRAP, "SIGTRAP"}, {SIGABRT, "SIGABRT"}};

/* All that a handler needs is made beforehand, in memory that a damaged heap does not reach. */
static char path[PATH_MAX + sizeof MARKER_ENDING], study_line[20], model[100], suspects[360];
static struct sigaction displaced[COUNT_OF(crashes)], installed[COUNT_OF(crashes)];
static atomic_bool is_installed;
static atomic_int armed;

void crash_marker_locate(const char *results_path, const struct study *study)
{
    snprintf(path, sizeof path, "%s" MARKER_ENDING, results_path);
    snprintf(study_line, sizeof study_line, "%016" PRIx64 "\n",
             hash_bytes(0, study->resolved.chars, study->resolved.length));
    text_fit(model, sizeof model, study->entry->name);
}

struct crash_marker crash_marker_read(void)
{
    struct text kept = {0};
    struct crash_marker marker = {.exists = access(path, F_OK) == 0, .cause = "a crash on a device"};
    const char *cause = file_load(path, &kept) ? strchr(text_string(&kept), '\n') : NULL;
    if (cause && cause[1]) {
        marker.is_of_study = strncmp(kept.chars, study_line, strlen(study_line)) == 0;
        snprintf(marker.cause, sizeof marker.cause, "%.*s", (int)strcspn(cause + 1, "\n"), cause + 1);
    }
    text_free(&kept);
    return marker;
}

void crash_marker_remove(void)
{
    unlink(path);
}

static int index_of(int signal)
{
    int at = 0;
    while (at < COUNT_OF(crashes) && crashes[at].signal != signal)
        at++;
    return at;
}

/* In one call, since other threads and ranks may be writing too. */
static void write_parts(int descriptor, const char *const *parts)
{
    struct iovec vector[8];
    int count = 0;
    for (; parts[count] && count < COUNT_OF(vector); count++)
        vector[count] = (struct iovec){(void *)parts[count], strlen(parts[count])};
    (void)!writev(descriptor, vector, count);
}

/* It is not truncated, as another rank's may be whole already, and that rank's end may kill this one at any moment. */
void crash_marker_write(int signal, const char *devices)
{
    int at = index_of(signal);
    int file = at < COUNT_OF(crashes) ? open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666) : -1;
    if (file < 0)
        return;
    write_parts(file, (const char *[]){study_line, crashes[at].name, " on ", devices, "\n", NULL});
    close(file);
}

/* The first thread to come prints it, and the others wait for that. */
static void print_error_once(int signal)
{
    static atomic_flag is_claimed = ATOMIC_FLAG_INIT;
    static atomic_bool is_printed;
    if (!atomic_flag_test_and_set(&is_claimed)) {
        write_parts(STDERR_FILENO,
                    (const char *[]){"drove: error: ", crashes[index_of(signal)].name, " while ", model, " ran on ",
                                     suspects, "; what was saved is safe, and --resume finds the runs that cause it\n",
                                     NULL});
        atomic_store(&is_printed, true);
    }
    while (!atomic_load(&is_printed))
        clock_sleep(0.001);
}

/* Several of a driver's threads may crash at once, and none may end the process before the error is printed and the
 * marker is whole. So each writes the marker. */
static void on_crash(int signal, siginfo_t *info, void *context)
{
    const struct sigaction *next = &displaced[index_of(signal)];
    if (atomic_load(&armed) > 0 && (info->si_code > 0 || info->si_pid == getpid())) {
        print_error_once(signal);
        crash_marker_write(signal, suspects);
    }
    if (next->sa_handler != SIG_DFL && next->sa_handler != SIG_IGN &&
        (next->sa_flags & (SA_SIGINFO | (int)SA_RESETHAND)) == SA_SIGINFO) {
        next->sa_sigaction(signal, info, context);
        return;
    }
    sigaction(signal, next, NULL);
    raise(signal);
}

static void do_nothing(void *unused)
{
    (void)unused;
}

/* The guard puts its handlers in at its first call, and passes on only the crashes that are outside a rule. So ours go
 * in just before, and both are remembered as one. */
static void install_handlers(void)
{
    struct sigaction ours = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
    for (int at = 0; at < COUNT_OF(crashes); at++)
        sigaction(crashes[at].signal, &ours, &displaced[at]);
    guard_call(do_nothing, NULL, (struct drove_cancellation){0});
    for (int at = 0; at < COUNT_OF(crashes); at++)
        sigaction(crashes[at].signal, NULL, &installed[at]);
    atomic_store(&is_installed, true);
}

void crash_marker_add_device(const char *name)
{
    size_t length = strlen(suspects);
    if (!strstr(suspects, name))
        snprintf(suspects + length, sizeof suspects - length, "%s%s", length ? " or " : "", name);
    if (!atomic_load(&is_installed))
        install_handlers();
}

void crash_marker_arm(void)
{
    atomic_fetch_add(&armed, 1);
}

void crash_marker_disarm(void)
{
    atomic_fetch_sub(&armed, 1);
}

/* LLVM's go in when it first compiles, and let an abort() end the process without calling those that they replaced. */
void crash_marker_restore_handlers(void)
{
    for (int at = 0; at < COUNT_OF(crashes) && atomic_load(&is_installed); at++)
        sigaction(crashes[at].signal, &installed[at], NULL);
}
