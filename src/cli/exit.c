#include "cli/exit.h"

#include "base/error.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A library's fork of this process may exit as it likes. */
static pid_t guarded;

static void refuse_false_success(int status, void *unused)
{
    (void)unused;
    if (status == 0 && getpid() == guarded) {
        fputs("drove: error: the model called exit() before the work was done\n", stderr);
        _Exit(EXIT_MACHINE);
    }
}

void exit_guard(void)
{
    guarded = getpid();
    on_exit(refuse_false_success, NULL);
}

void exit_with(int code)
{
    guarded = 0;
    /* `drove model check` preloads AddressSanitizer. That starts inside another library's newlocale(), and spoils a
     * lock which the same library waits for at exit. */
    if (getenv("LD_PRELOAD") && dlsym(RTLD_DEFAULT, "__asan_init")) {
        fflush(NULL);
        _Exit(code);
    }
    exit(code);
}
