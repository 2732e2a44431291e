/* An existing program as the model. docs/commands.md is the guide. */
#ifndef IO_COMMAND_COMMAND_H
#define IO_COMMAND_COMMAND_H

#include "base/tree.h"
#include "run/study.h"

#define COMMAND_MODEL "command"

enum { MAX_NAME = 100 };

/* The driver of its struct model. */
struct command {
    const struct kind *kind; /* first, as kind_of() expects */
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

extern const struct kind command_kind;

/* Make the spec's [command] table the study's model. */
int command_read(const struct node *root, struct study *study, struct error *err);
void command_write(const struct study *study, struct text *out);

/* Whether the spec says nothing of ticks, so that its program may have no time in it. */
bool command_may_lack_time(const struct node *root, const struct study *study);

/* Whether its program is there, if that is the same for every run. */
int command_check_program(const struct study *study, struct place place, struct error *err);

/* Add the files that the study's command depends on to an empty list. */
int command_list_files(const struct study *study, struct depends *depends, struct error *err);

/* What placeholders stand for. */
struct command_run {
    const double *values;
    uint64_t seed, config, replicate;
};

/* Add a word with its placeholders filled in. With no `run`, those that depend on one are left as they are. */
int command_fill(const struct command *command, const char *word, const struct command_run *run, struct place place,
                 struct text *out, struct error *err);

struct command_rows {
    struct row *items; /* to be freed */
    size_t count, room;
    uint32_t gap; /* in ticks, between the last two that were printed */
};

/* Replace the rows with the samples in a program's output. */
int command_read_output(const struct command *command, const char *output, struct command_rows *rows,
                        struct error *err);

struct command_report {
    char *output; /* which lasts as long as the arena */
    struct error problem;
    char last_words[2][256]; /* the ends of its standard output and standard error */
};

/* Run the program to its end in a scratch folder, and fill a zeroed report.
 * The calling process must have one thread and no other children. */
enum halt command_launch(const struct command *command, const struct command_run *run, struct leash leash,
                         struct arena *arena, struct command_report *report);

#endif
