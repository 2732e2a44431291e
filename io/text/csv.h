/* The one reader of tables. It finds the separator (tab, semicolon, comma, bar or blanks), undoes quoting, and passes
 * over blank rows and comments. */
#ifndef IO_TEXT_CSV_H
#define IO_TEXT_CSV_H

#include "base/error.h"

#include <stdbool.h>

struct csv {
    char *rest;
    int next_line;
    char separator; /* 0 for a single column */
    /* The latest row: trimmed cells, without empty ones at its end. They point into the text. */
    struct place place;
    char **cells;
    int count, capacity;
    bool starts_quoted;
    bool ends_empty; /* in a separator other than blanks, which may or may not stand for a cell */
    int quoted_count;
    /* The latest line that was only "", or 0. It is passed over, but is how pandas writes a gap in a single column. */
    int gap_line;
};

/* A line that starts with #, unless it is data: a spreadsheet's #DIV/0! or #N/A, or a picture such as #..# */
bool csv_is_comment(const char *line);

/* The text is cut up in place. `start` is where its first line is. */
void csv_open(struct csv *csv, char *text, struct place start);
void csv_close(struct csv *csv);

/* Read a row. The count is 0 after the last. */
int csv_next(struct csv *csv, struct error *err);

/* Give a cell that is a number with a decimal comma a point instead. Fails where a mark may be a thousands
 * separator as well as a decimal one. */
int csv_mend_number(const struct csv *csv, char *cell, struct error *err);

#endif
