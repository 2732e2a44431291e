/* The one reader of tables. It finds the separator (tab, semicolon, comma, bar or blanks), undoes quoting and ditto
 * marks, and passes over blank rows, comments and BehaviorSpace's preamble. */
#ifndef FORMATS_CSV_H
#define FORMATS_CSV_H

#include "base/error.h"

#include <stdbool.h>

/* What becomes of a line that starts with # and has the shape of a row. */
enum hash_rule {
    HASH_BY_EVIDENCE, /* and refused where that is lacking */
    HASH_LENIENTLY,   /* the same, but then it is a comment */
    HASH_IS_COMMENT,
    HASH_IS_ROW
};

#define CSV_COMMENTS_ADVICE "give the key comments = true to leave out such lines, or comments = false to read them"

enum first_column { FIRST_COLUMN_UNKNOWN, FIRST_COLUMN_VALUES, FIRST_COLUMN_LABELS };

/* The first rows that hold a number and do not start with #. */
struct csv_survey {
    int first_row_line;                /* past the titles and headings */
    int values, dates, labels, blanks; /* how many start with each */
    int numbered;                      /* other rows, that start as in #1 */
    int cells;                         /* of the shortest, or else of the first line */
    int most_words, fewest_numbers;
};

struct csv {
    /* The caller may set these two after csv_open(). */
    enum hash_rule hash_rule;
    enum first_column first_column;
    char *rest;
    int next_line;
    char separator; /* 0 for a single column */
    /* The latest row: trimmed cells, without empty ones at its end. They point into the text. */
    struct place place;
    char **cells;
    int count, capacity;
    int width; /* its count with those empty cells */
    bool starts_quoted;
    bool ends_empty; /* in a separator other than blanks, which may or may not stand for a cell */
    int quoted_count;
    /* The latest line that was only "", or 0. It is passed over, but is how pandas writes a gap in a single column. */
    int gap_line;
    /* How many rows of empty cells, such as ",,", were passed over just above the latest row, and the last's line. */
    int empty_rows, empty_line;
    /* The rest is the reader's own. */
    int widest, count_above;
    struct csv_survey survey;
    bool rows_start_with_numbers;
    bool rows_start_with_values;         /* of any form, dates included */
    bool has_hashtags;                   /* some line is two names, of which the second starts with # */
    const char *comments, *comments_end; /* the lines between the latest row and the one before */
    int comments_line;
    struct csv *held; /* the row that csv_take_comment() put back */
    char *taken_comment;
};

/* A line that starts with #, unless it is a spreadsheet's #DIV/0! or #N/A, or a picture such as #..#
 * Within a table, csv_next() also takes as a row one that has a row's shape, as `hash_rule` says. */
bool csv_is_comment(const char *line);

/* The text is cut up in place. `start` is where its first line is. */
void csv_open(struct csv *csv, char *text, struct place start);
void csv_close(struct csv *csv);

/* Read a row. The count is 0 after the last. */
int csv_next(struct csv *csv, struct error *err);

/* NumPy and gnuplot keep the header in a comment. Cut up each comment right above the latest row, and make the last
 * that `is_header` approves the latest row, so that csv_next() gives the present one again. False if there is none.
 * The header's cells last until the csv is closed or this next succeeds. */
bool csv_take_comment(struct csv *csv, bool (*is_header)(const struct csv *comment, const void *context),
                      const void *context);

/* Rewrite a number so that number_parse() takes it, if it has a decimal comma or is Fortran's, as 1.5D+01 and 2.5-100
 * are. Fails where a mark may be a thousands separator as well as a decimal one. */
int csv_mend_number(const struct csv *csv, char *cell, struct error *err);

/* Fails on a cell such as 25%, which one model wants as 0.25 and another as 25. */
int csv_refuse_percentage(const struct csv *csv, const char *cell, struct error *err);

/* Whether a cell is a number in any of those forms. */
bool csv_is_number(const char *cell);

#endif
