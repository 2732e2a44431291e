/* What the readers of io/inputs/sheet.h share: an input's rows, and the typed values in their cells. */
#ifndef IO_INPUTS_SHEET_ROWS_H
#define IO_INPUTS_SHEET_ROWS_H

#include "io/inputs/sheet.h"
#include "io/text/csv.h"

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

/* The same as a whole number from 0 to `most`. `what` is a noun such as "tick". */
int rows_whole(const struct sheet_rows *rows, int at, const char *what, uint32_t most, uint32_t *whole);

/* Whether that cell is the number `expected`. */
bool rows_holds(const struct sheet_rows *rows, int at, uint64_t expected);

void rows_warn(const struct sheet_rows *rows, int line, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Empty, or how R, pandas or a spreadsheet says that a value is missing. */
bool rows_is_gap(const char *cell);

/* TRUE or FALSE, in any case. */
bool rows_is_truth(const char *cell);

#endif
