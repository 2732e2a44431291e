#include "io/results/crash_guard.h"

#include "base/alloc.h"
#include "base/error.h"

#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { PATIENCE_S = 2 };

static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGVTALRM};
static struct sigaction earlier[COUNT_OF(signals)];
static struct error message;
static bool has_handlers, is_timed, has_ever_failed;

static void give_up(int signal_number)
{
    (void)signal_number;
    bool is_said = write(STDERR_FILENO, message.text, strlen(message.text)) > 0;
    _exit(is_said ? EXIT_INPUT : EXIT_MACHINE);
}

void crash_guard_begin(const char *path)
{
    struct sigaction action = {.sa_handler = give_up};
    error_describe(&message, NOWHERE, "drove: error: %.900s is damaged: HDF5 cannot read its structure", path);
    for (char *at = message.text; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = '?';
    message.text[strlen(message.text) + 1] = 0;
    message.text[strlen(message.text)] = '\n';
    for (int at = 0; at < COUNT_OF(signals) && !has_handlers; at++)
        sigaction(signals[at], &action, &earlier[at]);
    has_handlers = is_timed = true;
    crash_guard_renew();
}

void crash_guard_renew(void)
{
    crash_guard_allow(1);
}

void crash_guard_allow(int times)
{
    if (is_timed)
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = (time_t)PATIENCE_S * times}, NULL);
}

void crash_guard_end(bool has_failed)
{
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    is_timed = false;
    has_ever_failed |= has_failed;
    for (int at = 0; at < COUNT_OF(signals) && !has_ever_failed; at++)
        sigaction(signals[at], &earlier[at], NULL);
    has_handlers = has_ever_failed;
}
