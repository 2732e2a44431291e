/* A runner takes a run and gives its outcome. Lanes, replay and the spot check do runs only through this interface.
 *
 *   in_process.c   steps a model's world on the calling thread
 *   command/       starts an existing program for each run, and reads its output
 *   worker/        is what that runner does instead for a program that outlasts its runs
 *   subprocess/    keeps either of those in a child process, so that a crash or a hang fails only its run
 *
 * runner.c chooses among them. */
#ifndef RUNNER_RUNNER_H
#define RUNNER_RUNNER_H

#include "run/stepper.h"
#include "runner/site.h"

enum runner_use {
    RUNNER_FOR_JOB,       /* no run may take this process down with it */
    RUNNER_FOR_DEBUGGING, /* a model in C runs in this process, where its state can be read and a debugger reaches it */
    RUNNER_IN_SUBPROCESS  /* this process has one thread and is there only to do runs */
};

/* The first member of each implementation's own struct. */
struct runner {
    const struct runner_type *type;
    const struct study *study;
    struct drove_cancellation cancellation;
    /* NULL unless the run's state is in this process. It may then be read or cut into tiles between calls. */
    struct stepper *stepper;
    double earlier_s; /* that the run had before its checkpoint, once that is known */
    /* The creator may set these two before the first run. The function is given the cancellation's context. */
    struct run_site site;
    bool (*job_is_stopping)(void *context);
    /* Empty unless advancing has met a failure that is the job's and not the run's. That run must not be saved. */
    struct error job_error;
};

/* The functions below that have the same names give the contracts. */
struct runner_type {
    size_t size; /* of its own struct, which `init` gets zeroed but for its first member */
    /* It must live to end those programs, so its process is asked to stop and is not killed with the job. */
    bool starts_programs;
    void (*init)(struct runner *runner);
    void (*release)(struct runner *runner); /* all but the struct itself */
    /* For a subprocess, and may be NULL: do what is slow before any run's time is counted, and say after a run whether
     * that must be done again, in a new subprocess. */
    void (*prepare)(struct runner *runner);
    bool (*is_spent)(struct runner *runner);
    int (*begin)(struct runner *runner, uint64_t run, bool *started, struct error *err);
    enum stop_reason (*advance)(struct runner *runner, uint64_t steps);
    struct outcome *(*end)(struct runner *runner, enum stop_reason reason, double wall_s);
    void (*move_here)(struct runner *runner); /* may be NULL */
};

extern const struct runner_type in_process_runner, command_runner, subprocess_runner;

const struct runner_type *runner_choose(const struct study *study, enum runner_use use);

/* One runner serves many runs in turn, on one thread at a time. Create it on the thread that will use it, so that its
 * memory is near. `cancellation`, which may be zeroed, is how a long call learns that its run must end. */
struct runner *runner_create(const struct study *study, enum runner_use use, struct drove_cancellation cancellation);
/* Any run in progress is dropped. */
void runner_destroy(struct runner *runner);

/* Start a run, from its checkpoint if it has one, and drop any that is in progress. If `*started` is false the run has
 * failed already, and must be ended with STOP_FAULT. An error, such as a lack of memory or of a process, is the job's
 * and not the run's. */
static inline int runner_begin(struct runner *runner, uint64_t run, bool *started, struct error *err)
{
    return runner->type->begin(runner, run, started, err);
}

/* Make up to `steps` more steps. Returns why the run ended, or STOP_NONE if it has not. One that was cancelled gives
 * STOP_TIMEOUT. A runner with no stepper does the whole run in the first call, whatever `steps` is. */
static inline enum stop_reason runner_advance(struct runner *runner, uint64_t steps)
{
    return runner->type->advance(runner, steps);
}

/* `reason` is what advancing gave, or STOP_TIMEOUT to end a run where it is. The caller owns the outcome. */
static inline struct outcome *runner_end(struct runner *runner, enum stop_reason reason, double wall_s)
{
    return runner->type->end(runner, reason, wall_s);
}

/* For a run that is cancelled: whether it will stay pending, and has not timed out. */
static inline bool runner_job_is_stopping(const struct runner *runner)
{
    return runner->job_is_stopping && runner->job_is_stopping(runner->cancellation.context);
}

/* Between runs: another thread will use it, and is the one that calls. */
void runner_move_here(struct runner *runner);

/* Begin, advance to the end, and end. */
int runner_do_run(struct runner *runner, uint64_t run, struct outcome **out, struct error *err);

#endif
