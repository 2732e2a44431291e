/* What the readers of io/inputs/table.h share: an input's rows, and the typed values in their cells. */
#ifndef IO_INPUTS_TABLE_ROWS_H
#define IO_INPUTS_TABLE_ROWS_H

#include "formats/headings.h"
#include "io/inputs/missing.h"
#include "io/inputs/table.h"

struct table_rows {
    struct csv csv;
    struct text copy; /* of the input's text, which the csv cuts up */
    size_t most;      /* no fewer than there are rows */
    const struct table_options *options;
    struct error *err;
};

/* Copy the text. The caller may edit the copy, and then calls rows_open(). */
void rows_init(struct table_rows *rows, const char *text, const struct table_options *options, struct error *err);
void rows_open(struct table_rows *rows, struct place start);
void rows_close(struct table_rows *rows);

/* Let the headings help to tell rows from comments. */
void rows_take_headings(struct table_rows *rows, const struct headings *headings);

/* Read a row. The csv's count is 0 after the last. */
int rows_next(struct table_rows *rows);

/* Cell `at` of the latest row, which is empty past the row's end. */
const char *rows_cell(const struct table_rows *rows, int at);

/* The same as a value of `field`. */
int rows_value(const struct table_rows *rows, int at, const struct drove_state_field *field, double *value);

/* Whether that cell is a gap, or one of the codes that the key `missing` lists. */
bool rows_is_missing(const struct table_rows *rows, int at);

/* Its value, as rows_value() gives it, or NaN if it is missing. `watch` is shown the value. */
int rows_datum(const struct table_rows *rows, int at, const struct drove_state_field *field,
               struct missing_watch *watch, double *value);

/* What the key `nodata` puts in place of that cell, which is missing. Fails if there is no such key. */
int rows_fill(const struct table_rows *rows, int at, const struct drove_state_field *field, double *value);

/* The cell as a whole number from 0 to `most`. `what` is a noun such as "tick". */
int rows_whole(const struct table_rows *rows, int at, const char *what, uint32_t most, uint32_t *whole);

/* Fails if blanks part the cells and the latest row, which may have gaps, lacks one that is read. */
int rows_check_length(const struct table_rows *rows, const struct headings *headings);

/* Whether that cell is the number `expected`. */
bool rows_holds(const struct table_rows *rows, int at, uint64_t expected);

void rows_warn(const struct table_rows *rows, int line, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Refuse what could be read in two ways, unless the file comes with a resolved spec. */
int rows_doubt(const struct table_rows *rows, int line, const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
