/* The table of observed data: a column of ticks and one for each matched stat, among any others. */
#ifndef IO_SPEC_OBSERVED_TABLE_H
#define IO_SPEC_OBSERVED_TABLE_H

#include "run/study.h"

/* Fill the rows of the study's `observed`, whose form and whose columns' stats are set already. `headings` has that of
 * the ticks, and then each column's. `start` is where the text's first line is. */
int observed_table_read(struct study *study, const char *const *headings, const char *text, struct place start,
                        struct error *err);

#endif
