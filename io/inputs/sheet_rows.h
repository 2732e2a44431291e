/* What the readers of io/inputs/sheet.h share: an input's rows, and the typed values in their cells. */
#ifndef IO_INPUTS_SHEET_ROWS_H
#define IO_INPUTS_SHEET_ROWS_H

#include "io/inputs/missing.h"
#include "io/inputs/sheet.h"
#include "io/text/headings.h"

struct sheet_rows {
    struct csv csv;
    struct text copy; /* of the input's text, which the csv cuts up */
    size_t most;      /* no fewer than there are rows */
    const struct sheet_orders *orders;
    struct error *err;
};

/* Copy the text. The caller may edit the copy, and then opens the csv on it. */
void rows_init(struct sheet_rows *rows, const char *text, const struct sheet_orders *orders, struct error *err);
void rows_close(struct sheet_rows *rows);

/* Read a row. The csv's count is 0 after the last. */
int rows_next(struct sheet_rows *rows);

/* Cell `at` of the latest row, which is empty past the row's end. */
const char *rows_cell(const struct sheet_rows *rows, int at);

/* The same as a value of `field`. */
int rows_value(const struct sheet_rows *rows, int at, const struct state_field *field, double *value);

/* Whether that cell is a gap, or one of the codes that the key `missing` lists. */
bool rows_is_missing(const struct sheet_rows *rows, int at);

/* Its value, as rows_value() gives it, or NaN if it is missing. `watch` is shown the value. */
int rows_datum(const struct sheet_rows *rows, int at, const struct state_field *field, struct missing_watch *watch,
               double *value);

/* What the key `nodata` puts in place of that cell, which is missing. Fails if there is no such key. */
int rows_fill(const struct sheet_rows *rows, int at, const struct state_field *field, double *value);

/* The cell as a whole number from 0 to `most`. `what` is a noun such as "tick". */
int rows_whole(const struct sheet_rows *rows, int at, const char *what, uint32_t most, uint32_t *whole);

/* Fails if blanks part the cells and the latest row, which may have gaps, lacks one that is read. */
int rows_check_length(const struct sheet_rows *rows, const struct headings *headings);

/* Whether that cell is the number `expected`. */
bool rows_holds(const struct sheet_rows *rows, int at, uint64_t expected);

void rows_warn(const struct sheet_rows *rows, int line, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Refuse what could be read in two ways, unless the file comes with a resolved spec. */
int rows_doubt(const struct sheet_rows *rows, int line, const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
