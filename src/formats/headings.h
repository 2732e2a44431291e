/* Tables whose headings name their columns: finding the headings, matching them to names, and passing over titles, row
 * names and remarks. Call headings_find() and headings_read(), then headings_align() for each row, and
 * headings_finish() after the last. */
#ifndef FORMATS_HEADINGS_H
#define FORMATS_HEADINGS_H

#include "base/names.h"
#include "formats/csv.h"

#include <stdint.h>

struct heading {
    const char *text;
    int meaning; /* the index of its name, or -1 if the column is passed over */
    /* Of a column that is passed over. */
    bool may_hold_numbers;
    uint64_t numbers, words;
    const char *word; /* the latest, or NULL */
};

/* The caller sets the first three and zeroes the rest. */
struct headings {
    struct names names;
    struct names ignored; /* columns that the user said to pass over */
    int optional;         /* how many of the last names are not worth suggesting */
    struct heading *columns;
    int count;
    bool ends_empty; /* so that columns with no heading may follow */
    struct place place;
    int first; /* the cell of each row that is under the first heading: 1 after a row name of R's, or else 0 */
    uint64_t rows, totals;
    int total_line; /* if the latest row calls itself a total */
};

/* The name that a heading means, or -1. Failing an exact match, case does not count, nor does the difference between a
 * blank, _, - and a dot, nor a # or % in front, brackets round it or a ? after it. */
int headings_match(struct names names, const char *heading);

/* Whether pandas or R would put this above the column that numbers the rows. */
bool headings_is_index(const char *heading);

/* Such as note or comments. */
bool headings_is_remark(const char *heading);

/* Empty, or how R, pandas, NumPy or a spreadsheet says that a value is missing. */
bool cell_is_gap(const char *cell);

/* TRUE or FALSE, in any case. */
bool cell_is_truth(const char *cell);

/* What labels a row of sums. */
bool cell_is_total(const char *cell);

/* Read on to the first row, or failing that comment, that holds one of the names. `what` is what they are, such as
 * "parameter". */
int headings_find(const struct headings *headings, struct csv *csv, const char *what, struct error *err);

/* Take the latest row as the headings. Fails on one that is misspelt or repeated. */
int headings_read(struct headings *headings, const struct csv *csv, struct error *err);

/* In place of that, start `count` columns that are all passed over, for the caller to give meanings to. */
void headings_init(struct headings *headings, int count, struct place place);

/* The column that has this meaning, or -1. */
int headings_column(const struct headings *headings, int meaning);

/* Set `first` for the latest row. Fails if it has values under no heading, but not if it is short. */
int headings_align(struct headings *headings, const struct csv *csv, struct error *err);

/* Fails if the last row is one of totals. Unless the table has every column that it could have, also fails if a column
 * that was passed over holds numbers, since it may be a wanted one under another name. */
int headings_finish(const struct headings *headings, bool is_complete, struct error *err);

/* Fail with the names that this column might have been meant as. */
int headings_refuse(const struct headings *headings, const char *heading, struct place place, struct error *err);

void headings_free(struct headings *headings);

#endif
