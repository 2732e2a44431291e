/* An existing program as the model. docs/reference/external-programs.md is the guide. */
#ifndef RUNNER_COMMAND_COMMAND_H
#define RUNNER_COMMAND_COMMAND_H

#include "run/study.h"

#define COMMAND_MODEL "command"

enum { MAX_NAME = 100, MAX_COMMAND_STATS = 32 };

/* The driver of its struct drove_model. */
struct command {
    const struct study *study;
    const char **words; /* with their placeholders, ending in NULL */
    int word_count;
    const char *output; /* a file in its folder, or NULL for standard output */
    const char *time;   /* the column that the spec names, or NULL */
    bool counts_rows;   /* as time = false asks */
    double tick_length; /* or 0 if it is not given */
    bool ends_early;
    const char **depends, **unchecked; /* patterns of files, which no resolved spec has */
    int depends_count, unchecked_count;
};

/* Add the files that the study's command depends on to an empty list. */
int command_list_files(const struct study *study, struct depends *depends, struct error *err);

/* Braces end a placeholder, and the others separate a name from what follows it in columns, options and datasets. */
#define NOT_IN_PARAMS "{}:|=\"\\"

/* Whether a parameter of this name could be a placeholder. */
bool command_can_name_param(const char *name);

/* What placeholders stand for. */
struct command_run {
    const double *values;
    uint64_t seed, config, replicate;
};

/* Add a word with its placeholders filled in. With no `run`, those that depend on one are left as they are. */
int command_fill(const struct command *command, const char *word, const struct command_run *run, struct place place,
                 struct text *out, struct error *err);

struct command_row {
    uint32_t tick;
    double stats[MAX_COMMAND_STATS];
};

struct command_rows {
    struct command_row *items; /* to be freed */
    size_t count, room;
    uint32_t gap; /* in ticks, between the last two that were printed */
};

/* Replace the rows with the samples in a program's output. */
int command_read_output(const struct command *command, const char *output, struct command_rows *rows,
                        struct error *err);

struct command_report {
    char *output; /* which lasts as long as the arena */
    struct error problem;
    char tails[2][256]; /* the ends of its standard output and standard error */
};

/* Run the program to its end in a scratch folder, and fill a zeroed report.
 * The calling process must have one thread and no other children. */
enum drove_halt command_launch(const struct command *command, const struct command_run *run,
                               struct drove_cancellation cancellation, struct arena *arena,
                               struct command_report *report);

/* For a run that failed or was cancelled. This changes the report's tails. */
void command_write_note(struct command_report *report, enum drove_halt halt, struct note *note);

#endif
