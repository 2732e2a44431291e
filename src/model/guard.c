#include "model/guard.h"

#include "base/alloc.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { WATCH_NS = 500000000, SIGNAL_STACK_BYTES = 128 << 10 };
#define WATCH_SIGNAL (SIGRTMIN + 3)

static const struct crash {
    int signal;
    const char *why;
} crashes[] = {
    {SIGSEGV, "a rule crashed with SIGSEGV, as at a bad index or pointer"},
    {SIGBUS, "a rule crashed with SIGBUS, as at a bad index or pointer"},
    {SIGFPE, "a rule crashed with SIGFPE, as at an integer division by 0"},
    {SIGILL, "a rule crashed with SIGILL, as at a trap or undefined behaviour"},
    {SIGTRAP, "a rule crashed with SIGTRAP, as at a trap or undefined behaviour"},
    {SIGABRT, "a rule crashed with SIGABRT, as at a failed assertion"},
};

/* What a jump out of a call carries: one more than the crash's index, or this. */
enum { JUMP_CUT_SHORT = COUNT_OF(crashes) + 1 };

static struct sigaction displaced[COUNT_OF(crashes)];
static pthread_key_t post_key;

static _Thread_local struct post {
    sigjmp_buf *volatile way_out; /* while in a call */
    volatile sig_atomic_t was_seen;
    struct drove_cancellation cancellation;
    bool is_manned, wants_watch, has_watch;
    timer_t watch;
    void *stack;
} post;

/* A crash elsewhere, or a signal that another process sent, is for whoever handled it before. */
static void on_crash(int signal, siginfo_t *info, void *context)
{
    int at = 0;
    while (crashes[at].signal != signal)
        at++;
    if (post.way_out && (info->si_code > 0 || info->si_pid == getpid()))
        siglongjmp(*post.way_out, at + 1);
    if (displaced[at].sa_handler != SIG_DFL && displaced[at].sa_handler != SIG_IGN &&
        (displaced[at].sa_flags & (SA_SIGINFO | (int)SA_RESETHAND)) == SA_SIGINFO) {
        displaced[at].sa_sigaction(signal, info, context);
        return;
    }
    sigaction(signal, &displaced[at], NULL);
    raise(signal);
}

static void on_watch(int signal)
{
    (void)signal;
    if (post.way_out && post.was_seen && post.cancellation.is_requested &&
        post.cancellation.is_requested(post.cancellation.context))
        siglongjmp(*post.way_out, JUMP_CUT_SHORT);
    post.was_seen = true;
}

static void leave_post(void *unused)
{
    (void)unused;
    if (post.has_watch)
        timer_delete(post.watch);
    if (post.stack && sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
        free(post.stack);
}

/* No signal is blocked in these handlers, so a jump need not restore the mask, which would cost each call a system
 * call. They go in at the first call, since an OpenCL driver may put in its own when it starts. */
static void install_handlers(void)
{
    pthread_key_create(&post_key, leave_post);
    for (int at = 0; at < COUNT_OF(crashes); at++)
        sigaction(crashes[at].signal,
                  &(struct sigaction){.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK},
                  &displaced[at]);
    sigaction(WATCH_SIGNAL, &(struct sigaction){.sa_handler = on_watch, .sa_flags = SA_NODEFER | SA_RESTART}, NULL);
}

/* The handlers need a stack of their own for a rule that has overflowed the thread's. */
static void man_post(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    stack_t present;
    pthread_once(&once, install_handlers);
    pthread_setspecific(post_key, &post);
    if (sigaltstack(NULL, &present) == 0 && (present.ss_flags & SS_DISABLE)) {
        post.stack = alloc_zeroed(SIGNAL_STACK_BYTES, 1);
        sigaltstack(&(stack_t){.ss_sp = post.stack, .ss_size = SIGNAL_STACK_BYTES}, NULL);
    }
    post.is_manned = true;
}

/* It counts the thread's own CPU time, so it never wakes one that sleeps. */
static void start_watch(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = WATCH_SIGNAL};
    event._sigev_un._tid = gettid();
    post.wants_watch = true;
    post.has_watch = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &post.watch) == 0;
    if (post.has_watch)
        timer_settime(post.watch, 0, &(struct itimerspec){{0, WATCH_NS}, {0, WATCH_NS}}, NULL);
}

struct guard_verdict guard_call(void (*call)(void *argument), void *argument, struct drove_cancellation cancellation)
{
    sigjmp_buf way_out;
    if (!post.is_manned)
        man_post();
    if (cancellation.is_requested && !post.wants_watch)
        start_watch();
    post.cancellation = cancellation;
    post.was_seen = false;
    int jump = sigsetjmp(way_out, 0);
    if (jump == 0) {
        post.way_out = &way_out;
        call(argument);
    }
    post.way_out = NULL;
    if (jump == 0 || jump == JUMP_CUT_SHORT)
        return (struct guard_verdict){jump ? DROVE_HALT_CUT_SHORT : DROVE_HALT_NONE, NULL};
    return (struct guard_verdict){DROVE_HALT_FAILED, crashes[jump - 1].why};
}
