/* A table on its way out as CSV, a line at a time. */
#ifndef IO_RESULTS_CSV_WRITER_H
#define IO_RESULTS_CSV_WRITER_H

#include "io/results/results.h"

#include <stdio.h>

struct csv_writer {
    struct results *results;
    FILE *out;
    bool is_terminal;       /* where text is escaped. A file or a pipe gets it exactly */
    struct array **arrays;  /* all that could be columns, and then NULL */
    struct array **columns; /* with room for every array */
    int count;
    struct text line, cell;
};

/* These two put a comma first. */
void csv_writer_add_cell(struct csv_writer *writer, struct array *array, uint64_t index);
void csv_writer_add_name(struct csv_writer *writer, const char *name);
void csv_writer_end_line(struct csv_writer *writer);

/* A whole line: `leading`, and the names of the columns. */
void csv_writer_headings(struct csv_writer *writer, const char *leading);

/* The tables that have files of their own. */
int export_search(struct csv_writer *writer, struct error *err);
int export_best(struct csv_writer *writer, struct error *err);
int export_front(struct csv_writer *writer, struct error *err);
int export_archive(struct csv_writer *writer, struct error *err);
int export_posterior(struct csv_writer *writer, struct error *err);
int export_generations(struct csv_writer *writer, struct error *err);
int export_sensitivity(struct csv_writer *writer, struct error *err);
int export_interactions(struct csv_writer *writer, struct error *err);
int export_sensitivity_series(struct csv_writer *writer, struct error *err);
int export_left_out(struct csv_writer *writer, struct error *err);
int export_snapshots(struct csv_writer *writer, struct error *err);
int export_snapshot_cells(struct csv_writer *writer, struct error *err);
int export_snapshot_edges(struct csv_writer *writer, struct error *err);

#endif
