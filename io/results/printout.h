/* A table on its way out as CSV, a line at a time. */
#ifndef IO_RESULTS_PRINTOUT_H
#define IO_RESULTS_PRINTOUT_H

#include "io/results/results.h"

#include <stdio.h>

struct printout {
    struct results *results;
    FILE *out;
    bool is_terminal;       /* where text is escaped. A file or a pipe gets it exactly */
    struct array **columns; /* with room for every array */
    int count;
    struct text line, cell;
};

/* These two put a comma first. */
void printout_add_cell(struct printout *printout, struct array *array, uint64_t index);
void printout_add_name(struct printout *printout, const char *name);
void printout_end_line(struct printout *printout);

/* A whole line: `leading`, and the names of the columns. */
void printout_headings(struct printout *printout, const char *leading);

/* The tables that have files of their own. */
int export_search(struct printout *printout, struct error *err);
int export_best(struct printout *printout, struct error *err);
int export_archive(struct printout *printout, struct error *err);
int export_posterior(struct printout *printout, struct error *err);
int export_generations(struct printout *printout, struct error *err);
int export_sensitivity(struct printout *printout, struct error *err);
int export_left_out(struct printout *printout, struct error *err);

#endif
