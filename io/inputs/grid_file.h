/* A raster while it is read. grid_start.c finds its first row and its width, and table_raster.c reads the cells. */
#ifndef IO_INPUTS_GRID_FILE_H
#define IO_INPUTS_GRID_FILE_H

#include "io/inputs/esri_header.h"
#include "io/inputs/header.h"

struct grid_file {
    struct table_rows rows;
    struct input_table *table;
    /* An automaton's states are kept here, in an eighth of the room of the table's numbers. */
    uint8_t *cells;
    uint32_t states; /* or 0 for a field */
    struct esri_header esri;
    struct missing_watch watch;
    struct header above;
    int skipped, first_line;
    bool has_headings, needs_index, labels_count_up, second_column_counts;
    /* A first row of 0, 1, 2 and so on may be pandas' headings. How the rest is written can tell. */
    bool starts_counting, rest_is_unlike, has_whole_real;
    /* Empty cells at the edges may be missing ones, or a spreadsheet's margin. */
    int margin_line;
    uint32_t margin_rows;
    bool has_blank_rows;      /* beside a title or above the headings, where they cannot be cells */
    bool ends_empty;          /* every row so far, past the grid's last column */
    bool marks_missing_cells; /* with NA or a code, so that empty ones are something else */
    bool has_empty_corner;
};

/* Read on to the first row of cells. */
int grid_file_find_cells(struct grid_file *grid);

/* With that row the latest, how many cells the grid has across. */
uint32_t grid_file_width(struct grid_file *grid);

#endif
