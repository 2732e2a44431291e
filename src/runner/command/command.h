/* An existing program as the model: what its spec says, and reading what it wrote.
 * docs/reference/external-programs.md is the guide, and attempt.h has the steps of a run. */
#ifndef RUNNER_COMMAND_COMMAND_H
#define RUNNER_COMMAND_COMMAND_H

#include "run/study.h"

#define COMMAND_MODEL "command"

enum { MAX_NAME = 100, MAX_COMMAND_STATS = 256, DEFAULT_STOP_AFTER_FAILURES = 20 };

/* A template's name in the run's folder and its file, or a variable and its value. */
struct command_pair {
    const char *name, *value;
};

/* A stat that has one value for the whole run, picked out of a file. */
struct command_reading {
    int stat;
    const char *file;           /* in the run's folder, or NULL for standard output */
    const char *json, *pattern; /* one of them */
    bool takes_first;           /* match, and not the last */
};

/* The driver of its struct drove_model. Paths of files outside a run's folder are relative to the spec, or absolute. */
struct command {
    const struct study *study;
    const char *table;  /* the spec's table that describes it */
    const char **words; /* with their placeholders, ending in NULL */
    int word_count;
    struct worker *worker; /* or NULL, if it is started for each run */

    /* Where its stats come from. */
    const char *output;   /* a file in its folder, or NULL for standard output */
    const char **columns; /* the stats that have no reading, in their order. With none, there is no table */
    const int *column_stats;
    const struct command_reading *readings;
    int column_count, reading_count;
    const char *time;   /* the column that the spec names, or NULL */
    bool counts_rows;   /* as time = false asks */
    double tick_length; /* or 0 if it is not given */
    bool ends_early;

    /* Its files. */
    const struct command_pair *templates;
    const char *delimiters[2];         /* of placeholders in templates, or NULL for braces */
    const char **links, **keep;        /* paths, and patterns in the run's folder */
    const char **depends, **unchecked; /* patterns of files, which no resolved spec has */
    int template_count, link_count, keep_count, depends_count, unchecked_count;

    /* What a run is given. Each count is 0 unless the spec has it. */
    int cores; /* for each of its ranks */
    int ranks, gpus;
    const char **launcher; /* words to put before argv in place of mpirun's, if it has ranks */
    const struct command_pair *variables;
    int launcher_count, variable_count;

    uint64_t retries, stop_after_failures; /* the second is 0 for never */
    int checkpoint_signal;                 /* or 0 */
    double checkpoint_grace_s;
};

/* NULL unless the study's model is an existing program. */
static inline const struct command *command_of(const struct study *study)
{
    return study->model->kind == DROVE_KIND_COMMAND ? study->model->driver : NULL;
}

/* Of a whole run. */
static inline int command_cores(const struct command *command)
{
    return (command->cores ? command->cores : 1) * (command->ranks ? command->ranks : 1);
}

/* The absolute path of a template's file or of a link's target. */
const char *command_locate(const struct command *command, const char *path, struct arena *arena);

/* What a link is called in the run's folder. */
const char *command_link_name(const char *path);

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
    bool restarts; /* from its own checkpoint */
};

/* Add a word with its placeholders filled in. With no `run`, those that depend on one become {NAME}. */
int command_fill(const struct command *command, const char *word, const struct command_run *run, struct place place,
                 struct text *out, struct error *err);

/* The same for a template, which is read from its file. `named_at` is where the spec names that. */
int command_fill_template(const struct command *command, const char *path, const struct command_run *run,
                          struct place named_at, struct text *out, struct error *err);

/* Whether the program is given its config's id, so that a run may depend on that. Only where the spec was first read.
 */
bool command_sees_config(const struct command *command);
/* The same for a parameter that has more than one value. */
bool command_sees_param(const struct command *command, int param);

/* A run's samples, with ticks that rise. Zero it before its first use. */
struct command_rows {
    uint32_t *ticks;
    double *stats; /* `width` for each row, in the order of the schema */
    size_t count, room, width;
    uint32_t gap;     /* in ticks, between the last two that were printed */
    bool may_go_back; /* set it if the program was restarted, so that rows that come again replace the earlier ones */
};

static inline double *command_rows_at(const struct command_rows *rows, size_t row)
{
    return rows->stats + row * rows->width;
}

/* Have no rows, and be ready for those of this command. */
void command_rows_clear(struct command_rows *rows, const struct command *command);
/* Returns the new row's stats, for the caller to set. */
double *command_rows_add(struct command_rows *rows, uint32_t tick);
void command_rows_free(struct command_rows *rows);

/* The rows of the latest run, for a runner of the type command_runner. */
struct runner;
const struct command_rows *command_runner_rows(struct runner *runner);

/* Replace the rows with the samples in a program's output. Stats that have readings are left unset. */
int command_read_output(const struct command *command, const char *output, struct command_rows *rows,
                        struct error *err);

/* Set the stats that have readings in every row, and add a row at tick 0 if there is none. Their files are in the
 * working folder. `printed` is the program's standard output. */
int command_read_values(const struct command *command, const struct text *printed, struct command_rows *rows,
                        struct error *err);

#endif
