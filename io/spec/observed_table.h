/* The table of observed data: a column of ticks or dates and one for each matched stat, among any others. */
#ifndef IO_SPEC_OBSERVED_TABLE_H
#define IO_SPEC_OBSERVED_TABLE_H

#include "io/inputs/file_keys.h"
#include "io/spec/calendar.h"
#include "run/study.h"

struct observed_options {
    const char *tick_heading; /* NULL for the default: tick or else step, or date with a calendar */
    /* By column. The second is NULL unless the table has its spreads. */
    const char *headings[DROVE_MAX_STATS], *spread_headings[DROVE_MAX_STATS];
    struct file_keys keys;
    struct calendar calendar;
};

/* A dispersion beyond this loses its digits in the deviance, and is as good as a Poisson. */
#define MAX_DISPERSION 1e9

/* Give the study's `observed`, whose form is set, its columns. They take the order of the model's stats. */
int observed_match_read(const struct node *table, struct study *study, struct observed_options *options,
                        struct error *err);

/* Fill the rows of the study's `observed`, whose form and whose columns' rules are set already. `start` is where the
 * text's first line is. */
int observed_table_read(struct study *study, const struct observed_options *options, const char *text,
                        struct place start, struct error *err);

/* Once every row with a tick is there, gaps and all: leave the rows that changes need, and add one for the first. */
int observed_changes_settle(struct study *study, struct place place, struct error *err);

/* Whether a value of the data that were read could be taken for a missing-value code. */
bool observed_has_suspect(const struct observed *observed);

#endif
