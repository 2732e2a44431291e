/* The command line. One table of options gives parsing, help, the man page and completion. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"

#include <stdbool.h>
#include <stdio.h>

/* A command takes whole groups. */
enum option_group {
    GROUP_OUTPUT = 1,
    GROUP_STUDY = 2, /* these shape results, and stand in for a spec */
    GROUP_MACHINE = 4,
    GROUP_JSON = 8,
    GROUP_SHOW = 16,
    GROUP_EXPORT = 32,
    GROUP_LOAD = 64,
    GROUP_REPLAY = 256,
    GROUP_MERGE = 512,
    GROUP_PLOT = 1024,
    GROUP_COMPACT = 1 << 15,
    GROUP_PLACE = 128 /* the part of the machine's options that says where ranks work */
};

enum option_id {
    OPTION_OUT,
    OPTION_RESUME,
    OPTION_RETRY_FAILED,
    OPTION_OVERWRITE,
    OPTION_REUSE,
    OPTION_SHARD,
    OPTION_SET,
    OPTION_VARY,
    OPTION_ZIP,
    OPTION_SAMPLE,
    OPTION_DESIGN_SEED,
    OPTION_DESIGN,
    OPTION_ACT,
    OPTION_INPUT,
    OPTION_STEPS,
    OPTION_WARMUP,
    OPTION_REPS,
    OPTION_SEED,
    OPTION_INDEPENDENT_SEEDS,
    OPTION_STATS_EVERY,
    OPTION_SERIES_EVERY,
    OPTION_REDUCE,
    OPTION_NO_DEFAULT_REDUCERS,
    OPTION_STOP,
    OPTION_BACKEND,
    OPTION_DEVICE,
    OPTION_THREADS,
    OPTION_CONCURRENT,
    OPTION_PACK,
    OPTION_MEMORY,
    OPTION_GPU_MEMORY,
    OPTION_ISA,
    OPTION_NO_PIN,
    OPTION_POLICY,
    OPTION_SLOW,
    OPTION_WATCH,
    OPTION_SAVE_EVERY,
    OPTION_TIME_LIMIT,
    OPTION_TIMEOUT,
    OPTION_TRACE,
    OPTION_QUIET,
    OPTION_PROGRESS,
    OPTION_PRESET,
    OPTION_NODES,
    OPTION_LOAD_SEED,
    OPTION_GRAPHS,
    OPTION_WIDTH,
    OPTION_SEEDING,
    OPTION_EXPANSION,
    OPTION_REDUCTION,
    OPTION_PRUNING,
    OPTION_WEIGHT,
    OPTION_JOB_TIME,
    OPTION_SPACING,
    OPTION_PRE_ROLL,
    OPTION_CHUNK,
    OPTION_BREAKING_POINT,
    OPTION_LOAD_THREADS,
    OPTION_LOAD_NO_PIN,
    OPTION_DOT,
    OPTION_LOAD_TRACE,
    OPTION_JSON,
    OPTION_COLUMN,
    OPTION_ROWS,
    OPTION_SPEC,
    OPTION_UNPACK,
    OPTION_TABLE,
    OPTION_CONFIG,
    OPTION_REPLICATE,
    OPTION_EVERY,
    OPTION_REPLAY_OUT,
    OPTION_REPLAY_OVERWRITE,
    OPTION_MODEL,
    OPTION_TRUST,
    OPTION_REPLAY_INPUT,
    OPTION_MERGE_OUT,
    OPTION_MERGE_OVERWRITE,
    OPTION_COMPACT_OUT,
    OPTION_COMPACT_OVERWRITE,
    OPTION_PLOT_OUT,
    OPTION_FIGURES,
    OPTION_FORMAT,
    OPTION_PLOT_COLUMN,
    OPTION_PLOT_OVERWRITE,
    OPTIONS
};

/* A row of the table. `form` is that of its value, and NULL for a switch. Completion goes by it: see complete.c. */
struct option_row {
    const char *name, *form;
    enum option_group group;
    const char *help;
};

struct option_given {
    enum option_id id;
    enum option_group group;
    const char *name, *form; /* such as --set and ID=VALUE */
    const char *value;       /* NULL for a switch */
    struct place place;      /* the option as it was typed, for messages */
};

struct arguments {
    struct arena arena;
    char *const *words; /* the whole command line, ending in NULL */
    struct option_given *options;
    const char **operands;
    int option_count, operand_count;
};

/* Parse what follows the command's name, words[1]. Free the arguments whether or not this fails. */
int arguments_parse(struct arguments *arguments, char *const *words, unsigned groups, struct error *err);
void arguments_free(struct arguments *arguments);

/* The last use of an option, or NULL. */
const struct option_given *arguments_find(const struct arguments *arguments, enum option_id id);

/* Its value, or NULL. */
const char *arguments_value(const struct arguments *arguments, enum option_id id);

/* The command line as a shell would need it, less one option (OPTIONS for none). Kept in the arguments' arena. */
const char *arguments_as_command(struct arguments *arguments, enum option_id without);

const struct option_row *option_row(enum option_id id);
/* Replace `help` with the row's, and for --sample and --reduce what their tables have. */
void option_write_help(enum option_id id, struct text *help);
/* What a list of options says above those of this group. */
const char *option_heading(enum option_group group);
void options_print_help(FILE *out, unsigned groups);

#endif
