/* A task is a resumable state machine. The executor resumes it whenever it has been woken, never on two threads at
 * once, and each resumption sees what the last one wrote. Any thread may make, wake and cancel one. */
#ifndef EXECUTOR_TASK_H
#define EXECUTOR_TASK_H

#include "base/error.h"
#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>

enum task_status {
    TASK_DONE,
    TASK_WAITS,  /* until it is woken; a wake that came during this resumption counts */
    TASK_YIELDS, /* it has more to do, after any other work that waits */
    TASK_FAILS   /* with `err` set; this halts the executor */
};

enum task_end { TASK_FINISHED, TASK_FAILED, TASK_CANCELLED, TASK_ABANDONED };

struct task_type {
    /* A task that it wakes may not start until it returns, so return soon after. */
    enum task_status (*resume)(void *state, struct error *err);
    /* Called exactly once, however the task ends. May be NULL. */
    void (*release)(void *state, enum task_end end);
    /* Such as "tile 3 of run 17". A task that only stands by for work gives none, and is not reported as stuck. */
    void (*name)(const void *state, struct text *out);
};

/* Valid for as long as the executor lives. Once its task has ended, waking and cancelling do nothing. */
struct task {
    struct slot *slot;
    uint64_t generation;
};

struct executor;

/* A spawned task is ready at once, and a created one when it is first woken. */
struct task task_spawn(struct executor *executor, const struct task_type *type, void *state);
struct task task_create(struct executor *executor, const struct task_type *type, void *state);

/* The task will be resumed after this call began, and will see what the caller wrote before it. Wakes may merge. */
void task_wake(struct task task);

/* The task is released in place of its next resumption. */
void task_cancel(struct task task);

/* From a task only: whether `other` has ended and been released. If not, the caller is woken when it has. */
bool task_await(struct task other);

/* From a task only: let other workers start those that it has woken or spawned, without waiting for it to return. */
void task_offer_woken(void);

/* From a task only: itself, and the index of the worker that it is on. */
struct task task_self(void);
int task_worker(void);

#endif
