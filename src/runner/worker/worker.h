/* A worker is a program that starts once for each lane, and is sent runs. docs/reference/worker-protocol.md has what
 * they say to each other. In all else it is a command, and the command runner does its runs. */
#ifndef RUNNER_WORKER_WORKER_H
#define RUNNER_WORKER_WORKER_H

#include "base/tree.h"
#include "runner/command/attempt.h"

#define WORKER_MODEL "worker"

/* Ends the name of a stat whose own name is a parameter's, or is taken in results files. */
#define RENAMED_STAT_ENDING "_out"

enum worker_language { WORKER_ANY_PROGRAM, WORKER_PYTHON, WORKER_R };
enum worker_series { SERIES_UNKNOWN, SERIES_RETURNED, SERIES_NOT_RETURNED };

/* What a spec says of one. With an adapter, its command's only word is the interpreter. */
struct worker {
    enum worker_language language;
    const char *source, *name; /* the script or module, and the function or class in it */
    const char *script;        /* the source if it is a file, or NULL */
    const char *interpreter;   /* as the spec has it, or NULL */
    /* The rest is known only where the spec was first read. */
    const struct node *files;   /* a list of those that it has imported, or NULL */
    const struct node *data[2]; /* lists of those that it read as it started and in its trial run, or NULL */
    const struct node *steps;   /* its own default, or NULL */
    enum worker_series series;
    bool ignores_config; /* the id in a request, as its greeting says */
    const char **unset;  /* parameters that have no default, and no value under [set] */
    int unset_count;
};

/* A zeroed one is not running. */
struct worker_process {
    bool shares_parent; /* with other threads and children, so that only its own group is killed */
    bool lists_data;    /* an adapter is to watch which files the model reads */
    pid_t child;
    int requests, replies, lifeline;
    int unread_requests; /* the worker's end, held so that a write to one that has died raises no SIGPIPE */
    struct capture capture;
    struct text scratch; /* its TMPDIR, with the adapter */
    struct text request, reply;
    /* The last run's folder serves the next, if it was left empty. */
    struct text folder;
    int open_folder;
    double measured_at;
    uint64_t first_bytes; /* of memory, after its first run */
};

/* process.c. Each of these takes from the attempt its command, site and cancellation, and leaves in it any problem and
 * what was printed. After anything but DROVE_HALT_NONE the worker has been stopped. */

/* Its greeting goes to `greeting`, in the attempt's arena. */
enum drove_halt worker_start(struct worker_process *process, struct attempt *attempt, struct node **greeting);
/* Send the request, and wait for the reply. */
enum drove_halt worker_exchange(struct worker_process *process, struct attempt *attempt);
/* Whether it has come to hold far more memory than its first run needed. */
bool worker_is_leaking(struct worker_process *process);
/* It is asked to end, and then killed with all that it started. */
void worker_stop(struct worker_process *process, const struct command *command);

/* adapters.c */

/* Write the adapter's files in `folder`, if it has one and they are not there. Returns the words that start the worker
 * in the spec's folder, or NULL with the cause in errno. */
const char **worker_words(const struct command *command, const char *folder, struct arena *arena);

/* messages.c */

struct worker_column {
    const char *name;
    double *values; /* NULL unless all are numbers */
    size_t count;
    bool is_list;
};

struct worker_reply {
    struct worker_column *columns;
    int count;
    const char *error;       /* or NULL */
    const struct node *data; /* the files that it read, or NULL */
    bool wants_restart;
};

int worker_parse_greeting(const char *line, struct arena *arena, struct node **greeting, struct error *err);
int worker_parse_reply(const char *line, struct arena *arena, struct worker_reply *reply, struct error *err);

/* request.c */

/* One line, with its end. A trial only has to show which stats there are. */
void worker_write_request(const struct command *command, const struct command_run *run, const char *folder,
                          bool is_trial, struct text *line);

/* table.c */

/* Replace the rows with a reply's samples. */
int worker_read_rows(const struct command *command, const struct worker_reply *reply, struct arena *arena,
                     struct command_rows *rows, struct error *err);
/* Whether a column only says when the others were measured. */
bool worker_column_is_time(const struct command *command, const struct worker_column *column);

/* run.c */

/* Give the attempt a folder, start the worker if it is not running, and have it do the run. */
enum drove_halt worker_ask(struct worker_process *process, struct attempt *attempt, bool is_trial,
                           struct worker_reply *reply);
/* The same, in place of attempt_fill_folder() and attempt_run_program(). */
enum drove_halt worker_run(struct worker_process *process, struct attempt *attempt);
/* For an attempt whose logs are to be kept: set the words that repeat it. */
void worker_set_words(struct attempt *attempt);

#endif
