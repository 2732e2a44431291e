/* A program's output, a line at a time. It has a table somewhere among other text, so each line is cut up by itself. */
#ifndef RUNNER_COMMAND_LINE_H
#define RUNNER_COMMAND_LINE_H

#include "base/text.h"
#include "formats/csv.h"

struct line {
    const char *text;
    size_t length;
    struct place place;
};

/* The line that the output starts with. Its text is empty only past the last. */
struct line line_first(const char *output, const char *source);
struct line line_next(struct line line);

/* Zero it before its first use. */
struct cells {
    char **items; /* trimmed and unquoted, with any empty ones at the end */
    int count;
    struct csv csv;
    struct text copy;
};

/* A line whose quotes do not pair up has no cells. If a quoted cell runs over several lines, `line` grows to hold them.
 */
void cells_split(struct cells *cells, struct line *line, char separator);
void cells_free(struct cells *cells);

enum cell_kind {
    CELL_IS_EMPTY,
    CELL_IS_NUMBER,   /* or a truth, or one of the ways to write NaN and infinity */
    CELL_IS_TOO_WIDE, /* the asterisks that Fortran prints for a number that overflows its format */
    CELL_IS_IN_DOUBT, /* such as 1,024, and `err` says why */
    CELL_IS_WORD
};

/* The value is NaN unless the cell is a number. One past the last cell is empty. */
enum cell_kind cells_read(const struct cells *cells, int at, double *value, struct error *err);

#endif
