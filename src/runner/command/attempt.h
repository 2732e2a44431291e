/* The steps of one attempt at a run, in their order. runner.c joins them.
 * They change the working folder and adopt orphans, so the process must have one thread and be there only for runs. */
#ifndef RUNNER_COMMAND_ATTEMPT_H
#define RUNNER_COMMAND_ATTEMPT_H

#include "base/process.h"
#include "runner/command/command.h"
#include "runner/site.h"

#include <poll.h>

/* What a program prints. Pipes and not files, since it may open /dev/stdout afresh, and that would cut a file short. */
struct capture {
    struct pollfd pipes[2]; /* its output and its errors; -1 once they have ended */
    struct text printed[2]; /* at least the last LOG_BYTES of each */
    bool keeps_all_output;
};

enum { LOG_BYTES = 1 << 20 };

/* Give it its first five members, and zero the rest. */
struct attempt {
    const struct command *command;
    const struct run_site *site;
    struct command_run run;
    struct drove_cancellation cancellation;
    struct command_rows *rows;
    struct arena arena;
    struct text folder; /* empty if it has none */
    int home;           /* the folder to go back to */
    const char **words; /* that were started, if they would repeat the run by themselves; or NULL */
    struct capture capture;
    const char *earlier_table;              /* what its output file held before it was restarted, or NULL */
    bool (*job_is_stopping)(void *context); /* set it to have the program signalled for a checkpoint; see restart.h */
    bool may_be_saved;                      /* since the program has had that signal, and has not died of it */
    struct error problem;                   /* if it failed */
    bool gave_reason;                       /* a worker named the problem, which its traceback only repeats */
};

/* Set the problem. Returns DROVE_HALT_FAILED. */
enum drove_halt attempt_fail(struct attempt *attempt, const char *what, const char *why);

/* Make a scratch folder, enter it, and put the templates and links there. Optional. */
enum drove_halt attempt_fill_folder(struct attempt *attempt);
/* The same in two steps. The second replaces any templates and links that are there. */
enum drove_halt attempt_enter_folder(struct attempt *attempt);
enum drove_halt attempt_put_inputs(struct attempt *attempt);

/* Start the program in that folder, wait for its end, and read its table into the rows. Nothing of it is left running.
 */
enum drove_halt attempt_run_program(struct attempt *attempt);

/* For an attempt that failed or was cancelled. */
void attempt_write_note(const struct attempt *attempt, enum drove_halt halt, struct note *note);

/* What a runner remembers of the files that it has kept. It starts zeroed. */
struct keeper {
    uint64_t last_kept; /* 1 more than the id of a run, which may be done again at once */
    bool has_no_room_for_folders;
};

/* Replace whatever is kept of this run with the files that `keep` names, and with its logs if `why_failed` is not NULL.
 * `run` is its id. An error is the job's. */
int attempt_keep(struct attempt *attempt, struct keeper *keeper, uint64_t run, const char *why_failed,
                 struct error *err);

/* Leave and remove its folder, and free all that it holds. */
void attempt_end(struct attempt *attempt);

/* The parts of attempt_run_program(), for a program that outlasts a run. */

/* argv with its placeholders filled in, after the launcher's words if it has ranks. `run` may be NULL. */
const char **command_words(const struct command *command, const struct command_run *run, struct arena *arena);

/* Add words that end in NULL, as a shell would need them. */
void command_quote_words(const char *const *words, struct text *line);

/* Keep this process, and so all that it starts, to the site's CPUs. Call it once, before command_environment(). */
void command_enter_site(const struct run_site *site);

/* This process's environment without its launcher's variables, and with those of the site and the spec. `folder` is the
 * program's working folder, from scratch_make(). `run` may be NULL. */
const char **command_environment(const struct command *command, const struct run_site *site,
                                 const struct command_run *run, const char *folder, struct arena *arena);

/* Remove such a folder, and what an MPI launcher left beside it. */
void command_remove_folder(struct text *folder);

/* Start a process in a group of its own, with its output and errors going to `capture`. Returns 0 or an errno. */
int command_start(struct process_options options, struct capture *capture, pid_t *child);

/* Returns whether there was anything to read within the time. */
bool capture_read(struct capture *capture, int milliseconds);

/* Kill every process that this one has started, or that they have, and read the pipes to their end. Returns the status
 * of `child`. */
int command_end_all(const struct command *command, pid_t child, struct capture *capture);

/* The same for the child's group alone, in a process that has other children. */
int command_end_group(pid_t child, struct capture *capture);

bool command_reads_standard_output(const struct command *command);

/* A cancellation whose context is a time, as clock_seconds() gives it. */
bool command_is_past(void *deadline);

/* For a program that has ended with `status`: whether the run is cancelled, so that this is no failure. */
bool command_is_cancelled(struct drove_cancellation cancellation, int status);

#endif
