/* A table on its way out as CSV, a line at a time. */
#ifndef IO_RESULTS_CSV_WRITER_H
#define IO_RESULTS_CSV_WRITER_H

#include "io/results/results.h"

#include <stdio.h>

enum { CSV_RECENT_CELLS = 256 };

/* A real number or a label, as it was last written. */
struct csv_cell {
    const char *labels;
    uint64_t bits;
    struct text text; /* with its comma. Empty until it is first used */
};

struct csv_writer {
    struct results *results;
    FILE *out;
    bool is_terminal;       /* where text is escaped. A file or a pipe gets it exactly */
    struct array **arrays;  /* all that could be columns, and then NULL */
    struct array **columns; /* with room for every array */
    int count;
    struct text line, cell;
    /* By a hash of the value. Most of a table's repeat, down a column or along a row, and a copy is far cheaper than a
     * search for the shortest digits. */
    struct csv_cell recent[CSV_RECENT_CELLS];
};

void csv_writer_free(struct csv_writer *writer);

/* Begin a line with a run's id, config and replicate. */
void csv_writer_begin_run(struct csv_writer *writer, uint64_t run);

/* These three put a comma first. */
void csv_writer_add_count(struct csv_writer *writer, uint64_t count);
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
