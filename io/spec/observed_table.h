/* The table of observed data: a column of ticks or dates and one for each matched stat, among any others. */
#ifndef IO_SPEC_OBSERVED_TABLE_H
#define IO_SPEC_OBSERVED_TABLE_H

#include "io/inputs/file_keys.h"
#include "io/spec/calendar.h"
#include "run/study.h"

struct observed_options {
    /* That of the ticks, and then each column's. The first is NULL for the default: tick or else step,
     * or date with a calendar. */
    const char *headings[1 + DROVE_MAX_STATS];
    struct file_keys keys;
    struct calendar calendar;
};

/* Fill the rows of the study's `observed`, whose form and whose columns' stats are set already. `start` is where the
 * text's first line is. */
int observed_table_read(struct study *study, const struct observed_options *options, const char *text,
                        struct place start, struct error *err);

/* Whether a value of the data that were read could be taken for a missing-value code. */
bool observed_has_suspect(const struct observed *observed);

#endif
