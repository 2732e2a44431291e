/* The rows above a table that needs no headings. Each may be a title, headings, or a row of values with a mistake. */
#ifndef IO_INPUTS_HEADER_H
#define IO_INPUTS_HEADER_H

#include "io/inputs/table_rows.h"

/* Zeroed if there is none. */
struct header {
    int line, count;
    const char *word;  /* its first cell that is not empty */
    bool has_index;    /* its first cell stands above a column that labels the rows */
    bool is_serial;    /* V1, V2 or the like, and so no title */
    bool has_remarks;  /* its last heading, which `count` leaves out, is one such as Notes */
    bool is_like_data; /* some cell is meant as a number */
};

/* A number, or what a program writes in place of one. */
bool header_is_value(const char *cell);

/* Whether the latest row starts with something other than a value. If so, describe it. */
bool header_take(struct header *above, const struct table_rows *rows);

/* The latest row is the first of values, below `above`. Give how many of its cells only label it, 0 or 1. Fails if
 * the header is headings for another number of columns. */
int header_align(const struct header *above, const struct table_rows *rows, int *skipped);

#endif
