/* The rows above a table that needs no headings. Each may be a title, headings, or a row of values with a mistake. */
#ifndef IO_INPUTS_SHEET_CAPTION_H
#define IO_INPUTS_SHEET_CAPTION_H

#include "io/inputs/sheet_rows.h"

/* Zeroed if there is none. */
struct caption {
    int line, count;
    const char *word;  /* its first cell that is not empty */
    bool has_index;    /* its first cell stands above a column that labels the rows */
    bool is_serial;    /* V1, V2 or the like, and so no title */
    bool has_remarks;  /* its last heading, which `count` leaves out, is one such as Notes */
    bool is_like_data; /* some cell is meant as a number */
};

/* A number, or what a program writes in place of one. */
bool caption_is_value(const char *cell);

/* Whether the latest row starts with something other than a value. If so, describe it. */
bool caption_take(struct caption *caption, const struct sheet_rows *rows);

/* The latest row is the first of values, below `caption`. Give how many of its cells only label it, 0 or 1. Fails if
 * the caption is headings for another number of columns. */
int caption_align(const struct caption *caption, const struct sheet_rows *rows, int *skipped);

#endif
