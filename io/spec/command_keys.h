/* The keys of every table that describes an existing program. Each reader takes that table, and they are called in the
 * order that they have here, on a command that has its `study` and `table`. */
#ifndef IO_SPEC_COMMAND_KEYS_H
#define IO_SPEC_COMMAND_KEYS_H

#include "io/spec/spec.h"
#include "runner/command/command.h"

enum { MAX_COMMAND_WORDS = 4096, MAX_CHOICES = 1000 };

#define COMMAND_SHARED_KEYS                                                                                        \
    "params", "stats", "read", "templates", "delimiters", "link", "depends", "unchecked", "keep", "cores", "gpus", \
        "env", "retries", "stop_after_failures"

/* `params`. The schema gets room for DROVE_MAX_PARAMS. */
int command_read_params(const struct node *table, struct arena *arena, struct drove_schema *schema, struct error *err);
/* As a table of its own, so write it after the plain keys. */
void command_write_params(const struct command *command, struct text *out);

/* Its files, its share of the machine, its environment, and what is done about failures: all the shared keys from
 * `templates` on, and `ranks` and `launcher` if the table may have them. No file is opened. */
int command_read_setup(const struct node *table, struct arena *arena, struct command *command, struct error *err);
void command_write_setup(const struct command *command, struct text *out);

/* `time`, `tick_length` and `ends_early`. */
int command_read_timing(const struct node *table, struct command *command, struct error *err);

/* `stats` and `read`, of which the table needs one. This also sets the command's columns. */
int command_read_stats(const struct node *table, struct arena *arena, struct command *command,
                       struct drove_schema *schema, struct error *err);
/* `read` alone, as a table of its own. */
void command_write_readings(const struct command *command, struct text *out);

/* For a spec that is read from its own folder: check each template, and put the files that links' patterns match in
 * their place. */
int command_check_files(const struct spec_source *source, const struct node *table, struct study *study,
                        struct error *err);

/* What those are made of. */

/* A list of one value or more, up to `most`. It ends in NULL. */
int command_read_list(const struct node *table, const char *key, int most, struct arena *arena, const char ***items,
                      int *count, struct error *err);
/* The path of a file that the program writes in its own folder. `node` may be NULL. */
int command_read_inner_path(const struct node *node, const struct command *command, const char **path,
                            struct error *err);
/* That no file which a run writes or keeps is a link or below one. Patterns hide some links until they are expanded. */
int command_check_own_paths(const struct command *command, struct place place, struct error *err);
/* Of each value in a list or a table, which may be NULL. */
int command_check_placeholders(const struct node *words, const struct command *command, struct error *err);
/* These write nothing for an empty list or a NULL. */
void command_write_list(const char *key, struct names items, struct text *out);
void command_write_string(const char *key, const char *value, struct text *out);

#endif
